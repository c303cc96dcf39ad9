"""Reading a TOML config. Its paths start from its own folder."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from wordbench.core.errors import InputError
from wordbench.core.registry import parse_spec
from wordbench.corpus.named import NAMED
from wordbench.data.catalogue import data_sets


def read_config(path: Path) -> dict[str, Any]:
    if not path.is_file() and (shipped := Path(__file__).with_name("configs") / f"{path.name}.toml").is_file():
        path = shipped
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"There is no config file {path}. To train on a text, write --corpus {path}.") from None
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(f"{path} is not a TOML config: {error}. To train on a text, write --corpus PATH.") from None
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = key.replace("-", "_").lower()
        name = "corpora" if name == "corpus" else name
        if name in values:
            raise InputError(f"{path} gives {key!r} twice, in two spellings. Keep one.")
        if name in ("corpora", "embedders", "tasks"):
            value = _entries(path, name, value if isinstance(value, list) else [value])
        elif name in ("out", "words") and isinstance(value, str):
            value = _from(path.parent, value)
        values[name] = value
    values.pop("check", None)  # the limits of `wordbench check`
    return values


def _entries(path: Path, name: str, entries: list[Any]) -> list[Any]:
    if not entries or not all(isinstance(entry, str if name == "corpora" else str | dict) for entry in entries):
        raise InputError(f"{path}: {name} must be a name or a list of names.")
    if name == "corpora":
        return [entry if entry in NAMED else _from(path.parent, entry) for entry in dict.fromkeys(entries)]
    found: list[Any] = []
    for entry in entries:
        found += [_spec_beside(path.parent, entry)] if isinstance(entry, str) else _tables(path, name, entry)
    return found


def _tables(path: Path, name: str, table: dict[str, Any]) -> list[dict[str, Any]]:
    """A table for each plugin that `use` lists."""
    uses: list[Any] = table["use"] if isinstance(table.get("use"), list) else [table.get("use")]
    if not uses or not all(isinstance(use, str) for use in uses):
        raise InputError(f'{path}: each [[{name}]] must say what it runs, as in use = "NAME".')
    for use in uses:
        for key in sorted(table.keys() & parse_spec(use).parameters.keys()):
            raise InputError(f"{path} gives {key!r} twice: in {use!r}, and beside it. Keep one.")
    parameters = {key: _value_beside(path.parent, value, key in ("data", "model")) for key, value in table.items()}
    return [parameters | {"use": _spec_beside(path.parent, use)} for use in uses]


def _from(folder: Path, path: str) -> str:
    return str(folder / os.path.expanduser(path))  # noqa: PTH111  # unlike Path.expanduser, it never raises


def _spec_beside(folder: Path, spec: str) -> str:
    """`name:argument,key=value`, in which each part may be a path."""
    parts = re.split(r"(:(?:[\w-]+=)?|,\s*[\w-]+=)", spec)
    argument = 4 if parts[0].endswith(".py") else 2  # after file.py:Class, or after a name
    for at in range(0, len(parts), 2):
        parts[at] = _value_beside(folder, parts[at], is_argument=at == argument and parts[at - 1] == ":")
    return "".join(parts)


def _value_beside(folder: Path, value: Any, is_argument: bool) -> Any:
    """A plain word is a name or a choice, even if a file has that name, unless a path is what is asked for."""
    if isinstance(value, list):
        return [_value_beside(folder, each, is_argument) for each in value]
    if not isinstance(value, str) or not value or value in data_sets():
        return value
    path = _from(folder, value)
    looks_like_path = any(mark in value for mark in "./\\")
    is_path = os.path.exists(path) if is_argument else looks_like_path and os.path.isfile(path)  # noqa: PTH110, PTH113
    return path if is_path else value
