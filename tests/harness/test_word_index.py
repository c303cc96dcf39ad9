import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from wordbench import WordVectors


def random_words(size, seed):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list("abcAB中é"), random.integers(6))) for _ in range(size)]


@pytest.mark.parametrize("size", [0, 1, 7, 5000])
def test_lookups_equal_a_search_through_the_list(size):
    words, asked = random_words(size, 0), random_words(400, 1)
    vectors = WordVectors(words, np.ones((size, 1)))
    for word, row in zip(asked, vectors.rows(asked), strict=True):
        variants = [at for at, other in enumerate(words) if other.lower() == word.lower()]
        assert row == (words.index(word) if word in words else [*variants, -1][0])
        assert {words[at] for at in vectors.variant_rows(word)} == {words[at] for at in variants}
        assert vectors.variant_rows(word)[:1] == variants[:1]


def test_words_are_found_in_a_process_that_hashes_differently():
    words = [f"w{number}" for number in range(1000)]
    vectors = WordVectors(words, np.ones((1000, 1)))
    vectors.rows(["w1"])
    program = "import pickle, sys; v = pickle.load(sys.stdin.buffer); print(v.rows(v.vocabulary).tolist())"
    environment = os.environ | {"PYTHONHASHSEED": "4321"}
    printed = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(vectors), env=environment)
    assert printed.decode().strip() == str([*range(1000)])
