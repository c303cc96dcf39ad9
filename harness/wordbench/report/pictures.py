"""Drawing a matplotlib figure into a file."""

import contextlib
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wordbench.core.errors import InputError
from wordbench.core.files import atomic_write

_SUFFIXES = (".png", ".svg", ".pdf")
_WIDE_FONTS = ("CJK", "WenQuanYi", "PingFang", "Hiragino", "YaHei", "Arial Unicode")


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"Cannot draw a plot as {path}. End the name with one of {', '.join(_SUFFIXES)}.")


@contextlib.contextmanager
def picture(path: Path, width: float, height: float) -> Iterator[Any]:
    """A figure, in inches, that is saved on leaving. Its labels are plain text, in any script that has a font."""
    from matplotlib import font_manager, rc_context
    from matplotlib.figure import Figure

    wide = sorted(name for name in font_manager.get_font_names() if any(part in name for part in _WIDE_FONTS))
    fonts = {"font.family": ["DejaVu Sans", *wide[:1]], "font.size": 9}
    style: Any = {"text.parse_math": False, "svg.fonttype": "none", **fonts}
    with rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = Figure(figsize=(width, height), dpi=150, layout="constrained")
        yield figure
        with atomic_write(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower())
    if path.suffix.lower() != ".svg" and any("missing from" in str(warning.message) for warning in caught):
        logging.getLogger("wordbench").warning(f"No installed font has some letters in {path}. Draw it as .svg.")
