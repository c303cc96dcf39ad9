"""`wordbench new` writes a package that installs, runs, passes its own tests and type-checks."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import wordbench

NAMES = {"my-embedder": "embedder", "2fast": "embedder", "numpy": "embedder", "My_Task": "task", "class": "task"}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(*arguments, **environment):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_installed_plugins_are_listed_and_run(cli, tmp_path, monkeypatch):
    build = pytest.importorskip("hatchling.build")
    for name, kind in NAMES.items():
        assert cli("new", kind, name).status == 0
        with monkeypatch.context() as inside:
            inside.chdir(name)
            wheel = build.build_wheel(str(tmp_path))
        with zipfile.ZipFile(wheel) as archive:  # all that installing a wheel of pure Python does
            archive.extractall("site")
    Path("corpus.txt").write_text("north south war army\nmusic water two three\n" * 10)
    site = {"PYTHONPATH": str(tmp_path / "site")}

    listed = json.loads(python("-m", "wordbench", "list", "--format", "json", **site))
    assert {(row["name"], row["type"]) for row in listed} >= set(NAMES.items())
    options = [f"-{kind[0]}{name}" for name, kind in NAMES.items()]
    rows = json.loads(python("-m", "wordbench", "run", "--corpus", "corpus.txt", *options, "--format", "json", **site))
    assert {(row["embedder"], row["task"], row["score"]) for row in rows} == {
        (embedder, task, 2 / 8) for embedder in ("my-embedder", "2fast", "numpy") for task in ("My_Task", "class")
    }


@pytest.mark.parametrize(("kind", "name"), [("embedder", "None"), ("task", "Task")])
def test_generated_tests_pass_before_installing(kind, name):
    summary = python("-m", "pytest", "-q", str(wordbench.new_plugin(kind, name))).splitlines()[-1]
    assert "passed" in summary
    assert "skipped" not in summary


@pytest.mark.parametrize(
    ("name", "message"),
    [
        *(
            (name, "cannot name a plugin")
            for name in ["../x", "a/b", "", "a b", "a.b", "a:b", "a_", "é", "a\n", "x" * 41]
        ),
        ("SGNS", "an installed embedder"),
        ("similarity", "an installed task"),
        ("men", "a data set"),
        ("quick", "a suite"),
        ("tasks", "wordbench_tasks is installed"),
    ],
)
def test_unusable_name_is_refused(cli, tmp_path, name, message):
    status, _, err = cli("new", "embedder", name)
    assert status == 2
    assert message in err
    assert not list(tmp_path.iterdir())
    assert not (tmp_path.parent / "x").exists()


def test_existing_folder_is_left_alone(cli):
    Path("mine").mkdir()
    Path("mine/README.md").write_text("precious")
    status, _, err = cli("new", "task", "mine")
    assert status == 2
    assert "exists already" in err
    assert {path.name: path.read_text() for path in Path("mine").iterdir()} == {"README.md": "precious"}


def test_a_failed_write_leaves_nothing(cli, monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full)
    assert cli("new", "task", "mine").status == 2
    assert not Path("mine").exists()


def test_plugins_type_check_strictly_and_a_mistake_is_seen(pytestconfig):
    pytest.importorskip("mypy")
    sources = [str(wordbench.new_plugin(kind, f"my-{kind}") / "src") for kind in ("embedder", "task")]
    examples = [str(pytestconfig.rootpath / "examples" / name) for name in ("textbook_glove.py", "scale.py")]
    Path("mistake.py").write_text("import wordbench\nwordbench.Context(seed='one')\n")
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", pytestconfig.rootpath / ".mypy_cache/plugins"]
    lines = subprocess.run([*command, *sources, *examples, "mistake.py"], capture_output=True, text=True).stdout
    assert [line.split(":")[0] for line in lines.splitlines() if ": error:" in line] == ["mistake.py"], lines
