"""From EMBEDDER arguments to models: the rows of a table."""

import dataclasses
import os
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.core.files import digest
from wordbench.core.registry import EMBEDDERS, Spec, installed, load_plugin, parse_spec, registered_name
from wordbench.corpus.corpus import Corpus
from wordbench.embedding.base import Embedder, Embedding, Pretrained
from wordbench.embedding.postprocess import Postprocess
from wordbench.embedding.word_vectors import WordVectors
from wordbench.runner.grids import spell, variants
from wordbench.runner.source_code import code_digest
from wordbench.vectors.memory import as_embedding
from wordbench.vectors.source import VectorFile


@dataclass(frozen=True)
class Model:
    name: str
    plugin: str
    source: Embedder | Pretrained
    postprocess: Postprocess
    corpus: Corpus  # for a pretrained model, only a word list to search if it has none
    content: str  # the corpus's key, or the pretrained model's fingerprint
    code: str

    @property
    def trained(self) -> bool:
        return isinstance(self.source, Embedder)

    @property
    def seeded(self) -> bool:
        return isinstance(self.source, Embedder) and self.source.seeded

    @property
    def parameters(self) -> dict[str, Any]:
        return self.source.parameters | (self.postprocess.parameters if self.postprocess != Postprocess() else {})

    @property
    def source_key(self) -> str:
        """The same on any machine: a file counts by its content, not its path."""
        parameters = self.source.parameters
        if not self.trained:
            parameters.pop(self.source.argument or "", None)
        return digest(self.plugin, self.source.version, parameters, self.content)

    @property
    def key(self) -> str:
        return digest(self.source_key, self.postprocess.parameters)


class InMemory(Pretrained):
    """Vectors that the caller already holds."""

    def __init__(self, embedding: Embedding) -> None:
        self.embedding = embedding

    def load(self, context: Context) -> Embedding:
        return self.embedding

    def fingerprint(self) -> str:
        vectors = self.embedding
        if type(vectors) is not WordVectors or not isinstance(vectors.matrix, np.ndarray):
            return secrets.token_hex()  # nothing tells whether another object is the same one
        hasher = xxhash.xxh3_128(vectors.matrix.reshape(-1).view(np.uint8).data)
        hasher.update("\0".join(vectors.vocabulary).encode(errors="replace"))
        return digest(hasher.hexdigest(), vectors.matrix.shape, vectors.tokenizer.parameters)


def named_entries(embedders: Any) -> Iterator[tuple[str | None, Any]]:
    """One embedder, a list of them, or a mapping from the names to show."""
    if isinstance(embedders, Mapping) and "use" in embedders and isinstance(embedders["use"], str):
        yield None, embedders
    elif isinstance(embedders, Mapping) and not any(map(_is_vector, list(embedders.values())[:1])):
        yield from embedders.items()
    elif isinstance(embedders, list | tuple) and not (len(embedders) == 2 and hasattr(embedders[1], "shape")):
        yield from ((None, entry) for entry in embedders)
    else:
        yield None, embedders


def _is_vector(value: object) -> bool:
    return getattr(value, "ndim", 0) == 1 or (isinstance(value, list | tuple) and all(map(np.isscalar, value)))


def resolve_models(entry: Any, corpora: Mapping[str, Corpus], name: str | None = None) -> list[Model]:
    """The models of one entry: one for each point of its grid and, if it is trained, for each corpus."""
    models = []
    for label, plugin, source, postprocess in _sources(entry, name):
        code = code_digest(type(source))
        if isinstance(source, Embedder):
            models += [Model(label + tag, plugin, source, postprocess, c, c.key, code) for tag, c in corpora.items()]
        else:
            models.append(
                Model(label, plugin, source, postprocess, next(iter(corpora.values())), source.fingerprint(), code)
            )
    return models


def _sources(entry: Any, name: str | None) -> Iterator[tuple[str, str, Embedder | Pretrained, Postprocess]]:
    if isinstance(entry, str | os.PathLike):
        entry = {"use": os.fspath(entry)}
    if isinstance(entry, Mapping) and isinstance(entry.get("use"), str):
        yield from _from_table({"name": name, **entry})
        return
    if isinstance(entry, type) and issubclass(entry, Embedder | Pretrained):
        entry = entry.create({})
    if isinstance(entry, Embedder | Pretrained):
        plugin = registered_name(EMBEDDERS, type(entry))
        yield name or spell(plugin, entry.changed_parameters), plugin, entry, Postprocess()
    elif (embedding := entry if isinstance(entry, Embedding) else as_embedding(entry)) is not None:
        yield name or "vectors", "vectors", InMemory(embedding), Postprocess()
    else:
        raise InputError(f"{entry!r:.60} is not an embedder. Give a name, a path, an Embedder, or a table with 'use'.")


def _from_table(table: Mapping[str, Any]) -> Iterator[tuple[str, str, Any, Postprocess]]:
    if (spec := _file_spec(table["use"])) is not None:
        kind: Any = VectorFile
        plugin, stem = "file", Path(spec.argument or "").name
    else:
        spec = parse_spec(table["use"])
        kind = load_plugin(EMBEDDERS, spec.name, (Embedder, Pretrained))
        plugin = Path(spec.name).name
        stem = f"{plugin}:{spec.argument}" if spec.argument else plugin
    steps = {step.name for step in dataclasses.fields(Postprocess)} - {own.name for own in dataclasses.fields(kind)}
    for label, given in variants(table, spec, kind, stem):
        postprocess = Postprocess.create({step: given.pop(step) for step in steps & given.keys()})
        yield label, plugin, kind.create(given), postprocess


def _file_spec(text: str) -> Spec | None:
    """`PATH` or `PATH:key=value,...`, unless the text names a plugin."""
    name = parse_spec(text).name
    if name.lower() in installed(EMBEDDERS) or ".py:" in name:
        return None
    for cut in [len(text), *(at for at, character in enumerate(text) if character == ":")]:
        if os.path.exists(text[:cut]):  # noqa: PTH110  # unlike Path.exists, it never raises
            rest = parse_spec("file" + text[cut:])
            if rest.argument is None:
                return Spec("file", text[:cut], rest.parameters)
    if any(mark in name for mark in "./\\"):
        raise InputError(f"There is no file {name}. Give a vector file, or a name from `wordbench list`.")
    return None
