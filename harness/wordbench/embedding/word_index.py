"""Finding words in a vocabulary."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

_BATCH = 128


class WordIndex:
    """A dictionary of millions of words would take longer to build than most tasks take to run.

    So an array holds the first row for each hash, and a dictionary only the words that found their place taken.
    """

    def __init__(self, words: Sequence[str], fold: Callable[[str], str]) -> None:
        self._words, self._fold = words, fold
        self._mask = (4 << len(words).bit_length()) - 1
        rows, slots = np.arange(len(words), dtype=np.int32), np.fromiter(map(hash, words), np.int64) & self._mask
        first_rows = np.full(self._mask + 1, len(words), np.int32)
        np.minimum.at(first_rows, slots, rows)
        self._first_rows = first_rows.data
        self._crowded_out = {words[row]: row for row in rows[first_rows[slots] != rows][::-1].tolist()}

        self._variants: dict[str, list[int]] = {}  # by folded form, the rows of the words that differ from it
        for start in range(0, len(words), _BATCH):
            batch = words[start : start + _BATCH]
            if fold(joined := "\n".join(batch)) != joined:  # one test clears them all, in most vocabularies
                for row, word in enumerate(batch, start):
                    if (folded := fold(word)) != word:
                        self._variants.setdefault(folded, []).append(row)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordIndex, (self._words, self._fold)  # another process hashes differently

    def row(self, word: str) -> int:
        """The first row of the word as written, or -1."""
        row = self._first_rows[hash(word) & self._mask]
        return row if row < len(self._words) and self._words[row] == word else self._crowded_out.get(word, -1)

    def variant_rows(self, word: str) -> list[int]:
        folded = self._fold(word)
        rows, plain = self._variants.get(folded, []), self.row(folded)
        return sorted(rows if plain < 0 else [*rows, plain])
