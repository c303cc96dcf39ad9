import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize

from wordbench import Context
from wordbench_tasks.shared import probe_sparse
from wordbench_tasks.shared.probe import DEV, TEST, TRAIN, UNSPLIT, make_splits, predict
from wordbench_tasks.shared.probe_features import row_features, window_features
from wordbench_tasks.shared.probe_model import Model


def problem(seed, classes, size=400, dim=15):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(size, dim)) * rng.uniform(0.1, 2, dim) + 1) * (rng.random((size, dim)) < 0.6)
    labels = (points @ rng.normal(size=(dim, classes)) / 3 + rng.gumbel(size=(size, classes))).argmax(axis=1)
    labels[:classes] = range(classes)
    return points.astype(np.float32), labels


def probabilities(features, labels, c):
    return softmax(Model.prior(features, labels).fit(features, labels, c).logits(features), axis=0).T


def reference(points, labels, c):
    # With two classes scikit-learn keeps only the difference of their weights, whose penalty is twice theirs.
    c *= 2 if labels.max() == 1 else 1
    return LogisticRegression(C=c, tol=1e-8, max_iter=5000).fit(points.astype(float), labels).predict_proba(points)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("classes", "c"), [(2, 0.25), (2, 64), (3, 1), (7, 16)])
def test_the_model_is_scikit_learns(layout, classes, c):
    points, labels = problem(classes, classes)
    found = probabilities(row_features(layout(points)), labels, c)
    assert found == pytest.approx(reference(normalize(points), labels, c), abs=0.02)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_window_is_its_vectors_side_by_side(layout):
    vectors, tags = problem(0, 4, size=60, dim=8)
    words = np.random.default_rng(0).integers(60, size=(500, 3))
    labels, items = np.where(words[:, 2] % 5, tags[words[:, 1]], tags[words[:, 0]]), np.arange(50, 500)
    found = probabilities(window_features(layout(vectors), words, Context()).take(items), labels[items], 4)
    expected = reference(normalize(vectors)[words[items]].reshape(450, -1), labels[items], 4)
    assert found == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_folds_test_each_item_once_keep_units_whole_and_share_out_classes(seed):
    units = np.random.default_rng(seed).integers(90, size=300)
    strata = units % 3
    splits = make_splits(np.full(300, UNSPLIT), units, strata, seed)
    assert (sum(split.test for split in splits) == 1).all()
    for train, dev, test, _ in splits:
        assert (train.astype(int) + dev + test == 1).all() and dev.any()
        assert sum(len(set(units[part])) for part in (train, dev, test)) == len(set(units))
    per_fold = [[len(set(units[split.test & (strata == stratum)])) for split in splits] for stratum in range(3)]
    assert np.ptp(per_fold, axis=1).max() <= 1


@pytest.mark.parametrize("parts", [[TRAIN, TRAIN, DEV, TEST], [TRAIN, TEST], [UNSPLIT]])
def test_test_labels_never_reach_the_model(parts):
    points, labels = problem(1, 3)
    splits = make_splits(np.resize(parts, 400), np.arange(400), labels, 0)[:1]
    changed = np.where(splits[0].test, (labels + 1) % 4, labels)
    first, second = (predict(row_features(points), given, splits, Context()) for given in (labels, changed))
    assert (first == second).all()
    assert (first == labels)[splits[0].test].mean() > 0.5


def test_predictions_are_the_same_on_any_number_of_threads():
    points, labels = problem(2, 5)
    splits = make_splits(np.full(400, UNSPLIT), np.arange(400), labels, 0)
    one, four = (predict(row_features(points), labels, splits, Context(threads=threads)) for threads in (1, 4))
    assert (one == four).all()


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_zero_vectors_get_the_commonest_class(layout):
    labels = np.resize([0, 1, 1, 1, 2], 100)
    splits = make_splits(np.full(100, UNSPLIT), np.arange(100), labels, 0)
    assert (predict(row_features(layout(np.zeros((100, 4), np.float32))), labels, splits, Context()) == 1).all()


def test_compressed_sparse_vectors_keep_lengths_and_products_with_frequent_words(monkeypatch):
    monkeypatch.setattr(probe_sparse, "LANDMARKS", 40)
    rng = np.random.default_rng(0)
    vectors = rng.random((150, 700), np.float32) * (rng.random((150, 700)) < 0.1)
    vectors[7], vectors[149] = 0, vectors[148]
    dense, rest = probe_sparse.compress(sparse.csr_array(vectors), np.arange(150), Context(threads=2))
    found, expected = dense @ dense.T + (rest @ rest).toarray(), vectors @ vectors.T
    assert found[-40:] == pytest.approx(expected[-40:], abs=1e-3)
    assert found.diagonal() == pytest.approx(expected.diagonal(), abs=1e-3)
    assert dense.shape == (150, 40)


def test_blocks_of_columns_are_one_matrix():
    points, labels = problem(3, 3)
    found = probabilities(row_features(points[:, :6], sparse.csr_array(points[:, 6:])), labels, 4)
    assert found == pytest.approx(reference(normalize(points), labels, 4), abs=0.02)


def test_a_background_class_is_held_back_for_the_sake_of_f1():
    rng = np.random.default_rng(0)
    labels = (rng.random(4000) > 0.05).astype(int)
    features = row_features((rng.normal(size=(4000, 5)) + 0.5 * labels[:, None]).astype(np.float32))
    splits = make_splits(np.full(4000, UNSPLIT), np.arange(4000), labels, 0)
    plain, tuned = (f1_score(labels, predict(features, labels, splits, Context(), n), pos_label=0) for n in (-1, 1))
    assert tuned > plain + 0.1
