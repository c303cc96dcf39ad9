"""Data with a known truth, drawn many times over. `pytest -s` prints the rates that docs/statistics.md quotes."""

import math

import numpy as np
import pytest
from scipy import special

from wordbench import Outcomes, Ratio, Spearman
from wordbench.stats.analysis import Analysis
from wordbench.stats.correlation import rank_correlation
from wordbench.stats.estimate import Estimate, difference

TRIALS = 1000


def rate(request, trial, trials=TRIALS):
    random = np.random.default_rng(0)
    share = np.mean([trial(random) for _ in range(trials)])
    print(f"\n{request.node.name}: {share:.1%} of {trials}")
    return share


def covers(records, truth):
    estimate = Estimate.of(records)
    return estimate.low <= truth <= estimate.high


def correlated(random, count, r):
    gold = random.normal(size=count)
    return r * gold + math.sqrt(1 - r * r) * random.normal(size=count), gold


def spearman_of_normals(r):
    return 6 / math.pi * math.asin(r / 2)


def seeds_of(record, random, difficulty, seeds, seed_noise, name="model", task="task"):
    """Items of a fixed difficulty, some of which each seed flips. The true accuracy is one half."""
    return [
        record(difficulty + 0.3 * random.normal(size=len(difficulty)) < shift, name, task, seed=seed)
        for seed, shift in enumerate(seed_noise * random.normal(size=seeds))
    ]


@pytest.mark.parametrize(("count", "truth"), [(64, 0.5), (200, 0.95), (1000, 0.02), (1000, 0.7)])
def test_accuracy_is_covered(request, record, count, truth):
    assert 0.93 <= rate(request, lambda random: covers([record(random.random(count) < truth)], truth)) <= 0.97


def test_a_skewed_mean_is_covered(request, record):
    assert 0.93 <= rate(request, lambda random: covers([record(random.beta(1, 3, 225))], 0.25)) <= 0.97


def test_a_ratio_over_sentences_is_covered(request, record):
    def trial(random):
        tokens = random.geometric(0.08, 300)
        right = random.binomial(tokens, random.beta(8, 2, 300))
        outcomes = Outcomes(np.ones(300), {"right": right}, {"tokens": tokens})
        return covers([record(outcomes, metric=Ratio("accuracy", "right", "tokens"))], 0.8)

    assert 0.93 <= rate(request, trial) <= 0.97


@pytest.mark.parametrize(("count", "r"), [(30, 0.7), (65, 0.85), (353, 0.6), (999, 0.3)])
def test_spearman_is_covered(request, record, count, r):
    def trial(random):
        predicted, gold = correlated(random, count, r)
        outcomes = Outcomes(np.ones(count), {"predicted": predicted}, {"gold": gold})
        return covers([record(outcomes, metric=Spearman("spearman"))], spearman_of_normals(r))

    assert 0.93 <= rate(request, trial) <= 0.97


@pytest.mark.parametrize("by_pair", [True, False])
def test_analogies_are_covered_only_when_word_pairs_are_the_units(request, record, by_pair):
    pairs = range(30)
    units = np.array([(30 * part + a, 30 * part + b) for part in range(3) for a in pairs for b in pairs if a != b])

    def trial(random):
        ease = random.normal(size=90)
        right = 0.6 * ease[units[:, 0]] + ease[units[:, 1]] + 0.5 * random.normal(size=len(units)) > 0.5
        outcomes = Outcomes(np.ones(len(units)), {"merit": right}, units=units if by_pair else None)
        return covers([record(outcomes)], special.ndtr(-0.5 / math.sqrt(0.36 + 1 + 0.25)))

    if by_pair:
        assert 0.93 <= rate(request, trial) <= 0.97
    else:
        assert rate(request, trial, 200) < 0.5


# The standard error of the items is 0.05 in these units, so the seeds add nothing, as much, or twice as much.
# Cases near an edge of the range need more trials to show which side they are on.
@pytest.mark.parametrize(
    ("seeds", "seed_noise", "trials"),
    [(2, 0, 1000), (2, 0.05, 1000), (2, 0.1, 3000), (3, 0, 1000), (3, 0.1, 1000), (5, 0.05, 1000)],
)
def test_a_mean_over_seeds_is_covered(request, record, seeds, seed_noise, trials):
    def trial(random):
        return covers(seeds_of(record, random, random.normal(size=600), seeds, seed_noise), 0.5)

    assert 0.93 <= rate(request, trial, trials) <= 0.97


@pytest.mark.parametrize(("seeds", "least"), [(2, 0.90), (3, 0.93)])
def test_overwhelming_training_noise_needs_three_seeds(request, record, seeds, least):
    def trial(random):
        return covers(seeds_of(record, random, random.normal(size=600), seeds, 0.25), 0.5)

    assert least <= rate(request, trial) <= 0.97


@pytest.mark.parametrize(("seeds", "seed_noise"), [(1, 0), (2, 0.02), (3, 0.05)])
def test_a_paired_test_holds_its_level(request, record, seeds, seed_noise):
    def trial(random):
        difficulty = random.normal(size=300)
        return (
            difference(*(Estimate.of(seeds_of(record, random, difficulty, seeds, seed_noise)) for _ in "ab")).p < 0.05
        )

    assert 0.02 <= rate(request, trial) <= 0.065  # two standard errors of the simulation above 5%


def test_equal_embedders_are_rarely_told_apart_however_many_pairs_there_are(request, record):
    def trial(random):
        difficulty = random.normal(size=300)
        records = [seeds_of(record, random, difficulty, 1, 0, name)[0] for name in "abcdefgh"]
        return len(Analysis(records).standings("task").groups) > 1

    assert rate(request, trial, 400) <= 0.05


def test_the_overall_score_is_covered(request, record):
    def trial(random):
        records = [
            record(random.random(count) < truth, task=task, kind=kind)
            for task, kind, count, truth in [("a", "x", 100, 0.2), ("b", "x", 400, 0.6), ("c", "y", 200, 0.8)]
        ]
        overall = Analysis(records).overall.estimates["model"]
        return overall.low <= 0.6 <= overall.high

    assert 0.93 <= rate(request, trial) <= 0.97


def test_the_detectable_gap_is_found_four_times_in_five(request, record):
    def board(random, gap):
        shared = random.normal(size=400)
        pair = [record(shared + random.normal(size=400) + shift, name) for name, shift in (("a", 0), ("b", gap))]
        return Analysis(pair).standings("task")

    gap = np.mean([board(np.random.default_rng(seed), 0).detectable_gap for seed in range(20)])
    assert 0.75 <= rate(request, lambda random: not board(random, gap).tied("a", "b"), 400) <= 0.85


@pytest.mark.parametrize("embedders", [8, 30])
def test_a_rank_correlation_across_embedders_is_covered(request, embedders):
    def trial(random):
        found = rank_correlation(*correlated(random, embedders, 0.6))
        return found.low <= spearman_of_normals(0.6) <= found.high

    assert 0.93 <= rate(request, trial, 3000) <= 0.97
