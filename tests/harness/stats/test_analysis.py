import numpy as np
import pytest
from scipy import stats

from wordbench import InputError, Mean, Outcomes, Policy, Spearman
from wordbench.stats.analysis import Analysis
from wordbench.stats.correlation import rank_correlation
from wordbench.stats.estimate import Estimate, difference, holm


@pytest.mark.parametrize("right", [0, 37, 500, 1000])
def test_an_accuracy_has_wilsons_interval_even_at_the_ends(record, right):
    estimate = Estimate.of([record(np.random.default_rng(0).permutation(1000) < right)])
    low, high = stats.binomtest(right, 1000).proportion_ci(method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx((low, high), abs=0.06 * (high - low))


def test_a_perfect_correlation_keeps_a_width(record):
    outcomes = Outcomes(np.ones(10), {"predicted": np.arange(10)}, {"gold": np.arange(10)})
    estimate = Estimate.of([record(outcomes, metric=Spearman("spearman"))])
    assert estimate.low < 0.9 < estimate.high == 1


def test_one_item_decides_nothing(record):
    wrong, right = (Estimate.of([record([merit])]) for merit in (0, 1))
    assert (right.low, right.high) == (0, 1)
    assert difference(wrong, right) == (1, None, None, 1)
    assert Estimate.of([record([7.5], metric=Mean("size"))]).low is None


def test_a_difference_agrees_with_the_paired_t_test(record):
    random = np.random.default_rng(1)
    first = random.normal(size=500)
    second = first + random.normal(0.02, 0.2, 500)
    found = difference(Estimate.of([record(first)]), Estimate.of([record(second)]))
    low, high = stats.ttest_rel(second, first).confidence_interval()
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.06 * (high - low))


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_neighbours_that_noise_cannot_separate_are_tied(record, answers):
    rights = {"second": 597, "best": 600, "twin": 600, "fourth": 588, "last": 300}
    standings = Analysis([record(answers(right), name) for name, right in rights.items()]).standings("task")
    assert standings.groups == [["best", "twin", "second"], ["fourth"], ["last"]]
    assert [tuple(place) for place in standings.places.values()] == [
        (1, 1, 3, True, (0,)),
        (1, 1, 3, True, (0,)),
        (3, 1, 3, True, (0,)),
        (4, 4, 4, False, (1,)),
        (5, 5, 5, False, (2,)),
    ]


def test_ties_do_not_chain(record, answers):
    standings = Analysis([record(answers(right), str(right)) for right in (608, 604, 600)]).standings("task")
    assert standings.groups == [["608", "604"], ["604", "600"]]
    assert standings.places["604"].groups == (0, 1)


def test_kinds_weigh_equally_and_a_family_counts_once(record, answers):
    records = [
        record(answers(100), task="whole", kind="similarity", family="whole"),
        record(answers(300), task="half", kind="similarity", family="whole"),
        record(answers(600), task="other", kind="similarity"),
        record(answers(900), task="analogy", kind="analogy"),
        record(answers(0), task="bias", kind="bias", ranked=False),
    ]
    assert Analysis(records).overall.estimates["model"].score == pytest.approx(((0.2 + 0.6) / 2 + 0.9) / 2)


def test_an_incomplete_row_has_no_overall_score(record, answers):
    records = [record(answers(900), name, "easy") for name in ("complete", "skipped", "failed")]
    records += [record(answers(100), "complete", "hard"), record(answers(0), "failed", "hard", covered=np.zeros(1000))]
    analysis = Analysis(records)
    assert list(analysis.overall.places) == ["complete"]
    assert analysis.missing("skipped") == analysis.missing("failed") == ["hard"]
    assert Analysis([record(answers(1), ranked=False)]).overall.places == {}


def test_the_overall_score_allows_for_seeds_that_only_some_tasks_have(record, answers):
    records = [record(answers(100 + 100 * seed), task="a", seed=seed) for seed in range(3)]
    overall = Analysis([*records, record(answers(800), task="b", seed=0)]).overall.estimates["model"]
    assert overall.score == pytest.approx(0.5)
    assert overall.high - overall.low > 0.2


def test_different_data_or_policies_are_never_mixed(record, answers):
    with pytest.raises(InputError, match=r"oov=count.*oov=skip"):
        Analysis([record(answers(1)), record(answers(1), "other", "elsewhere", policy=Policy(oov="skip"))])
    with pytest.raises(InputError, match="different data"):
        Analysis([record(answers(1)), record(answers(1), "other", data="edited")])


def test_namesakes_get_rows_of_their_own_and_a_copy_counts_once(record, answers):
    old, new = (record(answers(right), seed=seed, vectors=right) for seed, right in enumerate((100, 900)))
    rows = Analysis([old, old, new]).rows
    assert [(len(row.cells["task"].records), row.estimate("task").score) for row in rows.values()] == [
        (1, 0.1),
        (1, 0.9),
    ]


def test_intrinsic_against_extrinsic_equals_scipy(record, answers):
    inner, outer = [100, 200, 200, 400, 500, 600], [300, 100, 500, 400, 900, 700]
    records = [record(answers(right), str(row), "inner") for row, right in enumerate([*inner, 5])]
    records += [record(answers(right), str(row), "outer", extrinsic=True) for row, right in enumerate(outer)]
    analysis = Analysis(records)
    found = analysis.correlation(analysis.ranked_tasks(False), analysis.ranked_tasks(True))
    assert (found.rho, found.embedders) == (pytest.approx(stats.spearmanr(inner, outer)[0]), 6)
    assert found.low < found.rho < found.high


def test_a_correlation_of_few_embedders_claims_little():
    assert rank_correlation([1, 2, 3], [1, 2, 3]).rho is None
    assert rank_correlation([1, 2, 3, 4], [1, 1, 1, 1]).rho is None
    assert rank_correlation([1, 2, 3, 4], [1, 2, 3, 4]).low < 0
