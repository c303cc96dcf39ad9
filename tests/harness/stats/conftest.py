import numpy as np
import pytest

from wordbench import Mean, Outcomes, Policy, Task
from wordbench.core.files import digest
from wordbench.records.folder import write_labels, write_record
from wordbench.records.record import FORMAT, EmbedderInfo, Record, TaskInfo
from wordbench.records.scoring import summarise


class Measured(Task):
    def __init__(self, metric):
        self.metric = metric

    def run(self, embedding, context):
        raise NotImplementedError

    def metrics(self):
        return [self.metric]


def make_record(
    outcomes,
    name="model",
    task="task",
    *,
    seed=None,
    metric=Mean("accuracy"),  # noqa: B008
    policy=Policy(),  # noqa: B008
    covered=None,
    vectors="",
    data="",
    kind="kind",
    family="",
    extrinsic=False,
    ranked=True,
):
    """A record of some outcomes, or of each item's merit."""
    if not isinstance(outcomes, Outcomes):
        outcomes = Outcomes(np.ones(len(outcomes)) if covered is None else covered, {"merit": outcomes})
    embedder = EmbedderInfo(name, "test", 1, {}, digest(name, vectors), seed, None, 1.0, 1, 10, 2, 80, [], "")
    info = TaskInfo(task, kind, 1, {}, data, digest(task, data), family or task, extrinsic, ranked)
    return Record(FORMAT, "0", embedder, info, policy, summarise(Measured(metric), outcomes, policy), 0.1)


@pytest.fixture(scope="session")
def record():
    return make_record


@pytest.fixture
def save(tmp_path):
    """Writes records to a folder of that name, and returns it."""

    def write(name, *records, labels=None):
        for each in records:
            write_record(tmp_path / name, each)
            write_labels(tmp_path / name, each.task.key, labels)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def answers():
    """`right` of `count` items are right: always the same ones first."""
    return lambda right, count=1000: np.arange(count) < right
