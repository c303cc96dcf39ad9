"""The classification probe beside a plain scikit-learn loop, from text vectors to predictions, on five data sets.

Both use the same splits, unit vectors, values of C and stopping rule. Quality is the mean accuracy. The vectors are
GloVe 6B 50d. scikit-learn is held to one thread, on which it is many times faster for problems this small.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from analogies import traced_run
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits
from timing import glove_6b

from wordbench import Context, WordVectors
from wordbench_tasks.classification import Classification
from wordbench_tasks.shared.probe import C_VALUES, Split, make_splits, predict
from wordbench_tasks.shared.probe_features import row_features

DATA_SETS = ["sst2", "trec6", "mr", "subj", "cr"]


def with_scikit_learn(vectors: np.ndarray, labels: np.ndarray, splits: list[Split]) -> np.ndarray:
    vectors, predicted = normalize(vectors), np.full(len(labels), -1)
    scale = 2 if labels.max() == 1 else 1  # its two-class model has one weight vector, not two
    for train, dev, test, refit in splits:
        best, best_loss = None, np.inf
        for c in C_VALUES:
            model = LogisticRegression(C=c * scale, max_iter=1000).fit(vectors[train], labels[train])
            if (loss := log_loss(labels[dev], model.predict_proba(vectors[dev]))) >= best_loss:
                break
            best, best_loss = model, loss
        assert best is not None
        if refit:
            best.fit(vectors[train | dev], labels[train | dev])
        predicted[test] = best.predict(vectors[test])
    return predicted


def with_wordbench(vectors: np.ndarray, labels: np.ndarray, splits: list[Split]) -> np.ndarray:
    return predict(row_features(vectors), labels, splits, Context())


def measure() -> list[dict[str, Any]]:
    embedding = WordVectors(*glove_6b())
    problems = []
    for name in DATA_SETS:
        examples = Classification(name).examples
        splits = make_splits(examples.parts, examples.units, examples.labels, seed=0)
        problems.append((embedding.embed_texts(examples.texts), examples.labels, splits))

    def accuracy(tool: Callable[..., np.ndarray]) -> float:
        told = [(tool(vectors, labels, splits), labels) for vectors, labels, splits in problems]
        return float(np.mean([(predicted == labels)[predicted >= 0].mean() for predicted, labels in told]))

    work = "Classification probe on GloVe 6B 50d"
    tools = {"scikit-learn, one thread": with_scikit_learn, "wordbench": with_wordbench}
    with threadpool_limits(1):
        return [{"work": work, "tool": name, **traced_run(partial(accuracy, tool))} for name, tool in tools.items()]
