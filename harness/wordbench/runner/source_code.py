"""A digest of the code behind a plugin, so that editing it invalidates what it left in the cache."""

import dataclasses
import functools
import importlib.metadata
import inspect
import re
import secrets
import sys
from pathlib import Path

import psutil

from wordbench.core.errors import PluginError
from wordbench.core.files import digest, digest_files
from wordbench.core.neighbours import local_imports
from wordbench.core.registry import FILE_MODULE_PREFIX
from wordbench.embedding.base import Pretrained

_HARNESS = Path(__file__).parent.parent
_FILE_MODULE = re.compile(FILE_MODULE_PREFIX + "[0-9a-f]{32}")


@functools.cache
def wordbench_version() -> str:
    return importlib.metadata.version("wordbench")


def code_digest(plugin: type) -> str:
    """Asked afresh for each run, because a notebook may reload a module between two."""
    _require_declared_parameters(plugin)
    return _class_digest(plugin, tuple(map(_saved_at, _own_files(plugin))))


@functools.cache
def _class_digest(plugin: type, saved_at: tuple[float, ...]) -> str:
    # Nothing vouches for a notebook's class, or for one that a function made from the values in its closure.
    if "<locals>" in plugin.__qualname__ or None in map(_file_of, _modules(plugin)):
        return secrets.token_hex()
    texts_run = sorted(filter(_FILE_MODULE.fullmatch, _modules(plugin)))  # such a name is a digest of its text
    return digest(plugin.__qualname__, texts_run, _loaded_digest(_own_files(plugin)), _harness_digest())


def _modules(plugin: type) -> set[str]:
    names = {base.__module__ for base in plugin.__mro__}
    return {name for name in names if name.partition(".")[0] not in ("wordbench", "builtins", "abc", "typing")}


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).absolute() if file and Path(file).is_file() else None


@functools.cache
def _own_files(plugin: type) -> list[Path]:
    """All of the plugin's package; or its one file, and the neighbours that this imports."""
    files: set[Path] = set()
    for name in _modules(plugin):
        top = _file_of(name.partition(".")[0])
        if top and top.name == "__init__.py" and not _FILE_MODULE.fullmatch(name):
            files.update(top.parent.rglob("*.py"))
        elif (file := _file_of(name)) and "." in name:  # in a package that has no __init__.py
            files.update(file.parents[min(name.count("."), len(file.parents)) - 1].rglob("*.py"))
        elif file:
            files.update(local_imports(file).values(), () if _FILE_MODULE.fullmatch(name) else [file])
    return sorted(files)


@functools.cache
def _harness_digest() -> str:
    return _loaded_digest(sorted(_HARNESS.rglob("*.py")))


def _saved_at(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except OSError:
        return 0


def _loaded_digest(files: list[Path]) -> str:
    files = [file for file in files if file.is_file()]
    # A file saved since this process began may not be the code that is running.
    started = psutil.Process().create_time() + 1
    return secrets.token_hex() if any(_saved_at(file) > started for file in files) else digest_files(files)


@functools.cache
def _require_declared_parameters(plugin: type) -> None:
    """A setting that is no dataclass field is in no key, so the cache would answer for another value of it."""
    for base in plugin.__mro__:
        if "__dataclass_fields__" in vars(base) or not dataclasses.is_dataclass(base):
            continue
        own_init = "__init__" in vars(base) and not issubclass(plugin, Pretrained)  # which has a fingerprint
        if own_init or any("ClassVar" not in str(kind) for kind in inspect.get_annotations(base).values()):
            raise PluginError(
                f"{base.__name__} has settings that wordbench cannot see. "
                "Put @dataclass(frozen=True) above it, and make each a field such as `dim: int = 100`"
            )
