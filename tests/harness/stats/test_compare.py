import json

import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

import wordbench
from wordbench import WordVectors
from wordbench.gate.neighbours import movements

WORDS = [f"w{row}" for row in range(120)]


@pytest.fixture
def clustered():
    """Ten tight clusters of twelve words, and the same with w0 moved to another cluster."""
    random = np.random.default_rng(0)
    before = random.normal(size=(10, 16)).repeat(12, axis=0) + 0.05 * random.normal(size=(120, 16))
    after = before.copy()
    after[0] = before[-1] + 0.05 * random.normal(size=16)
    return before, after


@pytest.fixture
def files(tmp_path, clustered):
    paths = [tmp_path / "a.vec", tmp_path / "b.vec"]
    for path, matrix in zip(paths, clustered, strict=True):
        path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, matrix, strict=True)))
    (pairs := tmp_path / "pairs.csv").write_text(
        "".join(f"w0,w{row},{10 if row < 12 else 1}\n" for row in [*range(1, 12), *range(108, 120)])
    )
    return *paths, f"similarity:{pairs}"


def test_records_give_differences_and_flipped_items(save, record, answers):
    a = save("a", record(answers(600)), record(answers(9), task="same"), record(answers(9), task="only here"))
    b = save("b", record(answers(620), "new"), record(answers(9), "new", "same"), labels=list(map(str, range(1000))))
    scores = wordbench.compare(a, b).set_index("task")
    assert scores.verdict.to_dict() == {"same": "tied", "task": "B is better"}
    assert 0 < scores.low["task"] < 0.02 < scores.high["task"]
    assert (scores.worse["task"], scores.better["task"]) == (0, 20)
    assert "model on only here" in scores.attrs["notes"][-1]
    assert set(wordbench.compare(a, b, show="items", top=50)["item"]) == set(map(str, range(600, 620)))
    assert wordbench.compare(a, b, "same").task.tolist() == ["same"]


@pytest.mark.parametrize("options", [["--seeds", "2"], ["-t", "other"], ["--format", "json", "--top", "3"]])
def test_an_option_that_cannot_act_is_refused(cli, save, record, answers, options):
    folder = save("a", record(answers(600)))
    assert cli("compare", folder, folder).status == 0
    assert cli("compare", folder, folder, *options).status == 2


def test_records_of_different_data_are_refused(cli, save, record, answers):
    done = cli("compare", save("a", record(answers(6))), save("b", record(answers(6), data="new")))
    assert (done.status, "different data" in done.err) == (2, True)


def test_vector_files_are_run_and_the_moved_word_is_found(cli, files, tmp_path):
    a, b, task = files
    assert "A is better" in cli("compare", a, b, "-t", task).out
    assert "tied" in cli("compare", a, a, "-t", task).out
    for path in (a, b):
        cli("eval", path, "-t", task, "--out", tmp_path / path.stem)
    for sides in ([a, b, "-t", task], [tmp_path / "a", tmp_path / "b"], [tmp_path / "a", b, "-t", task]):
        first, *_ = json.loads(cli("compare", *sides, "--show", "neighbors", "--format", "json").out)
        assert (first["word"], first["moved"], first["between_seeds"]) == ("w0", 1, None)
    b.write_text(a.read_text())
    assert "No neighbours: the vectors of b.vec" in cli("compare", tmp_path / "a", tmp_path / "b").out


def test_vectors_in_memory_are_compared(clustered, files):
    frame = wordbench.compare(*((WORDS, matrix) for matrix in clustered), files[2], show="neighbors", top=1)
    assert frame.word.tolist() == ["w0"]


def test_movement_is_set_against_that_between_seeds(clustered):
    before, after = clustered
    restless = before.copy()
    restless[50] = before[70]
    after[50] = before[90]
    found = movements([WordVectors(WORDS, before), WordVectors(WORDS, restless)], [WordVectors(WORDS, after)])
    by_word = {move.word: move for move in found}
    assert found[0][:3] == ("w0", 1, 0)
    assert by_word["w50"][1:3] == (1, 1)


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_neighbours_equal_scikit_learns(layout):
    random = np.random.default_rng(0)
    matrices = random.random((2, 120, 9000)) * (random.random((2, 120, 9000)) < 0.1)
    one, other = (NearestNeighbors(n_neighbors=10, metric="cosine").fit(each).kneighbors()[1] for each in matrices)
    expected = {word: len(set(one[row]) - set(other[row])) / 10 for row, word in enumerate(WORDS)}
    found = movements(*([WordVectors(WORDS, layout(each))] for each in matrices))
    assert {move.word: move.moved for move in found} == pytest.approx(expected)
