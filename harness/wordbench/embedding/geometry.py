"""Row arithmetic that is the same for dense and sparse matrices. A zero row gives zero, never NaN."""

import numpy as np

from wordbench.embedding.base import Matrix


def row_dots(left: Matrix, right: Matrix) -> np.ndarray:
    """The dot product of each row with its counterpart, in float64."""
    if isinstance(left, np.ndarray):
        return np.einsum("ij,ij->i", left, right, dtype=np.float64)
    return np.asarray(left.astype(np.float64).multiply(right).sum(axis=1)).ravel()


def row_norms(matrix: Matrix) -> np.ndarray:
    if isinstance(matrix, np.ndarray):
        return np.sqrt(row_dots(matrix, matrix))
    squares = np.append(np.square(matrix.data, dtype=np.float64), 0)
    return np.sqrt(np.add.reduceat(squares, matrix.indptr[:-1]) * (np.diff(matrix.indptr) > 0))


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
