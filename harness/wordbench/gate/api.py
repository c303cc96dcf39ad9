"""`check` and `compare`, for Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordbench.core.errors import InputError, unknown_name
from wordbench.gate import summary
from wordbench.gate.check import Check
from wordbench.gate.compare import PARTS, TOP, Comparison
from wordbench.gate.sides import load_sides
from wordbench.records.folder import Location

if TYPE_CHECKING:
    from pandas import DataFrame


def check(
    baseline: Location,
    candidate: Location,
    *,
    config: Location | None = None,
    tolerance: float | None = None,
    minimums: Mapping[str, float] | None = None,
    junit: Location | None = None,
    markdown: Location | None = None,
    accept: bool = False,
) -> "DataFrame":
    """The gate's finding on each embedder and task. The candidate has passed if `frame["passed"].all()`.

    Raises `InputError` if the baseline is missing, holds a task that the candidate lacks, or is not comparable.
    """
    from pandas import DataFrame

    gate = Check(
        Path(baseline), Path(candidate), _path(config), tolerance, minimums or {}, _path(junit), _path(markdown), accept
    )
    return DataFrame(summary.rows(gate.run()))


def assert_no_regression(
    baseline: Location,
    candidate: Location,
    *,
    config: Location | None = None,
    tolerance: float | None = None,
    minimums: Mapping[str, float] | None = None,
) -> None:
    """Raise `AssertionError`, with the gate's report, if the candidate does not pass."""
    __tracebackhide__ = True  # pytest then points at the caller
    findings = Check(Path(baseline), Path(candidate), _path(config), tolerance, minimums or {}).run()
    if not all(finding.passed for finding in findings):
        raise AssertionError(f"{summary.headline(findings)}\n\n{summary.render(findings, 'table')}")


def compare(a: Any, b: Any, tasks: Any = None, *, show: str = "scores", top: int = TOP, **settings: Any) -> "DataFrame":
    """How `b` differs from `a`. Each is a folder of records, a record, or anything that `run` takes as an embedder.

    `show` picks the table: "scores", "items" or "neighbors". `top` is how many items (for each task and direction) or
    words it lists. `settings` are those of `run`, with three seeds by default.
    """
    from pandas import DataFrame

    if show not in PARTS:
        raise unknown_name("table", show, PARTS)
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    table = Comparison(*load_sides(a, b, settings | {"tasks": tasks}), top).table(show)
    frame = DataFrame(table.rows, columns=table.columns)
    frame.attrs["notes"] = table.notes
    return frame


def _path(location: Location | None) -> Path | None:
    return None if location is None else Path(location)
