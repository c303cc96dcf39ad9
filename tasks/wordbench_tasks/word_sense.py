"""Word senses: how alike are two words, each in a context of its own?

A word in context is its unit vector plus `context` times the unit vector of a weighted sum of the words around it.
A neighbour at place r of the vocabulary weighs 1 − 100 / r, and the first 100, mostly function words, weigh nothing.
Rated pairs are scored by Spearman's correlation. WiC's pairs have the same sense or not, and are scored by accuracy,
with the threshold that is best on its training split. Beside each score stands that of the word's vector alone.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from wordbench import (
    Column,
    Context,
    Embedding,
    Matrix,
    Mean,
    Metric,
    Outcomes,
    Spearman,
    TableTask,
    TaskContext,
    parameter,
    unit_rows,
)
from wordbench_tasks.shared.frequency import frequency_ranks
from wordbench_tasks.shared.pairs import SCORE, compare, fill_unknown, rated_outcomes, ratings
from wordbench_tasks.shared.phrases import embed_entries

COLUMNS = [
    Column("word1", "w1"),
    Column("context1", "sentence1 text1", holds="text"),
    Column("word2", "w2"),
    Column("context2", "sentence2 text2", holds="text"),
    SCORE,
]
FUNCTION_WORDS = 100  # or a hundredth of a small vocabulary
_MARKED = re.compile(r"<b>.*?</b>", re.DOTALL)
_BLOCK = 256  # pairs at a time: sums of sparse vectors are nearly dense


class Use(NamedTuple):
    before: str
    word: str
    after: str

    def __str__(self) -> str:
        return " ".join([*self.before.split()[-4:], f"[{self.word}]", *self.after.split()[:4]])


class Pairs(NamedTuple):
    uses: list[tuple[Use, Use]]
    gold: np.ndarray


@dataclass(frozen=True)
class WordSense(TableTask):
    """Similarity of words in context. Columns: word1, context1, word2, context2, score."""

    kind: ClassVar[str] = "word-sense"

    context: float = parameter(0.5, "the weight of the context beside the word's own vector", minimum=0)
    window: int = parameter(10, "words of context on each side", minimum=1)

    def metrics(self) -> Sequence[Metric]:
        if self.layout.get("format") == "wic":
            return [Mean("accuracy"), Mean("context-free", "context_free")]
        return [Spearman("spearman"), Spearman("context-free", "context_free")]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        *training, test = self.splits
        weighted, alone, covered = self._similarities(embedding, test.uses, context)
        labels = [f"{one} / {other}" for one, other in test.uses]
        if not training:
            return rated_outcomes(weighted, covered, test.gold, labels, {}, context_free=fill_unknown(alone, covered))
        *trained, known = self._similarities(embedding, training[0].uses, context)
        merit, context_free = (
            (fill_unknown(tested, covered) > best_threshold(seen[known], training[0].gold[known])) == test.gold
            for seen, tested in zip(trained, (weighted, alone), strict=True)
        )
        return Outcomes(covered, {"merit": merit, "context_free": context_free}, labels=labels)

    def _similarities(self, embedding: Embedding, pairs: list[tuple[Use, Use]], context: Context) -> list[np.ndarray]:
        """Cosines with the contexts and without, and whether both words are known."""
        uses = [use for pair in pairs for use in pair]
        targets = unit_rows(embed_entries(embedding, [use.word for use in uses]))
        weights, neighbours = self._neighbours(embedding, uses)

        def block(start: int) -> tuple[np.ndarray, ...]:
            rows = slice(start, start + 2 * _BLOCK)
            words = targets[rows]
            mixed = words + self.context * unit_rows(weights[rows] @ neighbours)
            return compare(mixed[::2], mixed[1::2])[0], *compare(words[::2], words[1::2])

        return [
            np.concatenate(parts) for parts in zip(*context.map(block, range(0, len(uses), 2 * _BLOCK)), strict=True)
        ]

    def _neighbours(self, embedding: Embedding, uses: list[Use]) -> tuple[Matrix, Matrix]:
        """Uses × words: the weight of each word around each use. And those words' unit vectors."""
        from scipy import sparse

        split = embedding.tokenizer
        around = [split(use.before)[-self.window :] + split(use.after)[: self.window] for use in uses]
        words = sorted({word for tokens in around for word in tokens})
        column = {word: index for index, word in enumerate(words)}
        columns = np.array([column[word] for tokens in around for word in tokens], np.int32)
        ranks, rarity = frequency_ranks(embedding, words), np.ones(len(words))
        if ranks is not None and embedding.vocabulary is not None:
            function_words = min(FUNCTION_WORDS, len(embedding.vocabulary) // 100)
            rarity = np.maximum(1 - function_words / (ranks + 1), 0)
        starts = np.cumsum([0, *map(len, around)], dtype=np.int32)
        weights = sparse.csr_array((rarity[columns].astype(np.float32), columns, starts), (len(uses), len(words)))
        weights.eliminate_zeros()
        return weights, unit_rows(embedding.embed_words(words or [""])[: len(words)])

    @cached_property
    def splits(self) -> list[Pairs]:
        """The pairs to score, after the training pairs if there are any."""
        if self.data_set is None:
            return [self._read_table(self.file())]
        files = [[line.split("\t") for line in self.text(path).split("\n") if line] for path in self.files()]
        if self.layout["format"] == "wic":
            return [_wic(*files[:2]), _wic(*files[2:])]
        uses = [(_marked(row[1], row[5]), _marked(row[3], row[6])) for row in files[0]]
        return [Pairs(uses, np.array([float(row[7]) for row in files[0]]))]

    def _read_table(self, path: Path) -> Pairs:
        table = self.table(path, COLUMNS)

        def use(row: int, side: int) -> Use:
            word, text = table[f"word{side}"][row], table[f"context{side}"][row]
            # Marked, or as a whole word, or else with an ending or in text without spaces.
            patterns = (_MARKED.pattern, rf"\b{re.escape(word)}\b", rf"(?<![a-z]){re.escape(word)}[a-z]*")
            for pattern in patterns:
                if found := re.search(pattern, text, re.IGNORECASE):
                    return Use(text[: found.start()], word, text[found.end() :])
            raise table.error(row, f"{word!r} is not in its context. Mark its place there as <b>{word}</b>.")

        return Pairs([(use(row, 1), use(row, 2)) for row in range(len(table))], ratings(table))


def _marked(word: str, text: str) -> Use:
    before, after = _MARKED.split(text, maxsplit=1)
    return Use(before, word, after)


def _wic(rows: list[list[str]], answers: list[list[str]]) -> Pairs:
    def use(lemma: str, sentence: str, place: str) -> Use:
        tokens = sentence.split(" ")
        return Use(" ".join(tokens[: int(place)]), lemma, " ".join(tokens[int(place) + 1 :]))

    uses = []
    for lemma, _, places, first, second in rows:
        first_place, second_place = places.split("-")
        uses.append((use(lemma, first, first_place), use(lemma, second, second_place)))
    return Pairs(uses, np.array([answer == ["T"] for answer in answers]))


def best_threshold(similarities: np.ndarray, same: np.ndarray) -> float:
    """The value above which calling a pair "same" is right most often."""
    values, tie = np.unique(similarities, return_inverse=True)
    gains = np.bincount(tie, np.where(same, -1, 1), len(values)).cumsum()
    return float(np.append(-np.inf, values)[np.append(0, gains).argmax()])
