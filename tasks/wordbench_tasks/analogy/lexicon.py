"""The words of the questions, as one embedding knows them."""

from dataclasses import dataclass

import numpy as np

from wordbench import Embedding, Matrix, WordVectors, all_dots, row_norms, unit_rows
from wordbench_tasks.analogy.questions import Questions

NOISE_POOL = 30_000  # random words come from this many of the most frequent


@dataclass(frozen=True)
class Lexicon:
    """A word and its case variants form a group, and answers are barred or right by the group."""

    candidates: WordVectors
    vectors: Matrix  # of length one: the questions' words, then any random ones
    known: np.ndarray
    noise: np.ndarray  # where the random words are
    word_groups: np.ndarray
    row_groups: np.ndarray  # -1 for a candidate that no question names, and in a last cell that row -1 finds
    answer_keys: np.ndarray  # pair + pairs × group, for each right answer
    answerable: np.ndarray  # pairs with an answer among the candidates

    @classmethod
    def build(
        cls, questions: Questions, embedding: Embedding, candidates: WordVectors, noise: int, seed: int
    ) -> "Lexicon":
        pool = min(len(candidates.vocabulary), NOISE_POOL)
        drawn = np.random.default_rng(seed).choice(pool, min(noise, pool), replace=False)
        words = [*questions.words, *(candidates.vocabulary[row] for row in drawn)]
        answers = [(number, word) for number, pair in enumerate(questions.pairs) for word in pair.answers]

        numbers: dict[str, int] = {}
        group = {}
        row_groups = np.full(len(candidates.vocabulary) + 1, -1, np.int32)
        for word in dict.fromkeys([*words, *(word for _, word in answers)]):
            group[word] = numbers.setdefault(candidates.fold(word), len(numbers))
            for row in candidates.variant_rows(word):
                row_groups[row] = group[word]
        named = np.flatnonzero(row_groups >= 0)
        findable = row_groups[named[row_norms(candidates.matrix[named]) > 0]]
        pairs, answer_groups = np.array([(number, group[word]) for number, word in answers]).T

        vectors = unit_rows(embedding.embed_words(words))
        known = row_norms(vectors) > 0
        return cls(
            candidates,
            vectors,
            known,
            noise=len(questions.words) + np.flatnonzero(known[len(questions.words) :]),
            word_groups=np.array([group[word] for word in words]),
            row_groups=row_groups,
            answer_keys=pairs + len(questions.pairs) * answer_groups,
            answerable=np.bincount(pairs, np.isin(answer_groups, findable)) > 0,
        )

    def is_answer(self, pairs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Whether each candidate is right for its pair."""
        return np.isin(pairs + len(self.answerable) * self.row_groups[rows].astype(np.int64), self.answer_keys)

    def cosines(self, words: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Of some words with some candidates, or with each other."""
        others = self.vectors[words] if rows is None else unit_rows(self.candidates.matrix[rows])
        return all_dots(self.vectors[words], others).astype(np.float64)
