"""The two ways in which a command fails."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or usage. The message names the file, the line and the cure. Exit status 2."""


class PluginError(RuntimeError):
    """A plugin failed. It costs only its own rows. Exit status 1."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one as a suggestion."""
    choices = sorted(known)
    if close := difflib.get_close_matches(name.lower(), choices, n=1):
        return InputError(f"Unknown {what} {name!r}. Did you mean {close[0]!r}?")
    return InputError(f"Unknown {what} {name!r}. The choices are: {', '.join(choices) or 'none'}.")
