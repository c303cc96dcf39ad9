"""Passes over a large sparse matrix, a band of rows at a time and on all threads."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from wordbench import Context, bands, release_pages

_BAND = 1 << 18  # cells; a band's temporaries stay in cache


def _cells(matrix: csr_array, band: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, rows and columns of a band's cells."""
    starts = matrix.indptr[band[0] : band[1] + 1]
    span = slice(starts[0], starts[-1])
    if span.start >> 25 != span.stop >> 25:
        release_pages(matrix.data)
    return matrix.data[span], np.repeat(np.arange(*band), np.diff(starts)), matrix.indices[span].astype(np.intp)


def row_sums(matrix: csr_array, columns_kept: np.ndarray | None, context: Context) -> np.ndarray:
    """Summed in float64, over all columns or those in a mask."""

    def total(band: tuple[int, int]) -> np.ndarray:
        starts = matrix.indptr[band[0] : band[1] + 1]
        span = slice(starts[0], starts[-1])
        values = np.append(matrix.data[span], 0.0)
        if columns_kept is not None:
            values[:-1] *= columns_kept[matrix.indices[span]]
        return np.add.reduceat(values, starts[:-1] - starts[0]) * (np.diff(starts) > 0)

    return np.concatenate(context.map(total, bands(np.diff(matrix.indptr), _BAND)))


def map_cells(matrix: csr_array, formula: Callable[..., np.ndarray], context: Context) -> csr_array:
    """The matrix of `formula(values, rows, columns)`, without the cells that come out at or below zero."""

    def apply(band: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, rows, columns = _cells(matrix, band)
        values = formula(values, rows, columns)
        kept = np.flatnonzero(values > 0)
        return (
            values[kept],
            columns[kept],
            np.searchsorted(kept, matrix.indptr[band[0] + 1 : band[1] + 1] - matrix.indptr[band[0]]),
        )

    data, indices = np.empty(matrix.nnz, np.float32), np.empty(matrix.nnz, matrix.indices.dtype)
    starts, filled = [np.zeros(1, np.int64)], 0
    for values, columns, stops in context.stream(apply, bands(np.diff(matrix.indptr), _BAND)):
        data[filled : filled + len(values)], indices[filled : filled + len(values)] = values, columns
        starts.append(filled + stops)
        filled += len(values)
    release_pages(matrix.data)
    return csr_array((data[:filled], indices[:filled], np.concatenate(starts).astype(indices.dtype)), matrix.shape)
