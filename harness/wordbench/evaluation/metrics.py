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


@dataclass(frozen=True)
class Ratio(Metric):
    """One column's sum over another's, such as right tags over tokens."""

    part: str
    whole: str

    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        return weights.total(outcomes[self.part]) / weights.total(outcomes[self.whole])


@dataclass(frozen=True)
class F1(Metric):
    """Micro-averaged F1, from each item's counts of right, predicted and true answers."""

    right: str = "right"
    predicted: str = "predicted"
    true: str = "true"

    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        return 2 * weights.total(outcomes[self.right]) / weights.total(outcomes[self.predicted] + outcomes[self.true])


@dataclass(frozen=True)
class Pearson(Metric):
    x: str = "predicted"
    y: str = "gold"

    def measure(self, outcomes: Outcomes, weights: Weights) -> np.ndarray:
        counts = weights.dense()
        x, y = (self._values(outcomes[name], counts) for name in (self.x, self.y))
        x, y = (values - (values * counts).sum(0) / counts.sum(0) for values in (x, y))
        return (counts * x * y).sum(0) / np.sqrt((counts * x * x).sum(0) * (counts * y * y).sum(0))

    def _values(self, column: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return column[:, None].astype(np.float64)


@dataclass(frozen=True)
class Spearman(Pearson):
    """Pearson's correlation of ranks, where ties share their average rank."""

    def _values(self, column: np.ndarray, counts: np.ndarray) -> np.ndarray:
        distinct, tie = np.unique(column, return_inverse=True)
        sizes = np.zeros((len(distinct), counts.shape[1]))
        np.add.at(sizes, tie, counts)
        return (sizes.cumsum(0) - sizes / 2)[tie]
