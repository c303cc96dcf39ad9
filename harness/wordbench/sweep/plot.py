"""A panel for each parameter: the change in score at each of its values."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordbench.core.terminal import printable
from wordbench.report.pictures import picture
from wordbench.sweep.effects import OVERALL, Effect

_PANELS_ACROSS = 4
_MARKERS = "s^vD"  # with the ten colours, they tell forty tasks apart


def draw_effects(effects: Sequence[Effect], path: Path) -> None:
    panels: dict[tuple[str, str], list[Effect]] = defaultdict(list)
    for effect in effects:
        panels[effect.embedder, effect.parameter].append(effect)
    tasks = sorted({effect.task for effect in effects} - {OVERALL})
    styles = {OVERALL: {"color": "black", "marker": "o", "linewidth": 2, "zorder": 3}} | {
        task: {"color": f"C{at % 10}", "marker": _MARKERS[at // 10 % len(_MARKERS)], "linewidth": 1}
        for at, task in enumerate(tasks)
    }
    down = math.ceil(len(panels) / _PANELS_ACROSS)
    across = math.ceil(len(panels) / down)
    with picture(path, 2 + 3 * across, 0.3 + 2.7 * down) as figure:
        legend: dict[str, Any] = {}
        for place, panel in enumerate(panels.values()):
            legend |= _draw_panel(figure.add_subplot(down, across, place + 1), panel, styles)
        figure.supylabel("change in score, with 95% interval", fontsize=9)
        figure.legend(list(legend.values()), list(map(printable, legend)), loc="outside right upper", frameon=False)


def _draw_panel(axes: Any, effects: Sequence[Effect], styles: dict[str, Any]) -> dict[str, Any]:
    """Returns each task's line, for the legend."""
    values = list(dict.fromkeys(effect.value for effect in effects))
    tasks, lines = list(dict.fromkeys(effect.task for effect in effects)), {}
    for at, task in enumerate(tasks):
        points = [(values.index(e.value), e.change, e.low, e.high) for e in effects if e.task == task]
        places, change, low, high = np.array(points, float).T
        shift = 0.3 * (at - (len(tasks) - 1) / 2) / len(tasks)  # so that the intervals do not hide each other
        lines[task] = axes.errorbar(places + shift, change, (change - low, high - change), markersize=4, **styles[task])
    axes.axhline(0, color="0.7", linewidth=0.8, zorder=0)
    crowded = sum(map(len, values)) > 32
    axes.set_xticks(range(len(values)), list(map(printable, values)), rotation=30 * crowded)
    first = effects[0]
    axes.set(title=printable(first.embedder), xlabel=printable(f"{first.parameter}, against {first.against}"))
    axes.set_xlim(-0.4, len(values) - 0.6)
    axes.spines[["top", "right"]].set_visible(False)
    return lines
