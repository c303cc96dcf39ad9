"""The compiled parser for the ordinary rows of a text file. Any other row is left to `text.py`."""

import numpy as np

from wordbench.kernels import inline, kernel

TAB, LF, CR, SPACE, PLUS, MINUS, POINT, ZERO, SMALL_E, CAPITAL_E = b"\t\n\r +-.0eE"
MAX_POWER = 64
POWERS = np.array([float(f"1e{power}") for power in range(-MAX_POWER, MAX_POWER + 1)])
FULL = 10**17  # further digits would overflow, and cannot change a float32 unless it is nearly a tie
DOUBT = 2.0**-50  # more than the relative error of digits × power in float64


@inline
def _byte(text: np.ndarray, at: int) -> int:
    return np.int64(text[np.uint64(at)])  # type: ignore[return-value]


@inline
def _is_digit(byte: int) -> bool:
    return (byte >= ZERO) & (byte <= ZERO + 9)


@inline
def _ends_field(byte: int) -> bool:
    return (byte == SPACE) | (byte == LF) | (byte == TAB)


@inline
def _number(text: np.ndarray, at: int) -> tuple[float, int]:
    """The decimal number that starts at `at`, or NaN; and where it stops."""
    byte = _byte(text, at)
    sign = 1.0 - 2.0 * (byte == MINUS)
    at += (byte == MINUS) | (byte == PLUS)
    start, digits, power = at, 0, 0
    while _is_digit(_byte(text, at)):
        if digits < FULL:
            digits = digits * 10 + _byte(text, at) - ZERO
        else:
            power += 1
        at += 1
    if _byte(text, at) == POINT:
        start += 1
        at += 1
        while _is_digit(_byte(text, at)):
            if digits < FULL:
                digits = digits * 10 + _byte(text, at) - ZERO
                power -= 1
            at += 1
    valid = at > start
    if _byte(text, at) == SMALL_E or _byte(text, at) == CAPITAL_E:
        byte = _byte(text, at + 1)
        at = start = at + 1 + ((byte == MINUS) | (byte == PLUS))
        exponent = 0
        while _is_digit(_byte(text, at)):
            exponent = min(exponent * 10 + _byte(text, at) - ZERO, 1 << 40)
            at += 1
        power += -exponent if byte == MINUS else exponent
        valid &= at > start
    if not valid:
        return np.nan, at
    return sign * digits * (POWERS[np.uint64(power + MAX_POWER)] if abs(power) <= MAX_POWER else np.inf), at


@kernel
def parse_rows(text: np.ndarray, at: int, matrix: np.ndarray, words: np.ndarray, labelled: bool) -> tuple[int, ...]:
    """Parse lines from `at` into `matrix`, and their words, each with a line feed, into `words`.

    `text` ends with a line feed. Stops before the first line that is faulty, or whose float32 is in doubt.
    Returns that place, and the numbers of lines, rows and bytes of words.
    """
    lines = rows = size = 0
    while at < len(text) and rows < len(matrix):
        line = at
        while _byte(text, at) == SPACE or _byte(text, at) == TAB or _byte(text, at) == CR:
            at += 1
        if _byte(text, at) == LF:
            at, lines = at + 1, lines + 1
            continue
        at = line
        while _byte(text, at) == SPACE or _byte(text, at) == TAB:
            at += 1
        word = at
        while labelled and not _ends_field(_byte(text, at)):
            at += 1
        word_end, count, row = at, 0, matrix[rows]
        while True:
            while _byte(text, at) == SPACE or _byte(text, at) == TAB:
                at += 1
            if _byte(text, at) == LF or (_byte(text, at) == CR and _byte(text, at + 1) == LF):
                break
            value, at = _number(text, at)
            ended = _ends_field(_byte(text, at)) or (_byte(text, at) == CR and _byte(text, at + 1) == LF)
            if ended and not np.isnan(value):
                rounded = np.float32(value * (1 - DOUBT))
                if count == len(row) or rounded != np.float32(value * (1 + DOUBT)) or np.isinf(rounded):
                    return line, lines, rows, size
                row[np.uint64(count)] = rounded
                count += 1
            elif labelled and count == 0:  # the word holds a space
                while not _ends_field(_byte(text, at)):
                    at += 1
                word_end = at
            else:
                return line, lines, rows, size
        if count < len(row):
            return line, lines, rows, size
        for place in range(word, word_end):
            words[size + place - word] = text[place]
        size += word_end - word + 1
        words[size - 1] = LF
        at += 1 + (_byte(text, at) == CR)
        lines, rows = lines + 1, rows + 1
    return at, lines, rows, size
