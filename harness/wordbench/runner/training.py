"""A model's embedding: from the cache, or trained or loaded now."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import structs

from wordbench.core import clock
from wordbench.core.arrays import ArrayWriter
from wordbench.core.cache import Cache
from wordbench.core.context import Context
from wordbench.core.errors import PluginError
from wordbench.core.files import digest
from wordbench.corpus.corpus import Corpus
from wordbench.embedding.base import Embedder, Embedding, Matrix
from wordbench.embedding.postprocess import Postprocess
from wordbench.embedding.store import can_store, read_embedding, write_embedding
from wordbench.embedding.word_vectors import WordVectors
from wordbench.records.record import CorpusInfo, EmbedderInfo
from wordbench.runner.models import Model

SHELF = "embeddings"


def embedding_key(model: Model, seed: int | None) -> str:
    return digest(model.source_key, model.code, seed)


def require_memory(model: Model, context: Context) -> None:
    if isinstance(model.source, Embedder):
        model.corpus.load(context)
        cure = "Lower dim or raise min_count" if "dim" in model.parameters else "Lower fraction or raise min_count"
        context.require_memory(model.source.memory_needed(model.corpus), model.name, cure)


def obtain_embedding(model: Model, seed: int | None, context: Context) -> tuple[Embedding, EmbedderInfo]:
    key, corpus = embedding_key(model, seed), model.corpus
    context, seconds, threads = dataclasses.replace(context, seed=seed or 0), None, context.threads
    if isinstance(model.source, Embedder):
        embedding, seconds, threads = _fit(model, model.source, key, context)
    else:
        embedding = _checked(model.source.load(context), scan=model.plugin != "file")  # readers check their files
    if model.postprocess != Postprocess():
        embedding = model.postprocess.apply(embedding, corpus.vocabulary if embedding.vocabulary is None else [])
        key = ""  # the cache holds the vectors as they were before
    info = EmbedderInfo(
        name=model.name,
        plugin=model.plugin,
        version=model.source.version,
        parameters=model.parameters,
        key=model.key,
        seed=seed,
        corpus=CorpusInfo(corpus.name, corpus.key, corpus.options.parameters, corpus.tokens) if model.trained else None,
        seconds=seconds,
        threads=threads,
        words=None if embedding.vocabulary is None else len(embedding.vocabulary),
        dimensions=embedding.embed_words(["a"]).shape[1],
        bytes=embedding.nbytes if isinstance(embedding, WordVectors) else None,
        losses=[float(loss) for loss in embedding.losses],
        cache_key=key,
        code=model.code,
    )
    return embedding, info


def renamed(info: EmbedderInfo, model: Model) -> EmbedderInfo:
    """Cached facts under today's names: the same content may have come from another path."""
    corpus = info.corpus and structs.replace(info.corpus, name=model.corpus.name)
    return structs.replace(info, name=model.name, parameters=model.parameters, corpus=corpus)


def fit(embedder: Embedder, corpus: Corpus, context: Context) -> Embedding:
    """Train now, unchecked and uncached. An embedding that names no tokeniser takes the corpus's."""
    embedding = embedder.fit(corpus, context)
    if isinstance(embedding, Embedding) and embedding.tokenizer is Embedding.tokenizer:
        embedding.tokenizer = corpus.tokenizer
    return embedding


def _fit(model: Model, embedder: Embedder, key: str, context: Context) -> tuple[Embedding, float, int]:
    if entry := Cache().find(SHELF, key):
        return read_embedding(entry), entry.meta["fit_seconds"], entry.meta["fit_threads"]
    require_memory(model, context)
    start = clock.work_seconds()
    embedding = fit(embedder, model.corpus, context)
    seconds = round(clock.work_seconds() - start, 3)
    embedding = _checked(embedding, scan=True)

    def write(writer: ArrayWriter) -> None:
        write_embedding(writer, embedding)  # type: ignore[arg-type]
        writer.meta |= {"fit_seconds": seconds, "fit_threads": context.threads}

    if can_store(embedding):
        Cache().store(SHELF, key, write)
    return embedding, seconds, context.threads


def _checked(embedding: object, *, scan: bool) -> Embedding:
    if not isinstance(embedding, Embedding):
        raise PluginError(f"it returned {type(embedding).__name__}. Return an Embedding, such as WordVectors")
    _require_finite(np.asarray(embedding.losses, float), "its list of losses")
    if not can_store(embedding):
        return Guarded(embedding)
    if scan:
        _require_finite(embedding.matrix, "its matrix")  # type: ignore[attr-defined]
    return embedding


def _require_finite(matrix: Matrix, what: str) -> None:
    values = matrix if isinstance(matrix, np.ndarray) else matrix.data
    if values.size and not np.isfinite([values.min(), values.max()]).all():
        raise PluginError(f"{what} holds NaN or infinity")


class Guarded(Embedding):
    """A plugin's own kind of embedding, whose every answer is checked: NaN would otherwise pass for unknown."""

    def __init__(self, embedding: Embedding) -> None:
        self.embedding = embedding
        self.vocabulary, self.tokenizer, self.losses = embedding.vocabulary, embedding.tokenizer, embedding.losses

    def embed_words(self, words: Sequence[str]) -> Matrix:
        return self._answer("embed_words", words)

    def embed_texts(self, texts: Sequence[str]) -> Matrix:
        return self._answer("embed_texts", texts)

    def _answer(self, method: str, strings: Sequence[str]) -> Matrix:
        from scipy import sparse

        answer: Any = getattr(self.embedding, method)(strings)
        matrix = (
            sparse.csr_array(answer, dtype=np.float32) if sparse.issparse(answer) else np.asarray(answer, np.float32)
        )
        if matrix.ndim != 2 or matrix.shape[0] != len(strings):
            raise PluginError(f"{method} gave shape {matrix.shape} for {len(strings)} strings. Give a row for each")
        _require_finite(matrix, f"the answer of {method}")
        return matrix
