"""The analogy task: from questions to queries, and from answers to outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from wordbench import Embedding, Mean, Metric, Outcomes, TableTask, TaskContext, parameter
from wordbench_tasks.analogy.lexicon import Lexicon
from wordbench_tasks.analogy.methods import METHODS, Queries, from_one_example, from_other_pairs, neighbours
from wordbench_tasks.analogy.questions import Questions, read_questions

DIAGNOSTICS = {"inputs allowed": "unbarred", "neighbour of c": "neighbour", "reversed": "reversed"}
NOISE_WORDS = 50  # LRCos's random negative examples
GENSIM_PATIENCE = 5


@dataclass(frozen=True)
class Analogy(TableTask):
    """a is to b as c is to what? The answer is sought in the whole vocabulary, leaving out the words given."""

    kind: ClassVar[str] = "analogy"

    method: Literal["3cosadd", "3cosmul", "3cosavg", "lrcos"] = parameter("3cosadd", "how candidates are scored")
    diagnostics: bool = parameter(True, "also score with inputs allowed, with c alone, and the other way round")

    @cached_property
    def questions(self) -> Questions:
        return read_questions(self)

    def metrics(self) -> Sequence[Metric]:
        return [Mean("accuracy"), *(Mean(name, column) for name, column in DIAGNOSTICS.items() if self.diagnostics)]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        from wordbench_tasks.analogy.search import search

        questions, (rule, by_pair) = self.questions, METHODS[self.method]
        noise = NOISE_WORDS if self.method == "lrcos" else 0
        lexicon = Lexicon.build(questions, embedding, context.candidates(embedding), noise, context.seed)
        asked = np.arange(len(questions.pairs)) if by_pair else questions.asked
        sources = questions.ends[asked, 0]

        def ask(ends: np.ndarray) -> Queries:
            if not by_pair:
                return from_one_example(rule, ends[questions.given], ends[asked], lexicon)
            relations = questions.linked() if self.layout.get("mixed_sections") else [*questions.sections.values()]
            return from_other_pairs(rule, ends, relations, lexicon, context)

        batches = [ask(questions.ends)]
        if self.diagnostics:
            batches += [neighbours(rule, lexicon), ask(questions.ends[:, ::-1])]
        answers = search(lexicon, batches, context)

        right = lexicon.is_answer(asked, answers[0].rows)
        covered = batches[0].possible & lexicon.answerable[asked]
        if context.policy.protocol == "gensim" and self.method == "3cosadd":
            covered, right = _as_gensim(questions, lexicon, right, answers[0].scores)
        columns = {"merit": right}
        if self.diagnostics:
            columns["unbarred"] = lexicon.is_answer(asked, answers[0].unbarred_rows)
            columns["neighbour"] = lexicon.is_answer(asked, answers[1].rows[sources]) & covered
            columns["reversed"] = lexicon.row_groups[answers[2].rows] == lexicon.word_groups[sources]
        return Outcomes(
            covered,
            columns,
            labels=questions.pair_labels if by_pair else questions.labels,
            units=questions.units if by_pair else questions.units[np.column_stack([questions.given, asked])],
            sections={name: pairs[asked] for name, pairs in questions.sections.items() if name},
        )


def _as_gensim(
    questions: Questions, lexicon: Lexicon, right: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """gensim counts words with zero vectors as known, and looks at five candidates only.

    Where all five are case variants of a, b and c, the fifth is its answer.
    """
    candidates, asked = lexicon.candidates, questions.asked
    variants = [candidates.variant_rows(word) for word in questions.words]
    counts = np.array([len(rows) for rows in variants])
    inputs = np.column_stack([questions.ends[questions.given], questions.ends[asked, 0]])
    listed = np.array([any(map(candidates.variant_rows, pair.answers)) for pair in questions.pairs])
    covered = (counts[inputs] > 0).all(axis=1) & listed[asked]
    right = right.copy()
    for item in np.flatnonzero(covered & ((counts[inputs] - 1).sum(axis=1) >= GENSIM_PATIENCE)):
        rows = np.unique([row for word in inputs[item] for row in variants[word][1:]])
        rivals = lexicon.cosines(inputs[item], rows).T @ [-1, 1, 1]
        if (rivals > scores[item]).sum() >= GENSIM_PATIENCE:
            fifth = rows[np.argsort(-rivals)[GENSIM_PATIENCE - 1]]
            right[item] = lexicon.is_answer(asked[item], fifth)
    return covered, right
