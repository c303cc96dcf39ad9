"""Analogy data: rows of four words, or lists of pairs in which any two pairs make a question."""

from bisect import bisect
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordbench import Column, InputError, Table, TableTask

MAX_QUESTIONS = 5_000_000
SECTION = Column("section", "relation category type", optional=True)
QUESTION = [
    Column("a", "word1 w1 worda"),
    Column("b", "word2 w2 wordb"),
    Column("c", "word3 w3 wordc"),
    Column("d", "word4 w4 wordd answer answers target expected"),
]
PAIR = [Column("source", "a word word1 w1"), Column("target", "b answer answers word2 w2")]


class Pair(NamedTuple):
    section: str
    source: str
    answers: tuple[str, ...]  # the first stands for them all where the pair is the example


@dataclass(frozen=True)
class Questions:
    """Question i is `pairs[given[i]]` as a : b, and `pairs[asked[i]]` as c : d."""

    pairs: list[Pair]
    given: np.ndarray
    asked: np.ndarray

    @cached_property
    def words(self) -> list[str]:
        """Every word that can stand in a question."""
        return list(dict.fromkeys(word for pair in self.pairs for word in (pair.source, pair.answers[0])))

    @cached_property
    def ends(self) -> np.ndarray:
        """Pairs × 2: where its source and its first answer are in `words`."""
        place = {word: index for index, word in enumerate(self.words)}
        return np.array([(place[pair.source], place[pair.answers[0]]) for pair in self.pairs])

    @cached_property
    def units(self) -> np.ndarray:
        """A number for each pair, which it keeps in another section or the other way round."""
        return np.unique(np.sort(self.ends) @ [len(self.words), 1], return_inverse=True)[1]

    @cached_property
    def sections(self) -> dict[str, np.ndarray]:
        """A mask of the pairs of each section."""
        names = np.array([pair.section for pair in self.pairs])
        return {name: names == name for name in dict.fromkeys(names.tolist())}

    @cached_property
    def pair_labels(self) -> list[str]:
        return [f"{pair.source} : {pair.answers[0]}{'/…' * (len(pair.answers) > 1)}" for pair in self.pairs]

    @cached_property
    def labels(self) -> list[str]:
        pairs = self.pair_labels
        return [f"{pairs[i]} :: {pairs[j]}" for i, j in zip(self.given.tolist(), self.asked.tolist(), strict=True)]

    def linked(self) -> list[np.ndarray]:
        """Masks of the pairs that questions join, directly or not: for sections that hold several relations."""
        from scipy import sparse

        links = sparse.coo_array((np.ones(len(self.given)), (self.given, self.asked)), (len(self.pairs),) * 2)
        count, component = sparse.csgraph.connected_components(links, directed=False)
        return [component == number for number in range(count)]


def read_questions(task: TableTask) -> Questions:
    numbers: dict[tuple[str, str, tuple[str, ...]], int] = {}
    couples: list[np.ndarray] = []
    files = task.files()
    for path in files:
        table, sections = _read_file(task, path, default_section=path.stem if len(files) > 1 else "")
        if "d" in table:
            given = [*zip(sections, table["a"], zip(table["b"]), strict=True)]
            asked = [*zip(sections, table["c"], _answers(table["d"]), strict=True)]
            sides = [[numbers.setdefault(pair, len(numbers)) for pair in side] for side in (given, asked)]
            couples.append(np.array(sides))
            continue
        lists: dict[str, dict[int, None]] = {}
        for pair in zip(sections, table["source"], _answers(table["target"]), strict=True):
            lists.setdefault(pair[0], {})[numbers.setdefault(pair, len(numbers))] = None
        if sum(len(members) ** 2 for members in lists.values()) > MAX_QUESTIONS:
            raise InputError(f"The pairs of {path} make over {MAX_QUESTIONS:,} questions. Use smaller sections.")
        for section, members in lists.items():
            if len(members) < 2:
                raise table.error(sections.index(section), "a question needs two pairs, and this section has one.")
            couples.append(np.array(list(members))[np.array(np.nonzero(~np.eye(len(members), dtype=bool)))])
    return Questions([Pair(*pair) for pair in numbers], *np.hstack(couples))


def _answers(cells: list[str]) -> list[tuple[str, ...]]:
    """Slashes join answers. The whole cell is right too, as km/h is."""
    split = {cell: tuple(dict.fromkeys(filter(None, [*map(str.strip, cell.split("/")), cell]))) for cell in set(cells)}
    return [split[cell] for cell in cells]


def _read_file(task: TableTask, path: Path, default_section: str) -> tuple[Table, list[str]]:
    """The table of questions or of pairs, and each row's section: from a column, or a line such as `: capitals`."""
    sheet = task.rows(path)
    lines, names, rows = [], [default_section], []
    for row in sheet.rows:
        if row.cells[0] == ":" or (row.cells[0].startswith(":") and not any(row.cells[1:])):
            lines.append(row.line)
            names.append(" ".join(row.cells)[1:].strip())
        else:
            rows.append(row)
    if not rows:
        raise InputError(f"{path} has no questions. Give four words in each row, or two for a list of pairs.")
    if task.columns:
        holds_pairs = task.columns.count("+") == 1
    else:
        width = Counter(len(row.cells) - row.cells.count("") for row in rows[:1000]).most_common(1)[0][0]
        holds_pairs = width < 4 or any({"source", "target"} <= {*map(str.lower, row.cells)} for row in rows[:1])
    table = task.table(replace(sheet, rows=rows), [*(PAIR if holds_pairs else QUESTION), SECTION])
    for line, cells in rows[: len(rows) - len(table)]:
        if lines and line > lines[0] and not cells[0].startswith("#"):  # so it is no title
            raise sheet.error(line, "this row does not have as many words as those below it. Mend or remove it.")
    return table, table["section"] if "section" in table else [names[bisect(lines, line)] for line in table.lines]
