import itertools
import json
import tomllib
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from wordbench import Embedding, InputError, Policy, TaskContext, WordVectors
from wordbench.evaluation.gensim_protocol import GensimView
from wordbench_tasks.analogy import Analogy, search
from wordbench_tasks.analogy.methods import class_weights

pytestmark = pytest.mark.kernels

GENSIM = TaskContext(policy=Policy(protocol="gensim"))


@pytest.fixture
def write(tmp_path):
    def write(text, name="questions.txt", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return str(tmp_path / name)

    return write


def vectors(**rows):
    return WordVectors(list(rows), np.array(list(rows.values()), np.float32))


def world(seed, size=900, dim=12, pairs=12):
    """Random words, among which a few pairs share a noisy offset. Some words have variants, and some rows are zero."""
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(size, dim)) * (rng.random((size, dim)) < 0.7)
    words = [f"w{row}" for row in range(size)]
    chosen = rng.permutation(size)
    sources, targets, variants = chosen[: 3 * pairs].reshape(3, pairs)
    matrix[targets] = matrix[sources] + rng.normal(size=dim) * 0.5 + rng.normal(size=(pairs, dim)) * 0.35
    for variant, row in zip(variants, [*sources[: pairs // 2], *targets[pairs // 2 :]], strict=True):
        words[variant], matrix[variant] = words[row].upper(), matrix[row] + rng.normal(size=dim) * 0.2
    matrix[chosen[-30:]] = 0
    matrix *= rng.uniform(0.1, 10, (size, 1))
    return words, matrix.astype(np.float32), list(zip(sources, targets, strict=True))


def pair_list(words, pairs):
    return "".join(f"{words[source]}\t{words[target]}\n" for source, target in pairs)


def unit(matrix):
    norms = np.linalg.norm(matrix.astype(float), axis=1, keepdims=True)
    return matrix / np.where(norms > 0, norms, 1)


def wins(words, matrix, scores, barred, wanted):
    folded = np.char.lower(words)
    allowed = matrix.any(axis=1) & ~np.isin(folded, folded[list(barred)])
    return folded[np.where(allowed, scores, -np.inf).argmax()] == folded[wanted]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("method", ["3cosadd", "3cosmul"])
@pytest.mark.parametrize("seed", range(3))
def test_every_outcome_equals_the_formula(write, monkeypatch, seed, method, layout):
    monkeypatch.setattr(search, "MAX_BLOCK_TILES", 2)
    words, matrix, pairs = world(seed)
    cos = unit(matrix) @ unit(matrix).T
    half = (1 + cos) / 2

    def scores(a, b, c):
        return cos[b] - cos[a] + cos[c] if method == "3cosadd" else half[b] * half[c] / (half[a] + 0.001)

    expected = [
        [
            wins(words, matrix, scores(a, b, c), [a, b, c], d),
            wins(words, matrix, scores(a, b, c), [], d),
            wins(words, matrix, cos[c], [c], d),
            wins(words, matrix, scores(b, a, d), [b, a, d], c),
        ]
        for (a, b), (c, d) in itertools.permutations(pairs, 2)
    ]
    task = Analogy(write(pair_list(words, pairs)), method=method)
    for threads in (1, 3):
        outcomes = task.run(WordVectors(words, layout(matrix)), TaskContext(threads=threads))
        found = np.column_stack([outcomes[name] for name in ("merit", "unbarred", "neighbour", "reversed")])
        assert found.tolist() == expected
    assert 0.1 < task.score(outcomes) < 1


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("method", ["3cosavg", "lrcos"])
def test_methods_that_learn_from_the_other_pairs(write, monkeypatch, method, layout):
    from sklearn.linear_model import LogisticRegression

    monkeypatch.setattr("wordbench_tasks.analogy.task.NOISE_WORDS", 0)
    words, matrix, pairs = world(4, size=2000, dim=8, pairs=30)
    units, expected = unit(matrix), []
    for held, (c, d) in enumerate(pairs):
        sources, targets = (units[rows] for rows in np.delete(pairs, held, axis=0).T)
        if method == "3cosavg":
            scores = units @ ((targets - sources).mean(axis=0) + units[c])
        else:
            model = LogisticRegression(class_weight="balanced", tol=1e-8)
            model.fit(np.vstack([sources, targets]), np.repeat([0, 1], len(sources)))
            scores = model.predict_proba(units)[:, 1] * (units @ units[c])
        expected.append(wins(words, matrix, scores, [c], d))
    task = Analogy(write(pair_list(words, pairs)), method=method)
    assert task.run(WordVectors(words, layout(matrix)), TaskContext())["merit"].tolist() == expected
    assert 3 < sum(expected) < 30


def test_lrcos_classifier_equals_scikit_learns_on_unbalanced_classes():
    from sklearn.linear_model import LogisticRegression

    positive = np.arange(70) < 20
    points = unit(np.random.default_rng(0).normal(size=(70, 9)) + positive[:, None])
    weights, bias = class_weights(points @ points.T, positive)
    model = LogisticRegression(class_weight="balanced", tol=1e-9).fit(points, positive)
    assert [*weights @ points, bias] == pytest.approx([*model.coef_[0], *model.intercept_], abs=1e-3)


def test_inputs_and_their_variants_are_left_out_and_case_does_not_hide_a_word(write):
    embedding = vectors(man=[1, 0, 0], WOMAN=[1, 0.1, 0], king=[0, 0, 1], King=[0, 0.1, 1], queen=[0, 1, 1])
    outcomes = Analogy(write("Man woman king Queen\n")).run(embedding, TaskContext())
    assert (outcomes.covered[0], outcomes["merit"][0], outcomes["unbarred"][0]) == (True, True, False)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("twin", [4, 255, 256, 777, 1099])
def test_the_lowest_row_wins_a_tie(write, monkeypatch, layout, twin):
    monkeypatch.setattr(search, "MAX_BLOCK_TILES", 1)
    matrix = np.random.default_rng(twin).normal(size=(1100, 37)).astype(np.float32)
    matrix[3] = matrix[twin] = matrix[1] - matrix[0] + matrix[2]
    embedding = WordVectors([f"v{row}" for row in range(1100)], layout(matrix))
    outcomes = Analogy(write(f"v0 v1 v2 v3\nv0 v1 v2 v{twin}\n")).run(embedding, TaskContext(threads=4))
    assert outcomes["merit"].tolist() == [True, False]


@pytest.mark.parametrize("method", ["3cosadd", "3cosmul"])
def test_a_zero_row_is_unknown_and_never_an_answer(write, method):
    embedding = vectors(zero=[0, 0], p=[0, 1], q=[0, 1], r=[1, 0], far=[-1, 0])
    task = Analogy(write("p q r far\np q r zero\nzero q r far\nmissing q r far\n"), method=method)
    outcomes = task.run(embedding, TaskContext())
    assert outcomes.covered.tolist() == outcomes["merit"].tolist() == [True, False, False, False]


@pytest.mark.parametrize("method", ["3cosadd", "3cosmul", "3cosavg", "lrcos"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_an_embedding_that_knows_no_question_scores_zero(write, method, layout):
    embedding = WordVectors(["x"], layout(np.ones((1, 3), np.float32)))
    outcomes = Analogy(write("p q r d\n"), method=method).run(embedding, TaskContext())
    assert not outcomes.covered.any()
    assert not any(column.any() for column in outcomes.columns.values())


def test_any_listed_answer_is_right(write):
    embedding = vectors(p=[1, 0, 0], q=[1, 1, 0], r=[0, 0, 1], d=[0, 1, 1], e=[-1, -1, -1])
    outcomes = Analogy(write("p q r lost/d/\np q r e/lost\n")).run(embedding, TaskContext())
    assert (outcomes.covered.tolist(), outcomes["merit"].tolist()) == ([True, True], [True, False])


def test_a_model_with_no_vocabulary_searches_the_candidates_it_is_given(write):
    known = vectors(p=[1, 0, 0], q=[1, 1, 0], r=[0, 0, 1], d=[0, 1, 1], e=[-1, -1, -1])

    class Open(Embedding):
        def embed_words(self, words):
            return known.embed_words(words)

    context = TaskContext(candidates=lambda model: WordVectors(["e", "d"], model.embed_words(["e", "d"])))
    assert Analogy(write("p q r d\n")).run(Open(), context)["merit"].tolist() == [True]


def test_a_pair_is_one_unit_in_any_section_and_either_way_round(write):
    task = Analogy(write(": one\np q r d\nr d e f\n: two words\nq p f e\n"))
    outcomes = task.run(vectors(p=[1]), TaskContext())
    assert outcomes.units.tolist() == [[0, 1], [1, 2], [0, 2]]
    assert {name: mask.tolist() for name, mask in outcomes.sections.items()} == {
        "one": [True, True, False],
        "two words": [False, False, True],
    }
    assert outcomes.labels[2] == "q : p :: f : e"


def test_diagnostics_can_be_turned_off(write):
    task = Analogy(write("p q r d\n"), diagnostics=False)
    assert list(task.run(vectors(p=[1]), TaskContext()).columns) == ["merit"]
    assert [metric.name for metric in task.metrics()] == ["accuracy"]


ROWS = [["one", "null", "NA", "2010", "nan"], ["one", "für", "b", "c", "d"], ["two", "e", "f", "g", "h"]]
HEADER = ["section", "a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (": one\nnull NA 2010 nan\n\nfür  b c d \n: two\ne f g h", "utf-8-sig"),
        (": one;;;\r\nnull;NA;2010;nan\r\nfür;b;c;d\r\n;;;\r\n: two;;;\r\ne;f;g;h\r\n", "utf-16"),
        ("My questions\n" + "\n".join(map(",".join, [HEADER, *ROWS])), "utf-8"),
        ("\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS), "utf-8"),
    ],
)
def test_files_as_people_save_them(write, text, encoding):
    questions = Analogy(write(text, encoding=encoding)).questions
    assert questions.labels == ["null : NA :: 2010 : nan", "für : b :: c : d", "e : f :: g : h"]
    assert [questions.pairs[pair].section for pair in questions.asked] == ["one", "one", "two"]


def test_a_folder_of_pair_lists_has_a_section_for_each_file(write, tmp_path):
    write("cat cats\ndog dogs\nox oxen/oxes\n", "lists/plural.txt")
    write("go went\nsee saw\n", "lists/past.txt")
    questions = Analogy(str(tmp_path / "lists")).questions
    assert (len(questions.asked), list(questions.sections)) == (8, ["past", "plural"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p q r d\ne f g h\ni j k\nl m n o\n", "line 3"),
        ("p q r d\ne f g h\ni j k l m\n", "line 3"),
        (": one\np q r\ne f g h\ni j k l\n", "line 2"),
        (": only a heading\n", "no questions"),
        (": one\ncat cats\ndog dogs\n: two\ngo went\n", "line 5: a question needs two pairs"),
        ("".join(f"x{n} y{n}\n" for n in range(2500)), "over 5,000,000 questions"),
    ],
    ids=["short row", "long row", "short first row", "empty", "lone pair", "too many"],
)
def test_bad_files_are_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        Analogy(write(text)).run(vectors(p=[1]), TaskContext())


@pytest.mark.parametrize("cased", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_the_gensim_protocol_equals_gensim(write, seed, cased):
    from gensim.models import KeyedVectors

    words, matrix, pairs = world(seed)
    words = [f"word{word[1:]}" if word.islower() else f"WORD{word[1:]}" if cased else word + "x" for word in words]
    words = words if cased else [word.lower() for word in words]
    lines = [" ".join(words[row] for row in (*one, *other)) for one, other in itertools.permutations(pairs, 2)]
    if cased:  # five variants of one cue crowd the answer out of gensim's short list
        cue = max(pairs)[0]
        words += [form + words[cue][4:] for form in ("Word", "wOrd", "woRd", "worD", "WOrd")]
        matrix = np.vstack([matrix, *[matrix[max(pairs)[1]] * 0.9 + 0.01 * n for n in range(1, 6)]])
    lines += [f"unknown {lines[0].partition(' ')[2]}", f"{lines[0].rpartition(' ')[0]} {words[matrix.any(1).argmin()]}"]
    path = write(": all\n" + "\n".join(lines) + "\n")

    theirs = KeyedVectors(matrix.shape[1])
    theirs.add_vectors(words, matrix)
    with np.errstate(invalid="ignore"):
        total = theirs.evaluate_word_analogies(path)[1][-1]
    outcomes = Analogy(path).run(GensimView(WordVectors(words, matrix)), GENSIM)
    for verdict, mask in {"correct": outcomes["merit"], "incorrect": outcomes.covered & ~outcomes["merit"]}.items():
        assert [tuple(line.upper().split()) for line in np.array(lines)[mask]] == total[verdict]
    if cased:
        plain = Analogy(path).run(GensimView(WordVectors(words, matrix)), TaskContext())
        assert plain["merit"].sum() > outcomes["merit"].sum()


def test_the_matrix_is_never_copied(write, tmp_path):
    np.save(tmp_path / "m.npy", np.random.default_rng(0).random((60_000, 100), np.float32))
    embedding = WordVectors([f"v{row}" for row in range(60_000)], np.load(tmp_path / "m.npy", mmap_mode="r"))
    task = Analogy(write("v1 v2 v3 v4\n"))
    task.run(embedding, TaskContext())
    tracemalloc.start()
    task.run(embedding, TaskContext(threads=2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < embedding.matrix.nbytes / 10


def test_reference_values_on_glove(glove_6b):
    task, embedding = Analogy("google-analogy", diagnostics=False), WordVectors(*glove_6b)
    outcomes = task.run(embedding, TaskContext(threads=1))
    assert (outcomes["merit"].sum(), len(outcomes), len(outcomes.sections)) == (9033, 19544, 14)
    outcomes = task.run(GensimView(embedding), TaskContext(threads=1, policy=GENSIM.policy))
    assert (outcomes["merit"].sum(), outcomes.covered.sum()) == (9036, 19486)


@pytest.mark.parametrize(
    ("name", "sections"),
    [("google-analogy", 14), ("msr-analogy", 16), ("bats", 40), ("ca8", 8), ("ca-translated", 3)],
)
def test_what_is_read_is_what_the_manifest_counts(benchmarks, name, sections):
    entry = tomllib.loads((benchmarks / "MANIFEST.toml").read_text("utf-8"))[name]
    task = Analogy(name)
    questions = task.questions
    assert len(questions.pairs if entry["unit"] == "pairs" else questions.asked) == entry["items_counted"]
    assert (len(questions.asked), len(questions.sections)) == (task.data_set.items, sections)


def test_a_section_with_no_known_word_has_no_score(cli, write):
    model = write("man 1 0 0\nwoman 1 1 0\nking 0 0 1\nqueen 0 1 1\nother -1 0 0\n", "model.txt")
    questions = write(": royal\nman woman king queen\n: foreign\nMann Frau König Königin\n")
    finished = cli("eval", model, "-t", f"analogy:{questions}", "--details")
    lines = {line.split()[0]: line for line in finished.out.splitlines() if line.strip()}
    assert "1.000" in lines["royal"] and "n/a" in lines["foreign"]
    assert "nan" not in finished.out.split()
    scores = [
        json.loads(cli("eval", model, "-t", f"analogy:{questions}", "--oov", oov, "--format", "json").out)[0]
        for oov in ("count", "skip")
    ]
    assert [(row["score"], row["coverage"], row["items"]) for row in scores] == [(0.5, 0.5, 2), (1, 0.5, 2)]
