"""Writing a new plugin's package from the templates."""

import importlib.metadata
import importlib.resources
import importlib.util
import keyword
import os
import re
import shutil
from collections.abc import Container
from pathlib import Path
from string import Template
from typing import Literal

import wordbench
from wordbench.core.errors import InputError, unknown_name
from wordbench.core.registry import EMBEDDERS, TASKS, installed
from wordbench.data.catalogue import data_sets, suites

MAX_NAME = 40
_FLAGS = {"embedder": "-e", "task": "-t"}
_RESERVED = ("file", "vectors")  # what records call vectors from a file and from memory


def new_plugin(kind: Literal["embedder", "task"], name: str, folder: str | os.PathLike[str] = ".") -> Path:
    """Write `folder/name`, an installable package with tests, and return its path. Nothing is overwritten."""
    if kind not in _FLAGS:
        raise unknown_name("kind of plugin", kind, _FLAGS)
    words = _words(name)
    # The prefix keeps a plugin called numpy or class from replacing a package or being a keyword.
    package, root = "_".join(["wordbench", *words]).lower(), Path(folder, name)
    if os.path.lexists(root):
        raise InputError(f"{root} exists already, and is left as it is. Choose another name, or move it away.")
    _refuse_taken(name, package)
    values = {
        "name": name,
        "kind": kind,
        "flag": _FLAGS[kind],
        "package": package,
        "distribution": package.replace("_", "-"),
        "Class": _class_name(words),
        "version": importlib.metadata.version("wordbench"),
    }
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"src/{package}/__init__.py": f"{kind}.py",
        f"tests/test_{package}.py": f"test_{kind}.py",
    }
    root.mkdir(parents=True)
    try:
        for path, template in files.items():
            text = importlib.resources.files(__package__).joinpath("templates", f"{template}.in").read_text("utf-8")
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(Template(text).substitute(values), "utf-8")
    except BaseException:
        shutil.rmtree(root, ignore_errors=True)  # half a package would only block the next try
        raise
    return root


def _words(name: str) -> list[str]:
    if len(name) > MAX_NAME or not re.fullmatch(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*", name):
        raise InputError(
            f"{name[:80]!r} cannot name a plugin. Use up to {MAX_NAME} ASCII letters and digits, "
            "with single - or _ between them, as in my-embedder."
        )
    return re.split("[-_]", name)


def _refuse_taken(name: str, package: str) -> None:
    owners: dict[str, Container[str]] = {
        "an installed embedder": installed(EMBEDDERS),
        "an installed task": installed(TASKS),
        "a data set": data_sets(),
        "a suite": suites(),
        "wordbench itself": _RESERVED,
    }
    for owner, names in owners.items():
        if name.lower() in names:
            raise InputError(f"The name {name} is taken by {owner}. Choose another, such as my-{name}.")
    if importlib.util.find_spec(package):
        raise InputError(f"The package {package} is installed already. Choose another name, such as my-{name}.")


def _class_name(words: list[str]) -> str:
    name = "".join(word[0].upper() + word[1:] for word in words)
    usable = name.isidentifier() and not keyword.iskeyword(name) and name not in [*dir(wordbench), "ClassVar", "ITEMS"]
    return name if usable else f"My{name}"
