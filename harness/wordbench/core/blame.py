"""Saying where a plugin went wrong."""

import traceback
from pathlib import Path

_HARNESS = Path(__file__).parent.parent


def describe_error(error: BaseException) -> str:
    """The error, with the plugin's own last line before it: the very last is often deep inside a library."""
    frames = traceback.extract_tb(error.__traceback__)
    foreign = [frame for frame in frames if not _is_machinery(Path(frame.filename))]
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, SyntaxError) or not frames:  # it names its own line
        return text
    home = Path((foreign or frames)[0].filename).parent
    place = [frame for frame in foreign or frames if Path(frame.filename).is_relative_to(home)][-1]
    return f"{text} ({Path(place.filename).name}, line {place.lineno})"


def _is_machinery(file: Path) -> bool:
    standard = file.is_relative_to(Path(traceback.__file__).parent) and "site-packages" not in file.parts
    return standard or file.is_relative_to(_HARNESS) or file.name.startswith("<")
