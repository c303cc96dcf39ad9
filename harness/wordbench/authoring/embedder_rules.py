"""The rules that every embedder keeps. A rule's name is its check's."""

import tempfile
from pathlib import Path
from unittest import SkipTest

import numpy as np
from scipy import sparse

from wordbench.authoring.checks import IMPORT_CURE, PARAMETERS_CURE, Rules, require, require_plain_parameters
from wordbench.authoring.embedder_trial import EmbedderTrial
from wordbench.core.arrays import read_arrays
from wordbench.embedding.base import Embedder, Matrix
from wordbench.embedding.geometry import dense
from wordbench.embedding.store import read_embedding
from wordbench.embedding.word_vectors import WordVectors
from wordbench.vectors.write import save_vectors

RULES = Rules[EmbedderTrial]()
UNKNOWN = ["qzxjvkwq", "wyhptzzc"]
UNUSUAL = [
    "café",
    "cafe\u0301",
    "İstanbul",
    "Straße",
    "北京大学",
    "हिन्दी",
    "مرحبا",
    "🙂",
    "a\u00a0b",
    "a\tb\n",
    "x" * 2000,
]
_ROUNDING = 1e-4  # of a matrix's largest value: sums may be taken in another order


@RULES.add(IMPORT_CURE)
def imports(trial: EmbedderTrial) -> None:
    trial.source.require()


@RULES.add(PARAMETERS_CURE)
def parameters(trial: EmbedderTrial) -> None:
    require_plain_parameters(trial.source())


@RULES.add("Return an Embedding, such as WordVectors(corpus.vocabulary, matrix). If it needs more text, give --corpus.")
def fit(trial: EmbedderTrial) -> None:
    trial.embedding.require()


@RULES.add("Return a 2-D matrix with one row for each string, and always the same number of columns.")
def shapes(trial: EmbedderTrial) -> None:
    for name, embed, strings in trial.methods():
        widths = set()
        for batch in (strings, strings[:1], strings[:1] * 3):
            shape = np.shape(embed(batch))
            require(len(shape) == 2 and shape[0] == len(batch), f"{name} gave shape {shape} for {len(batch)} strings.")
            widths.add(shape[1])
        require(len(widths) == 1 and 0 not in widths, f"{name} gave {sorted(widths)} columns.")


@RULES.add("Return a NumPy array or a scipy.sparse.csr_array, after .astype(np.float32).")
def types(trial: EmbedderTrial) -> None:
    for name, embed, strings in trial.methods():
        matrix = embed(strings)
        require(type(matrix) is not np.matrix, f"{name} returned a np.matrix.")
        require(isinstance(matrix, np.ndarray | sparse.csr_array), f"{name} returned a {type(matrix).__name__}.")
        require(matrix.dtype == np.float32, f"{name} returned {matrix.dtype}.")


@RULES.add("Make `vocabulary` a list of distinct strings, most frequent first like corpus.vocabulary; or None.")
def vocabulary(trial: EmbedderTrial) -> None:
    if (words := trial.embedding().vocabulary) is None:
        raise SkipTest("It has no vocabulary.")
    require(len(words) and all(isinstance(word, str) for word in words), "The vocabulary is empty, or not all text.")
    require(len(set(words)) == len(words), "A word is in the vocabulary twice.")
    if isinstance(trial.source(), Embedder):
        count = dict(zip(trial.corpus.vocabulary, trial.corpus.counts.tolist(), strict=True))
        counts = [count[word] for word in words if word in count]
        require(counts == sorted(counts, reverse=True), "A rarer word comes before a more frequent one.")


@RULES.add(
    "Give known words rows that are not zero, and try another case where a word is missing, as WordVectors does."
)
def known_words(trial: EmbedderTrial) -> None:
    embed = trial.embedding().embed_words
    known = [word for word, row in zip(trial.words, dense(embed(trial.words)), strict=True) if row.any()]
    require(known, f"Every word came out as a zero row, even {trial.words[0]!r}.")
    if word := next((word for word in known if word.isascii() and word.islower()), None):
        require(dense(embed([word.upper()])).any(), f"It knows {word!r} and not {word.upper()!r}.")


@RULES.add("Give an unknown word a zero row, or a vector built from its spelling: never a shared or borrowed one.")
def unknown_words(trial: EmbedderTrial) -> None:
    embedding = trial.embedding()
    words = [*UNKNOWN, *trial.words, *list(() if embedding.vocabulary is None else embedding.vocabulary)[-1:]]
    rows = dense(embedding.embed_words(words))
    for index, word in enumerate(UNKNOWN):
        twins = [words[twin] for twin in np.flatnonzero((rows == rows[index]).all(axis=1)) if twin != index]
        require(not (rows[index].any() and twins), f"The unknown word {word!r} has the vector of {twins[:1]}.")


@RULES.add("Look for a division by a zero length or count, the logarithm of zero, or too high a learning rate.")
def finite_values(trial: EmbedderTrial) -> None:
    embedding = trial.embedding()
    require(np.isfinite(np.asarray(embedding.losses, float)).all(), "A loss is NaN or infinite.")
    for name, embed, strings in trial.methods():
        every = [] if embedding.vocabulary is None or name == "embed_texts" else embedding.vocabulary[:10_000]
        require(_is_finite(embed([*strings, *UNKNOWN, *every])), f"{name} gave NaN or infinity.")


@RULES.add("Draw every random number from np.random.default_rng(context.seed), and keep no state between fits.")
def same_seed(trial: EmbedderTrial) -> None:
    require(trial.digest(trial.embedding()) == trial.digest(trial.train()), "Two fits with one seed differ.")


@RULES.add("Use context.seed if training is random, and otherwise declare `seeded: ClassVar[bool] = False`.")
def other_seed(trial: EmbedderTrial) -> None:
    seeded = getattr(trial.source(), "seeded", False)
    differs = trial.digest(trial.embedding()) != trial.digest(trial.train(seed=1))
    require(differs or not seeded, "Seeds 0 and 1 give the same vectors, so --seeds would see no training noise.")
    require(seeded or not differs, "It claims not to use the seed, and seeds 0 and 1 give different vectors.")


@RULES.add("Split the work by the data and not by context.threads, and combine the parts in order with context.map.")
def any_threads(trial: EmbedderTrial) -> None:
    require(trial.digest(trial.embedding()) == trial.digest(trial.train(threads=3)), "One thread and three differ.")


@RULES.add("Replace hash() with zlib.crc32, and sort a set before you loop over it: both change with the process.")
def new_process(trial: EmbedderTrial) -> None:
    require(trial.digest(trial.embedding()) == trial.digest_in_new_process(), "A new process gives other vectors.")


@RULES.add("Return the rows in the order of the input: undo any sorting, and do not pass the strings through a set.")
def any_order(trial: EmbedderTrial) -> None:
    for name, embed, strings in trial.methods():
        order = np.random.default_rng(0).permutation(len(strings))
        shuffled = embed([strings[index] for index in order])
        require(_close(dense(embed(strings))[order], shuffled), f"{name} gives other rows to shuffled input.")


@RULES.add("Make each row depend on its own string alone: take means, scales and weights from the corpus, in fit.")
def any_batch(trial: EmbedderTrial) -> None:
    for name, embed, ordinary in trial.methods():
        strings = [UNKNOWN[0], *ordinary[:10]]
        alone = np.vstack([dense(embed([string])) for string in strings])
        require(_close(embed(strings), alone), f"{name} gives a string another row alone than among others.")


@RULES.add("Return shape (0, columns) for no strings, and a finite row, best of zeros, for an empty string.")
def empty_input(trial: EmbedderTrial) -> None:
    for batch in ([], [""], [" ", "?!"]):
        _require_rows(trial, batch)


@RULES.add("Accept any string: encode as UTF-8 where you need bytes, and give a zero row to one that you cannot embed.")
def unicode_input(trial: EmbedderTrial) -> None:
    _require_rows(trial, UNUSUAL)


@RULES.add("Keep all that a WordVectors knows in its vocabulary and matrix. For other behaviour, subclass Embedding.")
def save_and_load(trial: EmbedderTrial) -> None:
    embedding, words = trial.embedding(), trial.words
    saved = embedding if embedding.vocabulary is not None else WordVectors(words, embedding.embed_words(words))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        save_vectors(saved, path := Path(folder, "vectors.wbv"))
        loaded = read_embedding(read_arrays(path))
        require(_close(embedding.embed_words(words), loaded.embed_words(words)), "Loaded word vectors differ.")
        if type(loaded) is type(embedding):  # the cache will stand in for it
            require(trial.digest(loaded) == trial.digest(embedding), "The loaded embedding answers differently.")


def _require_rows(trial: EmbedderTrial, batch: list[str]) -> None:
    for name, embed, ordinary in trial.methods():
        matrix, expected = embed(batch), (len(batch), np.shape(embed(ordinary))[-1])
        require(np.shape(matrix) == expected, f"{name}({batch!r:.40}) has shape {np.shape(matrix)}, not {expected}.")
        require(_is_finite(matrix), f"{name}({batch!r:.40}) holds NaN or infinity.")


def _is_finite(matrix: Matrix) -> bool:
    return bool(np.isfinite(matrix.data if sparse.issparse(matrix) else matrix).all())


def _close(left: Matrix, right: Matrix) -> bool:
    left, right = (np.nan_to_num(dense(matrix)) for matrix in (left, right))  # NaN has a check of its own
    return left.shape == right.shape and np.allclose(left, right, 0, _ROUNDING * np.abs(left).max(initial=0))
