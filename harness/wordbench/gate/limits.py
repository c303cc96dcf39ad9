"""What the gate allows: the `[check]` table of a config, and the options that override it."""

import math
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from wordbench.core.errors import InputError, unknown_name
from wordbench.data.text import read_text

TOLERANCE = 0.005
_Drop = Annotated[float, Meta(ge=0, le=1e12)]
_Share = Annotated[float, Meta(ge=0, le=1)]


class TaskLimits(Struct, frozen=True, forbid_unknown_fields=True):
    tolerance: _Drop | None = None
    coverage_tolerance: _Share | None = None
    minimum: float | None = None


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    tolerance: _Drop = TOLERANCE
    coverage_tolerance: _Share = 0.0
    tasks: dict[str, TaskLimits] = {}

    def allowed_drop(self, task: str) -> float:
        own = self.tasks.get(task, TaskLimits()).tolerance
        return self.tolerance if own is None else own

    def allowed_coverage_drop(self, task: str) -> float:
        own = self.tasks.get(task, TaskLimits()).coverage_tolerance
        return self.coverage_tolerance if own is None else own

    def minimum(self, task: str) -> float | None:
        return self.tasks.get(task, TaskLimits()).minimum

    def require_tasks(self, known: Collection[str]) -> None:
        """A limit on a task that nobody ran would guard nothing."""
        for name in sorted(self.tasks.keys() - known):
            raise InputError(f"A limit names a task that has no records. {unknown_name('task', name, known)}")


def read_limits(config: Path | None, tolerance: float | None, minimums: Mapping[str, float]) -> Limits:
    table = _check_table(config) if config else {}
    _convert(table, f"{config}, table [check]")
    if tolerance is not None:
        table["tolerance"] = tolerance
    for task, minimum in minimums.items():
        table.setdefault("tasks", {}).setdefault(task, {})["minimum"] = minimum
    return _convert(table, "The options of check")


def _check_table(config: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(read_text(config))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{config} is not valid TOML: {error}.") from None
    if "check" not in document:
        raise InputError(f"{config} has no [check] table. Add one, or leave the config out.")
    return document["check"]


def _convert(table: dict[str, Any], source: str) -> Limits:
    try:
        limits = msgspec.convert(msgspec.to_builtins(table, enc_hook=float), Limits)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{source}: {error}. Give tolerance and coverage_tolerance under [check], "
            "and those or minimum under [check.tasks.NAME]."
        ) from None
    for task, own in limits.tasks.items():
        if own.minimum is not None and not math.isfinite(own.minimum):
            raise InputError(f"{source}: the minimum for {task} is {own.minimum}. Give a finite number.")
    return limits
