import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

import wordbench
from wordbench_embedders.sgns import Sgns

FIELDS = {"embedder", "task", "kind", "metric", "score", "low", "high", "coverage", "items"}
FAST = "sgns:dim=16,epochs=2,sample=0.01"


def test_command_line_and_python_give_the_same_rows(cli, topic_files, topic_lines, tmp_path):
    corpus, task = topic_files
    arguments = "run", "--corpus", corpus, "-e", "tfidf", "-e", FAST, "-t", task, "--seeds", 2
    rows = json.loads(cli(*arguments, "--format", "json", "--out", tmp_path / "out").out)
    assert {row["embedder"] for row in rows} == {"tfidf", FAST}
    assert all(row.keys() >= FIELDS and 0.7 < row["low"] < row["score"] < row["high"] for row in rows)
    assert sorted(str(record.embedder.seed) for record in wordbench.read_records([tmp_path / "out"])) == [
        "0",
        "1",
        "None",
    ]
    table = list(csv.DictReader(io.StringIO(cli(*arguments, "--format", "csv").out)))
    assert [float(row["score"]) for row in table] == pytest.approx([row["score"] for row in rows], abs=1e-4)
    frame = wordbench.run(["tfidf", Sgns(dim=16, epochs=2, sample=0.01)], task, corpus=iter(topic_lines), seeds=2)
    assert sorted(frame["score"]) == pytest.approx(sorted(row["score"] for row in rows))


def test_cache_answers_only_for_the_same_text_parameters_and_version(topic_files, monkeypatch):
    corpus, task = topic_files
    fits, fit = [], Sgns.fit
    monkeypatch.setattr(Sgns, "fit", lambda *arguments: fits.append(1) or fit(*arguments))

    def new_fits(embedder=FAST, tasks=task, **settings):
        fits.clear()
        wordbench.run(embedder, tasks, corpus=corpus, **settings)
        return len(fits)

    assert [new_fits(), new_fits(), new_fits(tasks=[task, "wordsim353"]), new_fits(threads=3, oov="skip")] == [
        1,
        0,
        0,
        0,
    ]
    assert [new_fits(seeds=3), new_fits(FAST + ",window=2"), new_fits(min_count=6)] == [2, 1, 1]
    corpus.write_text(corpus.read_text().replace("t0w0", "t0w1"))
    assert new_fits() == 1
    monkeypatch.setattr(Sgns, "version", 99)
    assert new_fits() == 1


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["-e", "sgns:windw=2"], "'window'"),
        (["-e", "sngs"], "'sgns'"),
        (["-e", "sgns:dim=many"], "dim='many'"),
        (["-e", "sgns:dim=0"], ">= 1"),
        (["-e", "sgns:dim=10000000"], "<= 16384"),
        (["-e", "sgns:rate=inf"], "rate="),
        (["-e", "sgns:300"], "name=value"),
        (["-e", "tfidf:tf=sqrt"], "log, count"),
        (["-e", "missing.vec"], "no file missing.vec"),
        (["-t", "simlex99"], "'simlex999'"),
        (["-t", "pairs.csv"], "similarity:pairs.csv"),
        (["--protocol", "gensim", "--oov", "count"], "Drop --oov"),
        (["--memory", "lots"], "512M"),
        (["--seeds", "1000000"], "limit is 10,000"),
    ],
)
def test_bad_usage_names_its_cure(cli, arguments, cure):
    status, out, err = cli("run", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cure in err


def test_job_that_cannot_fit_is_refused_before_anything_is_trained(cli, topic_files, cache):
    corpus, task = topic_files
    status, _, err = cli("run", "--corpus", corpus, "-t", task, "-e", FAST, "-e", "glove:dim=16000", "--memory", "100M")
    assert status == 2
    assert all(part in err for part in ("glove:dim=16000", "236.1M", "100.0M", "Lower dim"))
    assert not list(cache.glob("embeddings/*"))


def test_oov_policies(tmp_path):
    (tmp_path / "pairs.txt").write_text("a b 1\na c 2\na d 3\na e 4\na f 5\n")
    angles = {"a": 0, "b": 1.2, "c": 0.9, "d": 0.6, "e": 0.3, "f": 1.5}
    full = {word: np.array([np.cos(angle), np.sin(angle)]) for word, angle in angles.items()}
    models = {"full": full, "small": {word.upper(): full[word] for word in "abcde"}}

    def scores(oov):
        frame = wordbench.evaluate(models, f"similarity:{tmp_path / 'pairs.txt'}", oov=oov).set_index("embedder")
        return frame.loc[["full", "small"], ["score", "coverage"]].to_numpy().ravel().tolist()

    assert scores("count") == pytest.approx([0, 1, 0.7, 0.8])
    assert scores("skip") == pytest.approx([0, 1, 1, 0.8])
    assert scores("common") == pytest.approx([1, 0.8, 1, 0.8])


def test_common_candidates_leave_out_a_word_that_only_one_model_has(tmp_path):
    (tmp_path / "questions.txt").write_text("p q r s\n")
    small = {"p": [1, 0, 0], "q": [0, 1, 0], "r": [0, 0, 1], "s": [-1, 1, 2]}
    models, task = {"small": small, "large": small | {"decoy": [-1, 1, 1]}}, f"analogy:{tmp_path / 'questions.txt'}"
    assert sorted(wordbench.evaluate(models, task, oov="skip")["score"]) == [0, 1]
    assert sorted(wordbench.evaluate(models, task, oov="common")["score"]) == [1, 1]


def test_glove_6b_as_an_array_gives_the_reference_values(glove_6b):
    scores = wordbench.evaluate(glove_6b, ["simlex999", "google-analogy"]).set_index("task")["score"]
    assert scores["simlex999"] == pytest.approx(0.264579, abs=5e-7)
    assert scores["google-analogy"] * 19_544 == pytest.approx(9_033, abs=0.02)


def test_tuned_config_is_shipped(cli):
    assert [row["embedder"] for row in json.loads(cli("run", "tuned", "--dry-run", "--format", "json").out)] == [
        "tuned"
    ]


def test_list_shows_names_and_parameters(cli):
    names = {row["name"] for row in json.loads(cli("list", "--format", "json").out)}
    assert names >= {"tfidf", "ppmi", "ppmi-svd", "sgns", "glove", "wordsim353", "quick", "similarity"}
    assert wordbench.list_plugins("glove").set_index("parameter")["default"]["x_max"] == "10"


@pytest.mark.parametrize("command", ["--help", "list"])
def test_help_and_list_import_nothing_heavy(command):
    traced = [sys.executable, "-X", "importtime", "-m", "wordbench", command]
    lines = subprocess.run(traced, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported
    assert not imported & {"numba", "numpy", "pandas", "wordbench_embedders"}


@pytest.mark.parametrize("name", ["tfidf", "ppmi", "ppmi-svd", "sgns", "glove"])
def test_manual_gives_each_parameter_with_its_default(request, name):
    manual = (request.config.rootpath / "docs" / "embedders.md").read_text("utf-8")
    section = manual.split(f"## `{'ppmi' if name == 'ppmi-svd' else name}`")[1].split("\n## ")[0]
    for row in wordbench.list_plugins(name).itertuples():
        assert f"| `{row.parameter}` | {row.default} |" in section
