import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import svd
from scipy.sparse.linalg import svds

from wordbench import Context, Corpus, InputError
from wordbench_embedders.ppmi import Ppmi, PpmiSvd
from wordbench_embedders.shared.svd import truncated_svd
from wordbench_embedders.tfidf import TfIdf

pytestmark = pytest.mark.kernels


@pytest.fixture
def corpus(topic_lines):
    return Corpus(topic_lines[:400], min_count=1)


@pytest.mark.parametrize(("tf", "weigh"), [("count", lambda n: n), ("log", lambda n: np.log10(n + 1))])
def test_tfidf_by_hand(tf, weigh):
    vectors = TfIdf(tf=tf).fit(Corpus(["wit wit fool good", "fool good", "battle good"], min_count=1), Context())
    rare, common = np.log10(3 / 1), np.log10(3 / 2)
    rows = [[weigh(2) * rare, 0, 0], [weigh(1) * common, weigh(1) * common, 0], [0, 0, 0], [0, 0, 0]]
    np.testing.assert_allclose(vectors.embed_words(["Wit", "fool", "good", "unseen"]).toarray(), rows, rtol=1e-6)
    column = vectors.embed_texts(["Wit, wit! Fool good unseen"])
    assert sparse.issparse(column)
    np.testing.assert_allclose(column.toarray()[0], vectors.matrix.toarray()[:, 0], rtol=1e-6)


def test_tfidf_of_one_huge_line_still_tells_topics(topic_lines):
    vectors = TfIdf().fit(Corpus([" ".join(sorted(topic_lines, key=lambda line: min(line.split())))]), Context())
    same, other = (vectors.embed_words(["t0w1"]) @ vectors.embed_words([word]).T for word in ("t0w2", "t5w2"))
    assert same.sum() > 0 == other.sum()


def by_the_book(x, settings):
    x = x.copy()
    x[:, : settings.function_words] = 0
    rows, columns, total = x.sum(1, keepdims=True), x.sum(0), x.sum()
    smoothed = columns**settings.smoothing
    with np.errstate(all="ignore"):
        cells = {
            "ppmi": np.log((x / total) / (rows / total * smoothed / smoothed.sum())) - np.log(settings.shift),
            "raw": x,
            "log": np.log(1 + x),
            "cap": np.minimum(x, settings.cap),
            "pearson": (total * x - rows * columns) / np.sqrt(rows * (total - rows) * columns * (total - columns)),
        }[settings.rescale]
    return np.maximum(np.nan_to_num(cells), 0)


RESCALINGS = [
    {"smoothing": 0.75},
    {"smoothing": 1, "shift": 3, "weighting": "linear"},
    {"smoothing": 0.5, "function_words": 4},
    {"rescale": "raw"},
    {"rescale": "log", "function_words": 2},
    {"rescale": "cap", "cap": 2},
    {"rescale": "pearson"},
]


@pytest.mark.parametrize("parameters", RESCALINGS, ids=str)
def test_rescalings_and_their_svd_equal_the_dense_formulas(corpus, parameters):
    plain = Ppmi(**parameters)
    expected = by_the_book(corpus.cooccurrence(5, plain.weighting).toarray().astype(float), plain)
    np.testing.assert_allclose(plain.fit(corpus, Context()).matrix.toarray(), expected, atol=1e-5)
    left, singular, _ = svd(expected)
    wanted = left[:, :8] * singular[:8]
    found = PpmiSvd(dim=8, exponent=1, **parameters).fit(corpus, Context()).matrix
    assert np.linalg.norm(found @ found.T - wanted @ wanted.T) < 0.01 * np.linalg.norm(wanted @ wanted.T)


def test_parameter_of_another_rescaling_is_refused():
    with pytest.raises(InputError, match="no effect"):
        Ppmi(rescale="log", shift=5)


def test_svd_equals_scipys_on_any_number_of_threads():
    matrix = sparse.random_array((5000, 3000), density=0.01, rng=0, dtype=np.float32, format="csr")
    matrix = sparse.csr_array(matrix @ sparse.diags_array(np.arange(1, 3001, dtype=np.float32) ** -0.3))
    left, singular = truncated_svd(matrix, matrix.T.tocsr(), 37, Context(threads=1))
    their_left, their_singular, _ = svds(matrix.astype(float), 37, random_state=0)
    np.testing.assert_allclose(singular, their_singular[::-1], rtol=1e-3)
    assert np.linalg.norm(left.T @ their_left) ** 2 / 37 > 0.999
    assert truncated_svd(matrix, matrix.T.tocsr(), 37, Context(threads=5))[0].tobytes() == left.tobytes()


@pytest.mark.parametrize("diagonal", [[5, 4, 3] + [0] * 900, [2] * 900, [0] * 900, [3, 1]])
def test_svd_of_low_rank_repeated_and_tiny_matrices(diagonal):
    matrix = sparse.csr_array(np.diag(diagonal).astype(np.float32))
    left, singular = truncated_svd(matrix, matrix, 20, Context())
    np.testing.assert_allclose(singular, (diagonal + [0] * 20)[:20], atol=1e-3)
    np.testing.assert_allclose(left.T @ left, np.diag(singular > 0), atol=1e-3)
