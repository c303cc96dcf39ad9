"""A board for the terminal. A table too wide for it continues below, so no number is ever cut."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from wordbench.report import escape
from wordbench.report.board import Board
from wordbench.report.grid import GUTTER, pad, width_of, wrap
from wordbench.report.sheets import SIGNS, Entry, Report, Sheet

NARROWEST_NAMES = 18
NARROWEST_HEADING = 12
_STYLES = {"best": "1;32", "tied": "32", "heading": "1", "under": "2"}


def as_terminal(board: Board, details: bool, width: int, colour: bool) -> str:
    report = Report(board)
    scores = report.scores
    if len(board.embedders) <= max(len(board.tasks), (width - NARROWEST_NAMES) // (NARROWEST_HEADING + GUTTER)):
        scores = scores.transposed("task")
    sheets = [scores, *(report.details() if details else []), report.summary.on_one_line()]
    panels = [panel for sheet in sheets for panel in _panels(sheet.escaped(escape.terminal), width, colour)]
    hint = ["--details adds other metrics and sections."] if board.has_parts and not details else []
    notes = [line for note in [*report.notes(), *hint] for line in wrap(escape.terminal(note), width, "  ")]
    return "\n\n".join([*panels, "\n".join(notes)]) + "\n"


def _lines(entry: Entry, width: int = 0) -> list[str]:
    first = entry.text + SIGNS[entry.mark]
    if entry.beside:
        first += " " + pad(entry.beside, width - width_of(first) - 1, right=True)
    return [first, entry.under] if entry.under else [first]


def _width(entries: Sequence[Entry]) -> int:
    return max(width_of(line) for entry in entries for line in _lines(entry))


def _panels(sheet: Sheet, width: int, colour: bool) -> Iterator[str]:
    columns = list(zip(sheet.header, *sheet.rows, strict=True))
    natural = [_width(column) for column in columns]
    figures = [_width(column[1:]) for column in columns]
    least = [min(natural[0], NARROWEST_NAMES)]
    least += [max(figures[index], min(natural[index], NARROWEST_HEADING)) for index in range(1, len(columns))]
    for group in _split(least, width):
        widths = _widen([least[index] for index in group], [natural[index] for index in group], width)
        own = [figures[index] for index in group]
        header, *rows = ([row[index] for index in group] for row in (sheet.header, *sheet.rows))
        lines = [*_row(header, widths, own, colour, "heading"), (" " * GUTTER).join("-" * size for size in widths)]
        yield "\n".join([*lines, *(line for row in rows for line in _row(row, widths, own, colour, ""))])


def _split(widths: Sequence[int], width: int) -> list[list[int]]:
    """The columns of each panel, as evenly as will fit. The names are in every one."""

    def fill(most: int) -> list[list[int]]:
        groups = [[0]]
        for index in range(1, len(widths)):
            taken = sum(widths[column] + GUTTER for column in groups[-1])
            if len(groups[-1]) > most or (len(groups[-1]) > 1 and taken + widths[index] > width):
                groups.append([0])
            groups[-1].append(index)
        return groups

    fewest = fill(len(widths))
    return min(fill(math.ceil((len(widths) - 1) / len(fewest))), fewest, key=len)


def _widen(widths: list[int], natural: Sequence[int], width: int) -> list[int]:
    """Share out spare room among the columns whose names wrap."""
    for _ in range(width - sum(widths) - GUTTER * (len(widths) - 1)):
        if cramped := [index for index, size in enumerate(widths) if size < natural[index]]:
            widths[min(cramped, key=lambda index: widths[index] / natural[index])] += 1
    return widths


def _row(entries: Sequence[Entry], widths: list[int], figure_widths: list[int], colour: bool, style: str) -> list[str]:
    def cell(entry: Entry, width: int, figures: int) -> Iterator[str]:
        for text, name in zip(_lines(entry, figures), (style or entry.mark, "under"), strict=False):
            for line in wrap(text, width):
                padding = " " * (width - width_of(line))
                yield (f"\x1b[{_STYLES[name]}m{line}\x1b[0m" if colour and name else line) + padding

    lines = zip_longest(*map(cell, entries, widths, figure_widths), fillvalue="")
    return [
        (" " * GUTTER).join(text or " " * size for text, size in zip(line, widths, strict=True)).rstrip()
        for line in lines
    ]
