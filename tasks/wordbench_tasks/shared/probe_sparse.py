"""Sparse word vectors in a form that a probe can afford.

The mean of twenty PPMI rows has tens of thousands of cells, and a window of them has millions of weights. A linear
model needs only the dot products between words, so each word becomes its coordinates in the span of the task's most
frequent words, plus an axis of its own for the length that is left. That keeps every length, and every dot product
with a frequent word. It drops what two rarer words share outside that span.
"""

import numpy as np
from scipy import sparse

from wordbench import Context, Matrix, row_norms, unit_rows
from wordbench.kernels import kernel
from wordbench.kernels.lanes import WIDTH, load, splat, store, zeros

LANDMARKS = 512
PANEL = 2 * WIDTH


def compress(vectors: Matrix, counts: np.ndarray, context: Context) -> tuple[np.ndarray, Matrix]:
    """Dense coordinates, and a diagonal matrix of the remaining lengths, for words that occur `counts` times."""
    lengths = row_norms(vectors)
    chosen = np.argsort(-counts * (lengths > 0), kind="stable")[:LANDMARKS]
    landmarks = unit_rows(vectors[chosen])
    cells = vectors.indptr.astype(np.uint32), vectors.indices.astype(np.uint32), np.array(vectors.data)

    def with_panel(first: int) -> np.ndarray:
        panel, products = zeros(vectors.shape[1], PANEL), zeros(len(lengths), PANEL)
        part = landmarks[first : first + PANEL].tocoo()
        panel[part.col, part.row] = part.data
        _multiply(*cells, panel, products)
        return products

    products = np.hstack(context.map(with_panel, range(0, len(chosen), PANEL)))[:, : len(chosen)]
    energy, axes = np.linalg.eigh(products[chosen] / np.where(lengths > 0, lengths, 1)[chosen, None])
    kept = energy > 1e-5 * max(energy[-1], 1)
    coordinates = products @ (axes * kept / np.sqrt(np.where(kept, energy, 1))).astype(np.float32)
    rest = np.sqrt(np.maximum(lengths**2 - row_norms(coordinates) ** 2, 0))
    return coordinates, sparse.diags_array(rest.astype(np.float32), format="csr")


@kernel
def _multiply(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, panel: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(starts) - 1):
        low = high = splat(0.0)
        for cell in range(starts[row], starts[row + 1]):
            value, offset = splat(values[cell]), columns[cell] * PANEL
            low, high = low + value * load(panel, offset), high + value * load(panel, offset + WIDTH)
        store(out, row * PANEL, low)
        store(out, row * PANEL + WIDTH, high)
