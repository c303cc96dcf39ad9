"""A score with its two kinds of noise: that of the sample of items, and that of training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wordbench.evaluation.resampling import RESAMPLES
from wordbench.records.record import Record

LEVEL = 0.05
_CORRELATION = (-1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Estimate:
    """The mean score of one embedder configuration over its seeds."""

    seeds: tuple[int | None, ...]
    scores: np.ndarray  # one per seed
    deviations: np.ndarray  # seeds × resamples: how far each resample's score lies from their mean
    units: float
    bounds: tuple[float, float] | None
    like: "Estimate | None" = None  # lends its training noise to an estimate with a single seed

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Estimate | None":
        """From the records of one configuration on one task, a seed each. None if any has no score."""
        if any(record.scores.score is None for record in records):
            return None
        units = min(record.scores.units for record in records)
        ranges = {record.scores.bounds for record in records}
        bounds = ranges.pop() if len(ranges) == 1 else None
        replicates = np.array([record.scores.unpack_replicates() for record in records])
        if np.isnan(replicates).any():
            defined = np.count_nonzero(~np.isnan(replicates), axis=1, keepdims=True)
            units = units if defined.min() > RESAMPLES / 8 else 1.0
            means = np.nansum(replicates, axis=1, keepdims=True) / np.maximum(defined, 1)
            # The defined resamples stand in for the others.
            replicates = np.nan_to_num(replicates - means) * np.sqrt(RESAMPLES / np.maximum(defined, 1))
        deviations = replicates - replicates.sum(axis=1, keepdims=True) / RESAMPLES
        if bounds == _CORRELATION:  # its variance goes as 1/(n - 3), so half of a small sample overstates it
            deviations *= math.sqrt(max(1 - 6 / units, 0.5))
        seeds = tuple(record.embedder.seed for record in records)
        return cls(seeds, np.array([record.scores.score for record in records]), deviations, units, bounds)

    def with_seed_noise_of(self, other: "Estimate") -> "Estimate":
        """For a single seed that is taken to be a retraining of `other`."""
        return replace(self, like=other) if len(self.seeds) == 1 else self

    @cached_property
    def score(self) -> float:
        return math.fsum(self.scores) / len(self.scores)

    @property
    def low(self) -> float | None:
        """The lower end of the 95% interval. None where a single unit leaves it without one."""
        return self._interval[0]

    @property
    def high(self) -> float | None:
        return self._interval[1]

    @cached_property
    def item_noise(self) -> np.ndarray:
        """The deviation of the mean score in each resample, scaled so that its squares sum to the variance."""
        return self.deviations.sum(axis=0) / (len(self.seeds) * math.sqrt(RESAMPLES - 1))

    @cached_property
    def seed_variance(self) -> float:
        """What training adds to the variance of the mean score. With one seed it is unknown, and taken as zero.

        Part of the spread between seeds is luck on single items. `item_noise` has that already, so it is left out.
        """
        count = len(self.seeds)
        if count < 2:
            return self.like.seed_variance * len(self.like.seeds) if self.like else 0.0
        spread = math.fsum((self.scores - self.score) ** 2)
        luck = float(np.vdot(self.deviations, self.deviations)) / (RESAMPLES - 1) - count * self._item_variance
        return max(spread - luck, 0.0) / (count - 1) / count

    @property
    def seed_freedom(self) -> int:
        return max(len((self.like or self).seeds) - 1, 1)

    @property
    def variance(self) -> float:
        return self._item_variance + self.seed_variance

    @cached_property
    def _item_variance(self) -> float:
        return float(self.item_noise @ self.item_noise)

    @cached_property
    def _interval(self) -> tuple[float, float] | tuple[None, None]:
        if self.units <= 1:
            return self.bounds or (None, None)
        t = float(critical_value(freedom(self.units, self.variance, self.seed_variance, self.seed_freedom)))
        if self.bounds is None:
            margin = t * math.sqrt(self.variance)
            return self.score - margin, self.score + margin
        # Wilson's interval, for the number of coin tosses that would be as noisy. For a correlation this is close to
        # Fisher's z; and unlike score ± margin, it stays in range and keeps a width at either end.
        lowest, span = self.bounds[0], self.bounds[1] - self.bounds[0]
        p = min(max((self.score - lowest) / span, 0.0), 1.0)
        k = t**2 * (self.variance / span**2 / (p * (1 - p)) if 1e-9 < p < 1 - 1e-9 else 1 / self.units)
        middle, margin = (p + k / 2) / (1 + k), math.sqrt(k * p * (1 - p) + k**2 / 4) / (1 + k)
        low, high = lowest + span * max(middle - margin, 0), lowest + span * min(middle + margin, 1)
        return min(low, self.score), max(high, self.score)


def weighted_mean(estimates: Sequence[Estimate], weights: Sequence[float], overlaps: Sequence[int]) -> Estimate:
    """One configuration's mean over tasks, whose `weights` sum to one.

    Tasks have items of their own, but share the training noise of a seed. A task that overlaps others, `overlaps` in
    all, is taken to share all its noise with them.
    """
    seeds = tuple(dict.fromkeys(seed for estimate in estimates for seed in estimate.seeds))
    scores, deviations = np.zeros(len(seeds)), np.zeros((len(seeds), RESAMPLES))
    for place, (estimate, weight, overlap) in enumerate(zip(estimates, weights, overlaps, strict=True)):
        own_scores, own_deviations = estimate.scores, estimate.deviations
        if estimate.seeds != seeds:  # the task's mean stands in for a seed that it lacks
            rows = [estimate.seeds.index(seed) if seed in estimate.seeds else -1 for seed in seeds]
            own_scores = np.append(own_scores, estimate.score)[rows]
            own_deviations = np.vstack([own_deviations, own_deviations.mean(axis=0)])[rows]
        scores += weight * own_scores
        # All tasks toss the same coins, so each is shifted along to make them independent.
        deviations += weight * math.sqrt(overlap) * own_deviations[:, np.arange(RESAMPLES) - place % RESAMPLES]
    variances = np.array([e.variance * weight**2 for e, weight in zip(estimates, weights, strict=True)]) + 1e-300
    shares = variances / variances.sum()
    units = 1 + 1 / float(shares**2 @ [1 / max(estimate.units - 1, 1) for estimate in estimates])  # Satterthwaite
    ranges = [estimate.bounds for estimate in estimates if estimate.bounds]
    bounds = tuple(np.dot(weights, ranges).tolist()) if len(ranges) == len(estimates) else None
    return Estimate(seeds, scores, deviations, units, bounds)


class Difference(NamedTuple):
    """A paired difference, with its 95% interval and two-sided p-value, not corrected for multiple tests."""

    change: float
    low: float | None
    high: float | None
    p: float


def difference(first: Estimate, second: Estimate) -> Difference:
    """`second` minus `first`."""
    tests = PairedTests([first, second])
    change = second.score - first.score
    if min(first.units, second.units) <= 1:
        return Difference(change, None, None, 1.0)
    margin = float(critical_value(tests.freedom[0]) * tests.errors[0])
    return Difference(change, change - margin, change + margin, float(tests.p[0]))


class PairedTests:
    """t-tests of every pair of estimates on one task. Each attribute has one value per pair."""

    def __init__(self, estimates: Sequence[Estimate]) -> None:
        from scipy.special import stdtr

        self.first, self.second = first, second = np.triu_indices(len(estimates), 1)
        scores, units, seed_variances, seed_freedom = np.array(
            [(e.score, e.units, e.seed_variance, e.seed_freedom) for e in estimates]
        ).T
        noise = np.array([estimate.item_noise for estimate in estimates])
        shared = noise @ noise.T
        own = shared.diagonal()
        seed_variance = seed_variances[first] + seed_variances[second]
        variance = np.maximum(own[first] + own[second] - 2 * shared[first, second], 0) + seed_variance
        units = np.minimum(units[first], units[second])
        spent = seed_variances**2 / seed_freedom
        joint_freedom = (seed_variance**2 + 1e-300) / (spent[first] + spent[second] + 1e-300)  # Welch
        self.errors = np.sqrt(variance)
        self.freedom = freedom(units, variance, seed_variance, joint_freedom)
        t = np.abs(scores[first] - scores[second]) / (self.errors + 1e-7)  # resampled scores have float32 precision
        # However large the gap, n units all fall on one side by chance with probability 2^(1-n).
        self.p = np.maximum(2 * stdtr(self.freedom, -t), 0.5 ** np.minimum(units - 1, 1000))


def freedom(units: Any, variance: Any, seed_variance: Any, seed_freedom: Any) -> Any:
    """Degrees of freedom: from those of the items towards those of the seeds, as the seeds' share of variance grows.

    Satterthwaite's rule is too hopeful with two or three seeds, which often agree by chance. The factor 2 comes
    from simulation.
    """
    of_items = 1 / np.maximum(units - 1, 1) + 1 / (RESAMPLES - 1)
    share = np.minimum(2 * seed_variance / (variance + 1e-300), 1)
    return 1 / ((1 - share) * of_items + share * np.maximum(1 / seed_freedom, of_items))


def critical_value(freedom: Any, level: float = LEVEL) -> Any:
    """Student's t for a two-sided test."""
    from scipy.special import stdtrit

    return stdtrit(freedom, 1 - level / 2)


def holm(p: np.ndarray) -> np.ndarray:
    """p-values corrected so that the chance of any false finding among them stays at the level (Holm, 1979)."""
    order = np.argsort(p)
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)
