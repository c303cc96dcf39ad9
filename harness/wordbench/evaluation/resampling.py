"""How much each item counts in each resample.

This is the "double or nothing" bootstrap: a resample counts each independent unit twice or not at all, on the toss of
a coin. An item that joins two units takes the product of their weights (Owen and Eckles, 2012). The tosses depend only
on the numbers of the unit and the resample, so every embedder meets the same resamples, on any machine.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

_TOSSES = 64  # per random number
RESAMPLES = 3 * _TOSSES  # part of the record format, like the generator below


@dataclass(frozen=True)
class Weights:
    """Resamples of a task's items. An item counts as often as its unit was drawn, or the product for two units."""

    draws: np.ndarray  # units × resamples
    units: np.ndarray  # items × (1 or 2)
    included: np.ndarray  # items; the others count for nothing

    @classmethod
    def once(cls, included: np.ndarray) -> "Weights":
        """The data as they are: each included item counts once."""
        return cls(np.ones((1, 1), np.uint8), np.zeros((len(included), 1), np.int64), included)

    def dense(self) -> np.ndarray:
        """Items × resamples."""
        return self.counts().astype(np.float64)

    def counts(self) -> np.ndarray:
        """`dense`, in bytes."""
        counts = self.draws[self.units[:, 0]]
        if self.units.shape[1] == 2:
            counts *= self.draws[self.units[:, 1]]
        counts[~self.included] = 0
        return counts

    def total(self, values: np.ndarray | float) -> np.ndarray:
        """The weighted sum of per-item values in each resample."""
        values = np.multiply(values, self.included, dtype=np.float64)
        count = len(self.draws)
        if count == 1:
            return values.sum() * self.draws[0] ** self.units.shape[1]
        if self.units.shape[1] == 1:
            return np.einsum("u,ur->r", np.bincount(self.units[:, 0], values, count), self.draws)
        from scipy import sparse

        draws = self.draws.astype(np.float64)
        return np.einsum("ur,ur->r", draws, sparse.coo_array((values, self.units.T), (count, count)) @ draws)


def resamples(units: np.ndarray, included: np.ndarray) -> Iterator[Weights]:
    """All `RESAMPLES` resamples, a block at a time."""
    count = int(units.max()) + 1
    numbers = [_random_numbers(count, stream) for stream in range(1, 1 + RESAMPLES // _TOSSES)]
    # Small tasks gain from few calls, and large ones from blocks that stay in the processor's cache.
    for block in [numbers] if len(units) <= 1000 else [[each] for each in numbers]:
        bits = np.unpackbits(np.column_stack(block).view(np.uint8), axis=1)
        yield Weights(2 * bits, units, included)


def halves(units: np.ndarray, included: np.ndarray) -> Weights:
    """Two fixed halves of the units. An item that joins a unit of each is in neither."""
    count = int(units.max()) + 1
    draws = np.zeros((count, 2), np.uint8)
    draws[np.argsort(_random_numbers(count, stream=0)), np.arange(count) % 2] = 1
    return Weights(draws, units, included)


@functools.lru_cache(maxsize=16)
def _random_numbers(count: int, stream: int) -> np.ndarray:
    """SplitMix64, spelled out because NumPy's generators may change between its versions."""
    state = (np.arange(1, count + 1, dtype=np.uint64) + (stream << 40)) * 0x9E3779B97F4A7C15
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9
    state = (state ^ (state >> 27)) * 0x94D049BB133111EB
    return (state ^ (state >> 31)).astype("<u8")
