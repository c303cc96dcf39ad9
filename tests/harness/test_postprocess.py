import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes
from scipy import sparse
from sklearn.decomposition import PCA

from wordbench import Embedding, InputError, SubwordVectors, Tokenizer, WordVectors
from wordbench.embedding import postprocess
from wordbench.embedding.postprocess import Postprocess
from wordbench.embedding.subword_vectors import ngram_bags

RNG = np.random.default_rng(0)
WORDS = [f"w{row}" for row in range(60)]
MATRIX = (RNG.standard_normal((60, 6)) * [5, 1, 3, 1, 1, 1] + 2).astype(np.float32)


class Open(Embedding):
    def embed_words(self, words):
        return WordVectors(WORDS, MATRIX).embed_words(words)


def all_but_the_top(matrix, count):
    pca = PCA(count).fit(matrix)
    return matrix - pca.inverse_transform(pca.transform(matrix))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"center": True}, MATRIX - MATRIX.mean(axis=0)),
        ({"truncate": 2}, MATRIX[:, :2]),
        ({"remove_top": 2}, all_but_the_top(MATRIX, 2)),
        ({"remove_top": 1, "truncate": 4}, all_but_the_top(MATRIX[:, :4], 1)),
    ],
)
@pytest.mark.parametrize("source", [WordVectors([*WORDS, "zero"], np.vstack([MATRIX, [0] * 6])), Open()])
def test_known_words_change_and_unknown_ones_stay_unknown(monkeypatch, source, settings, expected):
    monkeypatch.setattr(postprocess, "_BLOCK_CELLS", 100)
    result = Postprocess(**settings).apply(source, [*WORDS, "unseen"])
    np.testing.assert_allclose(result.embed_words(WORDS), expected, atol=1e-4)
    np.testing.assert_allclose(result.embed_texts(["w0 w1 zero"]), [expected[:2].mean(axis=0)], atol=1e-4)
    assert not result.embed_words(["zero", "unseen"]).any()


def test_subwords_move_with_the_words():
    source = SubwordVectors(WORDS, MATRIX, RNG.standard_normal((20, 6)), 3, 4)
    centred = Postprocess(center=True).apply(source)
    expected = source.embed_words(["unseen"]) - MATRIX.mean(axis=0)
    np.testing.assert_allclose(centred.embed_words(["unseen"]), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "source", "message"),
    [
        ({"center": True}, WordVectors(WORDS, sparse.csr_array(MATRIX)), "sparse"),
        ({"truncate": 7}, WordVectors(WORDS, MATRIX), "more than the 6"),
        ({"remove_top": 3, "truncate": 3}, WordVectors(WORDS, MATRIX), "leave none"),
        ({"center": True}, Open(), "--words"),
    ],
)
def test_what_cannot_act_is_refused(settings, source, message):
    with pytest.raises(InputError, match=message):
        Postprocess(**settings).apply(source)


@pytest.mark.parametrize(("min_n", "max_n"), [(1, 2), (3, 6), (5, 5)])
def test_ngrams_hash_as_in_gensim(min_n, max_n):
    words = ["".join(RNG.choice(list("ab<é漢😀"), length)) for length in RNG.integers(1, 9, 50)]
    bags = ngram_bags([word.encode() for word in words], min_n, max_n, 1009)
    for word, ours in zip(words, np.split(bags.indices, bags.indptr[1:-1]), strict=True):
        assert sorted(ours) == sorted(ft_ngram_hashes(word, min_n, max_n, 1009))


def test_an_unknown_word_is_folded_as_the_corpus_was():
    vectors = SubwordVectors(WORDS, MATRIX, RNG.standard_normal((99, 6)), 3, 4, Tokenizer(lowercase=True))
    upper, lower, empty = vectors.embed_words(["Unseen", "unseen", ""])
    assert upper.tolist() == lower.tolist() != empty.tolist() == [0] * 6
