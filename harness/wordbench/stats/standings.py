"""Who is ahead on one task, or overall, and which gaps are noise."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from wordbench.stats.estimate import LEVEL, Estimate, PairedTests, critical_value, holm

Key = TypeVar("Key", bound=Hashable)
POWER = 0.8


class Place(NamedTuple):
    rank: int  # by score alone; equal scores share it
    highest: int  # 1 + those that are ahead beyond noise. The true ranks all lie in these ranges 95% of the time
    lowest: int
    tied_with_best: bool  # true of the best as well
    groups: tuple[int, ...]  # its tie groups, numbered from 0 at the top


class Standings(Generic[Key]):
    """Paired tests between all estimates, corrected for their number by Holm's method."""

    def __init__(self, estimates: Mapping[Key, Estimate]) -> None:
        self.estimates = dict(sorted(estimates.items(), key=lambda entry: -entry[1].score))
        """Best first."""
        self._index = {key: index for index, key in enumerate(self.estimates)}

    def p_value(self, first: Key, second: Key) -> float:
        """The corrected p-value of the gap between two."""
        return float(self._p[self._index[first], self._index[second]])

    def tied(self, first: Key, second: Key) -> bool:
        return self.p_value(first, second) >= LEVEL

    @cached_property
    def places(self) -> dict[Key, Place]:
        falling = np.array([-estimate.score for estimate in self.estimates.values()])
        ranks = np.searchsorted(falling, falling) + 1
        ahead, behind = self._beats.sum(axis=0), self._beats.sum(axis=1)
        starts, stops = ([span.start for span in self._spans], [span.stop for span in self._spans])
        indexes = np.arange(len(falling))
        groups = zip(np.searchsorted(stops, indexes, "right"), np.searchsorted(starts, indexes, "right"), strict=True)
        return {
            key: Place(
                int(ranks[index]),
                1 + int(ahead[index]),
                len(falling) - int(behind[index]),
                not self._beats[0, index],
                tuple(range(*own_groups)),
            )
            for (key, index), own_groups in zip(self._index.items(), groups, strict=True)
        }

    @property
    def groups(self) -> list[list[Key]]:
        """The longest runs of neighbours in which no gap is beyond noise. Ties do not chain, so groups may overlap."""
        keys = list(self.estimates)
        return [keys[span] for span in self._spans]

    @cached_property
    def detectable_gap(self) -> float | None:
        """The true gap that a test of one typical pair finds four times in five. None with fewer than two."""
        if len(self.estimates) < 2 or not (usable := self._tests.errors > 1e-6).any():
            return None
        error, freedom = np.median(self._tests.errors[usable]), np.median(self._tests.freedom[usable])
        return float(error * (critical_value(freedom) + critical_value(freedom, 2 * (1 - POWER))))

    @cached_property
    def _tests(self) -> PairedTests:
        return PairedTests(list(self.estimates.values()))

    @cached_property
    def _p(self) -> np.ndarray:
        p = np.ones((len(self.estimates),) * 2)
        if len(self.estimates) > 1:
            tests = self._tests
            p[tests.first, tests.second] = p[tests.second, tests.first] = holm(tests.p)
        return p

    @cached_property
    def _beats(self) -> np.ndarray:
        return np.triu(self._p < LEVEL)

    @cached_property
    def _spans(self) -> list[slice]:
        count = len(self.estimates)
        first_beaten = np.where(self._beats, np.arange(count), count).min(axis=1, initial=count)
        stops = np.minimum.accumulate(first_beaten[::-1])[::-1].tolist()
        return [slice(start, stop) for start, stop in enumerate(stops) if start == 0 or stop > stops[start - 1]]
