"""Two embedders side by side: their scores, the items that flipped, and the words that moved."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordbench.core.errors import InputError
from wordbench.embedding.base import Embedding
from wordbench.gate.neighbours import NEIGHBOURS, movements
from wordbench.gate.pairing import Pair, Pairing
from wordbench.gate.sides import Side
from wordbench.gate.summary import interval
from wordbench.report.plain import format_table
from wordbench.stats.analysis import Row
from wordbench.stats.estimate import LEVEL, difference, holm

PARTS = ("scores", "items", "neighbors")
TOP = 5
_MOST_SEEDS = 3  # of each side, for neighbours


@dataclass(frozen=True)
class Table:
    """Every row starts with the names of the two embedders."""

    columns: list[str]
    rows: list[list[Any]]
    notes: list[str] = field(default_factory=list)


class Comparison:
    def __init__(self, first: Side, second: Side, top: int) -> None:
        self._first, self._second, self._top = first, second, top
        self._pairing = Pairing(first.records, second.records)
        if not self._pairing.rows:
            raise InputError(
                "The two sides share no embedder's name. Name the folder of one embedder on each side: "
                "a folder of records has one for each."
            )
        if not self._pairing.pairs:
            raise InputError("The two sides share no task. Score both on the same tasks.")

    def table(self, part: str) -> Table:
        return getattr(self, f"_{part}")()

    def render(self, parts: Sequence[str], format: str, width: int | None = None) -> str:
        return "\n".join(self._render(self.table(part), format, width) for part in parts)

    def _render(self, table: Table, format: str, width: int | None) -> str:
        if format in ("json", "csv"):
            return format_table(table.columns, table.rows, format)
        rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        columns, notes = table.columns, table.notes
        if "change" in columns:
            columns = ["a", "b", "task", "A", "B", "B - A", "95% interval", "verdict"]
            for row in rows:
                row |= {"A": row["score_a"], "B": row["score_b"], "B - A": row["change"]}
                row["95% interval"] = interval(row["low"], row["high"])
        if len(self._pairing.rows) == 1:
            columns = columns[2:]
        if not rows:
            return format_table([table.columns[2]], [["none"]], format, notes=notes, width=width)
        header = [column.replace("_", " ") for column in columns]
        return format_table(header, ([row[c] for c in columns] for row in rows), format, notes=notes, width=width)

    def _scores(self) -> Table:
        pairs = self._pairing.pairs
        changes = {
            pair: difference(pair.first.estimate, pair.second.estimate)
            for pair in pairs
            if pair.first.estimate and pair.second.estimate
        }
        corrected = dict(zip(changes, holm(np.array([change.p for change in changes.values()])).tolist(), strict=True))
        rows = []
        for pair in pairs:
            change, low, high, _ = changes.get(pair, (None,) * 4)
            scores = [cell.estimate.score if cell.estimate else None for cell in (pair.first, pair.second)]
            rows.append(
                [
                    *(pair.first_name, pair.second_name, pair.task, pair.first.metric, *scores, change, low, high),
                    *(corrected.get(pair), _verdict(pair, change, corrected.get(pair))),
                    *(pair.first.coverage, pair.second.coverage, *pair.flips()),
                ]
            )
        columns = "a b task metric score_a score_b change low high p verdict coverage_a coverage_b worse better"
        return Table(columns.split(), rows, self._score_notes())

    def _score_notes(self) -> list[str]:
        pairing = self._pairing
        notes = [f"A is {one.name} and B is {other.name}." for one, other in pairing.rows if len(pairing.rows) == 1]
        notes.append("Verdicts are corrected for the number of tests; intervals are not.")
        notes += [
            f"{pair.task}: coverage is {pair.first.coverage:.1%} in A and {pair.second.coverage:.1%} in B."
            for pair in pairing.pairs
            if pair.first.coverage != pair.second.coverage
        ]
        for side, unpaired in (("A", pairing.only_first), ("B", pairing.only_second)):
            if unpaired:
                notes.append(f"Only in {side}: {', '.join(f'{each.embedder} on {each.task}' for each in unpaired)}.")
        return notes

    def _items(self) -> Table:
        rows, notes = [], []
        for pair in self._pairing.pairs:
            labels = self._second.labels(pair.info.key) or self._first.labels(pair.info.key)
            for worse in (True, False):
                for item in pair.items(labels, worse=worse, count=self._top):
                    unknown = "" if item.known_before == item.known_after else "B" if item.known_before else "A"
                    rows.append([pair.first_name, pair.second_name, pair.task, *item[:3], unknown])
            if any(flips := pair.flips()):
                notes.append(f"Flips on {pair.task}: {flips[0]:,} for the worse, {flips[1]:,} for the better.")
        lead = "The items that changed most in each direction. Merit runs from 0 to 1." if rows else "No item changed."
        return Table(["a", "b", "task", "item", "merit_a", "merit_b", "unknown_to"], rows, [lead, *notes])

    def _neighbors(self) -> Table:
        rows, notes = [], []
        for one, other in self._pairing.rows:
            first, second = _embeddings(self._first, one), _embeddings(self._second, other)
            if not (first and second):
                name = other.name if first else one.name
                notes.append(f"No neighbours: the vectors of {name} are neither in the cache nor where they were.")
                continue
            if not (moves := movements(first, second)):
                notes.append(f"No neighbours: {one.name} and {other.name} share too few words.")
                continue
            rows += [[one.name, other.name, *move] for move in moves[: self._top] if move.moved]
            noise = [move.between_seeds for move in moves if move.between_seeds is not None]
            notes.append(
                f"Among {len(moves):,} frequent words, {np.mean([move.moved for move in moves]):.0%} of the "
                f"{NEIGHBOURS} nearest neighbours differ between {one.name} and {other.name}. "
                + (
                    f"Between seeds, {np.mean(noise):.0%} do."
                    if noise
                    else "Neither has a second seed to compare with."
                )
            )
        return Table(["a", "b", "word", "moved", "between_seeds", "only_in_a", "only_in_b"], rows, notes)


def _verdict(pair: Pair, change: float | None, p: float | None) -> str:
    if change is None or p is None:
        return "no score"
    if p >= LEVEL:
        return "tied"
    if not pair.info.ranked:
        return "differs"
    return "B is better" if change > 0 else "A is better"


def _embeddings(side: Side, row: Row) -> list[Embedding]:
    return list(itertools.islice(filter(None, map(side.embedding, row.seeds)), _MOST_SEEDS))
