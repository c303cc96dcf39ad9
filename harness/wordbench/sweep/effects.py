"""Each parameter's effect, from pairs of settings that differ in it alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordbench.core.errors import InputError
from wordbench.records.record import TaskInfo
from wordbench.report.figures import listed
from wordbench.stats.analysis import Analysis
from wordbench.stats.estimate import Estimate, difference, weighted_mean
from wordbench.sweep.settings import corpus_names, plain_name, setting_of, weighing_note, weights_of

OVERALL = "overall"
Series = dict[str, Estimate]  # by one parameter's value, with all else equal
Pairs = list[tuple[Estimate, Estimate]]


class Effect(NamedTuple):
    embedder: str
    parameter: str
    value: str
    against: str  # the value that it is compared with
    task: str
    pairs: int
    score: float
    change: float
    low: float | None
    high: float | None
    p: float | None


class Trial(NamedTuple):
    """One setting on one data set."""

    data_set: str
    setting: dict[str, str]
    estimate: Estimate


class Effects:
    """A row for each embedder plugin, varied parameter and value: overall and, with `details`, for each task."""

    def __init__(self, analysis: Analysis, weigh: str = "kinds", details: bool = False) -> None:
        self.notes = [
            "A change is the mean over pairs of settings that differ in this parameter alone. low and high are its "
            "95% interval, for the noise of items and, with several seeds, of training. p is not corrected.",
            weighing_note(weigh),
        ]
        self._weigh, self._details = weigh, details
        self._tasks: dict[str, TaskInfo] = {}  # by data set, whose variants are settings
        self.rows: list[Effect] = []
        unpaired = []
        for plugin, trials in sorted(self._trials(analysis).items()):
            for parameter in dict.fromkeys(name for trial in trials for name in trial.setting):
                series = _series(trials, parameter)
                rows = list(self._effects(plugin, parameter, series)) if series else []
                self.rows += rows
                missed = _varied_values(trials, parameter) - {row.value for row in rows}
                unpaired += [f"{plugin}:{parameter}={value}" for value in sorted(missed, key=_natural)]
        if not self.rows:
            raise InputError(
                "No two settings in these records differ in one parameter alone. Run a grid, such as dim = [50, 100]."
            )
        if unpaired:
            self.notes.append(f"Left out, as other parameters changed with them: {listed(unpaired, 8)}.")

    def _trials(self, analysis: Analysis) -> dict[str, list[Trial]]:
        corpora, trials = corpus_names(analysis), defaultdict(list)
        for name in sorted(analysis.ranked_tasks()):
            task = analysis.tasks[name]
            data_set = f"{task.kind} {task.data or plain_name(task)}"
            self._tasks.setdefault(data_set, task)
            for row in analysis.rows.values():
                if estimate := row.estimate(name):
                    trials[row.embedder.plugin].append(Trial(data_set, setting_of(row, task, corpora), estimate))
        return trials

    def _effects(self, plugin: str, parameter: str, series: list[tuple[str, Series]]) -> Iterator[Effect]:
        uses = Counter(value for _, by_value in series for value in by_value)
        values = sorted(uses, key=_natural)
        against = max(values, key=uses.__getitem__)  # the one with the most partners, and of those the lowest
        for value in values:
            pairs: dict[str, Pairs] = defaultdict(list)
            for data_set, by_value in series:
                if value in by_value and against in by_value:
                    pairs[data_set].append((by_value[against], by_value[value]))
            for task, count, before, after in self._means(pairs) if pairs else ():
                change = (0.0, None, None, None) if value == against else difference(before, after)
                yield Effect(plugin, parameter, value, against, task, count, after.score, *change)

    def _means(self, pairs: dict[str, Pairs]) -> Iterator[tuple[str, int, Estimate, Estimate]]:
        """The mean of each side of the pairs, overall and by task."""
        tasks, counts = [self._tasks[data_set] for data_set in pairs], list(map(len, pairs.values()))
        before, after = ([_average([pair[side] for pair in each]) for each in pairs.values()] for side in (0, 1))
        if len(tasks) == 1:
            yield plain_name(tasks[0]), counts[0], before[0], after[0]
            return
        weights = weights_of(tasks, self._weigh)
        yield OVERALL, max(counts), weighted_mean(before, *weights), weighted_mean(after, *weights)
        if self._details:
            yield from zip(map(plain_name, tasks), counts, before, after, strict=True)


def _varied_values(trials: Sequence[Trial], parameter: str) -> set[str]:
    """The values of a parameter on those data sets where it has several."""
    values = defaultdict(set)
    for trial in trials:
        if parameter in trial.setting:
            values[trial.data_set].add(trial.setting[parameter])
    return {value for found in values.values() if len(found) > 1 for value in found}


def _series(trials: Sequence[Trial], parameter: str) -> list[tuple[str, Series]]:
    """The trials that differ in `parameter` alone, with their data set."""
    if not _varied_values(trials, parameter):
        return []
    found: dict[tuple[str, frozenset[tuple[str, str]]], Series] = defaultdict(dict)
    for data_set, setting, estimate in trials:
        if parameter in setting:
            others = frozenset(item for item in setting.items() if item[0] != parameter)
            known = found[data_set, others].setdefault(setting[parameter], estimate)
            if len(estimate.seeds) > len(known.seeds):  # one setting under two names
                found[data_set, others][setting[parameter]] = estimate
    return [(data_set, series) for (data_set, _), series in found.items() if len(series) > 1]


def _average(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of several settings on one task. They met the same items, so averaging does not cancel that noise."""
    seeds = tuple(dict.fromkeys(seed for estimate in estimates for seed in estimate.seeds))
    # Seeds × a setting's own seeds. Its mean stands in for a seed that it lacks.
    picks = [np.array([[own == seed or seed not in e.seeds for own in e.seeds] for seed in seeds]) for e in estimates]
    shares = [pick / pick.sum(axis=1, keepdims=True) for pick in picks]
    return Estimate(
        seeds,
        np.mean([share @ estimate.scores for share, estimate in zip(shares, estimates, strict=True)], axis=0),
        np.mean([share @ estimate.deviations for share, estimate in zip(shares, estimates, strict=True)], axis=0),
        min(estimate.units for estimate in estimates),
        estimates[0].bounds,
    )


def _natural(value: str) -> tuple[float, str]:
    """Words first, then numbers by size."""
    try:
        return float(value), value
    except ValueError:
        return -np.inf, value
