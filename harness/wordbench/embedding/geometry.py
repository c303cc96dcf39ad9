"""Row arithmetic that is the same for dense and sparse matrices. A zero row gives zero, never NaN."""

import numpy as np

from wordbench.embedding.base import Matrix

_BLAS_ADVANTAGE = 200  # dense multiplications in the time of a sparse one
_BLOCK_CELLS = 1 << 23


def dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)


def all_dots(left: Matrix, right: Matrix) -> np.ndarray:
    """`left @ right.T` as a dense array. For unit rows, these are the cosines."""
    if isinstance(left, np.ndarray):
        return left @ right.T
    # A sparse product costs each column the pairs of cells in it, so the fullest columns go through a dense one.
    pairs = np.bincount(left.indices, minlength=left.shape[1]) * np.bincount(right.indices, minlength=left.shape[1])
    rows = left.shape[0], right.shape[0]
    is_full = pairs > rows[0] * rows[1] / _BLAS_ADVANTAGE + sum(rows)
    if not is_full.any():
        return (left @ right.T).toarray()
    dots = (left[:, ~is_full] @ right[:, ~is_full].T).toarray()
    full, step = np.flatnonzero(is_full), max(_BLOCK_CELLS // max(rows), 1)
    for start in range(0, len(full), step):
        dots += left[:, full[start : start + step]].toarray() @ right[:, full[start : start + step]].toarray().T
    return dots


def row_dots(left: Matrix, right: Matrix) -> np.ndarray:
    """The dot product of each row with its counterpart, in float64."""
    if isinstance(left, np.ndarray):
        return np.einsum("ij,ij->i", left, right, dtype=np.float64)
    if isinstance(right, np.ndarray) or left.shape != right.shape:
        return np.asarray(left.astype(np.float64).multiply(right).sum(axis=1)).ravel()
    from wordbench.embedding import sparse_rows

    return sparse_rows.dots(left, right)


def row_norms(matrix: Matrix) -> np.ndarray:
    if isinstance(matrix, np.ndarray):
        return np.sqrt(row_dots(matrix, matrix))
    from wordbench.embedding import sparse_rows

    return np.sqrt(sparse_rows.squares(matrix))


def row_cosines(left: Matrix, right: Matrix) -> np.ndarray:
    lengths = row_norms(left) * row_norms(right)
    return row_dots(left, right) / np.where(lengths > 0, lengths, 1)


def unit_rows(matrix: Matrix) -> Matrix:
    """A float32 copy whose rows have length one."""
    norms = row_norms(matrix)
    scale = (1 / np.where(norms > 0, norms, 1)).astype(np.float32)
    if isinstance(matrix, np.ndarray):
        return matrix * scale[:, None]
    scaled = matrix.copy()
    scaled.data *= np.repeat(scale, np.diff(matrix.indptr))
    return scaled
