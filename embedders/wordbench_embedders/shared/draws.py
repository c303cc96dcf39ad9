"""Random numbers inside kernels, as pure functions of a seed and a counter."""

import numpy as np

from wordbench.kernels import inline


@inline
def draw(seed: int, counter: int, below: int) -> int:
    """A whole number in [0, below), for `below` up to 2³², from the SplitMix64 finaliser."""
    bits = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits >> np.uint64(32)) * np.uint64(below) >> np.uint64(32))  # type: ignore[return-value]
