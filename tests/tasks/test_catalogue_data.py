import tomllib

import numpy as np
import pytest

from wordbench import Task, TaskContext, WordVectors
from wordbench.core.registry import TASKS, load_plugin
from wordbench.data.catalogue import data_sets, suites
from wordbench_tasks.retrieval import Retrieval
from wordbench_tasks.similarity import Similarity
from wordbench_tasks.word_sense import WordSense

KINDS = {"similarity", "categorisation", "outlier-detection", "word-sense", "bias", "sentence-similarity", "retrieval"}
PARTLY_SCORED = {"stsb-en": 1379, "stsb-zh": 1379, "wic": 1400, "cranfield": 225}


@pytest.fixture
def manifest(benchmarks):
    return tomllib.loads((benchmarks / "MANIFEST.toml").read_text("utf-8"))


def test_declarations_agree_with_the_manifest(manifest):
    for name, entry in manifest.items():
        data_set = data_sets()[name]
        assert (data_set.kind, data_set.language) == (entry["kind"], entry["language"])
        pinned = {(file["path"], file["url"], file["sha256"]) for file in entry["files"]}
        assert {(file.path, file.url, file.sha256) for file in data_set.files} <= pinned


@pytest.mark.parametrize("name", [name for name, data_set in data_sets().items() if data_set.kind in KINDS])
def test_item_counts(manifest, name):
    task = load_plugin(TASKS, data_sets()[name].kind, (Task,))(name)
    outcomes = task.run(WordVectors(["the", "cat"], np.eye(2)), TaskContext())
    assert len(outcomes) == data_sets()[name].items == PARTLY_SCORED.get(name, manifest[name]["items_counted"])
    assert len(outcomes.labels) == len(outcomes["merit"])


def test_suites_name_known_data_sets_of_their_language():
    assert set(suites()) >= {"quick", "intrinsic", "extrinsic", "standard", "zh", "de", "it", "ru"}
    assert {name for members in suites().values() for name in members} == set(data_sets())
    for language in ("zh", "de", "it", "ru"):
        assert set(suites()[language]) == {name for name, found in data_sets().items() if found.language == language}
    assert {data_sets()[name].family for name in ("wordsim353", "wordsim353-sim", "wordsim353-rel")} == {"wordsim353"}


@pytest.mark.parametrize("name", ["wordsim353", "simlex999"])
def test_the_packaged_copy_equals_the_original(benchmarks, monkeypatch, name):
    original = Similarity(name)
    pairs, fingerprint = original.pairs, original.fingerprint()
    assert original.file().is_relative_to(benchmarks)
    monkeypatch.delenv("WORDBENCH_DATA")
    packaged = Similarity(name)
    assert "gensim" in packaged.file().parts
    np.testing.assert_equal(packaged.pairs, pairs)
    assert packaged.fingerprint() == fingerprint


def test_declared_parts_of_speech_are_those_of_the_file(benchmarks):
    named = Similarity("simlex999")
    from_column = Similarity(str(named.file())).pairs.sections
    np.testing.assert_equal({name[0].upper(): mask for name, mask in named.pairs.sections.items()}, from_column)


def test_cranfield_numbers_queries_by_position_and_reverses_grades(benchmarks):
    documents, queries, grades = Retrieval("cranfield").collection
    assert (len(documents), len(queries), sum(map(len, grades))) == (1400, 225, 1837 - 225)
    assert [number for number, text in enumerate(documents, 1) if not text] == [471, 995]
    assert (grades[0][183], grades[0][11]) == (3, 2)
    assert all(grades)
    assert "prandtl number of unity" in documents[239]


def test_reference_values_of_glove(benchmarks, glove_6b):
    glove = WordVectors(*glove_6b)
    for name, expected in {"simlex999": 0.264579, "men": 0.657398}.items():
        task = Similarity(name)
        assert task.score(task.run(glove, TaskContext())) == pytest.approx(expected, abs=5e-7)
    for task in WordSense("scws"), WordSense("wic"):
        outcomes = task.run(glove, TaskContext())
        with_context, without = (metric(outcomes) for metric in task.metrics())
        assert with_context > without + 0.01
