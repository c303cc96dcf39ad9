"""Named data sets and suites, declared in the TOML files of the `wordbench.catalogues` entry points."""

import functools
import importlib.resources
import tomllib
from typing import Any

from msgspec import Struct, convert

from wordbench.core.registry import CATALOGUES, installed


class PackagedCopy(Struct, frozen=True, forbid_unknown_fields=True):
    """A file inside an installed package that holds the same items in the same order, and spares a download."""

    package: str
    path: str
    sha256: str = ""  # where its bytes differ from the original's


class DataFile(Struct, frozen=True, forbid_unknown_fields=True):
    path: str  # below WORDBENCH_DATA
    url: str
    sha256: str
    role: str = ""  # what the file is to its reader, such as a split or a class
    packaged: PackagedCopy | None = None


class DataSet(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    kind: str  # the task plugin that runs it
    language: str
    credit: str
    licence: str
    items: int  # how many are scored, and so the `items` of a result
    files: tuple[DataFile, ...] = ()
    family: str = ""  # shared by data sets that overlap
    layout: dict[str, Any] = {}  # how the task reads the files

    @property
    def non_commercial(self) -> bool:
        return "-NC" in self.licence


@functools.cache
def _declarations() -> list[dict[str, Any]]:
    folders = [importlib.resources.files(point.module) for point in installed(CATALOGUES).values()]
    files = sorted((file for folder in folders for file in folder.iterdir() if file.name.endswith(".toml")), key=str)
    return [tomllib.loads(file.read_text("utf-8")) for file in files]


@functools.cache
def data_sets() -> dict[str, DataSet]:
    tables = {name: table for file in _declarations() for name, table in file.items() if name != "suites"}
    return {name: convert({"name": name, **table}, DataSet) for name, table in tables.items()}


def suites() -> dict[str, list[str]]:
    return {name: members for file in _declarations() for name, members in file.get("suites", {}).items()}
