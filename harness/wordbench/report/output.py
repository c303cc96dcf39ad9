"""Which format a result takes, and where it goes."""

import shutil
import sys
from pathlib import Path

from wordbench.core.errors import InputError, unknown_name
from wordbench.core.files import atomic_write

_SUFFIXES = {
    ".txt": "table",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".markdown": "markdown",
    ".tex": "latex",
    ".html": "html",
    ".htm": "html",
}


def choose_format(format: str | None, output: Path | None) -> str:
    """The format asked for, or else the one that the file's suffix names. Call it before any long work."""
    if output is not None and output.is_dir():
        raise InputError(f"{output} is a folder. Give -o the name of a file.")
    if format is not None:
        if format.lower() not in _SUFFIXES.values():
            raise unknown_name("format", format, set(_SUFFIXES.values()))
        return format.lower()
    if output is None or not output.suffix:
        return "table"
    if output.suffix.lower() not in _SUFFIXES:
        raise InputError(f"The suffix of {output} names no format. Use one of {', '.join(_SUFFIXES)}, or add --format.")
    return _SUFFIXES[output.suffix.lower()]


def emit(text: str, output: Path | None) -> None:
    """Print `text`, or write it to a file whole or not at all."""
    if output is None:
        sys.stdout.write(text)
        return
    with atomic_write(output) as file:
        file.write(text.encode())


def on_terminal(output: Path | None) -> bool:
    return output is None and sys.stdout.isatty()


def wrap_width(output: Path | None) -> int | None:
    """The terminal's. In a file or a pipe, a row stays one line."""
    return shutil.get_terminal_size().columns if on_terminal(output) else None
