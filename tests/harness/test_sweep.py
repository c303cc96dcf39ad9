"""Selection and effects, on made-up records whose answers can be worked out by hand."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import wordbench
from wordbench import Outcomes, Policy, Task
from wordbench.evaluation.resampling import halves
from wordbench.records.folder import write_record
from wordbench.records.record import FORMAT, CorpusInfo, EmbedderInfo, Record, TaskInfo
from wordbench.records.scoring import summarise
from wordbench.runner.grids import spell

ITEMS = 400
IN_A = halves(np.arange(ITEMS)[:, None], np.ones(ITEMS, bool)).counts()[:, 0].astype(bool)


class Given(Task):
    def run(self, embedding, context):
        raise NotImplementedError


@pytest.fixture
def save(tmp_path):
    def save(merit, plugin="toy", *, task="t", kind="k", family=None, method=None, seed=0, corpus=None, **parameters):
        merit = np.asarray(merit, float)
        text = corpus or {}
        options = {"fraction": 1.0, "min_count": 5} | text
        name = spell(plugin, parameters) + (spell(" @c", text) if text else "")
        source = CorpusInfo("c", str(options), options, 1)
        embedder = EmbedderInfo(name, plugin, 1, parameters, name, seed, source, 1.0, 1, 1, 1, 1, [], "")
        options = {"method": method} if method else {}
        title = spell(task, options)
        info = TaskInfo(title, kind, 1, options, task, title, family or task, False, True)
        scores = summarise(Given(), Outcomes(np.ones(len(merit), bool), {"merit": merit}), Policy())
        write_record(tmp_path, Record(FORMAT, "0", embedder, info, Policy(), scores, 0.0))

    return save


def by_half(a, b):
    return np.where(IN_A, a, b)


def figures(folder, **options):
    frame = wordbench.best_settings(folder, **options)
    return {row.figure: (row.setting, pytest.approx(row.overall)) for row in frame.itertuples()}


def test_each_winner_is_scored_on_the_half_that_did_not_choose_it(save, tmp_path):
    save(by_half(0.9, 0.2), dim=1)
    save(by_half(0.4, 0.8), dim=2)
    save(by_half(0.7, 0.7), dim=3)
    save(by_half(0.1, 0.3), "other")
    assert figures(tmp_path, embedders="toy", reference="other") == {
        "held out": ("best of 3", 0.3),
        "chosen on A, scored on B": ("toy:dim=1", 0.2),
        "chosen on B, scored on A": ("toy:dim=2", 0.4),
        "in sample": ("best of 3", 0.85),
        "all items": ("toy:dim=3", 0.7),
        "reference": ("other", 0.2),
        "held out - reference": ("other", 0.1),
    }


def test_choosing_among_coin_tosses_gains_nothing_on_held_out_items(save, tmp_path):
    random = np.random.default_rng(0)
    for corpus in range(1, 9):
        for dim in range(20):
            save(random.random(ITEMS) < 0.5, corpus={"fraction": corpus / 10}, dim=dim)
    means = wordbench.best_settings(tmp_path).groupby("figure").overall.agg(["mean", "size"])
    assert (means["size"] == 8).all()
    assert means["mean"]["held out"] == pytest.approx(0.5, abs=0.025)
    assert means["mean"]["in sample"] > 0.55


def test_min_count_is_a_setting_and_a_reference_is_found_on_each_corpus(save, tmp_path):
    for fraction, min_count, score in [(0.5, 1, 0.2), (0.5, 5, 0.3), (1.0, 1, 0.6), (1.0, 5, 0.5)]:
        save(np.full(ITEMS, score), corpus={"fraction": fraction, "min_count": min_count})
        save(np.full(ITEMS, fraction / 10), "other", corpus={"fraction": fraction})
    frame = wordbench.best_settings(tmp_path, embedders="toy", reference="other")
    gains = frame[frame.figure == "held out - reference"].set_index("corpus").overall.to_dict()
    assert gains == pytest.approx({"c,fraction=0.5": 0.25, "c": 0.5})


@pytest.mark.parametrize(("weigh", "expected"), [("kinds", 0.6), ("tasks", 0.5)])
def test_weights_and_seeds(save, tmp_path, weigh, expected):
    for task, kind, score in [("a", "pairs", 0.2), ("b", "pairs", 0.4), ("c", "analogy", 0.9)]:
        for seed, luck in enumerate([-0.1, 0.1]):
            save(np.full(ITEMS, score + luck), task=task, kind=kind, seed=seed)
    assert figures(tmp_path, weigh=weigh)["held out"] == ("toy", expected)


def test_overlapping_data_sets_and_incomplete_settings_are_left_out(save, tmp_path):
    for dim, whole, part in [(1, 0.6, 0.0), (2, 0.5, 1.0)]:
        save(np.full(ITEMS, whole), task="whole", family="f", dim=dim)
        save(np.full(100, part), task="a-part", family="f", dim=dim)
        save(np.full(ITEMS, whole), task="more", dim=dim)
    save(np.ones(ITEMS), task="more", dim=3)
    assert figures(tmp_path)["held out"] == ("best of 2", 0.6)
    notes = " ".join(wordbench.best_settings(tmp_path).attrs["notes"])
    assert "a-part is left out" in notes
    assert "toy:dim=3" in notes


def test_an_effect_has_the_interval_of_a_paired_t_test(save, tmp_path):
    random = np.random.default_rng(1)
    difficulty, response = random.uniform(0.2, 0.5, ITEMS), random.normal(0.05, 0.05, ITEMS)
    for window in range(6):  # repeating the same items must not narrow the interval
        save(difficulty + window / 100, dim=50, window=window)
        save(difficulty + window / 100 + response, dim=100, window=window)
    effect = wordbench.parameter_effects(tmp_path).set_index(["parameter", "value"]).loc["dim", "100"]
    interval = stats.ttest_1samp(response, 0).confidence_interval()
    assert (effect.against, effect.pairs) == ("50", 6)
    assert effect.change == pytest.approx(response.mean())
    assert effect.high - effect.low == pytest.approx(interval.high - interval.low, rel=0.15)


def test_noise_between_seeds_widens_the_interval(save, tmp_path):
    for dim, scores in {1: [0.3, 0.5, 0.4], 2: [0.55, 0.35, 0.45]}.items():
        for seed, score in enumerate(scores):
            save(np.full(ITEMS, score), seed=seed, dim=dim)
    effect = wordbench.parameter_effects(tmp_path).iloc[1]
    welch = stats.ttest_ind([0.55, 0.35, 0.45], [0.3, 0.5, 0.4], equal_var=False).confidence_interval()
    assert (effect.low, effect.high) == pytest.approx(tuple(welch), abs=1e-3)


def test_a_ragged_grid_does_not_confound_parameters(save, tmp_path):
    for dim, window in [(100, 5), (50, 5), (300, 5), (100, 2), (100, 10), (300, 10), (7, 7)]:
        save(np.full(ITEMS, dim / 1000 + window / 100), dim=dim, window=window)
    frame = wordbench.parameter_effects(tmp_path)
    assert {(row.parameter, row.value, row.against): row.change for row in frame.itertuples()} == pytest.approx(
        {("dim", str(dim), "100"): (dim - 100) / 1000 for dim in (50, 100, 300)}
        | {("window", str(window), "5"): (window - 5) / 100 for window in (2, 5, 10)}
    )
    assert "toy:dim=7, toy:window=7" in frame.attrs["notes"][-1]


def test_corpus_and_task_parameters_in_a_table_and_a_plot(save, tmp_path, cli):
    plugin = "$<b>_x^$"
    for fraction in (0.5, 1.0):
        save(np.full(ITEMS, fraction / 5), plugin, task="pairs", kind="pairs", corpus={"fraction": fraction})
        for method, gain in {"add": 0, "mul": 0.07}.items():
            save(np.full(ITEMS, fraction * 0.6 + gain), plugin, method=method, corpus={"fraction": fraction})
    status, out, _ = cli("sweep", tmp_path, "--plot", tmp_path / "plot.svg", "--details", "--format", "json")
    assert status == 0
    rows = [row for row in json.loads(out) if row["value"] != row["against"]]
    assert {(row["parameter"], row["task"]): row["change"] for row in rows} == pytest.approx(
        {
            ("corpus.fraction", "overall"): 0.2,
            ("corpus.fraction", "pairs"): 0.1,
            ("corpus.fraction", "t"): 0.3,
            ("task.method", "t"): 0.07,
        }
    )
    drawn = set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert {plugin, "task.method, against add", "mul", "corpus.fraction, against 0.5", "pairs"} <= drawn


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--effects"], "Run a grid"),
        (["--reference", "toi"], "Did you mean 'toy'"),
        (["--reference", "toy", "--effects"], "--reference is for"),
        (["--plot", "plot.doc"], ".png"),
        (["grid.toml"], "wordbench run grid.toml --out"),
    ],
)
def test_refusals(save, tmp_path, cli, arguments, message):
    save(by_half(0.1, 0.2))
    status, out, err = cli("sweep", tmp_path, *arguments)
    assert (status, out) == (2, "")
    assert message in err
