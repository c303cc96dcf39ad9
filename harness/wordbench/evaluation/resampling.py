"""How much each item counts in each resample."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Weights:
    """Resamples of a task's items. An item counts as often as its unit was drawn, or the product for two units."""

    draws: np.ndarray  # units × resamples
    units: np.ndarray  # items × (1 or 2)
    included: np.ndarray  # items; the others count for nothing

    @classmethod
    def once(cls, included: np.ndarray) -> "Weights":
        """The data as they are: each included item counts once."""
        return cls(np.ones((1, 1)), np.zeros((len(included), 1), np.int64), included)

    def dense(self) -> np.ndarray:
        """Items × resamples."""
        return self.draws[self.units].prod(axis=1) * self.included[:, None]

    def total(self, values: np.ndarray | float) -> np.ndarray:
        """The weighted sum of per-item values in each resample."""
        return np.broadcast_to(values, len(self.included)).astype(np.float64) @ self.dense()
