"""What the printed formats say: a board as tables of text and the notes under them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from wordbench.report.board import Board
from wordbench.report.entries import Cell, Column, Entrant, Part
from wordbench.report.figures import interval_text, percent_text, score_text, short_score

SIGNS = {"best": "*", "tied": "=", "": ""}


class Entry(NamedTuple):
    text: str
    under: str = ""
    beside: str = ""
    mark: str = ""


@dataclass(frozen=True)
class Sheet:
    """A table whose first column names its rows."""

    header: list[Entry]
    rows: list[list[Entry]]

    def transposed(self, corner: str) -> "Sheet":
        header, *rows = map(list, zip(self.header, *self.rows, strict=True))
        return Sheet([Entry(corner), *header[1:]], rows)

    def escaped(self, escape: Callable[[str], str]) -> "Sheet":
        """Only the headings and the first column hold users' text."""

        def safe(entry: Entry) -> Entry:
            return Entry(escape(entry.text), escape(entry.under))

        return Sheet(list(map(safe, self.header)), [[safe(name), *cells] for name, *cells in self.rows])

    def on_one_line(self) -> "Sheet":
        rows = [[entry._replace(under="", beside=entry.under) for entry in row] for row in self.rows]
        return Sheet(self.header, rows)


class Report:
    """Each "n/a" carries the number of a note that gives its reason, so ask for the notes last."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._reasons: dict[str, int] = {}
        self.scores = Sheet(
            [Entry("embedder"), *map(self._heading, board.tasks)],
            [[Entry(embedder.name), *map(self._cell, embedder.cells)] for embedder in board.embedders],
        )
        facts = [self._facts(embedder) for embedder in board.embedders]
        self.summary = Sheet(list(map(Entry, facts[0])), [list(row.values()) for row in facts])

    def details(self) -> list[Sheet]:
        """For each task that has them, its other metrics and its sections."""
        sheets = []
        for index, task in enumerate(self._board.tasks):
            parts = [embedder.cells[index].parts for embedder in self._board.embedders]
            rows = [
                [Entry(section or metric), *(self._part(found.get((metric, section))) for found in parts)]
                for metric, section in dict.fromkeys(name for found in parts for name in found)
            ]
            if rows:
                sheets.append(Sheet([Entry(task.name), *(Entry(each.name) for each in self._board.embedders)], rows))
        return sheets

    def notes(self) -> list[str]:
        legend = "Cells: score, coverage and 95% interval."
        if self._board.is_contest:
            legend += " * best, = tied with the best. A gap is the smallest difference that the task can detect."
        reasons = [f"n/a ({number}): {reason}." for reason, number in self._reasons.items()]
        return [legend, *reasons, *self._board.notes]

    def _heading(self, task: Column) -> Entry:
        if not task.info.ranked:
            return Entry(task.name, f"{task.metric}, unranked")
        return Entry(task.name, task.metric if task.gap is None else f"{task.metric}, gap={short_score(task.gap)}")

    def _facts(self, embedder: Entrant) -> dict[str, Entry]:
        facts = {
            "embedder": Entry(embedder.name),
            "rank": Entry(str(embedder.rank or "n/a"), f"[{embedder.rank_range}]" if embedder.rank_range else ""),
            "overall": self._cell(embedder.overall),
            "training": Entry(embedder.time),
            "dims": Entry(f"{embedder.info.dimensions:,}"),
            "size": Entry(embedder.size),
        }
        if not self._board.is_contest:
            del facts["rank"]
        return facts

    def _cell(self, cell: Cell) -> Entry:
        coverage = "" if cell.coverage is None else percent_text(cell.coverage)
        if cell.score is None:
            return Entry(self._missing(cell.reason), beside=coverage)
        return Entry(score_text(cell.score), interval_text(cell.low, cell.high), coverage, cell.mark)

    def _part(self, part: Part | None) -> Entry:
        if part is None:
            return Entry(self._missing("not run"))
        text = self._missing(part.reason) if part.score is None else score_text(part.score)
        return Entry(text, beside=percent_text(part.coverage))

    def _missing(self, reason: str | None) -> str:
        return f"n/a ({self._reasons.setdefault(reason or 'undefined', len(self._reasons) + 1)})"
