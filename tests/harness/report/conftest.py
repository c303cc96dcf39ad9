"""Records of made-up embedders, whose true skill is known."""

import zlib

import numpy as np
import pytest

from wordbench import Mean, Outcomes, Policy, Task
from wordbench.core.files import digest
from wordbench.records.folder import write_labels, write_record
from wordbench.records.record import FORMAT, CorpusInfo, EmbedderInfo, Record, TaskInfo
from wordbench.records.scoring import summarise

ITEMS = 400
HOSTILE = ["<script>", "=cmd()", "a|b", "[red]", "50%_x", "</script><img src=x onerror=alert(1)>", "词向量 $x$ \\&"]


class Quiz(Task):
    def run(self, embedding, context):
        raise NotImplementedError

    def metrics(self):
        return [Mean("accuracy"), Mean("lenient", "lenient")]


def make_record(
    name, task, skill, *, kind="quiz", extrinsic=False, ranked=True, seed=0, known=ITEMS, oov="count", data=""
):
    """It knows the first `known` items, and gets a share `skill` of all items right where it knows them."""
    order = np.random.default_rng(zlib.crc32(f"{name}{task}{seed}".encode())).permutation(ITEMS)
    covered = np.arange(ITEMS) < known
    right = (order < round(skill * ITEMS)) & covered
    early = np.arange(ITEMS) < 300
    outcomes = Outcomes(covered, {"merit": right, "lenient": covered}, sections={"early": early, "<b>late": ~early})
    corpus = CorpusInfo("tales", "c0", {}, 1_000_000)
    losses = [2 - skill + 1 / epoch for epoch in range(1, 6)]
    embedder = EmbedderInfo(
        name=name,
        plugin=name.partition(":")[0],
        version=1,
        parameters={"skill": "fixed"},
        key=digest(name),
        seed=seed,
        corpus=corpus,
        seconds=1.5 * len(name),
        threads=1,
        words=5000,
        dimensions=50,
        bytes=1 << 20,
        losses=losses,
        cache_key="",
    )
    info = TaskInfo(task, kind, 1, {}, digest(task, data), digest(task, data), task, extrinsic, ranked)
    policy = Policy(oov=oov)
    return Record(FORMAT, "0", embedder, info, policy, summarise(Quiz(), outcomes, policy), 0.1)


def save_records(folder, records):
    for record in records:
        write_record(folder, record)
        write_labels(folder, record.task.key, [f"<i>riddle {number}</i>" for number in range(ITEMS)])
    return folder


def contest_records():
    """`strong` and `close` are within noise on each task, `weak` is far behind, and `partial` skips the hard task."""
    records = []
    for name, skill in {"weak": 0.3, "close": 0.79, "strong": 0.8, "middling": 0.55}.items():
        known = 300 if name == "weak" else ITEMS
        records.append(make_record(name, "easy", skill + 0.1, known=known))
        records.append(make_record(name, "hard", skill - 0.1, kind="exam", extrinsic=True))
    return [*records, make_record("partial", "easy", 0.885)]


@pytest.fixture
def record():
    return make_record


@pytest.fixture
def save(tmp_path):
    return lambda records, name="records": save_records(tmp_path / name, records)


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    return save_records(tmp_path_factory.mktemp("contest"), contest_records())


@pytest.fixture(scope="session")
def hostile_names():
    return HOSTILE


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    records = [
        make_record(name, task, 0.2 + 0.1 * number, kind=task, extrinsic=task == "a|b")
        for number, name in enumerate(HOSTILE)
        for task in HOSTILE[:5]
    ]
    return save_records(tmp_path_factory.mktemp("hostile"), records)
