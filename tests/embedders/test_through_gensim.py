import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from wordbench import Context, Corpus, PluginError, row_cosines
from wordbench_embedders.random import Random
from wordbench_embedders.through_gensim import Cbow, FastText

SMALL = {"dim": 8, "sample": 0}
EMBEDDERS = [Cbow(**SMALL), FastText(**SMALL, buckets=1000)]
TOPICS = ["cat dog horse sheep goat".split(), "red blue green pink brown".split()]  # noqa: SIM905


def topical_lines():
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(TOPICS[line % 2], 10)) for line in range(300)]


def separation(vectors):
    near, far = row_cosines(vectors.embed_words(["cat", "cat"]), vectors.embed_words(["dog", "blue"]))
    return near - far


@pytest.mark.parametrize("embedder", EMBEDDERS)
def test_words_of_a_topic_come_together(embedder):
    corpus = Corpus(topical_lines())
    vectors = embedder.fit(corpus, Context())
    assert (vectors.vocabulary, vectors.tokenizer) == (corpus.vocabulary, corpus.tokenizer)
    assert separation(vectors) > 0.3
    assert "gensim" in embedder.summary()


def test_the_end_of_a_long_line_is_trained_on():
    rng = np.random.default_rng(0)
    filler = " ".join(rng.choice(list("abcdefgh"), 10_500))
    runs = " ".join(" ".join(rng.choice(TOPICS[run % 2], 100)) for run in range(40))
    assert separation(Cbow(**SMALL).fit(Corpus([f"{filler} {runs}"]), Context())) > 0.5


def test_fasttext_embeds_an_unseen_word():
    vectors = EMBEDDERS[1].fit(Corpus(topical_lines()), Context())
    near, far = row_cosines(vectors.embed_words(["horses"] * 2), vectors.embed_words(["sheep", "green"]))
    assert near > far


def test_bytes_depend_on_the_seed_alone(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(topical_lines()))
    script = f"""
import wordbench
from wordbench_embedders.through_gensim import Cbow, FastText
for embedder in {EMBEDDERS}:
    vectors = embedder.fit(wordbench.Corpus({str(tmp_path / "corpus.txt")!r}), wordbench.Context(seed=3, threads=4))
    print(vectors.matrix.tobytes().hex())
"""
    environment = os.environ | {"PYTHONHASHSEED": "77"}
    elsewhere = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True).stdout

    def here(seed):
        corpus, context = Corpus(tmp_path / "corpus.txt"), Context(seed=seed, threads=1)
        return [embedder.fit(corpus, context).matrix.tobytes().hex() for embedder in EMBEDDERS]

    assert elsewhere.split() == here(3)
    assert not set(here(3)) & set(here(4))


def test_ctrl_c_stops_training(monkeypatch):
    corpus = Corpus(topical_lines())
    documents = list(corpus.documents())

    def endless(self):
        yield from documents * 20
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        while True:
            yield from documents

    monkeypatch.setattr(Corpus, "documents", endless)
    with pytest.raises(KeyboardInterrupt):
        Cbow(**SMALL).fit(corpus, Context())


def test_divergence_is_refused():
    with pytest.raises(PluginError, match="diverged"):
        Cbow(**SMALL, rate=1e30).fit(Corpus(topical_lines()), Context())


def test_random_vectors_know_the_words_and_nothing_else():
    corpus = Corpus(topical_lines())
    first, again, other = (Random(dim=2000).fit(corpus, Context(seed=seed)) for seed in (0, 0, 1))
    assert first.matrix.tobytes() == again.matrix.tobytes() != other.matrix.tobytes()
    assert abs(separation(first)) < 0.15
    assert not first.embed_words(["unseen"]).any()
