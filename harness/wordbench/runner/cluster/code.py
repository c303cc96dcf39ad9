"""The code behind a job: what has to travel, and what has to be the same on both sides."""

import functools
import io
import site
import sys
import sysconfig
import types
from pathlib import Path
from typing import Any

import cloudpickle

from wordbench.core.files import digest_files
from wordbench.core.neighbours import local_imports
from wordbench.core.registry import CATALOGUES, EMBEDDERS, TASKS, installed

SAME_CODE = "Install the same wordbench and plugins on the scheduler and every worker, and restart them."


class Pickler(cloudpickle.Pickler):
    """Notes the top-level modules that its pickles refer to. A script's or notebook's classes go by value."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer)
        self.modules: set[str] = set()

    def pickled(self, value: object) -> bytes:
        self.dump(value)
        return self._buffer.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, functools.cached_property):  # in Python 3.11 it holds a lock
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        reduced = super().reducer_override(value)
        if isinstance(value, types.ModuleType):
            self.modules.add(value.__name__.partition(".")[0])
        elif isinstance(value, type | types.FunctionType) and reduced is NotImplemented:
            self.modules.add((value.__module__ or "").partition(".")[0])
        return reduced


def location(module: str) -> Path | None:
    """A loaded top-level module's file, or its folder if it is a package."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None or module == "__main__":
        return None
    return Path(file).parent if Path(file).name == "__init__.py" else Path(file)


def provides_plugins(module: str) -> bool:
    points = (point for group in (EMBEDDERS, TASKS, CATALOGUES) for point in installed(group).values())
    return module == "wordbench" or any(point.module.partition(".")[0] == module for point in points)


def is_library(place: Path) -> bool:
    folders = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    return place.suffix not in ("", ".py") or any(map(place.is_relative_to, folders))


def source_files(place: Path) -> list[Path]:
    return sorted(place.rglob("*.py"), key=Path.as_posix) if place.is_dir() else [place]


@functools.cache
def source_digest(place: Path) -> str:
    """Taken once, because a process goes on running the code that it loaded."""
    return digest_files(source_files(place))


def with_neighbours(place: Path) -> dict[str, Path]:
    """The source files of a package, or a module and all that it imports from beside it."""
    files = source_files(place) if place.is_dir() else [place, *local_imports(place).values()]
    return {file.relative_to(place.parent).as_posix(): file for file in files}
