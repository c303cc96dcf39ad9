"""Synonym choice from a glossary: is a word nearer to its synonym than to words that are as frequent?

Each word of a group is asked once, and the next word of the group is the answer. The distractors are the `POOL` words
that stand nearest to the answer in the vocabulary. A question scores the share of all ways to draw distractors from
them in which the answer wins, so no luck of the draw enters the score.
"""

import logging
import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from wordbench import (
    Embedding,
    InputError,
    Outcomes,
    TableTask,
    TaskContext,
    WordVectors,
    all_dots,
    parameter,
    row_norms,
    unit_rows,
)
from wordbench_tasks.shared.phrases import embed_entries
from wordbench_tasks.shared.word_lists import words_in

log = logging.getLogger("wordbench")
POOL = 24
_HEADING = re.compile(r"((head ?)?word|(preferred )?term|synonym|alias|variant)(e?s)?[ _]?\d*", re.IGNORECASE)
_GROUP_HEADING = re.compile(r"(group|synset|concept)([ _]?id)?|id", re.IGNORECASE)


@dataclass(frozen=True)
class SynonymChoice(TableTask):
    """Picking a synonym from distractors of like frequency. Each row of the glossary is a group of synonyms."""

    kind: ClassVar[str] = "synonym-choice"

    distractors: int = parameter(3, "wrong answers beside the right one", minimum=1, maximum=POOL)

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        candidates = context.candidates(embedding)
        # Never distractors: a word's synonyms in any of its groups, and the words of those that are phrases.
        synonyms: dict[str, set[str]] = defaultdict(set)
        for group in self.groups:
            forms = {WordVectors.fold(form) for entry in group for form in _forms(entry)}
            for word in group:
                synonyms[WordVectors.fold(word)] |= forms
        results, labels, units = [], [], []
        for number, group in enumerate(self.groups):
            vectors = unit_rows(embed_entries(embedding, group))
            known = row_norms(vectors) > 0
            for asked, word in enumerate(group):
                answer = (asked + 1) % len(group)
                merit = 0.0
                if covered := known[asked] and known[answer]:
                    rivals = _like_in_frequency(candidates, group[answer], synonyms[WordVectors.fold(word)])
                    cosines = all_dots(vectors[[asked]], unit_rows(candidates.matrix[rivals]))[0]
                    right = all_dots(vectors[[asked]], vectors[[answer]])[0, 0]
                    merit = self._chance_to_win(int(np.count_nonzero(cosines < right - 1e-6)), len(rivals))
                results.append((covered, merit))
                labels.append(f"{word} → {group[answer]}")
                units.append(number)
        covered, merits = np.array(results).T
        return Outcomes(covered, {"merit": merits}, labels=labels, units=np.array(units))

    def _chance_to_win(self, beaten: int, rivals: int) -> float:
        if rivals < self.distractors:
            raise InputError(f"The vocabulary is too small for {self.distractors} distractors. Lower distractors=.")
        return math.comb(beaten, self.distractors) / math.comb(rivals, self.distractors)

    @cached_property
    def groups(self) -> list[list[str]]:
        if self.columns is not None:
            raise InputError("synonym-choice reads every cell of a row. Leave out columns=.")
        sheet = self.rows(self.file())
        rows = sheet.rows
        heading = next((index for index, row in enumerate(rows[:20]) if _is_header(row.cells)), None)
        if heading is None and sheet.keyed:
            raise sheet.error(1, 'name the keys "word" and "synonyms", or write each group as an array.')
        if heading is None:
            start = next((index for index, row in enumerate(rows) if not _is_title(row.cells)), 0)
            header, body = [], rows[start:]
        else:
            start, header, body = heading, rows[heading].cells, rows[heading + 1 :]
        if start:
            log.info(f"{sheet.path}: the text above line {rows[start].line} is read as a title.")
        # Under a header, other columns are notes, and rows that share the name of a group are one group.
        others = {place for place, name in enumerate(header) if name and not _HEADING.fullmatch(name)}
        key = next((place for place in sorted(others) if _GROUP_HEADING.fullmatch(header[place])), None)
        if header and not header[0]:
            others.add(0)  # row numbers
        groups: dict[object, tuple[int, dict[str, str]]] = {}
        for line, cells in body:
            name = cells[key] if key is not None and key < len(cells) and cells[key] else line
            words = groups.setdefault(name, (line, {}))[1]
            for word in (word for place, cell in enumerate(cells) if place not in others for word in words_in(cell)):
                words.setdefault(WordVectors.fold(word), word)
        for line, words in groups.values():
            if len(words) < 2:
                raise sheet.error(line, "a group needs two different words or more. Add a synonym, or remove the row.")
        if not groups:
            raise InputError(f"{sheet.path} has no rows below its header. Put a group of synonyms in each row.")
        return [list(words.values()) for _, words in groups.values()]


def _is_header(cells: list[str]) -> bool:
    headings = [cell for cell in cells if _HEADING.fullmatch(cell) or _GROUP_HEADING.fullmatch(cell)]
    return len(headings) > 1 or [cell.lower() for cell in cells if cell] == ["synonyms"]


def _is_title(cells: list[str]) -> bool:
    """A comment, or several words alone in their row. One word alone is a group that lacks its synonyms."""
    entries = [entry for cell in cells for entry in words_in(cell)]
    return cells[0].startswith("# ") or (len(entries) == 1 and " " in entries[0])


def _forms(entry: str) -> list[str]:
    words = re.split("[ _]+", entry)
    return [entry, "_".join(words), " ".join(words), *words]


def _like_in_frequency(candidates: WordVectors, answer: str, excluded: set[str]) -> list[int]:
    """The rows around the answer's, or around that of a phrase's rarest word. An unlisted word is the rarest of all."""
    size = len(candidates.vocabulary)
    rows = candidates.rows(_forms(answer))
    rows[rows < 0] = size
    centre = rows[:3].min() if rows[:3].min() < size else rows[3:].max()
    reach = POOL + 4 * len(excluded)
    near = sorted(range(max(centre - reach, 0), min(centre + reach, size)), key=lambda row: abs(row - centre))
    return [row for row in near if WordVectors.fold(candidates.vocabulary[row]) not in excluded][:POOL]
