"""A digest of the code behind a plugin, so that editing it invalidates what it left in the cache."""

import functools
import importlib.metadata
import secrets
import sys
from pathlib import Path

import psutil

from wordbench.core.files import digest, digest_files
from wordbench.core.registry import FILE_MODULE_PREFIX


@functools.cache
def wordbench_version() -> str:
    return importlib.metadata.version("wordbench")


@functools.cache
def code_digest(plugin: type) -> str:
    modules = {base.__module__ for base in plugin.__mro__} - {"builtins", "abc", "typing"}
    # Two classes of one name can come from one function, with other values in their closures.
    local = secrets.token_hex() if "<locals>" in plugin.__qualname__ else ""
    return digest(plugin.__qualname__, local, sorted({_module_digest(name) for name in modules}))


def _module_digest(name: str) -> str:
    package = sys.modules.get(name.partition(".")[0])
    if getattr(package, "__path__", None) and (start := getattr(package, "__file__", None)):
        return _package_digest(Path(start).parent)
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None or not Path(file).is_file():
        return secrets.token_hex()  # a notebook's class lasts only as long as its process
    folder = Path(file).parent
    loaded = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    neighbours = {Path(path) for path in loaded if isinstance(path, str) and Path(path).parent == folder}
    if name.startswith(FILE_MODULE_PREFIX):  # its name holds a digest of the text that was run
        return digest(name, _loaded_digest(sorted(neighbours - {Path(file)})))
    return _loaded_digest(sorted(neighbours))


@functools.cache
def _package_digest(folder: Path) -> str:
    return _loaded_digest(sorted(folder.rglob("*.py")))


def _loaded_digest(files: list[Path]) -> str:
    files = [file for file in files if file.is_file()]
    # A file saved since this process began may not be the code that is running.
    started = psutil.Process().create_time() + 1
    return secrets.token_hex() if any(file.stat().st_mtime > started for file in files) else digest_files(files)
