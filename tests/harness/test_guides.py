"""The plugin guide builds examples/ from nothing, and the code on both Python pages runs."""

import re
import runpy
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import wordbench

ROOT = Path(__file__).parents[2]
GLOVE = ROOT / "examples" / "textbook_glove.py"


def blocks(page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', text, re.MULTILINE | re.DOTALL)


def test_the_guide_holds_the_examples_exactly():
    parts = defaultdict(list)
    for _, title, code in blocks("plugins.md"):
        if title:
            parts[title].append(code)
    files = [*ROOT.glob("examples/*.py"), *ROOT.glob("examples/*.csv")]
    assert {title: "\n\n".join(codes) for title, codes in parts.items()} == {
        f"examples/{file.name}": file.read_text("utf-8") for file in files
    }


def test_following_the_guide_in_an_empty_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").mkdir()
    ran = []
    for _, title, code in blocks("plugins.md"):
        if title:
            with Path(title).open("a", encoding="utf-8") as file:
                file.write(code)
        elif "pip install" not in code:  # installing is tried in test_new_plugin.py
            for program, *arguments in map(shlex.split, code.replace("\\\n", "").splitlines()):
                if program == "wordbench":
                    status, out, err = cli(*arguments, *["--fraction", "0.02"] * (arguments[0] == "run"))
                else:
                    done = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True, text=True)
                    status, out, err = done.returncode, done.stdout, done.stderr
                assert status == 0, out + err
                ran.append(arguments[0])
    assert ran == ["list", "run", "run", "conform", "examples"]


def test_textbook_gradients_equal_finite_differences():
    loss_and_gradients = runpy.run_path(str(GLOVE))["loss_and_gradients"]
    random = np.random.default_rng(0)
    sides, cells = random.standard_normal((2, 3, 5)), random.random((2, 3))
    _, *gradients = loss_and_gradients(*sides, *cells)
    for place in np.ndindex(sides.shape):
        step = np.zeros_like(sides)
        step[place] = 1e-6
        rise = loss_and_gradients(*(sides + step), *cells)[0] - loss_and_gradients(*(sides - step), *cells)[0]
        assert np.array(gradients)[place] == pytest.approx(rise / 2e-6, abs=1e-6)


def test_textbook_step_sums_the_gradients_of_a_repeated_word():
    table, squares = np.zeros((3, 1)), np.full((3, 1), 9.0)
    runpy.run_path(str(GLOVE))["descend"](table, squares, np.array([2, 0, 2]), np.array([[1.0], [-4], [3]]), 0.5)
    assert table.ravel().tolist() == pytest.approx([0.5 * 4 / 5, 0, -0.5 * 4 / 5])


def test_batch_gives_full_descent_mini_batches_and_sgd():
    corpus = wordbench.Corpus(["the cat eats meat", "the dog eats meat", "a train leaves soon"] * 30)
    losses = {
        batch: wordbench.train(f"{GLOVE}:TextbookGlove:dim=5,batch={batch}", corpus).losses
        for batch in ("none", 1000, 8, 1)
    }
    assert losses["none"] == losses[1000]
    assert losses["none"][0] > losses[8][0] > losses[1][0]  # the more steps, the further one epoch gets
    assert all(np.all(np.diff(curve) < 0) for curve in losses.values())


def test_scale_equals_scipy(tmp_path):
    angles = {"one": 0.0, "million": 1.5, "two": 0.2, "three": 0.9, "four": 0.4, "five": 1.2}
    vectors = {word: [np.cos(angle), np.sin(angle)] for word, angle in angles.items()}
    (data := tmp_path / "numbers.csv").write_text("two,2\nthree,3\nfour,4\nfive,5\nsix,6\n")
    row = wordbench.evaluate(vectors, f"{ROOT}/examples/scale.py:Scale:{data}").iloc[0]
    assert row["score"] == pytest.approx(stats.spearmanr([0.2, 0.9, 0.4, 1.2, 0.65], range(5)).statistic)
    assert row["coverage"] == 0.8


def test_the_python_page_names_the_whole_api():
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in wordbench.__all__ if f"`{name}`" not in page] == []


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_bytes(b"".join(file.read_bytes() for file in wordbench.speeches()[-4:]))
    names = {}
    for _, _, code in blocks("python.md"):
        exec(code, names)
    assert len(names["scores"]) == len(names["board"]) == 4
    assert names["rows"].shape == (2, 50)
    assert Path("board.html").is_file()
