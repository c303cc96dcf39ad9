"""Multinomial logistic regression: minimise C · Σ −log p(label) + ½ ‖weights‖², with a free intercept.

L-BFGS finds the minimum in few steps because it starts from a good guess at the curvature: the product of each
feature's mean square and the curvature of the softmax, along axes in which both are diagonal.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordbench_tasks.shared.probe_features import Features

TOLERANCE = 2e-5  # of the mean loss, on what a further step is expected to gain
MAX_STEPS = 300
MEMORY = 6


class Model(NamedTuple):
    weights: np.ndarray  # (features + 1) × classes; the last row is the intercept

    @classmethod
    def prior(cls, features: Features, labels: np.ndarray) -> "Model":
        """The best model that ignores the features. Every class from 0 up must be among the labels."""
        counts = np.bincount(labels)
        weights = np.zeros((len(features.energy) + 1, len(counts)), np.float32)
        weights[-1] = np.log(counts)
        return cls(weights)

    def logits(self, features: Features) -> np.ndarray:
        """Classes × items."""
        return np.ascontiguousarray((features.times(self.weights[:-1]) + self.weights[-1]).T)

    def loss(self, features: Features, labels: np.ndarray) -> float:
        """The mean of −log p(label)."""
        return _softmax_loss(self.logits(features), labels)

    def handicapped(self, label: int, amount: float) -> "Model":
        weights = self.weights.copy()
        weights[-1, label] -= amount
        return Model(weights)

    def fit(self, features: Features, labels: np.ndarray, c: float) -> "Model":
        """The minimum for C = `c`, sought from this model."""
        size, items = len(labels), np.arange(len(labels))
        probabilities = self.logits(features)
        _softmax_loss(probabilities, labels)
        curvature, axes = _class_axes(probabilities)
        penalty = np.float32(1 / (c * size))

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            weights = point[:-1]
            errors = np.dot(axes, (features.times(weights) + point[-1]).T)
            loss = _softmax_loss(errors, labels) + float(penalty / 2 * np.vdot(weights, weights))
            errors[labels, items] -= 1
            errors = np.dot(errors.T, axes / size)
            return loss, np.vstack([features.transposed_times(errors) + penalty * weights, errors.sum(axis=0)])

        guess = 1 / (np.outer(np.append(features.energy, np.float32(1)), curvature) + penalty)
        return Model(_minimise(objective, self.weights @ axes, guess) @ axes.T)


def _softmax_loss(logits: np.ndarray, labels: np.ndarray) -> float:
    """Turn classes × items logits into probabilities, in place, and give the mean of −log p(label)."""
    logits -= logits.max(axis=0)
    chosen = logits[labels, np.arange(len(labels))]
    np.exp(np.maximum(logits, -40, out=logits), out=logits)  # subnormal numbers are slow
    totals = logits.sum(axis=0)
    logits /= totals
    return float((np.log(totals) - chosen).mean(dtype=np.float64))


def _class_axes(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The softmax's mean curvature and its axes, without the one that moves all logits alike and so does nothing."""
    products = (probabilities @ probabilities.T).astype(np.float64)
    hessian = (np.diag(products.sum(axis=1)) - products) / probabilities.shape[1]
    curvature, axes = np.linalg.eigh(hessian - 1)  # which puts that axis first
    return curvature[1:].clip(0).astype(np.float32), axes[:, 1:].astype(np.float32)


def _minimise(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]], point: np.ndarray, guess: np.ndarray
) -> np.ndarray:
    """L-BFGS, where `guess` is the diagonal of the inverse Hessian to start from."""
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=MEMORY)
    loss, gradient = objective(point)
    scale = 1.0
    for _ in range(MAX_STEPS):
        step, shares = -gradient, []
        for moved, change, product in reversed(history):
            shares.append(np.vdot(moved, step) / product)
            step -= shares[-1] * change
        step *= scale * guess
        for (moved, change, product), share in zip(history, reversed(shares), strict=True):
            step += (share - np.vdot(change, step) / product) * moved

        gain = -float(np.vdot(gradient, step))
        while gain > TOLERANCE * loss:
            next_loss, next_gradient = objective(point + step)
            if next_loss <= loss - 1e-4 * gain:
                break
            step, gain = step / 3, gain / 3
        else:
            return point
        change = next_gradient - gradient
        if (product := float(np.vdot(step, change))) > 0:
            history.append((step, change, product))
            scale = product / float(np.vdot(change, guess * change))
        point, loss, gradient = point + step, next_loss, next_gradient
    return point
