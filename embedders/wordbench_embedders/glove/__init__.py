"""GloVe. Over the cells X_ij > 0 of the window counts,

    loss = Σ f(X_ij) (w_i·w̃_j + b_i + b̃_j − log X_ij)²,      f(x) = min(1, (x / x_max)^α)

AdaGrad descends half of it a cell at a time, by the rule of Stanford's trainer: sums of squares start at 1, a vector's
step is rate · gradient / √sum and adds (rate · gradient)² to the sum, and a bias takes no rate.

`cells` shuffles the counts into the grid, and `step` descends the gradient.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordbench import MAX_DIMENSIONS, MAX_WINDOW, Context, Corpus, Embedder, Weighting, WordVectors, parameter
from wordbench_embedders.shared.training import stop_if_diverged

# Half a squared error of 10 in log counts, per cell: an untrained model is far below this.
DIVERGED = 50.0


@dataclass(frozen=True)
class Glove(Embedder):
    """Global vectors: a weighted least-squares fit to log window counts."""

    dim: int = parameter(100, "dimensions", minimum=1, maximum=MAX_DIMENSIONS)
    window: int = parameter(10, "neighbours on each side", minimum=1, maximum=MAX_WINDOW)
    weighting: Weighting = parameter("harmonic", "how a neighbour's weight falls with distance")
    x_max: float = parameter(10.0, "the count at which a cell has full weight", above=0)
    alpha: float = parameter(0.75, "α, how fast the weight of a smaller count falls", minimum=0, maximum=2)
    epochs: int = parameter(15, "passes over the cells", minimum=1)
    rate: float = parameter(0.1, "AdaGrad's learning rate", above=0)
    vectors: Literal["w", "w+c"] = parameter("w+c", "word vectors alone, or added to context vectors")

    def fit(self, corpus: Corpus, context: Context) -> WordVectors:
        from wordbench_embedders.glove.cells import shuffled_cells
        from wordbench_embedders.glove.step import Side, descend

        random, size = np.random.default_rng(context.seed), len(corpus.counts)
        cells = shuffled_cells(corpus.cooccurrence(self.window, self.weighting, context), random, context)
        w, c = (Side.initial(size, self.dim, cells.parts, random) for _ in range(2))

        losses = []
        with context.progress("glove", self.epochs) as advance:
            for epoch in range(self.epochs):
                losses.append(
                    descend(w, c, cells, self.x_max, self.alpha, self.rate, random, context) / len(cells.cells)
                )
                stop_if_diverged(losses[-1], DIVERGED, epoch, self.rate)
                advance(note=f"epoch {epoch + 1}/{self.epochs}, loss {losses[-1]:.4f}")
        vectors = w.vectors(size, self.dim)
        if self.vectors == "w+c":
            vectors += c.vectors(size, self.dim)
        return WordVectors(corpus.vocabulary, vectors, corpus.tokenizer, losses)

    def memory_needed(self, corpus: Corpus) -> float:
        return 24 * len(corpus.counts) * (self.dim + 16)
