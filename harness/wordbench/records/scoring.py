"""From a task's outcomes to the scores that a record keeps."""

import math
from dataclasses import dataclass

import numpy as np

from wordbench.evaluation.metrics import Metric
from wordbench.evaluation.outcomes import Outcomes
from wordbench.evaluation.resampling import RESAMPLES, Weights, halves, resamples
from wordbench.evaluation.task import Policy, Task
from wordbench.records.packing import pack
from wordbench.records.record import Scores, Section


def summarise(task: Task, outcomes: Outcomes, policy: Policy) -> Scores:
    """Score the items as a whole, by section, by half and on each resample."""
    main, *others = _metrics(task)
    included = np.ones(len(outcomes), bool) if policy.oov == "count" else outcomes.covered
    whole = _section(main, outcomes, included, np.ones(len(outcomes), bool))
    replicates, by_half, unit_count = np.full(RESAMPLES, np.nan), np.full(2, np.nan), 0.0
    if whole.score is not None:
        units = outcomes.unit_numbers()
        with np.errstate(invalid="ignore", divide="ignore"):
            replicates = np.concatenate([main.measure(outcomes, block) for block in resamples(units, included)])
            by_half = main.measure(outcomes, halves(units, included))
        sizes = np.bincount(units[included].ravel()).astype(np.float64)
        unit_count = round(float(sizes.sum() ** 2 / (sizes**2).sum()), 1)  # Kish's effective count
    return Scores(
        metric=main.name,
        score=whole.score,
        reason=whole.reason,
        items=whole.items,
        covered=whole.covered,
        others={other.name: _finite(other(outcomes, included)) if whole.covered else None for other in others},
        sections={
            name: _section(main, outcomes, included, mask.astype(bool)) for name, mask in outcomes.sections.items()
        },
        replicates=pack(np.where(np.isfinite(replicates), replicates, np.nan), "f4"),
        outcomes={name: pack(values) for name, values in {**outcomes.columns, "covered": outcomes.covered}.items()},
        units=unit_count,
        bounds=main.bounds(outcomes),
        halves=(_finite(by_half[0]), _finite(by_half[1])),
    )


def _section(metric: Metric, outcomes: Outcomes, included: np.ndarray, members: np.ndarray) -> Section:
    items, covered = int(np.count_nonzero(members)), int(np.count_nonzero(members & outcomes.covered))
    if not covered:
        return Section(None, items, 0, "no item is known" if items else "there are no items")
    score = _finite(metric(outcomes.take(np.flatnonzero(members & included))))
    reason = f"{metric.name} is undefined: the items are too few or all alike" if score is None else None
    return Section(score, items, covered, reason)


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _metrics(task: Task) -> list[Metric]:
    metrics = list(task.metrics())
    if type(task).score is not Task.score:
        metrics[0] = _OwnScore("score" if type(task).metrics is Task.metrics else metrics[0].name, task)
    return metrics


@dataclass(frozen=True)
class _OwnScore(Metric):
    """A task's own `score`, called once for each resample."""

    task: Task

    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        rows = np.arange(len(outcomes))
        return np.array([self._score(outcomes.take(rows.repeat(counts))) for counts in weights.counts().T])

    def _score(self, outcomes: Outcomes) -> float:
        try:
            return float(self.task.score(outcomes)) if len(outcomes) else math.nan
        except ZeroDivisionError:  # how plain Python says "undefined"
            return math.nan
