"""Outlier detection: which word does not belong in the group?

Each outlier joins its group in turn. It is detected if its cosines with the other words sum to less than any member's.
The outlier position (OPP) is the share of members that it falls below.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from wordbench import Column, Embedding, Mean, Metric, Outcomes, TableTask, TaskContext, all_dots, row_norms, unit_rows
from wordbench_tasks.shared.phrases import embed_entries
from wordbench_tasks.shared.word_lists import words_in

COLUMNS = [Column("words", "members inliers"), Column("outliers", "outlier intruders intruder")]


class Group(NamedTuple):
    members: list[str]
    outliers: list[str]


@dataclass(frozen=True)
class OutlierDetection(TableTask):
    """Finding the word that does not belong. Columns: words, outliers; each cell is a list."""

    kind: ClassVar[str] = "outlier-detection"

    def metrics(self) -> Sequence[Metric]:
        return [Mean("accuracy"), Mean("opp", "position")]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        cases, labels, units = [], [], []
        for number, (members, outliers) in enumerate(self.groups):
            vectors = unit_rows(embed_entries(embedding, members + outliers))
            cosines, known = all_dots(vectors, vectors), row_norms(vectors) > 0
            for row, outlier in enumerate(outliers, len(members)):
                cases.append(_judge(cosines, known, len(members), row))
                labels.append(f"{outlier} among {', '.join(members)}")
                units.append(number)
        covered, merit, position = np.array(cases).T
        return Outcomes(covered, {"merit": merit, "position": position}, labels=labels, units=np.array(units))

    @cached_property
    def groups(self) -> list[Group]:
        table = self.table(self.file(), COLUMNS)
        groups = []
        for row, cells in enumerate(zip(table["words"], table["outliers"], strict=True)):
            members, outliers = map(words_in, cells)
            if len(members) == 1:  # a list with spaces between its words
                members, outliers = (cell.split() for cell in cells)
            if len(members) < 2 or not outliers:
                raise table.error(row, "a group needs two words or more, and an outlier. Separate the words by commas.")
            if shared := set(members) & set(outliers):
                raise table.error(row, f"{min(shared)!r} is both a member and an outlier. Keep one.")
            groups.append(Group(members, outliers))
        return groups


def _judge(cosines: np.ndarray, known: np.ndarray, size: int, outlier: int) -> tuple[bool, float, float]:
    """Whether the case is covered, the chance that the outlier is detected, and its position."""
    members = np.flatnonzero(known[:size])
    if not known[outlier] or len(members) < 2:
        return False, 0, 0
    rows = np.append(members, outlier)
    among = cosines[np.ix_(rows, rows)].astype(np.float64)
    sums = among.sum(axis=1) - among.diagonal()
    beaten = np.count_nonzero(sums[:-1] > sums[-1] + 1e-6)  # a tie, up to rounding, detects nothing
    # An unknown member takes a place at random, so that a smaller group is no easier.
    detected = (beaten == len(members)) * (len(members) + 1) / (size + 1)
    return len(members) == size, detected, (beaten + (size - len(members)) / 2) / size
