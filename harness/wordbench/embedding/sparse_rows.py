"""Sums over the rows of CSR matrices. SciPy would first sort each row's cells, and copy them all."""

import numpy as np

from wordbench.embedding.base import Matrix
from wordbench.kernels import kernel


def squares(matrix: Matrix) -> np.ndarray:
    starts, _, values = _cells(matrix)
    sums = np.zeros(matrix.shape[0])
    _add_squares(starts, values, sums)
    return sums


def dots(left: Matrix, right: Matrix) -> np.ndarray:
    """For matrices of one shape."""
    sums = np.zeros(left.shape[0])
    _add_dots(*_cells(left), *_cells(right), np.zeros(left.shape[1]), sums)
    return sums


def _cells(matrix: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Read-only like those of a mapped file, so that one compilation serves both."""
    rows = matrix.tocsr()
    arrays = rows.indptr.astype(np.int64), rows.indices.view(), rows.data.view()
    for array in arrays:
        array.flags.writeable = False
    return arrays


@kernel
def _add_squares(starts: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(sums)):
        total = 0.0
        for cell in range(starts[row], starts[row + 1]):
            value = np.float64(values[np.uint64(cell)])
            total += value * value
        sums[row] = total


@kernel
def _add_dots(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    other_starts: np.ndarray,
    other_columns: np.ndarray,
    other_values: np.ndarray,
    spread: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in range(len(sums)):
        for cell in range(starts[row], starts[row + 1]):
            spread[np.uint64(columns[np.uint64(cell)])] += values[np.uint64(cell)]
        total = 0.0
        for cell in range(other_starts[row], other_starts[row + 1]):
            total += spread[np.uint64(other_columns[np.uint64(cell)])] * other_values[np.uint64(cell)]
        sums[row] = total
        for cell in range(starts[row], starts[row + 1]):
            spread[np.uint64(columns[np.uint64(cell)])] = 0
