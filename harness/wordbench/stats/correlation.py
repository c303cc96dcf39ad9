"""The rank correlation of two scores across embedders."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordbench.evaluation.metrics import Spearman
from wordbench.evaluation.outcomes import Outcomes

FEWEST_EMBEDDERS = 4
_Z = 1.959964


class Correlation(NamedTuple):
    rho: float | None
    low: float | None
    high: float | None
    embedders: int
    reason: str | None = None  # why there is no value


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> Correlation:
    """Spearman's rho with a 95% interval that takes the embedders as a sample (Bonett and Wright, 2000)."""
    count = len(first)
    if count < FEWEST_EMBEDDERS:
        return Correlation(None, None, None, count, f"it needs {FEWEST_EMBEDDERS} embedders that have both scores")
    rho = Spearman("rho")(Outcomes(np.ones(count), {"predicted": np.array(first)}, {"gold": np.array(second)}))
    if math.isnan(rho):
        return Correlation(None, None, None, count, "all embedders have the same score")
    nearly_one = 1 - 6 / (count**3 - count)  # half a swap from the same order, where Fisher's z would be infinite
    z = math.atanh(min(max(rho, -nearly_one), nearly_one))
    margin = _Z * math.sqrt((1 + rho**2 / 2) / (count - 3))
    return Correlation(rho, min(math.tanh(z - margin), rho), max(math.tanh(z + margin), rho), count)
