"""Metrics over outcomes. Each scores many resamples at once, and gives NaN where it is undefined."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from wordbench.evaluation.outcomes import Outcomes
from wordbench.evaluation.resampling import Weights


@dataclass(frozen=True)
class Metric(ABC):
    name: str

    @abstractmethod
    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        """One score per resample."""

    def bounds(self, outcomes: Outcomes) -> tuple[float, float] | None:
        """The lowest and highest possible score, if there are such. Intervals stay between them."""
        return None

    def __call__(self, outcomes: Outcomes, included: np.ndarray | None = None) -> float:
        """The score of all items, or of those in a mask."""
        with np.errstate(invalid="ignore", divide="ignore"):
            mask = np.ones(len(outcomes), bool) if included is None else included
            return float(self.measure(outcomes, Weights.once(mask))[0])


@dataclass(frozen=True)
class Mean(Metric):
    column: str = "merit"

    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        return weights.total(outcomes[self.column]) / weights.total(1.0)

    def bounds(self, outcomes: Outcomes) -> tuple[float, float] | None:
        return _fraction(outcomes[self.column], 1)


@dataclass(frozen=True)
class Ratio(Metric):
    """One column's sum over another's, such as right tags over tokens."""

    part: str
    whole: str

    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        return weights.total(outcomes[self.part]) / weights.total(outcomes[self.whole])

    def bounds(self, outcomes: Outcomes) -> tuple[float, float] | None:
        return _fraction(outcomes[self.part], outcomes[self.whole])


@dataclass(frozen=True)
class F1(Metric):
    """Micro-averaged F1, from each item's counts of right, predicted and true answers."""

    right: str = "right"
    predicted: str = "predicted"
    true: str = "true"

    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        answers = np.add(outcomes[self.predicted], outcomes[self.true], dtype=np.float64)
        return 2 * weights.total(outcomes[self.right]) / weights.total(answers)

    def bounds(self, outcomes: Outcomes) -> tuple[float, float] | None:
        return 0.0, 1.0


@dataclass(frozen=True)
class Pearson(Metric):
    x: str = "predicted"
    y: str = "gold"

    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        x, y = (outcomes[name].astype(np.float64) for name in (self.x, self.y))
        x, y = x - x.mean(), y - y.mean()
        count, sum_x, sum_y, sum_xx, sum_yy, sum_xy = map(weights.total, (1.0, x, y, x * x, y * y, x * y))
        spread_x, spread_y = sum_xx - sum_x**2 / count, sum_yy - sum_y**2 / count
        varies = (spread_x > 1e-12 * sum_xx) & (spread_y > 1e-12 * sum_yy)  # beyond rounding error
        return np.where(varies, (sum_xy - sum_x * sum_y / count) / np.sqrt(spread_x * spread_y), np.nan).clip(-1, 1)

    def bounds(self, outcomes: Outcomes) -> tuple[float, float] | None:
        return -1.0, 1.0


@dataclass(frozen=True)
class Spearman(Pearson):
    """Pearson's correlation of ranks, where ties share their average rank."""

    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        counts = weights.counts()
        x, y = (_centred_ranks(outcomes[name], counts) for name in (self.x, self.y))
        weighted_x, weighted_y = counts * x, counts * y
        xy, xx, yy = (np.einsum("ir,ir->r", *pair) for pair in ((weighted_x, y), (weighted_x, x), (weighted_y, y)))
        return (xy / np.sqrt(xx * yy)).clip(-1, 1)


def _fraction(part: np.ndarray, whole: np.ndarray | int) -> tuple[float, float] | None:
    return (0.0, 1.0) if ((part >= 0) & (part <= whole)).all() else None


def _centred_ranks(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """In each resample, the weight below an item less the weight above it. One sort serves all resamples."""
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    passed = np.zeros((len(values) + 1, counts.shape[1]), np.int32)
    np.cumsum(counts[np.argsort(tie)], axis=0, dtype=np.int32, out=passed[1:])
    edges = passed[np.concatenate([[0], sizes.cumsum()])]
    return (edges[:-1] + edges[1:] - passed[-1])[tie].astype(np.float64)
