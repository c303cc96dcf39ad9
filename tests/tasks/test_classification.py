import json
import tomllib

import numpy as np
import pytest
from scipy import sparse

from wordbench import InputError, TaskContext, WordVectors
from wordbench_tasks.classification import Classification

WORDS = ["good", "fine", "bad", "poor", "odd", *(f"thing{n}" for n in range(40))]
ROWS = [(f"{WORDS[n % 4]}! really thing{n}", "pos" if n % 4 < 2 else "neg") for n in range(40)]


def embedding(layout=np.asarray):
    matrix = np.random.default_rng(0).normal(size=(len(WORDS), 6)) * 0.1
    matrix[:5, :2] = [[1, 0], [1, 0], [-1, 0], [-1, 0], [0, 1]]
    return WordVectors(WORDS, layout(matrix))


@pytest.fixture
def task(tmp_path):
    def task(rows, header=("text", "label"), separator="\t", encoding="utf-8", name="texts.csv"):
        lines = [separator.join(row) + "\n" for row in ([header, *rows] if header else rows)]
        (tmp_path / name).write_bytes("".join(lines).encode(encoding))
        return Classification(str(tmp_path / name))

    return task


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_vectors_that_hold_the_class_score_one(task, layout):
    outcomes = task(ROWS).run(embedding(layout), TaskContext())
    assert outcomes["merit"].tolist() == [True] * 40
    assert outcomes.labels[2] == "neg: bad! really thing2"
    assert {name: mask.sum() for name, mask in outcomes.sections.items()} == {"neg": 20, "pos": 20}


def test_copies_of_a_text_cannot_be_learnt_by_heart(task):
    rng = np.random.default_rng(0)
    words = [f"x{n}" for n in range(100)]
    rows = [(word, "ab"[n % 2]) for n, word in enumerate(words)] * 5
    outcomes = task(rows).run(WordVectors(words, rng.normal(size=(100, 200))), TaskContext())
    assert outcomes["merit"].mean() < 0.65
    assert outcomes.units.max() == 99


def test_a_text_with_no_known_word_is_counted_but_not_covered(task):
    outcomes = task([*ROWS, ("unheard of", "pos")]).run(embedding(), TaskContext())
    assert outcomes.covered.tolist() == [True] * 40 + [False]


def test_a_class_with_one_text_is_simply_missed(task):
    outcomes = task([*ROWS, ("odd", "rare")]).run(embedding(), TaskContext())
    assert outcomes["merit"].tolist() == [True] * 40 + [False]


@pytest.mark.parametrize("rows", [ROWS[:10], [(text, "pos") for text, _ in ROWS[:11]] + [("bad", "neg")]])
def test_the_smallest_files_give_a_result(task, rows):
    assert task(rows).run(embedding(), TaskContext())["merit"].mean() >= 0.8


def test_a_split_column_or_a_folder_of_splits_is_obeyed(task, tmp_path):
    flipped = [(text, {"pos": "neg", "neg": "pos"}[label]) for text, label in ROWS[32:]]
    rows = [(*row, "Train") for row in ROWS[:32]] + [(*row, "test") for row in flipped]
    (tmp_path / "set").mkdir()
    task(ROWS[:32], name="set/my-train.tsv"), task(flipped, name="set/my-test.tsv")
    for split in task(rows, ("text", "label", "split")), Classification(str(tmp_path / "set")):
        assert split.run(embedding(), TaskContext())["merit"].tolist() == [False] * 8


def test_a_group_column_names_the_units(task):
    rows = [(*row, f"author{n // 2}") for n, row in enumerate(ROWS)]
    outcomes = task(rows, ("text", "label", "group")).run(embedding(), TaskContext())
    assert outcomes.units.tolist() == [n // 2 for n in range(40)]


def test_files_as_people_save_them(task, tmp_path):
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"label": y, "text": x}) + "\n" for x, y in ROWS))
    for saved in (
        task(ROWS, None, name="a.tsv"),
        task([row[::-1] for row in ROWS], None, " ", name="a.txt"),
        task(
            [(x, y.upper() if n % 3 == 2 else y) for n, (x, y) in enumerate(ROWS)], ("Review", "Class"), ";", "utf-16"
        ),
        Classification(str(tmp_path / "a.jsonl")),
    ):
        examples = saved.examples
        assert [(x, examples.classes[y].lower()) for x, y in zip(examples.texts, examples.labels, strict=True)] == ROWS
        assert len(examples.classes) == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[:9], "too few different texts to learn from: 9"),
        ([(text, "pos") for text, _ in ROWS], "at least two classes"),
        ([(text, f"{n}.5") for n, (text, _) in enumerate(ROWS)], "40 labels for 40 texts"),
        ([*ROWS, ("no label", "")], "line 42"),
        ([(*row, "train") for row in ROWS], "both a train and a test split"),
        ([(*row, "later") for row in ROWS], "line 2: the split 'later'"),
    ],
)
def test_files_that_cannot_be_scored_are_refused(task, rows, message):
    with pytest.raises(InputError, match=message):
        task(rows, ("text", "label", "split")[: len(rows[0])]).run(embedding(), TaskContext())


def test_the_offline_task_has_four_eras_and_a_unit_for_each_speech():
    task = Classification("sotu-era")
    examples = task.examples
    assert len(examples.texts) == task.data_set.items
    assert examples.classes == ["1790–1849", "1850–1909", "1910–1969", "1970–2026"]
    assert len(set(examples.units)) == len(set(zip(examples.units, examples.labels, strict=True))) == 249


@pytest.mark.parametrize(
    ("name", "classes"), [("sst2", 2), ("trec6", 6), ("mr", 2), ("subj", 2), ("cr", 2), ("waimai10k", 2)]
)
def test_what_is_read_is_what_the_manifest_counts(benchmarks, name, classes):
    entry = tomllib.loads((benchmarks / "MANIFEST.toml").read_text("utf-8"))[name]
    task = Classification(name)
    assert (len(task.examples.texts), len(task.examples.classes)) == (entry["items_counted"], classes)
    assert len(task._labels) == task.data_set.items
