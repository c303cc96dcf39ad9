"""The protocol of the extrinsic tasks: the same model over every embedding, with C chosen on development data."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordbench import Context, InputError
from wordbench_tasks.shared.probe_features import Features
from wordbench_tasks.shared.probe_model import Model

C_VALUES = [4.0**power for power in range(-1, 8)]
HANDICAPS = np.arange(0, 4.1, 0.25)
FOLDS = 5
DEVELOPMENT_PARTS = 7  # one of them is held out where the data has no development split
MIN_UNITS = 2 * FOLDS
MAX_CLASSES = 1000
TRAIN, DEV, TEST, UNSPLIT = range(4)
SPLITS = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
SPLITS |= dict.fromkeys(["dev", "development", "val", "valid", "validation"], DEV)


class Split(NamedTuple):
    """Masks of the items."""

    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray
    refit: bool  # the development items were taken from the training data, and go back once C is chosen

    def spread(self, owners: np.ndarray) -> "Split":
        """The same split of parts, such as the words of sentences."""
        return Split(self.train[owners], self.dev[owners], self.test[owners], self.refit)


def make_splits(parts: np.ndarray, units: np.ndarray, strata: np.ndarray, seed: int) -> list[Split]:
    """The data's own split, where `parts` gives one, or else folds that keep units whole and share out strata."""

    def split(test: np.ndarray) -> Split:
        if (dev := parts == DEV).any():
            return Split(parts == TRAIN, dev, test, refit=False)
        dev[~test] = _deal(units[~test], strata[~test], seed) % DEVELOPMENT_PARTS == DEVELOPMENT_PARTS - 1
        return Split(~test & ~dev, dev, test, refit=True)

    if (parts != UNSPLIT).any():
        return [split(parts == TEST)]
    folds = _deal(units, strata, seed) % FOLDS
    return [split(folds == fold) for fold in range(FOLDS)]


def split_in_name(path: Path) -> int:
    """The split that a file in a user's folder holds."""
    named = {SPLITS[word] for word in re.findall("[a-z]+", path.name.lower()) if word in SPLITS}
    if len(named) != 1:
        raise InputError(f"Cannot tell which split {path} holds. Put train, dev or test in each file's name.")
    return named.pop()


def excerpt(text: str) -> str:
    """Enough of a text to know it by."""
    return text if len(text) <= 120 else text[:119] + "…"


def scored_items(parts: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.isin(parts, [TEST, UNSPLIT]))


def split_fault(parts: np.ndarray, units: np.ndarray, what: str) -> str | None:
    """Why these items cannot be split, if they cannot."""
    if (parts != UNSPLIT).any() and not {TRAIN, TEST} <= set(parts.tolist()):
        return "needs both a train and a test split. Give both, or no splits at all."
    if (count := len(np.unique(units[parts != TEST]))) < MIN_UNITS:
        return f"has too few {what} to learn from: {count}. Give at least {MIN_UNITS}."
    return None


def _deal(units: np.ndarray, strata: np.ndarray, seed: int) -> np.ndarray:
    """Each item's place when the units are shuffled, then sorted by stratum."""
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    order = np.lexsort([np.random.default_rng(seed).random(len(first)), strata[first]])
    return np.argsort(order)[unit]


def predict(
    features: Features, labels: np.ndarray, splits: Sequence[Split], context: Context, background: int = -1
) -> np.ndarray:
    """Each test item's label, as told by a model that never saw it; -1 for the other items.

    Where the score is F1, `background` is the label that earns nothing.
    """

    def test(split: Split) -> np.ndarray:
        classes, model = _train(features, labels, split, background)
        return classes[model.logits(features.take(np.flatnonzero(split.test))).argmax(axis=0)]

    predicted = np.full(len(labels), -1)
    with context.progress("fitting", len(splits)) as advance:
        # A lone fit stays on this thread, where it hears Ctrl-C.
        results = context.stream(test, splits) if len(splits) > 1 else map(test, splits)
        for split, found in zip(splits, results, strict=True):
            predicted[split.test] = found
            advance()
    return predicted


def _train(features: Features, labels: np.ndarray, split: Split, background: int) -> tuple[np.ndarray, Model]:
    """Raise C until the development loss stops falling. A class with no training item is never predicted."""
    classes = np.unique(labels[split.train])

    def subset(mask: np.ndarray) -> tuple[Features, np.ndarray]:
        items = np.flatnonzero(mask & np.isin(labels, classes))
        return features.take(items), np.searchsorted(classes, labels[items])

    train = subset(split.train)
    model = Model.prior(*train)
    if len(classes) == 1:
        return classes, model
    if not np.isin(labels[split.dev], classes).any():
        return classes, model.fit(*train, c=1.0)
    dev = subset(split.dev)
    best_loss, best_c = np.inf, C_VALUES[0]
    for c in C_VALUES:
        challenger = model.fit(*train, c)
        if (loss := challenger.loss(*dev)) >= best_loss:
            break
        model, best_loss, best_c = challenger, loss, c
    final = model.fit(*subset(split.train | split.dev), best_c) if split.refit else model
    if background in classes:
        place = int(np.searchsorted(classes, background))
        final = final.handicapped(place, _best_handicap(model.logits(dev[0]), dev[1], place))
    return classes, final


def _best_handicap(logits: np.ndarray, labels: np.ndarray, background: int) -> float:
    """How much to take from the background's logit for the best F1. Left alone, it would drown the rare classes."""
    own = logits[background].copy()
    logits[background] = -np.inf
    found = logits.max(axis=0) > own - HANDICAPS[:, None]
    right = (found & (logits.argmax(axis=0) == labels)).sum(axis=1)
    return HANDICAPS[np.argmax(right / (found.sum(axis=1) + (labels != background).sum() + 1))]
