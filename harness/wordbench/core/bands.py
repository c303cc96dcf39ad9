"""Cutting uneven work into even pieces."""

import itertools
from collections.abc import Iterator

import numpy as np


def bands(costs: np.ndarray, budget: float) -> Iterator[tuple[int, int]]:
    """Consecutive ranges of about `budget` in cost each."""
    before = np.cumsum(costs) - costs
    edges = [*np.flatnonzero(np.diff(before // max(budget, 1), prepend=-1)).tolist(), len(costs)]
    return itertools.pairwise(edges)
