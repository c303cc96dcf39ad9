"""Chosen words and the offsets between them, on their own first two principal components."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordbench.core.errors import InputError
from wordbench.core.files import atomic_write
from wordbench.core.terminal import printable
from wordbench.embedding.base import Matrix
from wordbench.vectors.search import dense

_SUFFIXES = (".png", ".svg", ".pdf")
_MAX_WORDS = 1_000
_WIDE_FONTS = ("CJK", "WenQuanYi", "PingFang", "Hiragino", "YaHei", "Arial Unicode")
_STRONG, _PLAIN, _ARROW = "#b3402a", "#27567d", "#8a8f98"


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"Cannot draw a plot as {path}. End the name with one of {', '.join(_SUFFIXES)}.")


def project(units: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place, and the share of the variance along each axis. From the rows' dot products, so sparse too."""
    if not 2 <= units.shape[0] <= _MAX_WORDS:
        raise InputError(f"A plot takes from 2 to {_MAX_WORDS:,} words, not {units.shape[0]:,}.")
    dots = dense(units @ units.T).astype(np.float64)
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
    from matplotlib import font_manager, rc_context
    from matplotlib.figure import Figure

    wide = sorted(name for name in font_manager.get_font_names() if any(part in name for part in _WIDE_FONTS))
    style: Any = {"text.parse_math": False, "svg.fonttype": "none", "font.family": ["DejaVu Sans", *wide[:1]]}
    with rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        axes = Figure(figsize=(8, 6), dpi=150, layout="constrained").subplots()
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
        with atomic_write(path) as file:
            axes.figure.savefig(file, format=path.suffix[1:].lower())  # type: ignore[union-attr]
    if path.suffix.lower() != ".svg" and any("missing from" in str(warning.message) for warning in caught):
        logging.getLogger("wordbench").warning(f"No installed font has some letters in {path}. Draw it as .svg.")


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
