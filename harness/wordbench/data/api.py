"""Listing data sets, and fetching them ahead of time."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordbench.core.errors import InputError, unknown_name
from wordbench.core.files import atomic_write
from wordbench.data.catalogue import DataFile, DataSet, data_sets, suites
from wordbench.data.fetch import download, find_local, is_intact, obtain

if TYPE_CHECKING:
    import pandas as pd


def list_data(names: str | Iterable[str] = ()) -> pd.DataFrame:
    """The named data sets and suites, or all: credit, licence, and whether the files are on this machine."""
    import pandas as pd

    return pd.DataFrame([describe(data_set) for data_set in select(names)])


def fetch_data(names: str | Iterable[str], to: str | os.PathLike[str] | None = None) -> pd.DataFrame:
    """Download data sets and suites into the cache, or into a folder that can serve as `WORDBENCH_DATA` elsewhere."""
    import pandas as pd

    return pd.DataFrame(fetch(names, None if to is None else Path(to)))


def select(names: str | Iterable[str]) -> list[DataSet]:
    known, groups = data_sets(), {**suites(), "all": list(data_sets())}
    chosen: dict[str, DataSet] = {}
    for name in ([names] if isinstance(names, str) else list(names)) or ["all"]:
        for member in groups.get(name.lower(), [name.lower()]):
            if member not in known:
                raise unknown_name("data set or suite", member, [*known, *groups])
            chosen[member] = known[member]
    return list(chosen.values())


def describe(data_set: DataSet) -> dict[str, Any]:
    return {
        "name": data_set.name,
        "kind": data_set.kind,
        "language": data_set.language,
        "items": data_set.items,
        "here": all(map(_is_here, data_set.files)),
        "non_commercial": data_set.non_commercial,
        "licence": data_set.licence,
        "credit": data_set.credit,
        "suites": [name for name, members in suites().items() if data_set.name in members],
    }


def fetch(names: str | Iterable[str], folder: Path | None) -> list[dict[str, Any]]:
    chosen = select(names)
    for data_set in chosen:
        if folder is None:
            obtain(data_set)
        else:
            _export(data_set, folder)
    return [describe(data_set) | {"here": True} for data_set in chosen]


def _is_here(file: DataFile) -> bool:
    try:
        return find_local(file) is not None
    except InputError:  # a damaged copy
        return False


def _export(data_set: DataSet, folder: Path) -> None:
    for file in data_set.files:
        target = folder / file.path
        if file.packaged or is_intact(target, file):  # every installation has the packaged ones
            continue
        if target.exists():
            raise InputError(
                f"{target} exists and is not the file of {data_set.name}. Remove it, or choose another folder."
            )
        if local := find_local(file):
            with atomic_write(target) as output:
                output.write(local.read_bytes())
        else:
            download(data_set, file, folder)
