"""The four methods, as queries for one search.

Each joins two terms to score a candidate w: how well w fits the relation, and its cosine with the cue c.

    3CosAdd   cos(b, w) − cos(a, w) + cos(c, w)
    3CosMul   cos′(b, w) · cos′(c, w) / (cos′(a, w) + ε), where cos′ = (1 + cos) / 2
    3CosAvg   the mean of cos(b, w) − cos(a, w) over the other pairs + cos(c, w)
    LRCos     P(w is like the other pairs' b) · cos(c, w)

The fit depends on w only through its cosines with a few words, whether the vectors are dense or sparse.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordbench import Context
from wordbench_tasks.analogy.lexicon import Lexicon

ADD, MULTIPLY, CLASSIFY = 0, 1, 2
# How each method joins its terms, and whether its items are pairs rather than questions.
METHODS = {"3cosadd": (ADD, False), "3cosmul": (MULTIPLY, False), "3cosavg": (ADD, True), "lrcos": (CLASSIFY, True)}
EPSILON = 0.001
MAX_EXAMPLES = 100
NEWTON_STEPS = 20


class Relation(NamedTuple):
    """The sum bias + Σ weight · cos(word, w): the fit for ADD, and its logit for CLASSIFY. MULTIPLY reads b, then a."""

    words: Sequence[int]
    weights: Sequence[float]
    bias: float = 0.0


@dataclass(frozen=True)
class Queries:
    """For each item: the number of its relation or -1 if it cannot be asked, its cue, and three barred words."""

    rule: int
    relations: list[Relation]
    relation: np.ndarray
    cues: np.ndarray
    barred: np.ndarray

    @property
    def possible(self) -> np.ndarray:
        return self.relation >= 0


def from_one_example(rule: int, given: np.ndarray, asked: np.ndarray, lexicon: Lexicon) -> Queries:
    """3CosAdd and 3CosMul, for rows of (a, b) and of (c, d)."""
    inputs, size = np.column_stack([given, asked[:, 0]]), len(lexicon.known)
    possible = lexicon.known[inputs].all(axis=1)
    relation = np.full(len(inputs), -1)
    examples, relation[possible] = np.unique(given[possible] @ [size, 1], return_inverse=True)
    relations = [Relation((example % size, example // size), (1, -1)) for example in examples.tolist()]
    return Queries(rule, relations, relation, inputs[:, 2], inputs)


def neighbours(rule: int, lexicon: Lexicon) -> Queries:
    """Each word's nearest neighbour: the answer under a relation that all candidates fit equally."""
    words = np.arange(len(lexicon.known))
    blank = Relation((), (), float(rule == MULTIPLY))
    return Queries(rule, [blank], np.where(lexicon.known, 0, -1), words, np.column_stack([words] * 3))


def from_other_pairs(
    rule: int, ends: np.ndarray, sections: Sequence[np.ndarray], lexicon: Lexicon, context: Context
) -> Queries:
    """3CosAvg and LRCos. A pair's examples are the pairs of its section that have another source word."""
    cues, groups = ends[:, 0], lexicon.word_groups

    def learn(section: np.ndarray) -> list[tuple[np.ndarray, Relation]]:
        pool = ends[section & lexicon.known[ends].all(axis=1)][:MAX_EXAMPLES]
        words = np.concatenate([pool[:, 1], pool[:, 0], lexicon.noise])
        gram = lexicon.cosines(words) if rule == CLASSIFY else None
        pairs = np.flatnonzero(section & lexicon.known[cues])
        held_out = np.where(np.isin(groups[cues[pairs]], groups[pool[:, 0]]), groups[cues[pairs]], -1)
        learnt = []
        for source in np.unique(held_out):
            others = groups[pool[:, 0]] != source
            if not others.any():
                continue
            noise = ~np.isin(groups[lexicon.noise], groups[pool[others, 1]])
            used = np.flatnonzero(np.concatenate([others, others, noise]))
            is_target = used < len(pool)
            if gram is None:
                weights, bias = np.where(is_target, 1, -1) / others.sum(), 0.0
            else:
                weights, bias = class_weights(gram[np.ix_(used, used)], is_target)
            learnt.append((pairs[held_out == source], Relation(words[used].tolist(), weights.tolist(), bias)))
        return learnt

    relations: list[Relation] = []
    relation = np.full(len(ends), -1)
    for learnt in context.stream(learn, sections):
        for pairs, found in learnt:
            relation[pairs] = len(relations)
            relations.append(found)
    return Queries(rule, relations, relation, cues, np.column_stack([cues] * 3))


def class_weights(gram: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, float]:
    """Logistic regression with C = 1 and balanced classes, as a weight for each example's cosine and a bias.

    The optimum has weight = cost · (label − probability) for each example, and Σ weight = 0. Newton's method finds it.
    """
    size = len(positive)
    cost = size / 2 / np.where(positive, positive.sum(), size - positive.sum())
    design = np.column_stack([gram, np.ones(size)])
    solution, jacobian = np.zeros(size + 1), np.zeros((size + 1, size + 1))
    jacobian[size, :size] = 1
    for _ in range(NEWTON_STEPS):
        probability = 1 / (1 + np.exp(-design @ solution))
        residual = np.append(solution[:size] - cost * (positive - probability), solution[:size].sum())
        if np.abs(residual).max() < 1e-4:
            break
        jacobian[:size] = (cost * probability * (1 - probability))[:, None] * design + np.eye(size, size + 1)
        solution -= np.linalg.solve(jacobian, residual)
    return solution[:size], float(solution[size])
