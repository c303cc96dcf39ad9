"""Finding plugins: by entry point or as `file.py:Class`. Listing them imports none."""

import contextlib
import functools
import importlib.util
import re
import sys
import types
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

from wordbench.core.blame import describe_error
from wordbench.core.errors import InputError, PluginError, unknown_name
from wordbench.core.files import digest, digest_files
from wordbench.core.neighbours import local_imports

EMBEDDERS, TASKS, CATALOGUES = "wordbench.embedders", "wordbench.tasks", "wordbench.catalogues"
FILE_MODULE_PREFIX = "wordbench_file_"
_FILE_CLASS = re.compile(r"(?P<name>.+\.py:\w+)(?::(?P<rest>.*))?", re.DOTALL)
_ASSIGNMENT = r"\s*[A-Za-z_][\w-]*\s*="
_last_loaded: dict[Path, str] = {}  # the name of each plugin file's module


class Spec(NamedTuple):
    """`name:argument,key=value,...` taken apart."""

    name: str
    argument: str | None
    parameters: dict[str, Any]

    def bound_to(self, plugin: Any) -> dict[str, Any]:
        """The parameters, with the bare argument under the name that `plugin` gives it."""
        if self.argument is None:
            return self.parameters
        if plugin.argument is None:
            raise InputError(f"Cannot read {self.argument!r}: write parameters as {self.name}:name=value,name=value.")
        return {plugin.argument: self.argument, **self.parameters}


def parse_spec(text: str) -> Spec:
    if match := _FILE_CLASS.fullmatch(text):
        name, rest = match["name"], match["rest"] or ""
    else:
        name, _, rest = text.partition(":")
    parts = re.split(f",(?={_ASSIGNMENT})", rest) if rest else []
    argument = parts.pop(0) if parts and not re.match(_ASSIGNMENT, parts[0]) else None
    parameters: dict[str, Any] = {}
    for part in parts:
        key, _, value = (side.strip() for side in part.partition("="))
        if key in parameters:
            raise InputError(f"{text!r} gives {key!r} twice. Keep one.")
        parameters[key] = value
    return Spec(name.strip(), argument, parameters)


@functools.cache
def _entry_points() -> Any:
    return entry_points()


class _AnyCase(dict[str, EntryPoint]):
    """Keeps names as they were registered, and tells whether it has one in any letter case."""

    def __contains__(self, name: object) -> bool:
        return str(name).lower() in map(str.lower, self)


def installed(group: str) -> dict[str, EntryPoint]:
    return _AnyCase({point.name: point for point in _entry_points().select(group=group)})


def registered_name(group: str, plugin: type) -> str:
    """The name that a class is installed under, or else its own."""
    target = f"{plugin.__module__}:{plugin.__qualname__}"
    return next((name for name, point in installed(group).items() if point.value == target), plugin.__name__)


def load_plugin(group: str, name: str, bases: tuple[type, ...]) -> Any:
    """The class registered as `name`, or the one that `file.py:Class` points at."""
    what = group.removeprefix("wordbench.").removesuffix("s")
    points = [point for point in _entry_points().select(group=group) if point.name.lower() == name.lower()]
    if len({point.value for point in points}) > 1:
        packages = " and ".join(sorted(point.dist.name for point in points))
        raise PluginError(f"{packages} both install this name. Uninstall one, or rename its entry point")
    try:
        if _FILE_CLASS.fullmatch(name):
            plugin = _load_from_file(*name.rsplit(":", 1))
        elif points:
            plugin = points[0].load()
        else:
            raise unknown_name(what, name, installed(group))
    except (InputError, PluginError):
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"importing it raised {describe_error(error)}") from error
    if not (isinstance(plugin, type) and issubclass(plugin, bases)):
        raise PluginError(f"it is not a subclass of wordbench.{bases[0].__name__}")
    return plugin


def _load_from_file(file: str, class_name: str) -> Any:
    path = Path(file).absolute()
    if not path.is_file():
        raise InputError(f"There is no file {file}. Check the path before ':{class_name}'.")
    source, helpers = path.read_bytes(), local_imports(path)
    name = FILE_MODULE_PREFIX + digest(str(path), source.hex(), digest_files(helpers.values()))
    if name not in sys.modules or _last_loaded.get(path) != name:
        _prepare_imports(path, helpers)
        _last_loaded[path] = name
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(path)
        try:
            # Compiled from source: a .pyc file would miss an edit made within the same second.
            exec(compile(importlib.util.decode_source(source), path, "exec"), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    classes = {key: value for key, value in vars(sys.modules[name]).items() if isinstance(value, type)}
    if class_name not in classes:
        raise unknown_name(f"class in {file}:", class_name, classes)
    return classes[class_name]


def _prepare_imports(path: Path, helpers: dict[str, Path]) -> None:
    """As for a script, the file's neighbours can be imported; and what is imported is their present text."""
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    importlib.invalidate_caches()
    for name, helper in helpers.items():
        outermost = name.rpartition(".")[0] not in helpers
        if outermost and (spec := importlib.util.find_spec(name)) and not _is_file_of(spec.origin, helper):
            raise PluginError(f"`import {name}` would give {spec.origin}, not {helper}. Rename the latter")
        if path in _last_loaded:  # its package too, which holds the old module as an attribute
            for module in [module for module in sys.modules if f"{name}.".startswith(f"{module}.")]:
                del sys.modules[module]
        with contextlib.suppress(OSError):
            Path(importlib.util.cache_from_source(str(helper))).unlink()


def _is_file_of(origin: str | None, helper: Path) -> bool:
    return origin is not None and Path(origin).resolve() == helper.resolve()
