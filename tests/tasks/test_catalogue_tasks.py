import itertools
import json

import numpy as np
import pytest
from scipy import sparse, stats

import wordbench
from wordbench import Embedding, InputError, TaskContext, WordVectors
from wordbench_tasks.bias import Bias
from wordbench_tasks.categorisation import Categorisation
from wordbench_tasks.outlier_detection import OutlierDetection
from wordbench_tasks.retrieval import Retrieval
from wordbench_tasks.sentence_similarity import SentenceSimilarity
from wordbench_tasks.shared.phrases import embed_entries
from wordbench_tasks.similarity import Similarity
from wordbench_tasks.synonym_choice import SynonymChoice
from wordbench_tasks.word_sense import WordSense, best_threshold

WORDS = [f"w{index}x" for index in range(200)]
MATRIX = np.random.default_rng(0).normal(size=(200, 12)).astype(np.float32)
UNIT = MATRIX / np.linalg.norm(MATRIX, axis=1, keepdims=True)
VECTORS = WordVectors(WORDS, MATRIX)


def text(rows):
    return " ".join(WORDS[row] for row in rows)


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def scores(task, embedding=VECTORS):
    outcomes = task.run(embedding, TaskContext())
    return [metric(outcomes) for metric in task.metrics()]


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="data.tsv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")
        return str(path)

    return save


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.mark.parametrize("measure", ["cosine", "dot"])
def test_similarity_equals_scipy_and_an_unknown_pair_takes_the_median(saved, random, measure):
    gold = random.choice([2.0, 9.5, 10.0, 100.0], 51)  # out of order as text, and tied
    rows = [(WORDS[index].upper(), WORDS[index + 50], gold[index]) for index in range(50)] + [("w0x", "no", gold[50])]
    matrix = UNIT if measure == "cosine" else MATRIX
    predicted = (matrix[:50] * matrix[50:100]).sum(axis=1)
    predicted = [*predicted, np.median(predicted)]
    task = Similarity(saved(rows), measure=measure)
    assert scores(task) == pytest.approx(
        [stats.spearmanr(predicted, gold)[0], stats.pearsonr(predicted, gold)[0]], 1e-4
    )
    outcomes = task.run(VECTORS, TaskContext())
    assert list(np.flatnonzero(~outcomes.covered)) == list(np.flatnonzero(outcomes.sections["rare words"])) == [50]


@pytest.mark.parametrize("cased", [False, True])
def test_the_gensim_protocol_equals_gensim(random, cased):
    from gensim.models import KeyedVectors

    task = Similarity("wordsim353")
    words = sorted({word.lower() for word in task.pairs.left + task.pairs.right})[30:]
    if cased:
        words = random.permutation(words[::2] + [word.title() for word in words[::3]]).tolist()
    keyed = KeyedVectors(8)
    keyed.add_vectors(words, random.normal(size=(len(words), 8)).astype(np.float32))
    _, spearman, unknown_percent = keyed.evaluate_word_pairs(task.file())
    [row] = wordbench.evaluate(keyed, ["wordsim353"], protocol="gensim").to_dict("records")
    assert row["score"] == pytest.approx(spearman[0], abs=1e-6)
    assert row["coverage"] == pytest.approx(1 - unknown_percent / 100)


def test_a_section_with_no_known_word_has_a_reason_and_no_score(saved):
    from wordbench.records.scoring import summarise

    rows = [("word1", "word2", "score", "POS"), ("a", "b", 1, "V"), *(("w0x", WORDS[n], n, "N") for n in range(1, 6))]
    task = Similarity(saved(rows))
    sections = summarise(task, task.run(VECTORS, TaskContext()), wordbench.Policy()).sections
    assert (sections["V"].score, sections["V"].reason) == (None, "no item is known")
    assert sections["N"].score is not None


def test_phrases():
    vectors = WordVectors(["new", "york", "new_york", "big", "ice cream"], np.eye(5))
    found = embed_entries(vectors, ["New York", "ice_cream", "big york", "big apple", "big", "_big"])
    expected = [[0, 0, 1, 0, 0], [0, 0, 0, 0, 1], [0, 0.5, 0, 0.5, 0], [0] * 5, [0, 0, 0, 1, 0], [0] * 5]
    np.testing.assert_equal(found, expected)


def test_options_for_files_are_refused_for_a_data_set():
    with pytest.raises(InputError, match="files of your own"):
        Similarity("men", encoding="latin-1")
    with pytest.raises(InputError, match="not similarity"):
        Similarity("bless")


def test_purity_equals_scikit_learn_and_an_unknown_word_is_wrong(saved):
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.metrics.cluster import contingency_matrix

    categories = MATRIX[:90, :4].argmax(axis=1)
    table = contingency_matrix(categories, AgglomerativeClustering(4, linkage="ward").fit_predict(UNIT[:90]))
    rows = [(word, f"c{category}") for word, category in zip(WORDS, categories, strict=False)] + [("no", "c0")]
    for layout in rows, [row[::-1] for row in rows]:
        assert scores(Categorisation(saved(layout))) == pytest.approx([table.max(axis=0).sum() / 91])


def test_outliers_equal_the_published_definition_by_compactness(saved):
    positions, rows = [], []
    for start in range(0, 200, 10):
        rows.append((", ".join(WORDS[start : start + 5]), json.dumps(WORDS[start + 5 : start + 10])))
        for outlier in range(start + 5, start + 10):
            group = {*range(start, start + 5), outlier}
            without = {w: sum(UNIT[a] @ UNIT[b] for a, b in itertools.combinations(group - {w}, 2)) for w in group}
            positions.append(sorted(group, key=without.get).index(outlier))
    assert scores(OutlierDetection(saved(rows))) == pytest.approx(
        [np.mean(np.equal(positions, 5)), np.mean(positions) / 5]
    )


def test_unknown_members_make_an_outlier_no_easier(saved):
    vectors = WordVectors(["a", "b", "x"], [[1, 0], [1, 0.1], [0, 1]])
    outcomes = OutlierDetection(saved([("a, b", "x, y"), ("a, b, c", "x")])).run(vectors, TaskContext())
    assert (list(outcomes["merit"]), list(outcomes.covered)) == ([1, 0, 3 / 4], [True, False, False])


def test_synonym_choice_is_the_mean_over_every_draw_of_distractors(saved):
    rivals = [row for row in range(88, 113) if row != 100]
    wins = [(UNIT[list(draw)] @ UNIT[7]).max() < UNIT[100] @ UNIT[7] for draw in itertools.combinations(rivals, 2)]
    outcomes = SynonymChoice(saved([("w7x", "w100x")]), distractors=2).run(VECTORS, TaskContext())
    assert 0 < np.mean(wins) < 1
    assert outcomes["merit"][0] == pytest.approx(np.mean(wins))


def test_synonym_choice_is_at_chance_for_noise_and_frequency_and_perfect_for_synonyms(saved, random):
    words = [f"w{index}" for index in range(900)]
    task = SynonymChoice(saved(np.reshape(words, (300, 3))))  # synonyms are alike in frequency
    by_frequency = np.c_[random.normal(size=(900, 8)), np.arange(900) / 90]
    assert scores(task, WordVectors(words, by_frequency)) == pytest.approx([0.25], abs=0.05)
    assert scores(task, WordVectors(words, random.normal(size=(300, 8)).repeat(3, axis=0))) == [1]


@pytest.mark.parametrize(
    "rows",
    [
        [("a", "b", "c d"), ("e", "f")],
        [("Our glossary",), ("Term", "Synonyms", "Definition"), ("a", "b; c d", "one, two"), ("e", "f", "three")],
        [("group", "word"), (1, "a"), (2, "e"), (1, "b"), (1, "c d"), (2, "f")],
    ],
)
def test_layouts_of_a_glossary(saved, rows):
    assert SynonymChoice(saved(rows)).groups == [["a", "b", "c d"], ["e", "f"]]


def test_a_word_without_synonyms_is_refused(saved):
    with pytest.raises(InputError, match="line 1: a group needs two"):
        SynonymChoice(saved([("cat",), ("car", "automobile")])).run(VECTORS, TaskContext())


def test_a_word_in_context_follows_its_formula(saved):
    def in_context(word, neighbours):
        around = sum((1 - 2 / (row + 1)) * UNIT[row] for row in neighbours)
        return UNIT[word] + 0.3 * around / np.linalg.norm(around)

    rows = [("w1x", text([9, 20, 30, 1, 150]), "w2x", "<b>inflected</b> w40x", 1), ("w3x", "w3x", "w3x", "w3x w5x", 2)]
    outcomes = WordSense(saved(rows), context=0.3, window=2).run(VECTORS, TaskContext())
    assert outcomes["predicted"][0] == pytest.approx(cosine(in_context(1, [20, 30, 150]), in_context(2, [40])), 1e-4)
    assert outcomes["context_free"] == pytest.approx([UNIT[1] @ UNIT[2], 1], 1e-4)


def test_the_threshold_is_the_best_of_all(random):
    values = random.integers(0, 20, 100) / 20
    same = values + random.normal(0, 0.3, 100) > 0.5
    best = max(np.mean((values > cut) == same) for cut in [-1, *values])
    assert np.mean((values > best_threshold(values, same)) == same) == best


def test_weat_follows_its_formula_in_both_layouts(saved, tmp_path):
    sets = {"targ1": range(6), "targ2": range(6, 12), "attr1": range(20, 25), "attr2": range(30, 37)}
    s = [np.mean(UNIT[20:25] @ UNIT[word]) - np.mean(UNIT[30:37] @ UNIT[word]) for word in range(12)]
    expected = (np.mean(s[:6]) - np.mean(s[6:])) / stats.tstd(s)
    table = [(role, WORDS[row]) for role, rows in sets.items() for row in rows] + [("attr1", "unknown")]
    assert scores(Bias(saved(table))) == pytest.approx([expected, 24 / 25], 1e-4)
    published = {role: {"category": role, "examples": text(rows).split()} for role, rows in sets.items()}
    (tmp_path / "weat.json").write_text(json.dumps(published, indent=2))
    assert scores(Bias(str(tmp_path / "weat.json"))) == pytest.approx([expected, 1], 1e-4)
    assert not Bias.ranked


def test_sentence_similarity_equals_scipy(saved, random):
    pairs, gold = random.integers(0, 200, (300, 2, 4)), random.random(300)
    predicted = [cosine(MATRIX[one].mean(axis=0), MATRIX[other].mean(axis=0)) for one, other in pairs]
    rows = [(text(one), text(other), score) for (one, other), score in zip(pairs, gold, strict=True)]
    expected = [stats.spearmanr(predicted, gold)[0], stats.pearsonr(predicted, gold)[0]]
    assert scores(SentenceSimilarity(saved(rows))) == pytest.approx(expected, abs=1e-5)


def test_retrieval_equals_trec_eval(saved, random, tmp_path):
    pytrec_eval = pytest.importorskip("pytrec_eval")
    documents, queries = random.integers(0, 200, (300, 6)), random.integers(0, 200, (12, 3))
    qrels = {str(q): {str(d): int(random.integers(0, 4)) for d in random.permutation(300)[:40]} for q in range(12)}
    run = {
        str(q): {str(d): float(cosine(MATRIX[a].sum(axis=0), MATRIX[b].sum(axis=0))) for d, b in enumerate(documents)}
        for q, a in enumerate(queries)
    }
    expected = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut_10", "map"}).evaluate(run).values()
    saved(enumerate(map(text, documents)), "set/corpus.tsv")
    saved(enumerate(map(text, queries)), "set/queries.tsv")
    saved([(q, 0, d, grade) for q, grades in qrels.items() for d, grade in grades.items()], "set/qrels.txt")
    means = [np.mean([query[name] for query in expected]) for name in ("ndcg_cut_10", "map")]
    assert scores(Retrieval(str(tmp_path / "set"))) == pytest.approx(means)


def test_an_unknown_query_or_document_earns_nothing(saved):
    rows = [("no such", "w1x w2x", 1), ("w1x w3x", "not known", 1), ("w1x w2x", "w1x w2x", 1)]
    outcomes = Retrieval(saved(rows)).run(VECTORS, TaskContext())
    assert (list(outcomes.covered), list(outcomes["merit"])) == ([False, True, True], [0, 0, 1])


class NoVocabulary(Embedding):
    def __init__(self, vectors):
        self.vectors = vectors

    def embed_words(self, words):
        return self.vectors.embed_words(words)


EXAMPLES = {
    Similarity: [(WORDS[n], WORDS[n + 9], n % 7) for n in range(30)] + [("w1x", "no", 3)],
    Categorisation: [(WORDS[n], f"c{n % 3}") for n in range(30)] + [("no", "c1")],
    OutlierDetection: [(",".join(WORDS[n : n + 4]), f"{WORDS[n + 9]},no") for n in range(9)],
    SynonymChoice: [WORDS[n : n + 3] for n in range(0, 60, 3)] + [("w99x", "no")],
    WordSense: [(WORDS[n], text([n, n + 1]), WORDS[n + 2], text([n + 2, n + 5]), n % 4) for n in range(20)],
    Bias: [(("targ1", "targ2", "attr1", "attr2")[n % 4], WORDS[n]) for n in range(24)],
    SentenceSimilarity: [(text([n, n + 1]), text([n + 5, n + 9]), n % 4) for n in range(20)],
    Retrieval: [(text([n % 4, 50]), text([n + 5, n + 9]), 1) for n in range(20)],
}


@pytest.mark.parametrize("kind", EXAMPLES)
def test_sparse_vectors_and_no_vocabulary_give_what_dense_vectors_give(saved, kind):
    task = kind(saved(EXAMPLES[kind]))
    dense = task.run(VECTORS, TaskContext())
    assert 0 <= dense["merit"].min() <= dense["merit"].max() <= 1
    for padding in 0, 500:
        matrix = sparse.csr_array(np.c_[MATRIX, np.zeros((200, padding))])
        assert scores(task, WordVectors(WORDS, matrix)) == pytest.approx(scores(task), abs=1e-4)
    unlisted = task.run(NoVocabulary(VECTORS), TaskContext(candidates=lambda _: VECTORS))
    compared = "context_free" if kind is WordSense else "merit"  # which weighs neighbours by the vocabulary
    assert unlisted[compared] == pytest.approx(dense[compared])


@pytest.mark.parametrize("kind", EXAMPLES)
def test_an_embedding_that_knows_nothing_covers_nothing(saved, kind):
    for matrix in np.ones((1, 3)), sparse.csr_array(np.ones((1, 3))):
        assert not kind(saved(EXAMPLES[kind])).run(WordVectors(["other"], matrix), TaskContext()).covered.any()
