"""The gate's decision on each task."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wordbench.core.errors import InputError
from wordbench.gate.limits import Limits
from wordbench.gate.noise import Evidence, weigh_drops
from wordbench.gate.pairing import Pair, Pairing, Unpaired
from wordbench.records.folder import read_labels
from wordbench.records.record import Record
from wordbench.report.figures import listed
from wordbench.stats.analysis import Cell
from wordbench.stats.estimate import difference

ITEMS_SHOWN = 10
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Finding:
    """One embedder on one task."""

    embedder: str
    task: str
    metric: str
    verdict: str  # regressed, ok, new, unranked or accepted
    baseline: float | None
    candidate: float | None
    baseline_coverage: float | None
    coverage: float
    tolerance: float
    minimum: float | None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None  # that noise alone gives such a drop on this task
    reasons: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)  # those that lost most

    @property
    def passed(self) -> bool:
        return not self.reasons


def judge(
    baseline: Sequence[Record], candidate: Sequence[Record], limits: Limits, folders: Sequence[Path] = ()
) -> list[Finding]:
    """A finding for every embedder and task of the candidate. `folders` may hold the items' labels."""
    pairing = Pairing(baseline, candidate)
    if pairing.only_first:
        raise _unchecked(pairing)
    limits.require_tasks({pair.task for pair in pairing.pairs} | {new.task for new in pairing.only_second})
    evidence = weigh_drops(pairing.pairs)
    findings = [_judge_pair(pair, evidence.get(pair), limits, folders) for pair in pairing.pairs]
    return findings + [_judge_new(new, limits) for new in pairing.only_second]


def _judge_pair(pair: Pair, evidence: Evidence | None, limits: Limits, folders: Sequence[Path]) -> Finding:
    before, after = pair.first.estimate, pair.second.estimate
    tolerance, minimum = limits.allowed_drop(pair.task), limits.minimum(pair.task)
    change = low = high = None
    reasons = []
    if before and after:
        change, low, high, _ = difference(before, after)
        if evidence and evidence.beyond_noise and -change > tolerance + _ROUNDING:
            reasons.append(
                f"{pair.first.metric} fell by {-change:.3f}, from {before.score:.3f} to {after.score:.3f}: "
                f"beyond the tolerance of {tolerance:g} and beyond noise ({evidence.beyond_noise})"
            )
    elif before:
        reasons.append(f"it scored {before.score:.3f} and now has no score, as {pair.second.reason}")
    if (fall := pair.first.coverage - pair.second.coverage) > limits.allowed_coverage_drop(pair.task) + _ROUNDING:
        reasons.append(
            f"coverage fell from {pair.first.coverage:.2%} to {pair.second.coverage:.2%}, "
            f"by {fall * pair.first.items:,.0f} of {pair.first.items:,} items"
        )
    reasons += _below_minimum(pair.second, minimum)
    worst = pair.items(read_labels(folders, pair.info.key), worse=True, count=ITEMS_SHOWN) if reasons else []
    standing = "new" if not before else "ok" if pair.info.ranked else "unranked"
    return Finding(
        embedder=pair.second_name,
        task=pair.task,
        metric=pair.first.metric,
        verdict="regressed" if reasons else standing,
        baseline=before.score if before else None,
        candidate=after.score if after else None,
        baseline_coverage=pair.first.coverage,
        coverage=pair.second.coverage,
        tolerance=tolerance,
        minimum=minimum,
        change=change,
        low=low,
        high=high,
        p=evidence.p if evidence else None,
        reasons=reasons,
        items=[item.describe() for item in worst],
    )


def _judge_new(new: Unpaired, limits: Limits) -> Finding:
    reasons = _below_minimum(new.cell, limits.minimum(new.task))
    return Finding(
        embedder=new.embedder,
        task=new.task,
        metric=new.cell.metric,
        verdict="regressed" if reasons else "new",
        baseline=None,
        candidate=new.cell.estimate.score if new.cell.estimate else None,
        baseline_coverage=None,
        coverage=new.cell.coverage,
        tolerance=limits.allowed_drop(new.task),
        minimum=limits.minimum(new.task),
        reasons=reasons,
    )


def _below_minimum(cell: Cell, minimum: float | None) -> list[str]:
    if minimum is None or (cell.estimate and cell.estimate.score >= minimum - _ROUNDING):
        return []
    found = f"{cell.metric} is {cell.estimate.score:.4f}" if cell.estimate else "there is no score"
    return [f"{found}, and the minimum is {minimum:g}"]


def _unchecked(pairing: Pairing) -> InputError:
    missing = [f"{each.embedder} on {each.task}" for each in pairing.only_first]
    others = ", ".join(list(dict.fromkeys(each.embedder for each in pairing.only_second))[:5])
    hint = (
        "" if pairing.rows else f" Where a side holds several embedders they are matched by name, and it has {others}."
    )
    return InputError(
        f"The candidate has no result for {listed(missing, 5)}.{hint} "
        "Run all that the baseline holds, or replace it with --accept."
    )
