"""Grids in a TOML config, through the command line."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from wordbench import Cache

WORDS = [first + second for first in "bcdfg" for second in ("at", "in", "or", "um")]
GRID = """
corpus = ["one.txt", "texts/two.txt"]
fraction = [0.5, 1]
out = "records"
tasks = [{ use = "similarity:pairs.csv", measure = ["cosine", "dot"] }]

[[embedders]]
use = "ppmi-svd"
dim = 4
smoothing = [0.75, 1]
exponent = [0, 0.5, 1]
"""
START = 'corpus = "one.txt"\ntasks = "similarity:pairs.csv"\n'


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder of inputs, which is not the working one."""
    folder, random = tmp_path / "my, project", np.random.default_rng(0)
    (folder / "texts").mkdir(parents=True)
    for name in ("one.txt", "texts/two.txt"):
        (folder / name).write_text("\n".join(" ".join(random.choice(WORDS, 12)) for _ in range(200)))
    (folder / "pairs.csv").write_text("".join(f"{a},{b},{random.random():.3f}\n" for a in WORDS[:8] for b in WORDS[8:]))
    (folder / "a.vec").write_text("".join(f"{word} {random.normal()} {random.normal()}\n" for word in WORDS))
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def run(project, cli):
    def run(text, *arguments):
        (project / "grid.toml").write_text(text)
        return cli("run", Path(project.name, "grid.toml"), "--format", "json", *arguments)

    return run


@pytest.fixture
def built(monkeypatch):
    """How many entries have been made on each shelf of the cache."""
    counts, store = Counter(), Cache.store
    monkeypatch.setattr(Cache, "store", lambda self, shelf, *rest: counts.update([shelf]) or store(self, shelf, *rest))
    return counts


def test_a_grid_shares_its_work_and_grows_by_what_is_new(run, built, project, cli):
    jobs = json.loads(run(GRID, "--dry-run").out)
    assert Counter((job["vectors"], job["tasks_to_run"]) for job in jobs) == {("to train", 2): 24}
    assert not built
    assert not (project / "records").exists()

    status, out, _ = run(GRID)
    assert (status, len(json.loads(out))) == (0, 48)
    assert [built[shelf] for shelf in ("tokens", "counts", "factors", "embeddings")] == [2, 4, 8, 24]

    wider = GRID.replace("[0, 0.5, 1]", "[0, 0.25, 0.5, 1]")
    assert Counter(job["vectors"] for job in json.loads(run(wider, "--dry-run").out)) == {"cached": 24, "to train": 8}
    assert run(wider).status == 0
    assert [built[shelf] for shelf in ("tokens", "counts", "factors", "embeddings")] == [2, 4, 8, 32]

    effects = json.loads(cli("sweep", project / "records", "--effects", "--format", "json").out)
    varied = {"smoothing": 2, "exponent": 4, "corpus": 2, "corpus.fraction": 2, "task.measure": 2}
    assert Counter(row["parameter"] for row in effects) == varied
    chosen = json.loads(cli("sweep", project / "records", "--format", "json").out)
    assert [row["setting"] for row in chosen if row["figure"] == "held out"] == ["best of 8"] * 4


def test_paths_start_from_the_config(run, project):
    np.save(project / "bare.npy", np.random.default_rng(0).normal(size=(len(WORDS), 3)))
    (project / "texts" / "list").write_text("\n".join(WORDS))
    (project / "mine.py").write_text("from wordbench_embedders.random import Random\nclass Mine(Random): pass")
    Path("pairs.csv").write_text("this one is in the working folder")
    status, out, err = run("""
        corpus = "one.txt"
        words = "texts/list"
        tasks = ["similarity:pairs.csv", { use = "similarity", data = ["pairs.csv"], measure = "dot" }]
        embedders = [
            "a.vec",
            "mine.py:Mine:dim=3",
            "bare.npy:vocabulary=texts/list",
            { use = "bare.npy", vocabulary = "texts/list", center = true },
        ]
    """)
    assert status == 0, err
    assert len(json.loads(out)) == 8


def test_use_may_be_a_list_and_seeds_multiply_only_seeded_embedders(run):
    out = run(f'{START}seeds = 3\n[[embedders]]\nuse = ["sgns", "ppmi-svd"]\ndim = [4, 8]', "--dry-run").out
    assert Counter(job["embedder"] for job in json.loads(out)) == {
        "sgns:dim=4": 3,
        "sgns:dim=8": 3,
        "ppmi-svd:dim=4": 1,
        "ppmi-svd:dim=8": 1,
    }


def test_a_repeated_value_counts_once_and_options_win(run):
    text = f'{START}seeds = 3\nfraction = [0.5, 0.5, 1]\nembedders = [{{ use = "random", dim = [4, 4] }}]'
    assert len(json.loads(run(text, "--dry-run", "--seeds", "1").out)) == 2


def numbers(count):
    return list(range(1, count + 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fracton = 0.5", "Did you mean 'fraction'"),
        ('[[embeders]]\nuse = "sgns"', "Did you mean 'embedders'"),
        ('[[embedders]]\nuse = "sgns"\ndimm = [1, 2]', "Did you mean 'dim'"),
        ('[[embedders]]\nuse = "sgns"\nfraction = [0.5, 1]', "above the first"),
        ('[[embedders]]\nname = "sgns"', "use"),
        ('[[embedders]]\nuse = "sgns"\ndim = []', "empty list"),
        ('[[embedders]]\nuse = "sgns"\ndim = [10, -1]', "dim=-1"),
        ('[[embedders]]\nuse = "sgns:dim=5"\ndim = [10, 20]', "twice"),
        ("min_count = 2\nmin-count = 3", "twice"),
        ("fraction = [0.5, 2]", "fraction=2"),
        ("seeds = [1, 2]", "seeds"),
        ("dim = [1,", "not a TOML config"),
        ("seeds = 1000000000", "limit is 10,000"),
        (f'[[embedders]]\nuse = "sgns"\ndim = {numbers(999)}\nwindow = {numbers(999)}', "998,001 jobs"),
        (f'min_count = {numbers(5000)}\n[[embedders]]\nuse = "sgns"\ndim = {numbers(5000)}', "25,000,000 jobs"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_are_refused_before_any_work(run, built, text, message):
    status, out, err = run(START + text)
    assert (status, out) == (2, "")
    assert message in err
    assert not built
