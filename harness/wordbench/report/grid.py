"""Text in aligned columns, measured in terminal cells: a Chinese character takes two."""

import re
from collections.abc import Sequence
from itertools import zip_longest

GUTTER = 2
_BREAK = re.compile(r"(?<=[,:/])|(?<=-)(?=[^\W\d])")  # after a separator, or a hyphen that is no minus sign


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def pad(text: str, width: int, right: bool = False) -> str:
    space = " " * (width - width_of(text))
    return space + text if right else text + space


def wrap(text: str, width: int, indent: str = "") -> list[str]:
    """Lines of at most `width` cells, which lose nothing but spaces at their ends. All but the first are indented."""
    if width_of(text) <= width:
        return [text]
    lines = [""]
    for word in re.findall(r"[^ ]+ *| +", text):
        for piece in _pieces(word, width - len(indent)):
            if lines[-1].strip() and width_of(lines[-1] + piece.rstrip(" ")) > width:
                lines.append(indent)
            lines[-1] += piece
    return [line.rstrip(" ") for line in lines]


def _pieces(word: str, width: int) -> list[str]:
    """A word whole if it fits, or else cut at its separators, or else anywhere."""
    if width_of(word.rstrip(" ")) <= width:
        return [word]
    parts = _BREAK.split(word)
    return [piece for part in parts for piece in ([part] if width_of(part.rstrip(" ")) <= width else part)]


def row_lines(cells: Sequence[str], widths: Sequence[int], right: Sequence[bool]) -> list[str]:
    """One row of a table, with each cell wrapped to its column."""
    lines = zip_longest(*map(wrap, cells, widths), fillvalue="")
    return [(" " * GUTTER).join(map(pad, line, widths, right)).rstrip() for line in lines]
