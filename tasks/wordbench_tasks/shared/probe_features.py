"""What a probe reads: one vector for each item, or a window of word vectors. All have length one, or zero."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from wordbench import Context, Embedding, Matrix, row_norms

MAX_ROTATED = 2048  # finding the axes of wider vectors costs more than it saves
AXES_SAMPLE = 4096


class Features(ABC):
    """An items × features matrix that need not be built."""

    energy: np.ndarray  # each feature's mean square

    @abstractmethod
    def times(self, weights: np.ndarray) -> np.ndarray:
        """Features × k gives items × k."""

    @abstractmethod
    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        """Items × k gives features × k."""

    @abstractmethod
    def take(self, items: np.ndarray) -> "Features": ...


class Rows(Features):
    def __init__(self, matrix: Matrix, energy: np.ndarray) -> None:
        self.matrix, self.energy = matrix, energy

    def times(self, weights: np.ndarray) -> np.ndarray:
        return self.matrix @ weights

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        return self.matrix.T @ values

    def take(self, items: np.ndarray) -> "Rows":
        return Rows(self.matrix[items], self.energy)


class Windows(Features):
    """Item i is the vectors of `words[i]`, side by side. Each word is multiplied once, however often it occurs."""

    def __init__(self, vectors: Matrix, energy: np.ndarray, words: np.ndarray) -> None:
        from scipy import sparse

        self.vectors, self.words, self.width = vectors, words, words.shape[1]
        self.word_energy, self.energy = energy, np.tile(energy, self.width)
        slots = (words * self.width + np.arange(self.width)).ravel()
        cells = np.ones(len(slots), np.float32), slots, np.arange(0, len(slots) + 1, self.width)
        self.slots = sparse.csr_array(cells, (len(words), vectors.shape[0] * self.width))

    def times(self, weights: np.ndarray) -> np.ndarray:
        side_by_side = np.hstack(np.split(weights, self.width))
        return self.slots @ (self.vectors @ side_by_side).reshape(-1, weights.shape[1])

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        by_word = (self.slots.T @ values).reshape(self.vectors.shape[0], -1)
        return np.vstack(np.split(self.vectors.T @ by_word, self.width, axis=1))

    def take(self, items: np.ndarray) -> "Windows":
        used, words = np.unique(self.words[items], return_inverse=True)
        return Windows(self.vectors[used], self.word_energy, words.reshape(-1, self.width))


class Joined(Features):
    """Two sets of features, side by side."""

    def __init__(self, left: Features, right: Features) -> None:
        self.left, self.right, self.energy = left, right, np.concatenate([left.energy, right.energy])

    def times(self, weights: np.ndarray) -> np.ndarray:
        cut = len(self.left.energy)
        return self.left.times(weights[:cut]) + self.right.times(weights[cut:])

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        return np.vstack([self.left.transposed_times(values), self.right.transposed_times(values)])

    def take(self, items: np.ndarray) -> "Joined":
        return Joined(self.left.take(items), self.right.take(items))


def text_vectors(embedding: Embedding, texts: Sequence[str], context: Context) -> list[Matrix]:
    """What `embed_texts` gives, as blocks of columns. Means of sparse word vectors are too large to build."""
    if type(embedding).embed_texts is not Embedding.embed_texts or _is_dense(embedding.embed_words(["a"])):
        return [embedding.embed_texts(texts)]
    from wordbench_tasks.shared.probe_sparse import compress

    words, bags = embedding.count_tokens(texts)
    if not words:
        return [np.zeros((len(texts), 1), np.float32)]
    return [bags @ block for block in compress(embedding.embed_words(words), bags.sum(axis=0), context)]


def row_features(*blocks: Matrix) -> Features:
    items = np.arange(blocks[0].shape[0])
    return _joined([Rows(*_conditioned(block, items)) for block in _unit(blocks)])


def window_features(vectors: Matrix, words: np.ndarray, context: Context) -> Features:
    """`words` is items × positions, and holds rows of `vectors`."""
    blocks, centres = [vectors], words[:, words.shape[1] // 2]
    if not _is_dense(vectors):
        from wordbench_tasks.shared.probe_sparse import compress

        blocks = [*compress(vectors, np.bincount(centres, minlength=vectors.shape[0]), context)]
    return _joined([Windows(*_conditioned(block, centres), words) for block in _unit(blocks)])


def lengths(blocks: Sequence[Matrix]) -> np.ndarray:
    return np.sqrt(sum(row_norms(block) ** 2 for block in blocks))


def _joined(parts: Sequence[Features]) -> Features:
    return Joined(*parts) if len(parts) > 1 else parts[0]


def _is_dense(matrix: Matrix) -> bool:
    return isinstance(matrix, np.ndarray)


def _unit(blocks: Sequence[Matrix]) -> list[Matrix]:
    from scipy import sparse

    norms = lengths(blocks)
    scale = sparse.diags_array(1 / np.where(norms > 0, norms, 1), format="csr", dtype=np.float32)
    return [scale @ block for block in blocks]


def _conditioned(vectors: Matrix, occurrences: np.ndarray) -> tuple[Matrix, np.ndarray]:
    """Vectors in a form that is quick to fit, and the mean square of each column.

    Dense ones are centred and turned to their principal axes, and sparse ones lose their empty columns. A model with
    a free intercept and an L2 penalty predicts the same either way, so nothing of the test items reaches it.
    """
    if not _is_dense(vectors):
        shares = np.bincount(occurrences, minlength=vectors.shape[0]) / len(occurrences)
        energy = vectors.power(2).T @ shares
        used = np.unique(np.append(vectors.indices, 0))
        return vectors[:, used], energy[used].astype(np.float32)
    drawn = np.random.default_rng(0).permutation(occurrences)[:AXES_SAMPLE]
    vectors -= vectors[drawn].mean(axis=0)
    sample = vectors[drawn]
    if vectors.shape[1] > MAX_ROTATED:
        return vectors, np.square(sample).mean(axis=0)
    energy, axes = np.linalg.eigh(sample.T @ sample / len(sample))
    return vectors @ axes, energy.clip(0)
