import os
import subprocess
import sys
import threading
import time
from collections import Counter

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import wordbench
from wordbench import Context, Corpus, PluginError
from wordbench_embedders.glove import Glove
from wordbench_embedders.glove.cells import shuffled_cells
from wordbench_embedders.ppmi import PpmiSvd
from wordbench_embedders.sgns import Sgns
from wordbench_embedders.sgns.pairs import PairSource
from wordbench_embedders.sgns.parts import Parts
from wordbench_embedders.shared.grid import sweep
from wordbench_embedders.shared.training import stop_if_diverged

pytestmark = pytest.mark.kernels

TRAINERS = [Sgns(dim=20, epochs=3, sample=0.01), Glove(dim=8)]


def name(embedder):
    return type(embedder).__name__


def topic_purity(vectors):
    words = [word for word in vectors.vocabulary if not word.startswith("the")]
    unit = wordbench.unit_rows(vectors.embed_words(words))
    nearest = (unit @ unit.T - 2 * np.eye(len(words))).argmax(1)
    return np.mean([word[:2] == words[other][:2] for word, other in zip(words, nearest, strict=True)])


@pytest.fixture(scope="module")
def mixed_lines(topic_lines):
    """Topic by topic, with stray words: GloVe learns nothing from pairs that never meet."""
    random = np.random.default_rng(2)
    lines = sorted(topic_lines, key=lambda line: min(line.split()))
    return [
        " ".join(w if random.random() < 0.8 else f"t{random.integers(8)}w{random.integers(80)}" for w in line.split())
        for line in lines
    ]


@pytest.fixture(scope="module")
def zipf_lines():
    ranks = np.random.default_rng(1).zipf(1.15, 260_000) % 9000
    return [[f"w{rank}" for rank in line] for line in ranks.reshape(-1, 100)]


@pytest.mark.parametrize("embedder", TRAINERS, ids=name)
def test_learns_topics_from_a_one_shot_iterator_and_reports_a_falling_loss(mixed_lines, embedder):
    vectors = embedder.fit(Corpus(iter(mixed_lines)), Context())
    assert topic_purity(vectors) > 0.98
    assert len(vectors.losses) == embedder.epochs
    assert vectors.losses[-1] < vectors.losses[0]


@pytest.mark.parametrize("embedder", TRAINERS, ids=name)
def test_end_of_one_huge_line_is_trained_on(mixed_lines, embedder):
    line = " ".join(mixed_lines)
    assert topic_purity(embedder.fit(Corpus([line]), Context())) > 0.98


@pytest.mark.parametrize("embedder", [Sgns(dim=9, epochs=1, sample=0), Glove(dim=9, epochs=2)], ids=name)
def test_same_bytes_on_any_number_of_threads_and_any_budget(zipf_lines, embedder):
    corpus = Corpus(zipf_lines, min_count=1)
    first, *others = (
        embedder.fit(corpus, Context(seed=3, threads=threads, memory=memory))
        for threads, memory in [(1, 10**6), (2, 10**9), (13, 10**9), (64, 10**9)]
    )
    assert all((other.matrix.tobytes(), other.losses) == (first.matrix.tobytes(), first.losses) for other in others)
    assert embedder.fit(corpus, Context(seed=4)).matrix.tobytes() != first.matrix.tobytes()


def test_same_bytes_under_another_hash_seed(topic_files, tmp_path):
    for seed in "12":
        command = ["train", "--corpus", topic_files[0], "-e", "sgns:dim=8,epochs=1", "-o", tmp_path / f"{seed}.bin"]
        environment = os.environ | {"PYTHONHASHSEED": seed, "WORDBENCH_CACHE": str(tmp_path / seed)}
        subprocess.run([sys.executable, "-m", "wordbench", *command, "--threads", seed], env=environment, check=True)
    assert (tmp_path / "1.bin").read_bytes() == (tmp_path / "2.bin").read_bytes()


@pytest.mark.parametrize("parts", [1, 4, 64, 128])
def test_grid_visits_each_block_once_in_an_order_that_ignores_threads(parts):
    def history(threads):
        visits, busy = {}, set()

        def train(blocks):
            numbers = blocks[:, 0].tolist()
            mine = {part for block in numbers for part in (("row", block // parts), ("column", block % parts))}
            assert not mine & busy
            busy.update(mine)
            time.sleep(0)
            for block in numbers:
                visits.setdefault(("row", block // parts), []).append(block)
                visits.setdefault(("column", block % parts), []).append(block)
            busy.difference_update(mine)

        sweep(parts, 1, train, np.random.default_rng(0), Context(threads=threads))
        assert [len(set(blocks)) for blocks in visits.values()] == [parts] * 2 * parts
        return visits

    assert history(1) == history(5) == history(64)


def test_grid_has_work_for_64_threads_at_once():
    meeting = threading.Barrier(64, timeout=60)
    sweep(64, 1, lambda blocks: meeting.wait(), np.random.default_rng(0), Context(threads=64))
    assert not meeting.broken


def numbered_rows(parts):
    """Vectors that say whose they are, wherever they are moved."""
    words = np.full((len(parts.of_row), 32), -1, np.float32)
    words[parts.rows] = np.arange(len(parts.rows))[:, None]
    return words


@pytest.mark.parametrize(("size", "count", "threads"), [(1, 1, 3), (1001, 8, 1), (1001, 8, 200), (30_001, 4, 2)])
def test_vectors_follow_their_words_and_even_rare_ones_change_parts(size, count, threads, monkeypatch):
    monkeypatch.setattr("wordbench_embedders.sgns.parts.WORDS_ALWAYS_DEALT", 8192)
    share, random = np.full(size, 1 / size), np.random.default_rng(0)
    parts = Parts(count, share, share)
    words, visited = numbered_rows(parts), np.zeros((size, count), bool)
    for _ in range(40):
        parts.deal([words], random, Context(threads=threads))
        assert (words[parts.rows] == np.arange(size)[:, None]).all()
        visited[np.arange(size), parts.of_row[parts.rows]] = True
    assert visited[-4000:].mean() > 0.9


def drawn_pairs(corpus, window, keep):
    source, random = PairSource(corpus, window, keep, corpus.counts**0.75), np.random.default_rng(0)
    words = numbered_rows(source.parts)
    episodes = source.epoch([words], random, Context())
    neighbours = np.concatenate([words[episode.neighbours, 0].astype(int) for episode in episodes])
    return np.vstack([neighbours, neighbours[:, ::-1]])


def test_window_of_one_gives_every_pair_once_even_across_slices(zipf_lines):
    corpus = Corpus(zipf_lines, min_count=1)
    pairs = drawn_pairs(corpus, 1, np.ones(len(corpus.counts)))
    counts = corpus.cooccurrence(1).tocoo()
    cells = zip(counts.row.tolist(), counts.col.tolist(), strict=True)
    assert Counter(map(tuple, pairs.tolist())) == dict(zip(cells, counts.data.tolist(), strict=True))


def test_windows_shrink_and_close_over_words_that_are_thinned_out():
    corpus = Corpus(["a z b z c z d"] * 4000)
    pairs = drawn_pairs(corpus, 3, np.array([0, 1, 1, 1, 1.0]))
    from_a = np.bincount(pairs[pairs[:, 1] == 1, 0], minlength=5) / 4000
    np.testing.assert_allclose(from_a, [0, 0, 1, 2 / 3, 1 / 3], atol=0.03)


def test_noise_follows_counts_to_the_power_across_parts(zipf_lines):
    corpus = Corpus(zipf_lines, min_count=1)
    noise, random = corpus.counts**0.75, np.random.default_rng(0)
    source, met = PairSource(corpus, 5, np.ones(len(noise)), noise), np.zeros(len(noise))
    words = numbered_rows(source.parts)
    for episode in (episode for _ in range(3) for episode in source.epoch([words], random, Context())):
        parts = len(episode.noise)
        sizes = np.diff(episode.starts).reshape(parts, parts)
        contexts = sizes.sum(0) + sizes.sum(1)
        for table, weight in zip(episode.noise, episode.noise_weights * contexts, strict=True):
            met += np.bincount(words[table, 0].astype(int), minlength=len(noise)) * weight
    assert parts > 1
    assert np.abs(met / met.sum() - noise / noise.sum()).sum() < 0.04


def test_glove_cells_are_the_counts_in_another_order(zipf_lines):
    counts = Corpus(zipf_lines, min_count=1).cooccurrence(2, "harmonic")
    cells, starts, parts = shuffled_cells(counts, np.random.default_rng(0), Context())
    block = np.repeat(np.arange(parts**2), np.diff(starts))
    rows, columns = cells["row"] * np.int64(parts) + block // parts, cells["column"] * np.int64(parts) + block % parts
    assert len(set(zip(rows.tolist(), columns.tolist(), strict=True))) == counts.nnz == len(cells)
    np.testing.assert_allclose(np.exp(cells["log_count"]), counts[rows, columns], rtol=1e-5)
    assert 0.35 < np.mean(np.diff(rows) > 0) < 0.6


@pytest.mark.parametrize("embedder", ["sgns:dim=500,rate=5,sample=0", "glove:dim=500,rate=50"])
def test_divergence_stops_with_the_cause_and_saves_nothing(cli, topic_files, tmp_path, cache, embedder):
    status, _, err = cli("train", "--corpus", topic_files[0], "-e", embedder, "-o", tmp_path / "a.vec")
    assert status == 1
    assert "diverged" in err
    assert "rate" in err
    assert not (tmp_path / "a.vec").exists()
    assert not list(cache.glob("embeddings/*"))
    with pytest.raises(PluginError):
        stop_if_diverged(float("nan"), 1, 0, 1)


def test_many_negatives_without_subsampling_do_not_diverge_at_the_default_rate():
    corpus, settings = Corpus("sample"), {"negative": 15, "sample": 0, "window": 2, "epochs": 1}
    with pytest.raises(PluginError, match="diverged"):
        Sgns(batch=32, **settings).fit(corpus, Context())
    assert Sgns(**settings).fit(corpus, Context()).losses[0] < 4


def test_loss_does_not_stall_in_a_long_sum():
    corpus = Corpus(["a b c d e f g h " * 15_000])
    untrained = Sgns(dim=1, negative=1000, sample=0, rate=1e-12, epochs=1, batch=64).fit(corpus, Context())
    # 700,000 pairs of about 600 each: a float32 sum would stall near 2**27. An eighth of the noise is the context.
    assert untrained.losses[0] == pytest.approx((1 + 875) * np.log(2), rel=0.005)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    words=st.sampled_from([1, 2, 17, 300, 1100]),
    skew=st.sampled_from([1.01, 1.5, 6.0]),
    line=st.sampled_from([2, 3, 5000]),
    dim=st.sampled_from([1, 15, 16, 17, 50]),
    window=st.sampled_from([1, 4, 30]),
    negative=st.sampled_from([1, 5, 6]),
    batch=st.sampled_from([1, 3, 16]),
    threads=st.sampled_from([1, 33]),
)
def test_any_shape_of_corpus_gives_finite_vectors(words, skew, line, dim, window, negative, batch, threads):
    tokens = [f"w{rank}" for rank in np.random.default_rng(words).zipf(skew, 5000) % words]
    corpus = Corpus([tokens[start : start + line] for start in range(0, len(tokens), line)], min_count=1)
    for embedder in (
        Sgns(dim=dim, window=window, negative=negative, batch=batch, epochs=1, sample=0.01),
        Glove(dim=dim, window=window, epochs=1),
        PpmiSvd(dim=dim, window=window),
    ):
        matrix = embedder.fit(corpus, Context(threads=threads)).matrix
        assert matrix.shape == (len(corpus.vocabulary), dim)
        assert np.isfinite(matrix).all()
