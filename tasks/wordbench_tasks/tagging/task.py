"""The two tagging tasks. Each word's tag is told from its own vector and its neighbours', by logistic regression."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from wordbench import F1, Embedding, Matrix, Metric, Outcomes, Ratio, TableTask, TaskContext, parameter, row_norms
from wordbench_tasks.shared.probe import excerpt, make_splits, predict, scored_items
from wordbench_tasks.shared.probe_features import window_features
from wordbench_tasks.tagging.sentences import Sentences, read_sentences
from wordbench_tasks.tagging.spans import entities

KNOWN_WORDS = Ratio("known words", "known", "words")


@dataclass(frozen=True)
class Tagging(TableTask):
    extrinsic: ClassVar[bool] = True
    background: ClassVar[str | None] = None  # the tag that earns nothing

    window: int = parameter(2, "how many words on each side the tagger sees", minimum=0, maximum=10)

    @cached_property
    def sentences(self) -> Sentences:
        return read_sentences(self)

    @abstractmethod
    def compare(self, predicted: list[str], true: list[str]) -> dict[str, float]:
        """One sentence's outcome."""

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        data = self.sentences
        words, windows = self._windows
        vectors = _token_vectors(embedding, words)
        splits = make_splits(data.parts, data.units, np.zeros_like(data.units), context.seed)
        splits = [split.spread(data.owners) for split in splits]
        background = data.tags.index(self.background) if self.background else -1
        predicted = predict(window_features(vectors, windows, context), data.labels, splits, context, background)

        scored = scored_items(data.parts)
        lengths = np.bincount(data.owners)
        told = np.split(np.array(data.tags)[predicted], lengths.cumsum()[:-1])
        compared = [self.compare(told[item].tolist(), data.sentences[item].tags) for item in scored]
        columns = {name: np.array([outcome[name] for outcome in compared]) for name in compared[0]}
        known = np.bincount(data.owners, row_norms(vectors)[windows[:, self.window]] > 0).astype(int)[scored]
        gold = {"words": lengths[scored]} | ({"true": columns.pop("true")} if "true" in columns else {})
        return Outcomes(
            known > 0,
            columns | {"known": known},
            gold,
            labels=[excerpt(" ".join(data.sentences[item].words)) for item in scored],
            units=np.unique(data.units[scored], return_inverse=True)[1],
        )

    @cached_property
    def _windows(self) -> tuple[list[str], np.ndarray]:
        """The distinct words, and tokens × positions: the number of each word, or one more beyond the sentence."""
        numbers: dict[str, int] = {}
        data = self.sentences
        tokens = np.array([numbers.setdefault(word, len(numbers)) for words, _ in data.sentences for word in words])
        places = np.arange(len(tokens))[:, None] + np.arange(-self.window, self.window + 1)
        clipped = places.clip(0, len(tokens) - 1)
        inside = (places == clipped) & (data.owners[clipped] == data.owners[:, None])
        return list(numbers), np.where(inside, tokens[clipped], len(numbers))


@dataclass(frozen=True)
class PosTagging(Tagging):
    """Tell each word's part of speech from a window of frozen vectors."""

    kind: ClassVar[str] = "pos-tagging"

    def metrics(self) -> Sequence[Metric]:
        return [Ratio("accuracy", "right", "words"), KNOWN_WORDS]

    def compare(self, predicted: list[str], true: list[str]) -> dict[str, float]:
        right = sum(map(str.__eq__, predicted, true))
        return {"right": right, "merit": right / len(true)}


@dataclass(frozen=True)
class Ner(Tagging):
    """Find named entities, with their exact extent and type, from a window of frozen vectors."""

    kind: ClassVar[str] = "ner"
    background: ClassVar[str | None] = "O"

    def metrics(self) -> Sequence[Metric]:
        return [F1("span F1"), Ratio("precision", "right", "predicted"), Ratio("recall", "right", "true"), KNOWN_WORDS]

    def compare(self, predicted: list[str], true: list[str]) -> dict[str, float]:
        found, wanted = entities(predicted), entities(true)
        right, total = len(found & wanted), len(found) + len(wanted)
        return {
            "right": right,
            "predicted": len(found),
            "true": len(wanted),
            "merit": 2 * right / total if total else 1,
        }


def _token_vectors(embedding: Embedding, words: list[str]) -> Matrix:
    """A row for each word, and a last one of zeros.

    A word that is unknown as written, such as `U.S.` or `n't`, is the sum of the pieces that the corpus's tokeniser
    cuts it into.
    """
    from scipy import sparse

    whole = embedding.embed_words(words)
    unknown = row_norms(whole) == 0
    pieces, counts = embedding.count_tokens([word * bool(lacks) for word, lacks in zip(words, unknown, strict=True)])
    vectors = whole + counts @ embedding.embed_words(pieces) if pieces else whole
    return sparse.eye_array(len(words) + 1, len(words), dtype=np.float32, format="csr") @ vectors
