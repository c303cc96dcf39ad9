import json
from xml.etree import ElementTree

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from scipy import sparse, stats
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

import wordbench
from wordbench import Embedding, InputError, WordVectors

GLOVE = datapath("test_glove.txt")


@pytest.fixture(scope="module")
def keyed():
    return KeyedVectors.load_word2vec_format(GLOVE, no_header=True)


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs.csv").write_text("the,of,1\nhe,she,5\nwas,is,4\nhe,unseen,2\n")
    return f"similarity:{tmp_path / 'pairs.csv'}"


def rows_of(finished):
    assert finished.status == 0, finished.err
    return json.loads(finished.out)


def assert_ranked_alike(words, scores, theirs):
    assert list(words) == [word for word, _ in theirs]
    np.testing.assert_allclose(scores, [score for _, score in theirs], atol=1e-5)


@pytest.mark.filterwarnings("ignore:Call to deprecated")
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_neighbors_and_analogies_equal_gensims(keyed, storage):
    vectors = WordVectors(keyed.index_to_key, storage(keyed.vectors))
    table = wordbench.neighbors(vectors, "He", top=7)
    assert_ranked_alike(table.neighbor, table.cosine, keyed.most_similar("he", topn=7))
    table = wordbench.analogy(vectors, "he", "his", "she", top=7)
    assert_ranked_alike(table.word, table.score, keyed.most_similar(["his", "she"], ["he"], topn=7))
    table = wordbench.analogy(vectors, "he", "his", "she", top=3, method="3cosmul")
    theirs = dict(keyed.most_similar_cosmul(["his", "she"], ["he"], topn=3))
    assert dict(zip(table.word, table.score, strict=True)) == pytest.approx(theirs, rel=0.002)  # gensim's ε is 1e-6


def test_inputs_in_another_case_and_zero_rows_are_no_answers():
    vectors = {"a": [1, 0], "b": [0, 1], "c": [1, 1], "B": [0, 1], "zero": [0, 0], "d": [0, -1], "e": [0, -1]}
    assert list(wordbench.analogy(vectors, "a", "b", "c").word) == ["d", "e"]
    with pytest.raises(InputError, match="do not know 'zero'"):
        wordbench.neighbors(vectors, "zero")


def test_a_model_with_no_vocabulary_takes_a_word_list(tmp_path):
    class Lengths(Embedding):
        def embed_words(self, words):
            return np.float32([[1, len(word)] for word in words])

    with pytest.raises(InputError, match="--words"):
        wordbench.neighbors(Lengths(), "ab")
    (tmp_path / "words").write_text("a\nabcdefgh\nabc\n")
    assert list(wordbench.neighbors(Lengths(), "xy", words=tmp_path / "words").neighbor) == ["abc", "a", "abcdefgh"]


def test_inspect_equals_direct_computation(cli, tmp_path, keyed, pairs):
    with open(GLOVE, "rb") as file:  # noqa: PTH123
        (tmp_path / "v").write_bytes(file.read() + b"the" + b" 1" * 50 + b"\nThe" + b" 0" * 50)
    rows = rows_of(cli("inspect", tmp_path / "v", "-t", pairs, "--format", "json"))
    found = {row["measure"]: row["value"] for row in rows}
    similar, norms = cosine_similarity(keyed.vectors), np.linalg.norm(keyed.vectors, axis=1)
    nearest = NearestNeighbors(n_neighbors=10, metric="cosine").fit(keyed.vectors).kneighbors(return_distance=False)
    occurrences = np.bincount(nearest.ravel(), minlength=76)
    expected = {
        **{"words": 77, "dimensions": 50, "bytes": 77 * 200, "duplicate words": 1, "case variants": 1, "zero rows": 1},
        **{"smallest norm": norms.min(), "median norm": np.median(norms), "largest norm": norms.max()},
        "anisotropy": similar[np.triu_indices(76, 1)].mean(),
        "top component": PCA(1).fit(keyed.vectors).explained_variance_ratio_[0],
        "hubness": stats.skew(occurrences),
        "largest hub": occurrences.max(),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-4)
    assert rows[-1]["measure"].startswith("coverage")
    assert rows[-1]["value"] == 0.75


def test_inspect_takes_sparse_vectors(keyed, pairs):
    dense, thin = (
        wordbench.inspect(WordVectors(keyed.index_to_key, storage(keyed.vectors)), [pairs]).set_index("measure").value
        for storage in (np.asarray, sparse.csr_array)
    )
    for name in ("median norm", "anisotropy", "hubness"):
        assert thin[name] == pytest.approx(dense[name], rel=1e-4)


def test_a_plot_places_words_by_pca_and_keeps_them_as_text(tmp_path, keyed):
    words = ["$x^$", "<b>", "漢字", "a_b"]
    table = wordbench.plot_words((words, keyed.vectors[:4]), tmp_path / "p.svg", words[2:], [("$x^$", "<b>")])
    expected = PCA(2).fit_transform(normalize(keyed.vectors[:4]))
    np.testing.assert_allclose(abs(table[["x", "y"]]), abs(expected), atol=1e-4)
    assert set(words) <= set(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())


def test_each_command_draws(cli, tmp_path, pairs):
    for command in (["neighbors", "he"], ["analogy", "he", "his", "she"], ["inspect", "he:she", "the", "-t", pairs]):
        plot = tmp_path / f"{command[0]}.svg"
        assert cli(command[0], GLOVE, *command[1:], "--plot", plot).status == 0
        assert "he" in set(ElementTree.parse(plot).getroot().itertext())


def test_convert_applies_post_processing(cli, tmp_path, keyed):
    assert cli("convert", f"{GLOVE}:truncate=7", tmp_path / "v.bin").status == 0
    written = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    np.testing.assert_array_equal(written.vectors, keyed.vectors[:, :7])


def test_eval_scores_every_format_alike(cli, tmp_path, keyed, pairs):
    paths = [tmp_path / name for name in ("a.vec", "b.bin", "c.wbv")]
    for path in paths:
        wordbench.save_vectors(keyed, path)
    keyed.save(str(tmp_path / "d.kv"))
    rows = rows_of(cli("eval", *paths, f"gensim:{tmp_path / 'd.kv'}", "-t", pairs, "--oov", "skip", "--format", "json"))
    similar = [keyed.similarity(*pair) for pair in [("the", "of"), ("he", "she"), ("was", "is")]]
    assert [row["score"] for row in rows] == pytest.approx([stats.spearmanr(similar, [1, 5, 4]).statistic] * 4)


def test_control_characters_in_words_stay_text(cli, tmp_path):
    (tmp_path / "v").write_text("a 1 0\n\x1b[31m 1 1\n")
    assert "\\x1b[31m" in cli("neighbors", tmp_path / "v", "a").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["neighbors", GLOVE, "peeple"], "Did you mean 'people'"),
        (["neighbors", GLOVE, "he", "--plot", "p.gif"], ".png"),
        (["neighbors", "missing.vec", "he"], "missing.vec"),
        (["neighbors", datapath("word2vec_3.3"), "he"], "gensim:"),
        (["inspect", GLOVE, "he", "she"], "--plot"),
        (["convert", GLOVE], "one file"),
        (["convert", GLOVE, "v.model"], ".wbv"),
    ],
)
def test_bad_usage_is_one_message_and_status_2(cli, arguments, message):
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
