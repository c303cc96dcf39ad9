"""GloVe as the paper states it, in plain NumPy. Over the cells X_ij > 0 of the window counts,

loss = Σ f(X_ij) (w_i·c_j + b_i + b_j − log X_ij)²,      f(x) = min(1, (x / x_max)^α)
"""

from dataclasses import dataclass

import numpy as np

from wordbench import Context, Corpus, Embedder, WordVectors, parameter


def loss_and_gradients(
    w: np.ndarray, c: np.ndarray, log_x: np.ndarray, f: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """For a batch of cells, one to a row. The last column of `w` and of `c` is the bias."""
    error = (w[:, :-1] * c[:, :-1]).sum(axis=1) + w[:, -1] + c[:, -1] - log_x
    slope = (2 * f * error)[:, None]
    d_w, d_c = slope * c, slope * w
    d_w[:, -1:] = d_c[:, -1:] = slope
    return float((f * error**2).sum()), d_w, d_c


def descend(table: np.ndarray, squares: np.ndarray, rows: np.ndarray, gradients: np.ndarray, rate: float) -> None:
    """One AdaGrad step. A word that is in several cells of the batch gets the sum of their gradients."""
    words, which = np.unique(rows, return_inverse=True)
    total = np.zeros((len(words), table.shape[1]), table.dtype)
    places = which[:, None] * table.shape[1] + np.arange(table.shape[1])
    np.add.at(total.ravel(), places.ravel(), gradients.ravel())  # much faster flat than by rows
    squares[words] += total**2
    table[words] -= rate * total / np.sqrt(squares[words])


@dataclass(frozen=True)
class TextbookGlove(Embedder):
    """GloVe by full gradient descent, mini-batches or SGD."""

    dim: int = parameter(50, "dimensions", minimum=1)
    window: int = parameter(5, "neighbours on each side", minimum=1)
    x_max: float = parameter(10.0, "the count at which a cell has full weight", above=0)
    alpha: float = parameter(0.75, "how fast the weight of a smaller count falls", minimum=0)
    epochs: int = parameter(10, "passes over the cells", minimum=1)
    rate: float = parameter(0.1, "AdaGrad's learning rate", above=0)
    batch: int | None = parameter(4096, "cells in a step: 1 is SGD, and none is full gradient descent", minimum=1)

    def fit(self, corpus: Corpus, context: Context) -> WordVectors:
        counts = corpus.cooccurrence(self.window, "harmonic", context).tocoo()
        log_x, f = np.log(counts.data), np.minimum(1, (counts.data / self.x_max) ** self.alpha)
        batch = min(self.batch or counts.nnz, counts.nnz)
        context.require_memory(28 * batch * (self.dim + 1), f"A batch of {batch:,} cells", "Lower batch")

        random = np.random.default_rng(context.seed)
        w, c = (random.random((2, len(corpus.counts), self.dim + 1), np.float32) - 0.5) / self.dim
        squares_w, squares_c = np.ones_like(w), np.ones_like(c)
        losses = []
        with context.progress("textbook GloVe", self.epochs) as advance:
            for _ in range(self.epochs):
                order, total = random.permutation(counts.nnz), 0.0
                for start in range(0, counts.nnz, batch):
                    cells = order[start : start + batch]
                    i, j = counts.row[cells], counts.col[cells]
                    loss, d_w, d_c = loss_and_gradients(w[i], c[j], log_x[cells], f[cells])
                    descend(w, squares_w, i, d_w, self.rate)
                    descend(c, squares_c, j, d_c, self.rate)
                    total += loss
                losses.append(total / counts.nnz)
                advance()
        return WordVectors(corpus.vocabulary, (w + c)[:, :-1], losses=losses)
