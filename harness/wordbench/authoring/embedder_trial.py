"""An embedder under test. Run as a module, this trains one in a fresh process."""

import hashlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any
from unittest import SkipTest

import numpy as np
from scipy import sparse

from wordbench.authoring.checks import Shared, require
from wordbench.authoring.toy import WORDS
from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.corpus.corpus import Corpus
from wordbench.embedding.base import Embedder, Embedding, Matrix, Pretrained
from wordbench.embedding.postprocess import Postprocess
from wordbench.runner.jobs import one_blas_thread
from wordbench.runner.models import resolve_models
from wordbench.runner.training import fit

_PROBES = 60
_CANNOT_IMPORT = 3


class EmbedderTrial:
    def __init__(self, entry: Any, corpus: Corpus) -> None:
        self.entry, self.corpus = entry, corpus
        self.source = Shared("imports", self._resolve)
        self.embedding = Shared("fit", self.train)

    def _resolve(self) -> Embedder | Pretrained:
        model, *others = resolve_models(self.entry, {"": self.corpus})
        if others or model.postprocess != Postprocess():
            raise InputError("Checks take an embedder's own parameters, one value each. Leave the others out.")
        return model.source

    def train(self, seed: int = 0, threads: int = 1) -> Embedding:
        """Never from the cache."""
        source, context = self.source(), Context(seed, threads)
        embedding = fit(source, self.corpus, context) if isinstance(source, Embedder) else source.load(context)
        require(isinstance(embedding, Embedding), f"It returned {type(embedding).__name__}.")
        return embedding

    @property
    def words(self) -> list[str]:
        """Words that the embedding should know, frequent and rare."""
        known = self.embedding().vocabulary
        if known is None:
            known = self.corpus.vocabulary if isinstance(self.source(), Embedder) else WORDS
        return [str(known[row]) for row in range(0, len(known), max(1, len(known) // _PROBES))]

    @property
    def texts(self) -> list[str]:
        words = self.words
        return [" ".join(words[start : start + 1 + start % 7]) for start in range(0, len(words), 3)]

    def methods(self) -> list[tuple[str, Callable[[Sequence[str]], Matrix], list[str]]]:
        """Each method's name, the method, and ordinary input for it."""
        embedding = self.embedding()
        return [("embed_words", embedding.embed_words, self.words), ("embed_texts", embedding.embed_texts, self.texts)]

    def digest(self, embedding: Embedding) -> str:
        """Of the exact bytes of the embedding's answers."""
        hasher = hashlib.sha256(ascii(None if embedding.vocabulary is None else list(embedding.vocabulary)).encode())
        words = self.words if embedding.vocabulary is None else list(embedding.vocabulary[:10_000])
        for matrix in (embedding.embed_words(words), embedding.embed_texts(self.texts)):
            for part in sparse.find(matrix) if sparse.issparse(matrix) else [matrix]:
                hasher.update(np.asarray(part).tobytes())
        return hasher.hexdigest()

    def digest_in_new_process(self) -> str:
        """`digest` of a training in a process whose strings have other hashes."""
        self.corpus.load()  # the other process finds it in the cache
        try:
            request = pickle.dumps(sys.path) + pickle.dumps((self.entry, self.corpus))
        except (pickle.PicklingError, AttributeError, TypeError):
            request = b""
        hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
        child = request and subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=request,
            capture_output=True,
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
        )
        if isinstance(child, bytes) or child.returncode == _CANNOT_IMPORT:
            raise SkipTest("Another process cannot import this class. Give it by name, or as file.py:Class.")
        last_line = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        require(child.returncode == 0, f"A new process ended with {last_line!r}.")
        return child.stdout.rpartition(b"digest:")[2][:64].decode()


def _serve_request() -> None:
    sys.path[:] = pickle.load(sys.stdin.buffer)
    try:
        trial = EmbedderTrial(*pickle.load(sys.stdin.buffer))
    except (ImportError, AttributeError):
        sys.exit(_CANNOT_IMPORT)
    trial.source.require()
    with one_blas_thread():
        print(f"digest:{trial.digest(trial.embedding.require())}")


if __name__ == "__main__":
    _serve_request()
