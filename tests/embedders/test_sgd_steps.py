"""Each kernel's step against finite differences of its loss."""

import numpy as np
import pytest
from scipy.special import log_expit

from wordbench import Context
from wordbench.kernels import lanes
from wordbench_embedders.glove import step as glove
from wordbench_embedders.glove.cells import CELL, Cells
from wordbench_embedders.sgns import step as sgns
from wordbench_embedders.sgns.pairs import Episode

pytestmark = pytest.mark.kernels


def gradient(loss, point):
    slopes = np.zeros(point.shape)
    for index in np.ndindex(point.shape):
        nudge = np.zeros(point.shape)
        nudge[index] = 1e-5
        slopes[index] = (loss(point + nudge) - loss(point - nudge)) / 2e-5
    return slopes


@pytest.mark.parametrize(("dim", "negative", "batch"), [(1, 1, 2), (17, 5, 16), (33, 2, 6), (16, 13, 16)])
def test_sgns_step(dim, negative, batch, monkeypatch):
    if dim == 33:
        monkeypatch.setattr(sgns, "LARGE_EPISODE", 0)  # the kernel with its row length compiled in
    random = np.random.default_rng(dim)
    both = lanes.zeros(2, 5, lanes.padded(dim))
    both[:, :, :dim] = random.normal(size=(2, 5, dim)) * 0.6
    neighbours = np.array([[0, 1], [2, 1], [0, 4], [3, 3], [1, 0], [4, 2], [0, 1]], np.int32)[: batch // 2]
    pairs = np.vstack([neighbours, neighbours[:, ::-1]])
    noise_word, noise_weight, rate = 4, 1.5, 1e-4

    def loss(point):
        w, c = point[0, pairs[:, 0]], point[1, pairs[:, 1]]
        noise = log_expit(-w @ point[1, noise_word]) * (pairs[:, 1] != noise_word)
        return -log_expit((w * c).sum(1)).sum() - negative * noise_weight * noise.sum()

    before = both.astype(float)
    episode = Episode(
        neighbours, np.array([0, len(neighbours)]), np.full((1, 9), noise_word, np.int32), np.float32([noise_weight])
    )
    reported = sgns.descend(*both, episode, negative, batch, (rate, rate), random, Context())
    slopes = gradient(loss, before)
    assert reported == pytest.approx(loss(before), rel=1e-4)
    np.testing.assert_allclose((before - both) / rate, slopes, atol=0.01 * np.abs(slopes).max())


def test_sgns_batch_of_one_is_plain_sgd():
    random = np.random.default_rng(0)
    both = lanes.zeros(2, 4, 16)
    both[:] = random.normal(size=both.shape) * 0.3
    pairs, (w, c) = random.integers(3, size=(41, 2), dtype=np.int32), both.astype(float)
    for word, context in np.vstack([pairs, pairs[:, ::-1]]):
        pull, push = 0.1 / (1 + np.exp(w[word] @ c[context])), 0.1 / (1 + np.exp(-w[word] @ c[3]))
        w[word], c[context], c[3] = (
            w[word] + pull * c[context] - push * c[3],
            c[context] + pull * w[word],
            c[3] - push * w[word],
        )
    episode = Episode(pairs, np.array([0, 41]), np.full((1, 1), 3, np.int32), np.float32([1]))
    sgns.descend(*both, episode, 1, 1, (0.1, 0.1), random, Context())
    np.testing.assert_allclose(both, [w, c], atol=1e-4)


@pytest.mark.parametrize(("dim", "count"), [(1, 0.5), (17, 3.0), (48, 250.0)])
def test_glove_step(dim, count):
    random = np.random.default_rng(dim)
    sides = [glove.Side.initial(1, dim, 1, random) for _ in range(2)]
    for side in sides:
        side.rows[0, 0, :, :dim] = random.normal(size=dim) * 0.5, random.uniform(1, 9, size=dim)
        side.biases[0, 0] = random.normal(), 4

    def state(which):
        return np.array([[*side.rows[0, 0, which, :dim], side.biases[0, 0, which]] for side in sides], float)

    def half_loss(point):
        return (
            min(1, (count / 10) ** 0.75) * (point[0, :-1] @ point[1, :-1] + point[:, -1].sum() - np.log(count)) ** 2 / 2
        )

    before, sums = state(0), state(1)
    cells = Cells(np.array([(0, 0, np.log(count))], CELL), np.array([0, 1]), 1)
    assert glove.descend(*sides, cells, 10, 0.75, 0.05, random, Context()) == pytest.approx(half_loss(before), rel=1e-4)
    steps = gradient(half_loss, before) * ([0.05] * dim + [1])
    np.testing.assert_allclose(before - state(0), steps / np.sqrt(sums), rtol=2e-3, atol=1e-6)
    np.testing.assert_allclose(state(1), sums + steps**2, rtol=1e-4)
