"""Which drops are beyond noise.

Each task has a one-sided paired test. Its noise comes from the items that flip in both directions, which is most of
what a new seed does, and from the spread between seeds where there is one. Mild damage lowers every task a little and
none decisively, so an embedder's tasks are also tested together. The two tests share the allowance for false alarms.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from wordbench.gate.pairing import Pair
from wordbench.stats.estimate import Estimate, PairedTests, holm

LEVEL_ALONE = 0.01
LEVEL_TOGETHER = 0.035
TASK_CORRELATION = 0.05  # assumed between the noise of two tasks, which share one training run
_NORMAL = NormalDist()


class Evidence(NamedTuple):
    p: float  # that noise gives such a drop on this task, not corrected
    beyond_noise: str | None  # why the drop counts, if it does


def weigh_drops(pairs: Sequence[Pair]) -> dict[Pair, Evidence]:
    """The evidence on each pair that has two scores, on a task where higher is better."""
    chances = {
        pair: _chance_of_drop(pair.first.estimate, pair.second.estimate)
        for pair in pairs
        if pair.first.estimate and pair.second.estimate and pair.info.ranked
    }
    evidence = {}
    undecided: dict[str, dict[Pair, float]] = defaultdict(dict)
    for (pair, p), corrected in zip(chances.items(), holm(np.array(list(chances.values()))), strict=True):
        evidence[pair] = Evidence(p, f"p = {corrected:.2g}" if corrected < LEVEL_ALONE else None)
        if corrected >= LEVEL_ALONE:  # a task that has plainly fallen does not drag the others down with it
            undecided[pair.second_name][pair] = -_NORMAL.inv_cdf(min(p, 1 - 1e-3))
    for drops in undecided.values():
        if (together := _chance_together(drops) * len(undecided)) < LEVEL_TOGETHER:
            why = f"p = {together:.2g}" + (f" for {len(drops)} tasks together" if len(drops) > 1 else "")
            evidence |= {pair: Evidence(chances[pair], why) for pair, z in drops.items() if z > 1}
    return evidence


def _chance_of_drop(baseline: Estimate, candidate: Estimate) -> float:
    p = float(PairedTests([baseline.with_seed_noise_of(candidate), candidate.with_seed_noise_of(baseline)]).p[0])
    return p / 2 if candidate.score < baseline.score else 1 - p / 2


def _chance_together(drops: dict[Pair, float]) -> float:
    """Stouffer's sum of the drops, each in standard errors. Data sets that overlap count once."""
    families = defaultdict(list)
    for pair, z in drops.items():
        families[pair.info.family or pair.task].append(z)
    count = len(families)
    spread = math.sqrt(count * (1 + TASK_CORRELATION * (count - 1)))
    return _NORMAL.cdf(-sum(map(fmean, families.values())) / spread)
