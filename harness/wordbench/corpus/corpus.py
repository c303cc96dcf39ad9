"""A text, tokenised once and kept as memory-mapped ids."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from wordbench.core.arrays import Arrays, ArrayWriter, unpack_words
from wordbench.core.cache import Cache
from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.core.files import digest
from wordbench.core.plugin import Plugin, parameter
from wordbench.corpus.named import NAMED
from wordbench.corpus.text import Documents, Files, Text
from wordbench.corpus.tokenizer import Tokenizer

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Weighting = Literal["flat", "linear", "harmonic"]
_VERSION = 1  # of the rules that turn text into ids and counts


@dataclass(frozen=True)
class CorpusOptions(Plugin):
    min_count: int = parameter(5, "drop words seen fewer times than this", minimum=1)
    tokenizer: Literal["unicode", "whitespace"] | None = parameter(None, "by default unicode, unless given tokens")
    lowercase: bool = parameter(True, "fold tokens to lower case")
    column: str | None = parameter(None, "the column of a CSV or JSON Lines file; by default, text")
    encoding: str | None = parameter(None, "the encoding of files without a byte-order mark; by default, UTF-8")
    fraction: float = parameter(1.0, "train on this share of the text", above=0, maximum=1)


class Corpus:
    """`source` is a file, a folder, "sample", "text8", or an iterable of strings or of token lists.

    `options` are min_count, tokenizer, lowercase, column, encoding and fraction. A line is a document.
    """

    def __init__(self, source: str | os.PathLike[str] | Iterable[Any] = "sample", **options: Any) -> None:
        self.options = CorpusOptions.create(options)
        text = _open(source, self.options)
        self._text: Text | None = text
        split = self.options.tokenizer or ("whitespace" if text.prepared else "unicode")
        self.name, self.tokenizer = text.name, Tokenizer(split, self.options.lowercase)
        self._text_key = digest(_VERSION, text.digest(), self.tokenizer.parameters)
        self.key = digest(self._text_key, self.options.min_count, self.options.fraction)
        self._entry: Arrays | None = None

    def load(self, context: Context | None = None) -> Arrays:
        """Tokenise the text now, unless the cache has it. Otherwise that happens on first use."""
        if self._entry is None:
            entry = Cache().obtain("corpora", self.key, lambda writer: self._build(writer, context or Context()))
            if not entry.meta["tokens_read"]:
                raise InputError(f"The corpus {self.name} holds no words. Give a text with one document to a line.")
            if not len(entry["counts"]):
                raise InputError(
                    f"No word in {self.name} occurs {self.options.min_count} times, among its "
                    f"{entry.meta['tokens_read']:,} tokens. Give more text, or lower --min-count."
                )
            self._entry = entry
        return self._entry

    def _build(self, writer: ArrayWriter, context: Context) -> None:
        from wordbench.corpus.encode import encode, select

        if (text := self._text) is None:
            raise InputError(f"The corpus {self.name} was made on another machine, and is not in this one's cache.")
        encoded = Cache().obtain("tokens", self._text_key, lambda into: encode(text, self.tokenizer, into, context))
        select(encoded, self.options.min_count, self.options.fraction, writer, context)

    def __getstate__(self) -> dict[str, Any]:
        """Another process finds the ids in its cache, by key."""
        return {**vars(self), "_text": None, "_entry": None}

    @property
    def ids(self) -> np.ndarray:
        """The text as indexes into `vocabulary`, with -1 after each document. Dropped words leave no gap."""
        return self.load()["ids"]

    @property
    def counts(self) -> np.ndarray:
        return self.load()["counts"]

    @property
    def vocabulary(self) -> list[str]:
        """Most frequent first."""
        return unpack_words(self.load()["words"])

    @cached_property
    def tokens(self) -> int:
        return int(self.counts.sum())

    def documents(self) -> Iterator[list[str]]:
        words, start = np.array(self.vocabulary, object), 0
        for end in np.flatnonzero(self.ids < 0).tolist():
            yield words[self.ids[start:end]].tolist()
            start = end + 1

    def cooccurrence(self, window: int, weighting: Weighting = "flat", context: Context | None = None) -> csr_array:
        """Words × words, symmetric and read-only.

        A neighbour at distance d adds 1 (flat), (window − d + 1) / window (linear) or 1 / d (harmonic).
        """
        distance = np.arange(1.0, window + 1)
        weights = {"flat": distance**0, "linear": distance[::-1] / window, "harmonic": 1 / distance}[weighting]

        def build(writer: ArrayWriter) -> None:
            from wordbench.corpus.counting import count_windows

            count_windows(self.ids, self.counts, weights, writer, context or Context())

        matrix = self._matrix(("windows", window, weighting), build)
        if not matrix.nnz:
            raise InputError(f"No two words in {self.name} share a line. Put a whole document on each line.")
        return matrix

    def term_document(self, passage: int) -> csr_array:
        """Words × documents, read-only. A document of more than `passage` tokens counts as several equal ones."""

        def build(writer: ArrayWriter) -> None:
            from wordbench.corpus.counting import count_passages

            count_passages(self.ids, len(self.counts), passage, writer)

        return self._matrix(("passages", passage), build)

    def _matrix(self, settings: tuple[object, ...], build: Callable[[ArrayWriter], None]) -> csr_array:
        from scipy.sparse import csr_array

        entry, size = Cache().obtain("counts", digest(self.key, settings), build), len(self.counts)
        return csr_array((entry["values"], entry["columns"], entry["starts"]), (size, entry.meta.get("columns", size)))


def _open(source: str | os.PathLike[str] | Iterable[Any], options: CorpusOptions) -> Text:
    is_name = isinstance(source, str) and source in NAMED  # a file of such a name is reached as ./sample
    if isinstance(source, str | os.PathLike) and not is_name:
        return Files(Path(source), options.column, options.encoding)
    if options.column or options.encoding:
        raise InputError("--column and --encoding apply only to a corpus of your own files.")
    return NAMED[str(source)]() if is_name else Documents(source)  # type: ignore[arg-type]
