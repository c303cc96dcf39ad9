from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from wordbench import F1, Mean, Outcomes, Pearson, PluginError, Policy, Spearman, Task
from wordbench.evaluation.resampling import RESAMPLES, _random_numbers, halves, resamples
from wordbench.records.packing import pack, unpack
from wordbench.records.scoring import summarise


def rated(predicted, gold, covered=None, **more):
    covered = np.ones(len(gold)) if covered is None else covered
    return Outcomes(covered, {"predicted": predicted}, {"gold": gold}, **more)


def test_the_generator_is_splitmix64():
    # The first outputs of the reference implementation, for the seed 0.
    assert _random_numbers(3, 0).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


@pytest.mark.parametrize("count", [200, 1200])
@pytest.mark.parametrize("columns", [1, 2])
def test_each_metric_equals_a_library_on_the_resampled_items(count, columns):
    random = np.random.default_rng(count)
    x, y = random.normal(size=(2, count)).round(1)
    counts = {"right": (x > 0) & (y > 0), "said": x > 0, "true": y > 0}
    outcomes = Outcomes(np.ones(count), {"predicted": x + 1e4, **counts}, {"gold": y})
    weights = next(resamples(random.integers(30, size=(count, columns)), random.random(count) < 0.9))
    for metric, expected in [
        (Spearman(""), lambda rows: stats.spearmanr(x[rows], y[rows])[0]),
        (Pearson(""), lambda rows: stats.pearsonr(x[rows], y[rows])[0]),
        (Mean("", "gold"), lambda rows: y[rows].mean()),
        (F1("", predicted="said"), lambda rows: f1_score(y[rows] > 0, x[rows] > 0)),
    ]:
        wanted = [expected(np.arange(count).repeat(column)) for column in weights.counts().T[:3]]
        assert metric.measure(outcomes, weights)[:3] == pytest.approx(wanted)


def test_a_unit_has_the_same_weights_in_a_task_of_any_size():
    small, large = (
        np.hstack([block.dense() for block in resamples(np.arange(count)[:, None], np.ones(count, bool))])
        for count in (10, 5000)
    )
    assert (small == large[:10]).all()
    assert large.shape == (5000, RESAMPLES)
    assert (large.mean(), large.var()) == pytest.approx((1, 1), abs=0.01)


def test_the_halves_share_no_word_pair():
    units = np.array([(a, b) for a in range(20) for b in range(20) if a != b])
    first, second = (set(units[half > 0].ravel()) for half in halves(units, np.ones(len(units), bool)).dense().T)
    assert (len(first), len(second), first & second) == (10, 10, set())


def test_the_halves_average_to_the_score(record, answers):
    scores = record(answers(300)).scores
    assert np.mean(scores.halves) == pytest.approx(0.3)
    assert scores.halves[0] != scores.halves[1]


@pytest.mark.parametrize(("oov", "expected"), [("count", 0.25), ("skip", 0.5), ("common", 0.5)])
def test_unknown_items_count_only_under_count(record, oov, expected):
    outcomes = Outcomes([1, 1, 0, 0], {"merit": [1, 0, 0, 0]}, sections={"odd": [1, 0, 1, 0]})
    scores = record(outcomes, policy=Policy(oov=oov)).scores
    assert (scores.score, scores.sections["odd"].score, scores.items, scores.covered) == (expected, 2 * expected, 4, 2)


@pytest.mark.parametrize("metric", [Spearman("spearman"), Pearson("pearson")])
def test_an_undefined_score_is_none_with_a_reason(record, metric):
    sections = {"unknown": [0, 0, 0, 0, 0, 1], "flat": [1, 1, 1, 0, 0, 0], "empty": [0] * 6}
    outcomes = rated([0.1, 0.1, 0.1, 0.5, 0.9, 0.1], np.arange(6), [1, 1, 1, 1, 1, 0], sections=sections)
    found = record(outcomes, metric=metric).scores.sections
    assert [section.score for section in found.values()] == [None] * 3
    assert found["unknown"].reason == "no item is known"
    assert "undefined" in found["flat"].reason
    for whole in (rated([1, 2, 3], [1, 2, 3], [0, 0, 0]), rated([0.1] * 3, [1, 2, 3]), rated([], [])):
        scores = record(whole, metric=metric).scores
        assert (scores.score, scores.halves, bool(scores.reason)) == (None, (None, None), True)


def test_a_task_may_override_only_score(record):
    @dataclass(frozen=True)
    class Own(Task):
        def run(self, embedding, context): ...

        def score(self, outcomes):
            return 1 - sum(outcomes["error"].tolist()) / len(outcomes)

    errors = np.random.default_rng(0).random(50)
    own = summarise(Own(), Outcomes(np.ones(50), {"error": errors}), Policy())
    plain = record(1 - errors).scores
    assert own.metric == "score"
    assert (own.score, *own.halves) == pytest.approx((plain.score, *plain.halves))
    assert own.unpack_replicates() == pytest.approx(plain.unpack_replicates())


@pytest.mark.parametrize(
    "fault", [{"columns": {"merit": [1, np.nan]}}, {"columns": {"merit": [1]}}, {"labels": ["a"]}, {"units": [0]}]
)
def test_malformed_outcomes_are_refused(fault):
    with pytest.raises(PluginError, match="give"):
        Outcomes(**{"covered": [1, 1], "columns": {}} | fault)


@pytest.mark.parametrize(
    "values", [[], [True, False, True], [-1, 255], [0, 70000], [-(2**31) + 1, 2**31 - 1], [1e-9, 2e-9], [1e30, 0.5]]
)
def test_packing_is_exact_for_whole_and_extreme_numbers(values):
    assert unpack(pack(np.array(values)), len(values)).tolist() == values


def test_packing_keeps_three_digits_of_fractions():
    values = np.random.default_rng(0).uniform(0.001, 1, 500)
    assert unpack(pack(values), 500) == pytest.approx(values, rel=5e-4)
