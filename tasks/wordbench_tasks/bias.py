"""WEAT: how much nearer is one set of target words than another to one set of attributes than to another?

A word's association is s(w) = mean cos(w, a) over attr1 − mean cos(w, b) over attr2. The effect size is the mean of s
over targ1 less that over targ2, in sample standard deviations of s over both. It is reported and never ranked.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from wordbench import (
    Column,
    Embedding,
    InputError,
    Mean,
    Metric,
    Outcomes,
    Ratio,
    Sheet,
    TableTask,
    TaskContext,
    all_dots,
    row_norms,
    unit_rows,
)
from wordbench_tasks.shared.phrases import embed_entries

SETS = ("targ1", "targ2", "attr1", "attr2")
COLUMNS = [Column("set", "role list", holds="label"), Column("word", "term"), Column("test", optional=True)]


class Weat(NamedTuple):
    name: str
    sets: list[list[str]]  # in the order of SETS


@dataclass(frozen=True)
class EffectSize(Mean):
    def bounds(self, outcomes: Outcomes) -> None:
        return None


@dataclass(frozen=True)
class Bias(TableTask):
    """WEAT effect sizes. Columns: set (targ1, targ2, attr1 or attr2), word, and optionally test."""

    kind: ClassVar[str] = "bias"
    ranked: ClassVar[bool] = False

    def metrics(self) -> Sequence[Metric]:
        return [EffectSize("effect size", "effect"), Ratio("words known", "known", "words")]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        covered, effect, known, words = np.array([_measure(embedding, test) for test in self.tests]).T
        columns = {"effect": effect, "merit": np.maximum(1 - np.abs(effect) / 2, 0), "known": known, "words": words}
        names = [test.name for test in self.tests]
        sections = {name: np.array(names) == name for name in names}
        return Outcomes(covered, columns, labels=names, sections=sections)

    @cached_property
    def tests(self) -> list[Weat]:
        return [test for path in self.files() for test in self._read(path)]

    def _read(self, path: Path) -> list[Weat]:
        sheet = self.rows(path)
        if sheet.keyed and set(SETS) <= set(sheet.rows[0].cells):
            return _from_objects(sheet)
        table = self.table(sheet, COLUMNS)
        tests: dict[str, Weat] = {}
        for row, (role, word) in enumerate(zip(table["set"], table["word"], strict=True)):
            if role.lower() not in SETS:
                raise table.error(row, f"the set {role!r} is none of {', '.join(SETS)}. Columns: set, word.")
            name = (table["test"][row] if "test" in table else "") or "weat"
            tests.setdefault(name, Weat(name, [[] for _ in SETS])).sets[SETS.index(role.lower())].append(word)
        for test in tests.values():
            if [] in test.sets:
                raise InputError(
                    f"{path}: the test {test.name!r} has no words in {SETS[test.sets.index([])]}. Add some."
                )
        return list(tests.values())


def _from_objects(sheet: Sheet) -> list[Weat]:
    """The layout of the published files, where each set is {"category": ..., "examples": [...]}; or a plain list."""
    header, *rows = sheet.rows
    tests = []
    for line, cells in rows:
        names, sets = [], []
        for role in SETS:
            cell = cells[header.cells.index(role)]
            try:
                value = json.loads(cell)
            except ValueError:
                value = None
            words = value.get("examples") if isinstance(value, dict) else value
            if not (isinstance(words, list) and words):
                raise sheet.error(line, f'{role} has no words. Give it a list of them, or {{"examples": [...]}}.')
            names.append(value.get("category", role) if isinstance(value, dict) else role)
            sets.append([str(word) for word in words])
        place = sheet.path.stem + (f", line {line}" if len(rows) > 1 else "")
        tests.append(Weat("{}: {} / {} by {} / {}".format(place, *names), sets))
    return tests


def _measure(embedding: Embedding, test: Weat) -> tuple[bool, float, int, int]:
    """Unknown words are left out. A test is covered if half of each set is known, and otherwise shows no effect."""
    vectors = [unit_rows(embed_entries(embedding, words)) for words in test.sets]
    vectors = [matrix[np.flatnonzero(row_norms(matrix))] for matrix in vectors]
    known, sizes = np.array([matrix.shape[0] for matrix in vectors]), np.array([len(words) for words in test.sets])
    covered, effect = bool(np.all(2 * known >= sizes)), 0.0
    if covered:
        first, second = (
            all_dots(targets, vectors[2]).mean(axis=1) - all_dots(targets, vectors[3]).mean(axis=1)
            for targets in vectors[:2]
        )
        spread = np.concatenate([first, second]).std(ddof=1)
        effect = (first.mean() - second.mean()) / spread if spread > 1e-7 else 0.0
    return covered, effect, known.sum(), sizes.sum()
