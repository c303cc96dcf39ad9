"""Skip-gram with negative sampling. For a word w, a context c_pos and k words c_neg drawn from the noise,

    loss = −log σ(c_pos·w) − Σ log σ(−c_neg·w)

    ∂/∂c_pos = (σ(c_pos·w) − 1) w      ∂/∂c_neg = σ(c_neg·w) w      ∂/∂w = (σ(c_pos·w) − 1) c_pos + Σ σ(c_neg·w) c_neg

`pairs` reads the pairs out of the text, `parts` says which row is whose, and `step` descends this gradient.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from wordbench import MAX_DIMENSIONS, MAX_WINDOW, Context, Corpus, Embedder, InputError, WordVectors, parameter
from wordbench_embedders.shared.training import stop_if_diverged

# A batch sums its gradients, so a frequent word that meets a frequent noise word many times in one takes a long step.
# This bounds rate × the expected meetings. Training can diverge from about 2.
SAFE_PULL = 0.75


@dataclass(frozen=True)
class Sgns(Embedder):
    """Skip-gram with negative sampling (word2vec)."""

    version: ClassVar[int] = 2

    dim: int = parameter(100, "dimensions", minimum=1, maximum=MAX_DIMENSIONS)
    window: int = parameter(
        5, "the widest window; each word draws its own from 1 to this", minimum=1, maximum=MAX_WINDOW
    )
    negative: int = parameter(5, "noise words for each pair", minimum=1, maximum=1000)
    noise_power: float = parameter(0.75, "the power of counts in the noise distribution", minimum=-1, maximum=1)
    sample: float = parameter(1e-4, "thin out words more frequent than this; 0 keeps all", minimum=0, maximum=1)
    epochs: int | None = parameter(None, "passes over the corpus; by default 5, and up to 20 if it is small", minimum=1)
    rate: float = parameter(0.05, "the first learning rate, which falls in a line towards zero", above=0)
    batch: int | None = parameter(
        None, "pairs that share a step and its noise; 1 is plain SGD. By default up to 16", minimum=1, maximum=1024
    )
    vectors: Literal["w", "w+c"] = parameter("w", "word vectors alone, or added to context vectors")

    def fit(self, corpus: Corpus, context: Context) -> WordVectors:
        from wordbench.kernels import lanes
        from wordbench_embedders.sgns.pairs import PairSource
        from wordbench_embedders.sgns.step import descend

        if corpus.tokens * 2 == len(corpus.ids):
            raise InputError(f"No two words in {corpus.name} share a line. Put a whole document on each line.")
        random, size = np.random.default_rng(context.seed), len(corpus.counts)
        epochs = self.epochs or int(np.clip(round(80e6 / corpus.tokens), 5, 20))
        source = PairSource(corpus, self.window, self.keep_chance(corpus.counts), corpus.counts**self.noise_power)
        batch = self.batch or int(np.clip(SAFE_PULL / (self.rate * self.negative * source.parts.crowding), 1, 16))
        w, c = lanes.zeros(2, len(source.parts.of_row), lanes.padded(self.dim))
        w[source.parts.rows, : self.dim] = (random.random((size, self.dim), np.float32) * 2 - 1) / self.dim

        losses, steps, untrained_loss = [], epochs * source.episodes, (1 + self.negative) * math.log(2)
        with context.progress("sgns", steps) as advance:
            for epoch in range(epochs):
                loss, pairs = 0.0, 0
                for step, episode in enumerate(source.epoch((w, c), random, context), epoch * source.episodes):
                    rates = self.rate * (1 - step / steps), self.rate * (1 - (step + 1) / steps)
                    loss += descend(w, c, episode, self.negative, batch, rates, random, context)
                    pairs += 2 * len(episode.neighbours)
                    stop_if_diverged(loss / max(pairs, 1), 2 * untrained_loss, epoch, self.rate)
                    advance(note=f"epoch {epoch + 1}/{epochs}, loss {loss / max(pairs, 1):.4f}")
                losses.append(loss / max(pairs, 1))
        if self.vectors == "w+c":
            w += c
        return WordVectors(corpus.vocabulary, w[source.parts.rows, : self.dim], corpus.tokenizer, losses)

    def keep_chance(self, counts: np.ndarray) -> np.ndarray:
        """word2vec's subsampling: √(t/f) + t/f, for a word of frequency f and the threshold t."""
        ratio = self.sample * counts.sum() / counts if self.sample else np.ones(len(counts))
        return np.minimum(np.sqrt(ratio) + ratio, 1)

    def memory_needed(self, corpus: Corpus) -> float:
        return 12 * len(corpus.counts) * (self.dim + 16) + min(4 * (self.window + 1) * corpus.tokens, 100e6)
