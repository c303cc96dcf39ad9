"""The GloVe step on vector lanes."""

import math
from typing import NamedTuple, Self

import numpy as np

from wordbench import Context, release_pages
from wordbench.kernels import kernel, lanes
from wordbench.kernels.lanes import WIDTH, inverse_sqrt, load, prefetch, splat, store
from wordbench_embedders.glove.cells import Cells
from wordbench_embedders.shared.grid import sweep

AHEAD = 4  # cells between asking for a vector and needing it


class Side(NamedTuple):
    """The words or the contexts, part by part."""

    rows: np.ndarray  # parts × rows × (vector, sums of squares) × padded dimensions
    biases: np.ndarray  # parts × rows × (bias, sum of squares)

    @classmethod
    def initial(cls, size: int, dim: int, parts: int, random: np.random.Generator) -> Self:
        height = lanes.padded(-(-size // parts))  # so that two parts' biases never share a cache line
        rows, biases = lanes.zeros(parts, height, 2, lanes.padded(dim)), lanes.zeros(parts, height, 2)
        for part in rows:
            part[:, 0, :dim] = (random.random((height, dim), np.float32) - 0.5) / dim
        rows[:, :, 1] = biases[:, :, 1] = 1
        return cls(rows, biases)

    def vectors(self, size: int, dim: int) -> np.ndarray:
        return self.rows[:, :, 0, :dim].transpose(1, 0, 2).reshape(-1, dim)[:size]


def descend(
    w: Side,
    c: Side,
    cells: Cells,
    x_max: float,
    alpha: float,
    rate: float,
    random: np.random.Generator,
    context: Context,
) -> float:
    """One pass over the cells. Returns half the loss, each cell's taken just before its step."""
    losses = np.zeros(cells.parts**2)
    settings = np.float32(math.log(x_max)), np.float32(alpha), np.float32(rate)

    def train(blocks: np.ndarray) -> None:
        _train_blocks(*w, *c, cells.cells, cells.starts, blocks, *settings, lanes.zeros(WIDTH), losses)
        if cells.cells.nbytes > context.memory / 4:
            release_pages(cells.cells)

    sweep(cells.parts, len(cells.cells) * w.rows.shape[-1], train, random, context)
    return float(losses.sum())


@kernel
def _train_blocks(
    w: np.ndarray,
    w_biases: np.ndarray,
    c: np.ndarray,
    c_biases: np.ndarray,
    cells: np.ndarray,
    starts: np.ndarray,
    blocks: np.ndarray,
    log_x_max: np.float32,
    alpha: np.float32,
    rate: np.float32,
    weights: np.ndarray,
    losses: np.ndarray,
) -> None:
    parts, height, _, dim = w.shape
    for visit in range(len(blocks)):
        block = blocks[visit, 0]
        w_part, c_part, stop, loss = np.uint64(block // parts), np.uint64(block % parts), starts[block + 1], 0.0
        w_first, c_first = block // parts * height, block % parts * height
        for first in range(starts[block], stop, WIDTH):
            count = min(WIDTH, stop - first)
            for k in range(count):
                weights[k] = cells[np.uint64(first + k)].log_count
            log_weight = splat(alpha) * (load(weights, 0) - splat(log_x_max))
            store(weights, 0, lanes.exp(lanes.maximum(lanes.minimum(log_weight, splat(0.0)), splat(-30.0))))
            for k in range(count):
                cell, later = cells[np.uint64(first + k)], cells[np.uint64(min(first + k + AHEAD, stop - 1))]
                word, context = (w_first + cell.row) * 2 * dim, (c_first + cell.column) * 2 * dim
                next_word, next_context = (w_first + later.row) * 2 * dim, (c_first + later.column) * 2 * dim
                dot = splat(0.0)
                for lane in range(dim // WIDTH):
                    j = lane * WIDTH
                    prefetch(w, next_word + j)
                    prefetch(c, next_context + j)
                    dot += load(w, word + j) * load(c, context + j)
                w_bias, c_bias = w_biases[w_part, cell.row, 0], c_biases[c_part, cell.column, 0]
                error = lanes.total(dot) + (w_bias + c_bias - cell.log_count)
                gradient = weights[k] * error
                loss += gradient * error
                step = splat(gradient * rate)
                for lane in range(dim // WIDTH):
                    j = lane * WIDTH
                    prefetch(w, next_word + dim + j)
                    prefetch(c, next_context + dim + j)
                    x, y = load(w, word + j), load(c, context + j)
                    x_sum, y_sum = load(w, word + dim + j), load(c, context + dim + j)
                    x_step, y_step = step * y, step * x
                    store(w, word + j, x - x_step * inverse_sqrt(x_sum))
                    store(c, context + j, y - y_step * inverse_sqrt(y_sum))
                    store(w, word + dim + j, x_sum + x_step * x_step)
                    store(c, context + dim + j, y_sum + y_step * y_step)
                w_biases[w_part, cell.row, 0] = w_bias - gradient / np.sqrt(w_biases[w_part, cell.row, 1])
                c_biases[c_part, cell.column, 0] = c_bias - gradient / np.sqrt(c_biases[c_part, cell.column, 1])
                w_biases[w_part, cell.row, 1] += gradient * gradient
                c_biases[c_part, cell.column, 1] += gradient * gradient
        losses[block] = loss / 2
