"""The rules that vectors from every source obey: finite numbers, stated limits, and one row for a word."""

import contextlib
import reprlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from wordbench.core.errors import InputError
from wordbench.core.limits import MAX_DIMENSIONS, MAX_TOKEN_BYTES

BATCH_BYTES = 1 << 20  # small enough that the allocator reuses its memory

_NOTICES = {
    "duplicates": "rows repeat an earlier word, whose first vector is kept",
    "undecodable": "words are not valid text, and their odd bytes are spelled as \\xNN (encoding= names another code)",
    "numbered": "rows have more numbers than the others, and the extra ones are read as part of the word",
}
_SHORT = reprlib.Repr()
_SHORT.maxstring = 60


def quoted(word: str | bytes) -> str:
    """A word as it stands in a message."""
    return _SHORT.repr(word if isinstance(word, str) else word.decode(errors="backslashreplace"))


def check_dimensions(source: object, dim: int) -> None:
    if not 0 < dim <= MAX_DIMENSIONS:
        raise InputError(f"{source} has {dim:,} dimensions, and dense vectors may have from 1 to {MAX_DIMENSIONS:,}.")


def check_finite(source: object, words: Sequence[str], matrix: np.ndarray) -> None:
    if not np.isfinite(matrix).all():
        word = words[int(np.isfinite(matrix).all(axis=1).argmin())]
        raise InputError(
            f"{source}: the vector of {quoted(word)} holds NaN or infinity. Remove that row, or train again."
        )


def notices(source: object, counts: Mapping[str, int], examples: Mapping[str, str]) -> list[str]:
    return [f"{source}: {counts[name]:,} {_NOTICES[name]}. The first is {examples[name]}." for name in counts]


class Collector:
    """Takes rows from a reader in batches, and hands those that count to `keep`."""

    def __init__(self, source: object, keep: Callable[[np.ndarray], None], encoding: str = "utf-8") -> None:
        self.source, self.encoding, self._keep = source, encoding, keep
        self._words: list[str] = []
        self._seen: set[str] = set()
        self.rows = 0  # duplicates included
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def note(self, name: str, example: str, count: int = 1) -> None:
        self.counts[name] += count
        self.examples.setdefault(name, example)

    def decode(self, words: Sequence[bytes]) -> list[str]:
        with contextlib.suppress(UnicodeDecodeError):  # one call for all, unless a word is odd or holds a line feed
            if len(decoded := b"\n".join(words).decode(self.encoding).split("\n")) == len(words):
                return decoded
        return list(map(self._decode_odd, words))

    def add(self, words: Sequence[str], matrix: np.ndarray) -> None:
        check_dimensions(self.source, matrix.shape[1])
        with np.errstate(over="ignore", invalid="ignore"):  # too large for float32 is infinite, and refused below
            matrix = np.asarray(matrix, np.float32)
        check_finite(self.source, words, matrix)
        if len(longest := max(words, key=len, default="")) > MAX_TOKEN_BYTES:
            raise self.too_long(longest)
        self.rows += len(words)
        if len(new := set(words) - self._seen) < len(words):
            first = {word: row for row, word in reversed(list(enumerate(words)))}
            kept = sorted(first[word] for word in new)
            self.note("duplicates", quoted(words[min(set(range(len(words))) - set(kept))]), len(words) - len(new))
            words, matrix = [words[row] for row in kept], matrix[kept]
        self._seen |= new
        self._words.extend(words)
        self._keep(matrix)

    def too_long(self, word: str | bytes) -> InputError:
        return InputError(
            f"{self.source}: the word {quoted(word)} is longer than {MAX_TOKEN_BYTES:,} bytes. Remove that row."
        )

    def check_count(self, promised: int) -> None:
        if self.rows != promised:
            raise InputError(
                f"{self.source}: the header promises {promised:,} rows, and the file has {self.rows:,}. "
                "Fetch or save it again, or correct the header."
            )

    def vocabulary(self) -> list[str]:
        if not self._words:
            raise InputError(f"{self.source} holds no vectors.")
        return self._words

    def _decode_odd(self, word: bytes) -> str:
        try:
            return word.decode(self.encoding)
        except UnicodeDecodeError:
            self.note("undecodable", quoted(word))
            return word.decode(self.encoding, "backslashreplace")  # U+FFFD would merge different words
