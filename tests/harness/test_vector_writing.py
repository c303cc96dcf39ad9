import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

from wordbench import Context, InputError, SubwordVectors, TermVectors, Tokenizer, VectorFile, WordVectors, save_vectors
from wordbench.core.arrays import ArrayWriter
from wordbench.embedding import postprocess
from wordbench.embedding.store import write_description
from wordbench.vectors.write import output_format

SUFFIXES = [".vec", ".bin", ".txt", ".tsv", ".wbv"]
WORDS = ["the", "café", "漢字", "a\xa0b", "null", "2010", '"', "#", "\x85"]
MATRIX = np.random.default_rng(0).integers(0, 0x7F000000, (9, 5), np.uint32).view(np.float32) * np.float32(-1)


def load(path):
    return VectorFile(path).load(Context())


@pytest.mark.parametrize("packing", ["", ".gz", ".bz2", ".xz"])
@pytest.mark.parametrize(
    ("suffix", "options"), [(".vec", {}), (".bin", {"binary": True}), (".txt", {"no_header": True})]
)
def test_gensim_loads_the_same_vectors(tmp_path, monkeypatch, suffix, options, packing):
    monkeypatch.setattr(postprocess, "_BLOCK_CELLS", 20)
    path = tmp_path / f"v{suffix}{packing}"
    save_vectors((WORDS, MATRIX), path)
    theirs = KeyedVectors.load_word2vec_format(str(path), **options)
    assert theirs.index_to_key == WORDS
    np.testing.assert_array_equal(theirs.vectors, MATRIX)


def test_the_projector_gets_numbers_and_words_apart(tmp_path):
    save_vectors({"new york": [1, 2.5], "b": [3, 4]}, tmp_path / "v.tsv")
    assert (tmp_path / "v.tsv").read_text() == "1.0\t2.5\n3\t4\n"
    assert (tmp_path / "v_metadata.tsv").read_text() == "new york\nb\n"


KEYS = st.one_of(
    st.text(max_size=6),
    st.text(st.characters(exclude_categories=["Cs", "Zs", "Cc"]), min_size=1, max_size=6),
    st.text("1.e \r\ufeff\x00\x85", max_size=3),
    st.sampled_from(["nan", "7", "PK\x03\x04", "BZh91AY&SY", "\ud800"]),
)


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(words=st.lists(KEYS, min_size=1, max_size=3, unique=True), dim=st.integers(1, 5), whole=st.booleans())
def test_any_key_round_trips_or_is_refused(tmp_path_factory, suffix, words, dim, whole):
    folder = tmp_path_factory.mktemp("keys")
    matrix = np.ones((len(words), dim), np.float32) if whole else MATRIX[: len(words), :dim]
    try:
        save_vectors((words, matrix), folder / f"v{suffix}")
    except InputError as error:
        assert "cannot hold the key" in str(error)
        assert not all(word.isalpha() and word != "nan" for word in words)
        assert suffix != ".wbv" or "\ud800" in words
        assert not list(folder.iterdir())
    else:
        again = load(folder / f"v{suffix}")
        assert again.vocabulary == words
        np.testing.assert_array_equal(again.matrix, matrix)


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ({"a": [1], "new york": [2]}, "cannot hold the key 'new york'"),
        (WordVectors(["a"], sparse.csr_array([[1.0]])), "sparse"),
        (WordVectors(["a", "b"], np.array([[1], [np.inf]])), "'b' holds NaN or infinity"),
    ],
)
def test_a_refused_save_leaves_the_old_file(tmp_path, vectors, message):
    (tmp_path / "v.vec").write_text("old")
    with pytest.raises(InputError, match=message):
        save_vectors(vectors, tmp_path / "v.vec")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_the_suffix_or_the_name_picks_the_format(tmp_path):
    assert [output_format("a.VEC"), output_format("a.bin.gz")] == ["word2vec", "word2vec-binary"]
    assert output_format("a.txt", "word2vec") == "word2vec"
    for arguments in (["a.model"], ["a.gz"], ["a.wbv.gz"], ["a.vec", "w2v"], [tmp_path, "glove"]):
        with pytest.raises(InputError):
            output_format(*arguments)


COUNTS = sparse.csr_array(np.float32([[1, 0, 2], [0, 0, 0], [0, 3, 0]]))
TOKENIZER = Tokenizer("whitespace", lowercase=True)


@pytest.mark.parametrize(
    "vectors",
    [
        WordVectors(["a", "b c", "d,"], COUNTS.toarray(), TOKENIZER, [2.0, 1.5]),
        WordVectors(["a", "b c", "d,"], COUNTS, TOKENIZER),
        TermVectors(["a", "b c", "d,"], COUNTS, TOKENIZER, np.float32([0.5, 1, 2]), log_counts=True),
        SubwordVectors(["a", "b c", "d,"], COUNTS.toarray(), np.arange(21).reshape(7, 3), 2, 4, TOKENIZER, [1.0]),
    ],
)
def test_our_own_format_keeps_all_behaviour(tmp_path, vectors):
    save_vectors(vectors, tmp_path / "v.wbv")
    again = load(tmp_path / "v.wbv")
    assert (type(again), again.tokenizer, again.losses) == (type(vectors), TOKENIZER, vectors.losses)
    for method in ("embed_words", "embed_texts"):
        before, after = (getattr(side, method)(["a", "A a d,", "unseen"]) for side in (vectors, again))
        assert type(after) is type(before)
        assert abs(after - before).sum() == 0 < abs(before).sum()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"indices": [0, 3]}, "out of range"),
        ({"indices": [0, -1]}, "out of range"),
        ({"indices": [0.0, 1.0]}, "not integers"),
        ({"starts": [0, 9, 2]}, "out of order"),
        ({"starts": [0, 2]}, "valid embedding"),
        ({"data": [1.0, np.nan]}, "'b' holds NaN"),
        ({"matrix": [[1.0]]}, "2 words need"),
        ({"format": 99}, "newer wordbench"),
    ],
)
def test_a_wbv_with_a_true_checksum_is_still_checked(tmp_path, change, message):
    arrays = {"data": [1.0, 2.0], "indices": [0, 2], "starts": [0, 1, 2]} | change
    with (tmp_path / "v.wbv").open("wb") as file:
        writer = ArrayWriter(file)
        write_description(writer, ["a", "b"], columns=3, format=arrays.pop("format", 1))
        for name, values in arrays.items():
            writer.append(name, np.array(values))
        writer.finish()
    with pytest.raises(InputError, match=message):
        load(tmp_path / "v.wbv")
