"""Plugins without packaging: files and objects, what an edit invalidates, and what a failure costs."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import wordbench
from wordbench.core import registry
from wordbench.core.neighbours import local_imports

PLUGINS = """
import sys
from dataclasses import dataclass
import numpy as np
from wordbench import *
{top}

@dataclass(frozen=True)
class Mine(Embedder):
    dim: int = 2

    def fit(self, corpus, context):
        with open("fits.log", "a") as log:
            log.write("x")
        words = corpus.vocabulary
        matrix = np.full((len(words), self.dim), 0.5)
        {fit}
        return WordVectors(words, matrix)

@dataclass(frozen=True)
class FirstValue(Task):
    def run(self, embedding, context):
        merit = embedding.embed_words(["cat", "dog"])[:, 0]
        {run}
        return Outcomes([True, True], dict(merit=merit))
"""
RUN = ["run", "--corpus", "corpus.txt", "--format", "json"]


def write(name, top="", fit="", run=""):
    save(name, PLUGINS.format(top=top, fit=fit, run=run))


def save(name, text):
    """With one date, long past: an edit must be told by its content."""
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    os.utime(name, (1e9, 1e9))


def scores(out):
    return {(row["embedder"], row["task"]): row["score"] for row in json.loads(out) if row["score"] is not None}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    Path("corpus.txt").write_text("the cat saw the dog\n" * 5)
    write("good.py")
    yield
    for name, module in list(sys.modules.items()):
        if name == "parts" or str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def score(cli):
    def run(embedder="mine.py:Mine", task="good.py:FirstValue"):
        status, out, err = cli(*RUN, "-e", embedder, "-t", task)
        assert status == 0, err
        return json.loads(out)[0]["score"], len(Path("fits.log").read_text())

    return run


def test_editing_an_embedder_retrains_it(score):
    write("mine.py", fit="matrix *= 0.5")
    assert [score(), score()] == [(0.25, 1), (0.25, 1)]
    write("mine.py", fit="matrix *= 1.5")
    assert score() == (0.75, 2)
    assert score("mine.py:Mine:dim=3") == (0.75, 3)


def test_editing_a_task_scores_again_without_training(score):
    write("mine.py")
    assert score() == (0.5, 1)
    write("good.py", run="merit = merit / 2")
    assert score() == (0.25, 1)


@pytest.mark.parametrize(
    ("top", "fit", "helper"),
    [
        ("import factor", "matrix *= factor.VALUE", "factor.py"),
        ("", "from factor import VALUE; matrix *= VALUE", "factor.py"),
        ("from parts.factor import VALUE", "matrix *= VALUE", "parts/factor.py"),
        ("from parts import factor", "matrix *= factor.VALUE", "parts/factor.py"),
        ("import middle", "matrix *= middle.VALUE", "factor.py"),
    ],
)
def test_editing_a_helper_retrains_and_another_file_does_not(score, top, fit, helper):
    write("mine.py", top, fit)
    save("middle.py", "from factor import *")
    save(helper, "VALUE = 0.5")
    assert score() == (0.25, 1)
    save("unrelated.py", "VALUE = 1")
    assert score() == (0.25, 1)
    save(helper, "VALUE = 1.5")
    assert score() == (0.75, 2)


def test_the_cache_of_a_script_follows_its_helper_from_process_to_process():
    write("script.py", fit="import factor; matrix *= factor.VALUE")
    save("script.py", Path("script.py").read_text() + "print(run(Mine(), FirstValue, corpus='corpus.txt').score[0])")
    found = []
    for value in ("0.5", "1.50"):
        save("factor.py", f"VALUE = {value}")
        found.append(subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stdout)
    assert found == ["0.25\n", "0.75\n"]


def test_two_helpers_of_one_name_are_never_confused(cli):
    for folder, value in {"a": 0.5, "b": 1.5}.items():
        write(f"{folder}/mine.py", "import factor", "matrix *= factor.VALUE")
        save(f"{folder}/factor.py", f"VALUE = {value}")
    status, out, err = cli(*RUN, "-e", "a/mine.py:Mine", "-e", "b/mine.py:Mine", "-t", "good.py:FirstValue")
    assert (status, list(scores(out).values())) == (1, [0.25])
    assert "Rename" in err


def test_imports_are_followed_through_packages(tmp_path):
    save("mine.py", "import os, parts\nimportlib.import_module('late')")
    save("parts/__init__.py", "from . import one")
    save("parts/one.py", "from .two import x\nimport mine")
    for name in ("parts/two.py", "parts/unused.py", "late.py"):
        save(name, "not python")
    assert list(local_imports(tmp_path / "mine.py")) == ["late", "parts", "parts.one", "parts.two"]


def test_objects_run_and_their_parameters_tell_them_apart():
    @dataclass(frozen=True)
    class Constant(wordbench.Embedder):
        value: float = 0.5

        def fit(self, corpus, context):
            return wordbench.WordVectors(corpus.vocabulary, np.full((len(corpus.counts), 1), self.value))

    frame = wordbench.run([Constant, Constant(0.25)], "good.py:FirstValue", corpus="corpus.txt")
    assert dict(zip(frame.embedder, frame.score, strict=True)) == {"Constant": 0.5, "Constant:value=0.25": 0.25}


def test_settings_outside_the_fields_are_refused():
    class WithInit(wordbench.Embedder):
        def __init__(self, value):
            self.value = value

        def fit(self, corpus, context): ...

    class Undecorated(wordbench.Embedder):
        dim: int = wordbench.parameter(3, "dimensions")

        def fit(self, corpus, context): ...

    for embedder in (WithInit(1), Undecorated()):
        with pytest.raises(wordbench.PluginError, match=r"Put @dataclass\(frozen=True\)"):
            wordbench.run(embedder, "good.py:FirstValue", corpus="corpus.txt")


OWN_EMBEDDING = "class Own(Embedding):\n    def embed_words(self, words): return np.full((len(words), 2), np.nan)"
IMPORT_FAULTS = [
    ({"top": "import no_such_module"}, "No module named 'no_such_module' (bad.py, line 6)"),
    ({"top": "def broken(:"}, "SyntaxError"),
    ({"top": "sys.exit(0)"}, "SystemExit"),
]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        *IMPORT_FAULTS,
        ({"fit": "np.linalg.inv(np.zeros((2, 2)))"}, "Singular matrix (bad.py, line 17)"),
        ({"fit": "sys.exit(0)"}, "SystemExit"),
        ({"fit": "matrix[-1] = np.nan"}, "NaN"),
        ({"fit": "return WordVectors(words, matrix, losses=[np.nan])"}, "NaN"),
        ({"top": OWN_EMBEDDING, "fit": "return Own()"}, "NaN"),
        ({"fit": "return matrix"}, "Return an Embedding"),
        ({"fit": "matrix = matrix.T"}, "as many rows"),
        ({"fit": "print('thinking'); 1 / 0"}, "ZeroDivisionError"),
    ],
)
@pytest.mark.parametrize("oov", ["count", "common"])
def test_a_broken_embedder_costs_only_its_row(cli, fault, message, oov):
    write("bad.py", **fault)
    plugins = ["-e", "bad.py:Mine", "-e", "good.py:Mine", "-t", "good.py:FirstValue"]
    status, out, err = cli(*RUN, *plugins, "--oov", oov, "--out", "records")
    assert status == 1
    assert scores(out) == {("good.py:Mine", "good.py:FirstValue"): 0.5}
    assert [record.embedder.name for record in wordbench.read_records([Path("records")])] == ["good.py:Mine"]
    assert "bad.py:Mine failed" in err
    assert message in err


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        *IMPORT_FAULTS,
        ({"run": "1 / 0"}, "ZeroDivisionError"),
        ({"run": "sys.exit(3)"}, "SystemExit"),
        ({"run": "merit[0] = np.nan"}, "NaN"),
        ({"run": "return 0.5"}, "Return wordbench.Outcomes"),
    ],
)
def test_a_broken_task_costs_only_its_scores(cli, fault, message):
    write("bad.py", **fault)
    plugins = ["-e", "good.py:Mine", "-t", "bad.py:FirstValue", "-t", "good.py:FirstValue"]
    status, out, err = cli(*RUN, *plugins, "--out", "records")
    assert status == 1
    assert scores(out) == {("good.py:Mine", "good.py:FirstValue"): 0.5}
    assert [record.task.name for record in wordbench.read_records([Path("records")])] == ["good.py:FirstValue"]
    assert message in err


def test_a_name_that_two_packages_install_is_refused(cli, monkeypatch, tmp_path):
    save("rival-1.dist-info/METADATA", "Name: rival\nVersion: 1\n")
    save("rival-1.dist-info/entry_points.txt", "[wordbench.embedders]\nrandom = rival:Random\nghost = ghost:Ghost\n")
    sys.path.append(str(tmp_path))
    monkeypatch.setattr(registry, "_entry_points", registry.entry_points)
    status, out, err = cli(*RUN, "-e", "random", "-e", "ghost", "-e", "good.py:Mine", "-t", "good.py:FirstValue")
    assert (status, len(scores(out))) == (1, 1)
    assert "rival and wordbench both install this name" in err
    assert "No module named 'ghost'" in err
