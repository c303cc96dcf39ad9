"""Truncated SVD by block Lanczos on X·Xᵀ, with full reorthogonalisation.

A block is one lane wide, so a sparse product costs one multiply-add per cell. Dense products are cut into fixed
pieces, each on one BLAS thread, so the result does not depend on the number of threads.
"""

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from wordbench import Context, bands
from wordbench.kernels import kernel, lanes
from wordbench.kernels.lanes import WIDTH, load, splat

TOLERANCE = 4e-3  # the largest residual of a wanted eigenpair, relative to its eigenvalue
_NOISE = 1e-10  # eigenvalues below this share of the largest are float32 rounding


def truncated_svd(
    matrix: csr_array, transposed: csr_array, rank: int, context: Context
) -> tuple[np.ndarray, np.ndarray]:
    """The leading left singular vectors and values. Past the matrix's own rank, both are zero."""
    with threadpool_limits(1, "blas"):
        if matrix.shape[0] <= 6 * rank + 200:
            dense = matrix.astype(np.float64)
            squares, vectors = np.linalg.eigh((dense @ dense.T).toarray())
            squares, vectors = squares[::-1][:rank], vectors[:, ::-1][:, :rank]
        else:
            squares, vectors = _lanczos(matrix, transposed, rank, context)
            if squares[-1] < _NOISE**0.5 * squares[0]:  # X·Xᵀ has half the digits of X, so measure these on X itself
                blocks = np.hsplit(np.pad(vectors, ((0, 0), (0, -rank % WIDTH))), -(-rank // WIDTH))
                images = (_multiply(transposed, np.ascontiguousarray(block), context) for block in blocks)
                squares = np.concatenate([np.square(image, dtype=float).sum(0) for image in images])[:rank]
    real = np.flatnonzero(squares > _NOISE * squares[0])
    left, singular = np.zeros((matrix.shape[0], rank), np.float32), np.zeros(rank, np.float32)
    left[:, : len(real)], singular[: len(real)] = vectors[:, real], np.sqrt(squares[real])
    left[np.diff(matrix.indptr) == 0] = 0  # rounding must not make an unknown word look known
    return left, singular


def _lanczos(matrix: csr_array, transposed: csr_array, rank: int, context: Context) -> tuple[np.ndarray, np.ndarray]:
    basis = _Basis(matrix.shape[0], 6 * rank + 100, context)
    block, _ = basis.extend(np.zeros((matrix.shape[0], WIDTH), np.float32))
    projected, next_check = np.zeros((0, 0)), 2 * rank
    with context.progress("SVD", None) as advance:
        while True:
            size = basis.size
            block = _multiply(matrix, _multiply(transposed, block, context), context)
            projected = np.pad(projected, (0, WIDTH))
            # Nearly all of the block lies along the last two; the rest is rounding, and a second pass removes it.
            projected[max(size - 2 * WIDTH, 0) :, -WIDTH:] = basis.remove(block, max(size - 2 * WIDTH, 0))
            projected[:, -WIDTH:] += basis.remove(block, 0)
            full = size + WIDTH > matrix.shape[0]
            block, remainder = (block, np.zeros((WIDTH, WIDTH))) if full else basis.extend(block)
            if size < next_check and not full:
                continue
            squares, mixtures = np.linalg.eigh(projected, "U")
            squares, mixtures = squares[::-1][:rank], mixtures[:, ::-1][:, :rank]
            residuals = np.linalg.norm(remainder @ mixtures[-WIDTH:], axis=0)
            settled = (residuals <= TOLERANCE * squares) | (np.maximum(residuals, squares) <= _NOISE * squares[0])
            advance(note=f"{settled.sum()} of {rank} dimensions")
            if settled.all() or full:
                return squares, basis.combine(mixtures.astype(np.float32))
            next_check = size + size // 16 + (rank - settled.sum())


class _Basis:
    """Orthonormal vectors, as the rows of a growing array."""

    def __init__(self, length: int, room: int, context: Context) -> None:
        self.size, self._context = 0, context
        self._rows = np.empty((lanes.padded(room), length), np.float32)
        self._pieces = [slice(start, start + 2048) for start in range(0, length, 2048)]
        self._random = np.random.default_rng(0)

    def remove(self, block: np.ndarray, first: int) -> np.ndarray:
        """Subtract from `block` its share along the rows from `first` on, and return those shares."""
        rows = self._rows[first : self.size]
        shares = np.array(self._context.map(lambda at: rows[:, at] @ block[at], self._pieces), np.float64).sum(axis=0)
        single = shares.astype(np.float32)
        self._context.map(lambda at: np.subtract(block[at], rows[:, at].T @ single, out=block[at]), self._pieces)
        return shares

    def extend(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Add Q, where block = Q·R. Directions that `block` lacks are drawn at random. Returns Q and R."""
        unit, remainder, weak = _orthonormalise(block)
        if weak.any():
            unit[:, weak] += self._random.standard_normal((len(unit), weak.sum()), np.float32) * 1e-6
            for _ in range(2):
                self.remove(unit, 0)
                unit, correction, _ = _orthonormalise(unit)
                remainder = correction @ remainder
        if self.size == len(self._rows):
            larger = np.empty((lanes.padded(self.size * 3 // 2), len(block)), np.float32)
            larger[: self.size], self._rows = self._rows, larger
        self._rows[self.size : self.size + WIDTH] = unit.T
        self.size += WIDTH
        return unit, remainder

    def combine(self, mixtures: np.ndarray) -> np.ndarray:
        rows = self._rows[: len(mixtures)]
        return np.concatenate(self._context.map(lambda at: rows[:, at].T @ mixtures, self._pieces))


def _orthonormalise(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Q, R, and which columns of Q come from directions too short to trust."""
    exact = block.astype(np.float64)
    squares, axes = np.linalg.eigh(exact.T @ exact)
    lengths = np.sqrt(np.maximum(squares, max(1e-14 * squares[-1], 1e-200)))
    unit = lanes.zeros(*block.shape)
    unit[:] = exact @ (axes / lengths)
    return unit, (axes * lengths).T, squares <= 1e-4 * squares[-1]


def _multiply(matrix: csr_array, block: np.ndarray, context: Context) -> np.ndarray:
    product = lanes.zeros(matrix.shape[0], WIDTH)
    arrays = matrix.indptr, matrix.indices, matrix.data, block, product
    work = bands(np.diff(matrix.indptr), min(matrix.nnz / (4 * context.threads), 1 << 24))
    context.map(lambda band: _multiply_rows(*band, *arrays), work)
    return product


@kernel
def _multiply_rows(
    first: int,
    last: int,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    block: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(first, last):
        even = odd = splat(0.0)  # two sums, so that one need not wait for the other
        start, stop = starts[row], starts[row + 1]
        for cell in range(start, stop - 1, 2):
            at, after = np.uint64(cell), np.uint64(cell + 1)
            even += splat(values[at]) * load(block, columns[at] * WIDTH)
            odd += splat(values[after]) * load(block, columns[after] * WIDTH)
        if (stop - start) % 2:
            even += splat(values[stop - 1]) * load(block, columns[stop - 1] * WIDTH)
        lanes.store(out, row * WIDTH, even + odd)
