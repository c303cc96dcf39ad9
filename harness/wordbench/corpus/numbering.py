"""Numbering the distinct runs of letters in UTF-8 text, without making a Python string of any."""

import numpy as np

from wordbench.kernels import kernel, lanes

END = -1  # stands for a line end
SPACE, NEWLINE = 0, 10
_WINDOW = 1 << 13  # bytes whose runs are found, then hashed, then looked up: each pass is free of surprises
# At count + 8, the mask that keeps the first `count` bytes of eight.
_FIRST_BYTES = np.array([(1 << 8 * min(max(count, 0), 8)) - 1 for count in range(-8, 17)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Numbering:
    """`letters` maps each byte to itself or its lower case, to SPACE, or to NEWLINE."""

    def __init__(self, letters: np.ndarray, expected: int = 0) -> None:
        self._letters = letters
        self._kinds = letters + 256 * ((letters == SPACE) | (letters == NEWLINE)).astype(np.uint32)  # 256 ends a run
        self.size = 0
        # A slot holds a run's first 16 bytes, its length and number, and its count.
        self._table = lanes.zeros(1 << (2 * expected + 2 * _WINDOW).bit_length(), 8).view(np.uint64)
        self._spelling, self._starts = np.empty(0, np.uint8), np.zeros(len(self._table), np.int64)
        self._slots = np.empty(len(self._table), np.uint32)

    def number(self, text: bytes) -> np.ndarray:
        """Each run's number, in order of first appearance, and END for each line end. `text` must not end in a run."""
        raw = np.frombuffer(text, np.uint8)
        clean = np.empty(len(raw) + 16, np.uint8)
        words = np.ndarray(len(raw) + 8, np.uint64, clean, strides=(1,))  # eight bytes from each offset
        self._spelling = _enlarged(self.spelling, len(raw))
        stream, state = np.empty(len(raw), np.int32), np.array([0, 0, 0, self.size])
        scratch = np.empty(_WINDOW + 1, np.int64), np.empty((_WINDOW, 4), np.uint64)
        while True:
            known = self._table, self._slots, self._spelling, self._starts
            _number(raw, self._kinds, clean, words, *scratch, *known, state, stream)
            read, _, written, self.size = state.tolist()
            if read == len(raw):
                return stream[:written]
            self._grow()

    @property
    def spelling(self) -> np.ndarray:
        """The runs in order, each followed by a newline."""
        return self._spelling[: self._starts[self.size]]

    @property
    def starts(self) -> np.ndarray:
        return self._starts[: self.size + 1]

    def counts(self) -> np.ndarray:
        return self._table[self._slots[: self.size], 3].view(np.int64)

    def _grow(self) -> None:
        larger = Numbering(self._letters, 2 * self.size)
        larger.number(self.spelling.tobytes())
        larger._table[larger._slots[: self.size], 3] = self.counts()
        self._table, self._starts, self._slots = larger._table, larger._starts, larger._slots


def _enlarged(array: np.ndarray, extra: int) -> np.ndarray:
    larger = np.empty(len(array) + extra, array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _number(
    raw: np.ndarray,
    kinds: np.ndarray,
    clean: np.ndarray,
    words: np.ndarray,
    stops: np.ndarray,
    keys: np.ndarray,
    table: np.ndarray,
    slots: np.ndarray,
    spelling: np.ndarray,
    starts: np.ndarray,
    state: np.ndarray,
    stream: np.ndarray,
) -> None:
    """Stops early when the table is half full. `state` is bytes read, the last run's start, numbers written, runs."""
    read, start, written, size = state[0], state[1], state[2], state[3]
    mask = np.uint64(len(table) - 1)
    while read < len(raw) and 2 * size + _WINDOW < len(table):
        found, edge = 0, min(read + _WINDOW, len(raw))
        for at in range(np.uint64(read), np.uint64(edge)):
            kind = kinds[raw[at]]
            clean[at], stops[np.uint64(found)] = kind, at
            found += kind >> 8
        read, runs = edge, 0
        for index in range(np.uint64(found)):
            stop = stops[index]
            length = stop - start
            low = words[np.uint64(start)] & _FIRST_BYTES[np.uint64(min(length, 16) + 8)]
            high = words[np.uint64(start + 8)] & _FIRST_BYTES[np.uint64(min(length, 16))]
            mixed = (low * _MIXER + high) * _MIXER
            for at in range(start + 16, stop):
                mixed = (mixed + clean[at]) * _MIXER
            slot, run = (mixed ^ mixed >> np.uint64(29)) * _MIXER >> np.uint64(32) & mask, np.uint64(runs)
            lanes.prefetch(table, 4 * np.int64(slot))
            keys[run, 0], keys[run, 1], keys[run, 2], keys[run, 3] = low, high, slot, stop << 32 | length
            runs += (length > 0) | (clean[np.uint64(stop)] == NEWLINE)
            start = stop + 1
        for index in range(np.uint64(runs)):
            low, high, slot = keys[index, 0], keys[index, 1], keys[index, 2]
            stop, length = np.int64(keys[index, 3]) >> 32, np.int64(np.uint32(keys[index, 3]))
            entry, ends_line = np.int64(table[slot, 2]), clean[np.uint64(stop)] == NEWLINE
            same = (table[slot, 0] == low) & (table[slot, 1] == high) & (entry >> 32 == length)
            if same & (length <= 16) & ~ends_line:  # nearly always: a short run that is known, and in its own slot
                table[slot, 3] += np.uint64(1)
                stream[np.uint64(written)] = np.uint32(entry)
                written += 1
                continue
            while length:
                entry = np.int64(table[slot, 2])
                if entry == 0:
                    entry = length << 32 | size
                    table[slot, 0], table[slot, 1], table[slot, 2] = low, high, entry
                    slots[size] = slot
                    for at in range(length):
                        spelling[starts[size] + at] = clean[stop - length + at]
                    spelling[starts[size] + length] = NEWLINE
                    starts[size + 1] = starts[size] + length + 1
                    size += 1
                same = (table[slot, 0] == low) & (table[slot, 1] == high) & (entry >> 32 == length)
                for at in range(16, length if same else 0):
                    same &= spelling[starts[np.uint32(entry)] + at] == clean[stop - length + at]
                if same:
                    table[slot, 3] += np.uint64(1)
                    stream[np.uint64(written)] = np.uint32(entry)
                    written += 1
                    break
                slot = (slot + np.uint64(1)) & mask
            if ends_line:
                stream[written] = END
                written += 1
    state[0], state[1], state[2], state[3] = read, start, written, size
