"""A real `dask scheduler` and two `dask worker` processes on loopback, which cannot read the inputs."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

import wordbench

distributed = pytest.importorskip("distributed")

from wordbench.runner.cluster import client as courier  # noqa: E402
from wordbench.runner.cluster import parcels, worker  # noqa: E402

WORDS = [first + second for first in "bcdfg" for second in ("at", "in", "or", "um")]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Stands in for another machine: what the client keeps under this folder is not there.
NO_SHARED_DISK = """
import sys
def refuse(event, arguments):
    if event == "open" and "at-home" in str(arguments[0]):
        raise FileNotFoundError(arguments[0])
sys.addaudithook(refuse)
"""
PLUGINS = """
from __future__ import annotations
import os, time
from dataclasses import dataclass
from pathlib import Path
import numpy as np
from wordbench import Embedder, WordVectors

@dataclass(frozen=True)
class Noise(Embedder):
    extra: str = ""

    def fit(self, corpus, context):
        from beside import OFFSET
        seed = context.seed + OFFSET + (int(Path(self.extra).read_text()) if self.extra else 0)
        return WordVectors(corpus.vocabulary, np.random.default_rng(seed).normal(size=(len(corpus.counts), 4)))

@dataclass(frozen=True)
class Gated(Noise):
    gate: str = ""

    def fit(self, corpus, context):
        sign = Path(self.gate, f"{os.getpid()} {context.seed} {context.threads}.started")
        sign.touch()
        try:
            with context.progress("waiting", None) as advance:
                while not Path(self.gate, "open").exists():
                    advance()
                    time.sleep(0.02)
        finally:
            sign.with_suffix(".ended").touch()
        return super().fit(corpus, context)

class Broken(Noise):
    def fit(self, corpus, context):
        return 1 / 0
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], {}
        (folder / "no_shared_disk.py").write_text(NO_SHARED_DISK)

    def connect(self):
        announced = self.folder / "scheduler.json"
        self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", announced)
        until(lambda: announced.exists() and announced.read_text().endswith("}"))
        self.address = json.loads(announced.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def _start(self, name, *arguments, **variables):
        home = self.folder / name
        home.mkdir(exist_ok=True)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("WORDBENCH_")}
        environment |= {"WORDBENCH_CACHE": str(home / "cache"), "DASK_TEMPORARY_DIRECTORY": str(home), **variables}
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        with (home / "log").open("a") as log:
            self.processes.append(subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log))
        return self.processes[-1]

    def add_workers(self, *names):
        options = ["--nthreads", "4", "--no-nanny", "--preload", self.folder / "no_shared_disk.py"]
        self.workers |= {name: self._start(name, "worker", self.address, *options) for name in names}
        until(lambda: len(self.client.nthreads()) == len(self.workers))

    def kill(self, pid):
        name = next(name for name, process in self.workers.items() if process.pid == pid)
        self.workers.pop(name).kill()
        until(lambda: len(self.client.nthreads()) == len(self.workers))
        return name

    def shelf(self, name, shelf):
        return sorted((self.folder / name / "cache" / shelf).glob("*.wbc"))


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.connect()
        with cluster.client:
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(scheduler):
    scheduler.add_workers(*{"one", "two"} - scheduler.workers.keys())
    return scheduler


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The client's inputs and cache. Each test has a corpus of its own."""
    home = tmp_path / "at-home"
    home.mkdir()
    monkeypatch.chdir(home)
    monkeypatch.setenv("WORDBENCH_CACHE", str(home / "cache"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    random = np.random.default_rng(list(tmp_path.name.encode()))
    Path("text.txt").write_text("\n".join(" ".join(random.choice(WORDS, 12)) for _ in range(200)))
    Path("pairs.csv").write_text("".join(f"{a},{b},{random.random():.3f}\n" for a in WORDS[:8] for b in WORDS[8:]))
    Path("plugins.py").write_text(PLUGINS)
    Path("beside.py").write_text("OFFSET = 100")
    yield home
    sys.modules.pop("beside", None)


@pytest.fixture
def gate(tmp_path):
    (tmp_path / "gate").mkdir()
    yield tmp_path / "gate"
    (tmp_path / "gate" / "open").touch()


def timeless(folder):
    """Records, without what depends on the machine."""
    records = [msgspec.to_builtins(record) for record in wordbench.read_records(folder)]
    return [
        record | {"seconds": 0, "embedder": record["embedder"] | {"seconds": 0, "threads": 0}} for record in records
    ]


def here_and_there(scheduler, embedders, tasks="similarity:pairs.csv", **settings):
    """The records of a local run, which those of the cluster must equal."""
    for out, where in (("there", scheduler), ("here", None)):
        for shelf in ("scores", "embeddings"):
            shutil.rmtree(Path("cache", shelf), ignore_errors=True)
        frame = wordbench.run(embedders, tasks, corpus="text.txt", out=out, scheduler=where, **settings)
        assert not frame.attrs["failures"]
    assert timeless("there") == timeless("here")
    return timeless("here")


RUN = ["run", "--corpus", "text.txt", "-t", "similarity:pairs.csv", "--format", "json"]


def test_a_scheduler_without_workers_is_refused(scheduler, cli, monkeypatch):
    for process in list(scheduler.workers.values()):
        scheduler.kill(process.pid)
    monkeypatch.setattr(courier, "CONNECT_SECONDS", 1)
    status, _, err = cli(*RUN, "-e", "random", "--scheduler", scheduler.address)
    assert status == 2
    assert f"dask worker {scheduler.address}" in err


def test_scores_equal_the_local_ones_and_the_corpus_travels_once(cluster, cli, monkeypatch):
    monkeypatch.setattr(parcels, "PIECE_BYTES", 1000)
    arguments = [*RUN, "-e", "sgns:dim=8", "-e", "ppmi-svd:dim=4", "-e", "random", "--seeds", "3"]
    there = cli(*arguments, "--scheduler", cluster.address, "--out", "there")
    assert there.status == 0, there.err
    sent = [line.split()[-1] for line in there.err.splitlines() if line.startswith("Sending the corpus text.txt")]
    assert sorted(sent) == sorted(f"{address}." for address in cluster.client.nthreads())
    assert not Path("cache/embeddings").exists()
    (corpus,) = Path("cache/corpora").glob("*.wbc")
    for name in cluster.workers:
        assert corpus.read_bytes() in [copy.read_bytes() for copy in cluster.shelf(name, "corpora")]
        assert cluster.shelf(name, "embeddings")

    again = cli(*RUN, "-e", "random:dim=5", "--seeds", "4", "--scheduler", cluster.address)
    assert (again.status, again.err) == (0, "")

    shutil.rmtree("cache")
    assert cli(*arguments, "--out", "here").status == 0
    assert len(timeless("here")) == 7
    assert timeless("there") == timeless("here")


def test_a_damaged_copy_is_sent_again(cluster, cli):
    assert cli(*RUN, "-e", "random", "--seeds", "2", "--scheduler", cluster.address).status == 0
    for name in cluster.workers:
        for copy in cluster.shelf(name, "corpora"):
            copy.unlink()
            copy.write_bytes(b"cut short")
    status, _, err = cli(*RUN, "-e", "random:dim=3", "--scheduler", cluster.address)
    assert status == 0
    assert err.count("Sending the corpus") == 1


def test_files_and_plugin_code_travel(cluster, home):
    np.save("bare.npy", np.random.default_rng(0).normal(size=(len(WORDS), 5)))
    Path("bare.vocab").write_text("\n".join(WORDS))
    Path("seed.txt").write_text("7")
    Path("texts").mkdir()
    for split, words in {"train": WORDS[:15], "test": WORDS[15:]}.items():
        rows = "".join(f"{word} {other},{word[1:]}\n" for word in words for other in words[:4])
        Path("texts", f"{split}.csv").write_text(f"text,label\n{rows}")
    embedders = ["bare.npy", f"{home}/bare.npy:remove_top=1", "plugins.py:Noise:extra=seed.txt"]
    assert (
        len(here_and_there(cluster.address, embedders, [f"similarity:{home}/pairs.csv", "classification:texts"])) == 6
    )


def test_an_edited_helper_module_replaces_the_one_that_workers_have_loaded(cluster):
    before = here_and_there(cluster.client, "plugins.py:Noise", seeds=2)
    Path("beside.py").write_text("OFFSET = 2000")
    after = here_and_there(cluster.client, "plugins.py:Noise", seeds=2)
    assert before[0]["scores"] != after[0]["scores"]


def test_python_objects_travel(cluster, monkeypatch, home):
    @dataclass(frozen=True)
    class Positive(wordbench.Task):
        @cached_property
        def words(self):
            return WORDS

        def run(self, embedding, context):
            signs = embedding.embed_words(self.words)[:, 0] > 0
            return wordbench.Outcomes(np.ones(len(signs), bool), {"merit": signs * 1.0})

    monkeypatch.syspath_prepend(home)
    Path("not_installed.py").write_text(PLUGINS)
    from not_installed import Noise

    vectors = dict(zip(WORDS, np.random.default_rng(1).normal(size=(len(WORDS), 3)), strict=True))
    assert len(here_and_there(cluster.client, {"imported": Noise(), "held": vectors}, Positive())) == 2
    assert cluster.client.status == "running"


def test_a_downloaded_data_set_travels(cluster, benchmarks):
    words = (benchmarks / "rg65" / "EN-RG-65.txt").read_text().split()
    Path("text.txt").write_text(" ".join(words * 5))
    (record,) = here_and_there(cluster.address, "random", "rg65")
    assert record["scores"]["covered"] == 65


def test_bad_input_on_a_worker_exits_2_under_the_name_that_was_typed(cluster, cli):
    Path("pairs.csv").write_text("bat,cat,1\nbat,fat,2\nbat,gin,three\nbin,din,4\n")
    status, out, err = cli(*RUN, "-e", "random", "--scheduler", cluster.address)
    assert (status, out) == (2, "")
    local = cli(*RUN, "-e", "random").err.removeprefix("Error: ")
    assert "line 3" in local
    assert err.endswith(f": {local}")


def test_a_failing_plugin_costs_only_its_row(cluster, cli):
    status, out, err = cli(*RUN, "-e", "plugins.py:Broken", "-e", "random", "--scheduler", cluster.address)
    assert status == 1
    assert "ZeroDivisionError" in err
    assert [row["embedder"] for row in json.loads(out)] == ["random"]


def test_one_job_to_a_worker_and_killing_workers_loses_nothing(cluster, gate):
    embedder = f"plugins.py:Gated:gate={gate}"
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(here_and_there, cluster.address, embedder, seeds=6)
        try:
            until(lambda: len(list(gate.glob("*.started"))) >= 2 or running.done())
            time.sleep(0.5)  # for a third to start, if it could
            started = [sign.stem.split() for sign in gate.glob("*.started")]
            assert sorted(int(pid) for pid, _, _ in started) == sorted(p.pid for p in cluster.workers.values())
            assert sum(int(threads) for _, _, threads in started) <= max(os.cpu_count(), 2)
            cluster.kill(int(started[0][0]))
            cluster.add_workers("late")
            cluster.kill(int(started[1][0]))  # now only a worker that joined later is left
            until(lambda: len(list(gate.glob("*.started"))) == 3 or running.done())
        finally:
            (gate / "open").touch()
        assert sorted(record["embedder"]["seed"] for record in running.result()) == list(range(6))
    cluster.kill(cluster.workers["late"].pid)


def test_ctrl_c_stops_the_jobs_on_the_workers(cluster, gate):
    arguments = [*RUN, "-e", f"plugins.py:Gated:gate={gate}", "--seeds", "5", "--scheduler", cluster.address]
    with subprocess.Popen([sys.executable, "-m", "wordbench", *arguments], stderr=subprocess.PIPE) as command:
        try:
            until(lambda: len(list(gate.glob("*.started"))) == 2)
        finally:
            command.send_signal(signal.SIGINT)
        assert b"Traceback" not in command.stderr.read()
    assert command.returncode == 130
    until(lambda: len(list(gate.glob("*.ended"))) == 2 and not any(cluster.client.processing().values()))
    assert len(list(gate.glob("*.started"))) == 2


def test_another_version_is_refused(cluster, cli, monkeypatch):
    monkeypatch.setattr(courier, "wordbench_version", lambda: "99.0")
    status, _, err = cli(*RUN, "-e", "random", "--scheduler", cluster.address)
    assert status == 2
    assert "and this is 99.0" in err
    assert "Sending" not in err


def test_other_code_under_the_same_version_is_refused(cluster, cli, monkeypatch):
    monkeypatch.setattr(worker.code, "source_digest", lambda place: "edited")
    status, _, err = cli(*RUN, "-e", "random", "--scheduler", cluster.address)
    assert status == 2
    assert "is not the code that this machine has" in err


@pytest.mark.parametrize("listening", [False, True])
def test_an_address_where_nothing_answers_is_refused(cli, monkeypatch, listening):
    monkeypatch.setattr(courier, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        status, _, err = cli(*RUN, "-e", "random", "--scheduler", address)
    assert status == 2
    assert err.startswith(f"Error: No Dask scheduler answers at '{address}'")


@pytest.mark.parametrize("address", ["", "127.0.0.1:port", "htp://127.0.0.1:1"])
def test_a_malformed_address_is_refused(cli, address):
    status, _, err = cli(*RUN, "-e", "random", "--scheduler", address)
    assert status == 2
    assert "such as tcp://HOST:8786" in err


def test_the_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = cli(*RUN, "-e", "random", "--scheduler", "unused")
    assert status == 2
    assert "wordbench[dask]" in err


@pytest.mark.parametrize(
    ("nthreads", "limit", "sharing", "asked", "expected"),
    [
        (4, 10_000, 1, None, (4, 8_000)),
        (16, None, 4, None, (4, 20_000)),
        (16, 100_000, 32, None, (1, 2_500)),
        (4, 10_000, 1, 64, (4, 8_000)),
        (4, 10_000, 1, 2, (2, 8_000)),
    ],
)
def test_a_job_gets_its_share_of_the_machine(monkeypatch, nthreads, limit, sharing, asked, expected):
    monkeypatch.setattr(os, "cpu_count", lambda: 16)
    monkeypatch.setattr(worker.psutil, "virtual_memory", lambda: SimpleNamespace(total=100_000))
    monkeypatch.setattr(worker, "available_threads", lambda: 16)
    state, manager = SimpleNamespace(nthreads=nthreads), SimpleNamespace(memory_limit=limit)
    host = SimpleNamespace(address="w", state=state, memory_manager=manager)
    context = worker._context(host, worker.Allowance(asked, None, {"w": sharing}), None)
    assert (context.threads, context.memory) == expected
