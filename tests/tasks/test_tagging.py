import json
import tomllib

import numpy as np
import pytest
from scipy import sparse

from wordbench import InputError, Outcomes, TaskContext, WordVectors
from wordbench_tasks.tagging import Ner, PosTagging
from wordbench_tasks.tagging.spans import entities

WORDS = ["to", "the", "fish", "walk", "Ada", "Paris", "#", '"', *(f"n{n}" for n in range(30))]


def sentence(n):
    """Rows of word, part of speech and entity tag. Only its neighbour tells what `fish` or `walk` is."""
    marker, role = [("to", "VERB"), ("the", "NOUN")][n % 2]
    name = [("Ada", "PROPN", "B-PER"), ("Paris", "PROPN", "B-LOC")][n % 3 > 0]
    rest = [(WORDS[6 + n % 2], "SYM", "O"), (f"n{n}", "NUM", "O")]
    return [name, (marker, "DET", "O"), (WORDS[2 + n // 2 % 2], role, "O"), *rest]


SENTENCES = [sentence(n) for n in range(30)]


def embedding(layout=np.asarray):
    return WordVectors(WORDS, layout(np.eye(9, dtype=np.float32)[np.arange(len(WORDS)).clip(max=8)]))


def conll(row, sentences=SENTENCES, before=""):
    return "\n".join(before + "".join(row(n, *token) + "\n" for n, token in enumerate(s, 1)) for s in sentences)


def two_columns(_, word, pos, __):
    return f"{word}\t{pos}"


@pytest.fixture
def write(tmp_path):
    def write(text, name="tagged.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_the_window_tells_what_the_word_alone_cannot(write, layout):
    path = write(conll(two_columns))
    wide, narrow = (
        task.score(task.run(embedding(layout), TaskContext()))
        for task in (PosTagging(path), PosTagging(path, window=0))
    )
    assert wide == 1
    assert 0.8 <= narrow < 0.95


def test_windows_stay_inside_their_sentence(write):
    words, windows = PosTagging(write(conll(two_columns)), window=1)._windows
    spelt = np.array([*words, ""])[windows[4:6]].tolist()
    assert spelt == [["#", "n0", ""], ["", "Paris", "the"]]


def test_a_word_unknown_as_written_is_cut_as_the_corpus_was(write):
    task = PosTagging(
        write(conll(lambda _, word, pos, __: f"{word.replace('Ada', 'Ada.').replace('to', 'zu')}\t{pos}"))
    )
    assert task.run(embedding(), TaskContext())["known"].tolist() == [4, 5] * 15


def test_entities_are_found(write):
    task = Ner(write(conll(lambda _, word, __, tag: f"{word} {tag}")))
    outcomes = task.run(embedding(), TaskContext())
    assert (task.score(outcomes), outcomes["true"].sum()) == (1, 30)
    assert "true" not in outcomes.columns


@pytest.mark.parametrize("prefixes", ["BI", "BIES"])
@pytest.mark.parametrize("seed", range(3))
def test_span_scores_equal_seqevals(seed, prefixes):
    metrics = pytest.importorskip("seqeval.metrics")
    rng = np.random.default_rng(seed)
    tags = ["O", "O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in ("PER", "creative-work"))]
    true = [rng.choice(tags, rng.integers(1, 12)).tolist() for _ in range(200)]
    predicted = [[tag if rng.random() < 0.7 else str(rng.choice(tags)) for tag in row] for row in true]
    task = Ner("wnut17")
    compared = list(map(task.compare, predicted, true))
    outcomes = Outcomes(np.ones(200, bool), {name: [row[name] for row in compared] for name in compared[0]})
    expected = [score(true, predicted) for score in (metrics.f1_score, metrics.precision_score, metrics.recall_score)]
    assert [metric(outcomes) for metric in task.metrics()[:3]] == pytest.approx(expected)


def test_bilou_and_bare_types():
    assert entities(["U-X", "B-X", "L-X", "O", "LOC", "LOC", "PER"]) == {
        (0, 1, "X"),
        (1, 3, "X"),
        (4, 6, "LOC"),
        (6, 7, "PER"),
    }


FORMATS = {
    "conllu": conll(
        lambda n, word, pos, _: "2-3\tx\t_\t_\t_\t_\t_\t_\t_\t_\n" * (n == 2) + f"{n}\t{word}\t_\t{pos}" + "\t_" * 6,
        before="# text = one, two; three\n",
    ),
    "conll2003": "-DOCSTART- -X- -X- O\n\n" + conll(lambda _, word, pos, tag: f"{word} {pos} I-NP {tag}"),
    "header": "Word\tPOS\tNER\n" + conll(lambda _, *cells: "\t".join(cells)),
    "sentence column": "Sentence #;Word;POS;Tag\n"
    + "".join(
        f"{f'Sentence {s}' * (n == 0)};{';'.join(row)}\n" for s in range(30) for n, row in enumerate(sentence(s))
    ),
    "json": "".join(
        json.dumps(dict(zip(["tokens", "pos_tags", "ner_tags"], zip(*rows, strict=True), strict=True))) + "\n"
        for rows in SENTENCES
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_sentences(write, name):
    for task, column in [(PosTagging, 1), (Ner, 2)][: 1 if name == "conllu" else 2]:
        expected = [([row[0] for row in rows], [row[column] for row in rows]) for rows in SENTENCES]
        assert task(write(FORMATS[name])).sentences.sentences == expected


@pytest.mark.parametrize(
    ("task", "text", "message"),
    [
        (PosTagging, conll(two_columns).replace("\n\n", "\n"), "An empty row ends a sentence"),
        (PosTagging, conll(lambda _, word, *__: f"{word}\tX"), "1 different tags"),
        (PosTagging, conll(two_columns).replace("n1\tNUM", "n1"), "line 11"),
        (Ner, conll(two_columns), "the tag O"),
        (Ner, FORMATS["conll2003"].replace("n0 NUM I-NP O", "n0 NUM O"), "line 7"),
        (Ner, '{"tokens": ["a", "b"], "tags": ["O"]}\n', "2 words have 1 tags"),
    ],
    ids=["no breaks", "one tag", "no tag", "not entities", "short row", "uneven lists"],
)
def test_files_that_cannot_be_scored_are_refused(write, task, text, message):
    with pytest.raises(InputError, match=message):
        task(write(text)).run(embedding(), TaskContext())


@pytest.mark.parametrize(
    ("task", "words", "tags"),
    [
        (PosTagging("ud-english-ewt"), 50_241, 17),
        (PosTagging("ud-english-partut"), 49_634, 17),
        (Ner("wnut17"), None, 13),
    ],
    ids=["ewt", "partut", "wnut17"],
)
def test_what_is_read_is_what_the_manifest_counts(benchmarks, task, words, tags):
    entry = tomllib.loads((benchmarks / "MANIFEST.toml").read_text("utf-8"))[task.data]
    data = task.sentences
    assert (len(data.sentences), len(data.tags)) == (entry["items_counted"], tags)
    assert (data.parts == data.parts[-1]).sum() == task.data_set.items
    if words is None:
        words = sum(bool(line.strip()) for path in task.files() for line in path.read_bytes().split(b"\n"))
    assert len(data.labels) == words
