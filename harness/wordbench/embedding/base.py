"""The interfaces that an embedder plugin implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from wordbench.core.context import Context
from wordbench.core.plugin import Plugin
from wordbench.corpus.tokenizer import Tokenizer

if TYPE_CHECKING:
    from wordbench.corpus.corpus import Corpus

Matrix: TypeAlias = Any  # float32: a 2-D NumPy array or a SciPy CSR array


class Embedding(ABC):
    """Turns words and texts into rows of a matrix. A zero row means unknown."""

    vocabulary: Sequence[str] | None = None  # most frequent first; None for models that embed any string
    tokenizer: Tokenizer = Tokenizer(lowercase=False)
    losses: Sequence[float] = ()  # one per epoch of training

    @abstractmethod
    def embed_words(self, words: Sequence[str]) -> Matrix: ...

    def embed_texts(self, texts: Sequence[str]) -> Matrix:
        """The mean of each text's known words."""
        from scipy import sparse

        from wordbench.embedding.geometry import row_norms

        words, bags = self.count_tokens(texts)
        vectors = self.embed_words(words)
        known = bags @ (row_norms(vectors) > 0).astype(np.float32)
        return sparse.diags_array(1 / np.maximum(known, 1), format="csr") @ bags @ vectors

    def count_tokens(self, texts: Sequence[str]) -> tuple[list[str], Matrix]:
        """The distinct tokens of `texts`, and a texts × tokens matrix of their counts."""
        from scipy import sparse

        tokenised = [self.tokenizer(text) for text in texts]
        words = sorted({token for tokens in tokenised for token in tokens})  # so sums ignore the order of the texts
        column = {word: index for index, word in enumerate(words)}
        columns = np.array([column[token] for tokens in tokenised for token in tokens], np.int32)
        starts = np.cumsum([0, *map(len, tokenised)], dtype=np.int32)
        bags = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(texts), len(words)))
        bags.sum_duplicates()
        return words, bags


@dataclass(frozen=True)
class Embedder(Plugin, ABC):
    """Learns an embedding from a corpus. Subclasses are frozen dataclasses whose fields are their parameters."""

    seeded: ClassVar[bool] = True  # False where the seed plays no part, so that `--seeds` trains it once

    @abstractmethod
    def fit(self, corpus: Corpus, context: Context) -> Embedding: ...

    def memory_needed(self, corpus: Corpus) -> float:
        """Bytes that `fit` cannot do without, so that a run that cannot fit is refused before anything is trained."""
        return 0


@dataclass(frozen=True)
class Pretrained(Plugin, ABC):
    """Loads an embedding that was trained elsewhere."""

    @abstractmethod
    def load(self, context: Context) -> Embedding: ...

    @abstractmethod
    def fingerprint(self) -> str:
        """Text that changes whenever `load` would give other vectors, such as a digest of the file."""
