"""Chosen words and the offsets between them, on their own first two principal components."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordbench.core.errors import InputError
from wordbench.core.terminal import printable
from wordbench.embedding.base import Matrix
from wordbench.embedding.geometry import all_dots
from wordbench.report.pictures import picture

_MAX_WORDS = 1_000
_STRONG, _PLAIN, _ARROW = "#b3402a", "#27567d", "#8a8f98"


def project(units: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place, and the share of the variance along each axis. From the rows' dot products, so sparse too."""
    if not 2 <= units.shape[0] <= _MAX_WORDS:
        raise InputError(f"A plot takes from 2 to {_MAX_WORDS:,} words, not {units.shape[0]:,}.")
    dots = all_dots(units, units).astype(np.float64)
    spreads, axes = np.linalg.eigh(dots - dots.mean(axis=0) - dots.mean(axis=1)[:, None] + dots.mean())
    spreads = spreads[::-1].clip(0)
    places = axes[:, ::-1][:, :2] * np.sqrt(spreads[:2])
    return places * np.where(places[0] > 0, -1, 1), spreads[:2] / (spreads.sum() or 1)


def draw(
    path: Path,
    words: Sequence[str],
    places: np.ndarray,
    shares: np.ndarray,
    arrows: Sequence[tuple[int, int]],
    marked: Sequence[str],
) -> None:
    with picture(path, 8, 6) as figure:
        axes = figure.subplots()
        colours = [_STRONG if word in marked else _PLAIN for word in words]
        axes.scatter(places[:, 0], places[:, 1], s=16, c=colours, zorder=2)
        for start, end in arrows:
            shape = {"arrowstyle": "-|>", "color": _ARROW, "shrinkA": 4, "shrinkB": 4}
            axes.annotate("", tuple(places[end]), tuple(places[start]), arrowprops=shape)
        axes.set(xlabel=f"first component ({shares[0]:.0%} of variance)", ylabel=f"second component ({shares[1]:.0%})")
        axes.set_aspect("equal", "datalim")
        axes.margins(0.12)
        axes.spines[["top", "right"]].set_visible(False)
        _label(axes, words, places, colours, arrows)


def _label(
    axes: Any, words: Sequence[str], places: np.ndarray, colours: Sequence[str], arrows: Sequence[tuple[int, int]]
) -> None:
    """Put each word at the corner of its point where it covers the fewest words, points and arrows."""
    from matplotlib.transforms import Bbox

    axes.figure.draw_without_rendering()
    spots = np.vstack([places, *(np.linspace(places[start], places[end], 20) for start, end in arrows)])
    taken = [Bbox([spot - 2, spot + 2]) for spot in axes.transData.transform(spots)]
    for word, place, colour in zip(words, places, colours, strict=True):
        label = axes.annotate(printable(word), place, (0, 0), textcoords="offset points", color=colour, fontsize=9)

        def overlaps(corner: tuple[int, int], label: Any = label) -> int:
            across, up = corner
            label.set(position=(3 * across, 2 * up), ha="left" if across > 0 else "right")
            label.set(va="bottom" if up > 0 else "top")
            return label.get_window_extent().count_overlaps(taken)

        overlaps(min([(1, 1), (1, -1), (-1, 1), (-1, -1)], key=overlaps))
        taken.append(label.get_window_extent())
