"""Vectors that a release has saved must open in every later one. Never write these files again."""

from pathlib import Path

import pytest
from scipy import sparse

import wordbench

FOLDER = Path(__file__).with_name("format-1")


def as_lists(matrix):
    return (matrix.toarray() if sparse.issparse(matrix) else matrix).tolist()


@pytest.mark.parametrize(
    ("name", "unknown", "text", "losses"),
    [
        ("dense", [0, 0], [3, 4], (0.5, 0.25)),
        ("sparse", [0, 0], [3, 4], (0.5, 0.25)),
        ("terms", [0, 0], [0, 2], ()),
        ("subwords", [7, 8], [3, 4], ()),
    ],
)
def test_format_1_opens_whole(name, unknown, text, losses):
    vectors = wordbench.load_vectors(FOLDER / f"{name}.wbv")
    assert as_lists(vectors.embed_words(["New York", "猫", "dog"])) == [[1, 2], [3, 4], unknown]
    assert as_lists(vectors.embed_texts(["猫 猫"])) == [text]
    assert (vectors.tokenizer, vectors.losses) == (wordbench.Tokenizer("whitespace", lowercase=False), losses)
