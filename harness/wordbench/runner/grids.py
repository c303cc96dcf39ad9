"""A list of values makes a grid."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

from wordbench.core.errors import InputError
from wordbench.core.limits import MAX_GRID_JOBS
from wordbench.core.plugin import format_value
from wordbench.core.registry import Spec


def refuse_large_grid(jobs: int) -> None:
    if jobs > MAX_GRID_JOBS:
        raise InputError(f"The grid has {jobs:,} jobs, and the limit is {MAX_GRID_JOBS:,}. List fewer values or seeds.")


def grid_size(table: Mapping[str, Any]) -> int:
    return math.prod(len(values) for values in table.values() if isinstance(values, list | range))


def expand(table: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Every combination of the values. One that is listed twice counts once."""
    axes = {name: values if isinstance(values, list | range) else [values] for name, values in table.items()}
    for name, values in axes.items():
        if not values:
            raise InputError(f"{name} is an empty list. Give it a value, or leave it out.")
    refuse_large_grid(grid_size(table))
    axes = {name: list({format_value(value): value for value in values}.values()) for name, values in axes.items()}
    return [dict(zip(axes, point, strict=True)) for point in itertools.product(*axes.values())]


def variants(table: Mapping[str, Any], spec: Spec, plugin: type, stem: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The name to show and the parameters of each point of a table whose `use` is `spec`."""
    name, axes = table.get("name"), {key: values for key, values in table.items() if key not in ("use", "name")}
    for point in expand(axes):
        varied = {key: value for key, value in point.items() if isinstance(axes[key], list | range)}
        given = {key.replace("-", "_"): value for key, value in (spec.bound_to(plugin) | point).items()}
        yield spell(name, varied) if name else spell(stem, spec.parameters | point), given


def spell(name: str, parameters: Mapping[str, Any]) -> str:
    """A name with parameters, as it would be typed."""
    listed = ",".join(f"{key}={format_value(value)}" for key, value in parameters.items())
    return f"{name}{',' if ':' in name and '.py:' not in name else ':'}{listed}" if listed else name
