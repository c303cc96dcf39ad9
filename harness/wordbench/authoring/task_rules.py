"""The rules that every task keeps. A rule's name is its check's."""

import os
from typing import Any

import numpy as np
from scipy import sparse

from wordbench.authoring.checks import IMPORT_CURE, PARAMETERS_CURE, Rules, Shared, require, require_plain_parameters
from wordbench.authoring.toy import WORDS, KnowsEverything
from wordbench.core.errors import InputError
from wordbench.data.task import DataTask
from wordbench.embedding.base import Embedding
from wordbench.embedding.word_vectors import WordVectors
from wordbench.evaluation.outcomes import Outcomes
from wordbench.evaluation.task import Policy, Task, TaskContext
from wordbench.records.scoring import summarise
from wordbench.runner.tasks import resolve_tasks


class TaskTrial:
    """A first run finds out which words the task uses, and the others get random vectors for those words."""

    def __init__(self, entry: Any) -> None:
        self._entry, self._everything = entry, KnowsEverything()
        self.task = Shared("imports", self._resolve)
        self.words = Shared("run", self._find_words)
        self.outcomes = Shared("dense-vectors", lambda: self.run(self.vectors()))

    def _resolve(self) -> Task:
        named, *others = resolve_tasks(self._entry)
        if others:
            raise InputError("Checks take one value for each parameter. Leave the others out.")
        if isinstance(named.task, DataTask):
            named.task.files()  # a missing download is not the plugin's fault
        return named.task

    def _find_words(self) -> list[str]:
        self.run(self._everything)
        return sorted(self._everything.asked | set(WORDS))

    def vectors(self, words: list[str] | None = None) -> WordVectors:
        words = self.words() if words is None else words
        return WordVectors(words, self._everything.embed_words(words), self._everything.tokenizer)

    def run(self, embedding: Embedding, threads: int = 1) -> Outcomes:
        def candidates(of: Embedding) -> WordVectors:
            return of if isinstance(of, WordVectors) else WordVectors(WORDS, of.embed_words(WORDS))

        outcomes = self.task().run(embedding, TaskContext(threads=threads, candidates=candidates))
        require(isinstance(outcomes, Outcomes), f"It returned {type(outcomes).__name__}.")
        require(len(outcomes), "It returned no items.")
        return outcomes


RULES = Rules[TaskTrial]()


@RULES.add(IMPORT_CURE)
def imports(trial: TaskTrial) -> None:
    trial.task.require()


@RULES.add(PARAMETERS_CURE)
def parameters(trial: TaskTrial) -> None:
    require_plain_parameters(trial.task())


@RULES.add("Subclass DataTask, or return digest_files of what you read from `fingerprint`.")
def data_in_key(trial: TaskTrial) -> None:
    task = trial.task()
    for name, value in task.parameters.items():
        is_file = isinstance(value, str) and os.path.isfile(value)  # noqa: PTH113  # it never raises
        require(task.fingerprint() or not is_file, f"After an edit of {name}={value}, the cache would give old scores.")


@RULES.add(
    "Return wordbench.Outcomes with a row for each item. Use only embed_words, embed_texts and context.candidates: "
    "this embedding, like a transformer, has no vocabulary and no matrix."
)
def run(trial: TaskTrial) -> None:
    trial.words.require()


@RULES.add("Mark an item as covered where its vectors are not zero: row_norms(vectors) > 0.")
def dense_vectors(trial: TaskTrial) -> None:
    require(trial.outcomes.require().covered.any(), "No item is covered, though every word is known.")


@RULES.add("Use row_norms, row_dots, row_cosines and unit_rows, which also take sparse matrices such as tf-idf's.")
def sparse_vectors(trial: TaskTrial) -> None:
    dense, vectors = trial.outcomes(), trial.vectors()
    outcomes = trial.run(WordVectors(vectors.vocabulary, sparse.csr_array(vectors.matrix), vectors.tokenizer))
    require(np.array_equal(outcomes.covered, dense.covered), "The same vectors cover other items when sparse.")


@RULES.add('Return the columns that `metrics` or `score` read: by default "merit", from 0 to 1 for each item.')
def score(trial: TaskTrial) -> None:
    outcomes = trial.outcomes()
    scores = summarise(trial.task(), outcomes, Policy())
    require(scores.score is not None, f"There is no score: {scores.reason}.")
    merit = outcomes.columns.get("merit", np.zeros(1))
    require(merit.min() >= 0 and merit.max() <= 1, f"The merit runs from {merit.min():g} to {merit.max():g}.")


@RULES.add("A zero row means unknown. Give such an item covered=False and finite values that earn it nothing.")
def unknown_words(trial: TaskTrial) -> None:
    outcomes = trial.run(trial.vectors([word + "qzx" for word in trial.words()[:500]]))
    require(not outcomes.covered.any(), f"{outcomes.covered.sum()} items are covered, though no word is known.")


@RULES.add("Return every item, known or not, in one order: tests between embedders pair them by position.")
def same_items(trial: TaskTrial) -> None:
    whole, half = trial.outcomes(), trial.run(trial.vectors(trial.words()[::2]))
    require(len(whole) == len(half), f"It has {len(whole)} items, and {len(half)} with half the vocabulary.")
    same = _same(whole.gold, half.gold) and np.array_equal(whole.unit_numbers(), half.unit_numbers())
    require(same and _labels(whole) == _labels(half), "Its labels, gold values or units change with the vocabulary.")


@RULES.add("Draw random numbers from np.random.default_rng(context.seed), and keep nothing of an embedding after run.")
def repeatable(trial: TaskTrial) -> None:
    first, again = trial.outcomes(), trial.run(trial.vectors(), threads=3)
    same = _same(first.columns, again.columns) and np.array_equal(first.covered, again.covered)
    require(same, "A second run on the same vectors, with more threads, has other outcomes.")


@RULES.add("Work on a copy, such as unit_rows gives: the tasks after yours get the same embedding.")
def leaves_vectors(trial: TaskTrial) -> None:
    trial.outcomes()
    trial.run(vectors := trial.vectors(list(trial.words())))
    unchanged = vectors.vocabulary == trial.words() and np.array_equal(vectors.matrix, trial.vectors().matrix)
    require(unchanged, "It changed the embedding.")


def _same(left: Any, right: Any) -> bool:
    return left.keys() == right.keys() and all(np.array_equal(left[name], right[name]) for name in left)


def _labels(outcomes: Outcomes) -> list[str] | None:
    return None if outcomes.labels is None else list(outcomes.labels)
