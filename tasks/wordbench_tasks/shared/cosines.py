"""Every row against every row."""

import numpy as np

from wordbench import Matrix

_DENSE_SHARE = 0.05  # above this share of filled cells, BLAS beats a sparse product
_BLOCK_CELLS = 1 << 24


def all_dots(left: Matrix, right: Matrix) -> np.ndarray:
    """`left @ right.T` as a dense array, for dense or sparse rows. For unit rows, these are the cosines."""
    if isinstance(left, np.ndarray):
        return left @ right.T
    if right.nnz <= _DENSE_SHARE * right.shape[0] * right.shape[1]:
        return (left @ right.T).toarray()
    dots = np.zeros((left.shape[0], right.shape[0]), np.float32)
    step = max(_BLOCK_CELLS // max(dots.shape), 1)
    for start in range(0, left.shape[1], step):
        dots += left[:, start : start + step].toarray() @ right[:, start : start + step].toarray().T
    return dots
