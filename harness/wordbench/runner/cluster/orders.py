"""An order is a job with all that it needs on another machine."""

import dataclasses
import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wordbench.core.cache import Cache
from wordbench.core.context import Context
from wordbench.core.files import digest
from wordbench.core.plugin import Plugin
from wordbench.core.registry import FILE_MODULE_PREFIX
from wordbench.data.task import DataTask
from wordbench.embedding.base import Embedder, Pretrained
from wordbench.embedding.store import can_store, write_embedding
from wordbench.runner.cluster import code
from wordbench.runner.cluster.parcels import SHELF, Parcel, wrap_files
from wordbench.runner.jobs import Job
from wordbench.runner.models import InMemory, Model


@dataclass
class Packed:
    """A plugin object, with its code and its files."""

    pickle: bytes
    digests: dict[str, str] = field(default_factory=dict)  # by module: the code that the worker must turn out to have
    sources: dict[str, tuple[Parcel, str]] = field(default_factory=dict)  # by module: its parcel, and its name there
    files: dict[str, tuple[Parcel, str, str]] = field(default_factory=dict)  # by parameter: those, and the path given
    data_set: Parcel | None = None
    token: str = field(default_factory=secrets.token_hex)  # a worker unpacks it once

    @property
    def parcels(self) -> list[Parcel]:
        found = [parcel for parcel, _ in self.sources.values()] + [parcel for parcel, _, _ in self.files.values()]
        return [*found, self.data_set] if self.data_set else found


@dataclass(frozen=True)
class Order:
    job: Job  # without its plugins, which cannot be unpickled until their code has come
    source: Packed | Parcel  # the embedder, or finished vectors
    tasks: list[Packed]
    parcels: list[Parcel]


class Packer:
    """Makes orders. What several jobs share is packed once."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._packed: dict[int, Packed] = {}
        self.names: dict[Parcel, str] = {}

    def order(self, job: Job) -> Order:
        model = job.model
        source = self._vectors(model) or self.pack(model.source, model.name)
        tasks = [self.pack(task.task, task.info.name) for task in job.tasks]
        if isinstance(source, Parcel):
            parcels = [source]
        else:  # a pretrained model without a vocabulary searches the corpus's
            parcels = [Parcel.of(model.corpus.load(self._context)), *source.parcels]
        self.names.setdefault(parcels[0], model.name if source in parcels else f"the corpus {model.corpus.name}")
        absent: Any = None
        bare = dataclasses.replace(
            job,
            model=dataclasses.replace(model, source=absent),
            tasks=tuple(dataclasses.replace(task, task=absent) for task in job.tasks),
        )
        return Order(bare, source, tasks, list(dict.fromkeys(parcels + [p for task in tasks for p in task.parcels])))

    def _vectors(self, model: Model) -> Parcel | None:
        """Vectors in a file or in memory are read here, so that whatever belongs to them need not be found there."""
        source = model.source
        if isinstance(source, Embedder) or not (isinstance(source, InMemory) or _reads_a_file(source)):
            return None
        parcel = Parcel(SHELF, digest(model.source_key, model.code))
        if not Cache().find(*parcel):
            embedding: Any = source.load(self._context)
            if not can_store(embedding):
                return None
            Cache().store(*parcel, lambda writer: write_embedding(writer, embedding))
        return parcel

    def pack(self, plugin: Plugin, name: str) -> Packed:
        if id(plugin) not in self._packed:
            packed = self._packed[id(plugin)] = _pack(plugin)
            self.names = dict.fromkeys(packed.parcels, name) | self.names
        return self._packed[id(plugin)]


def _reads_a_file(source: Pretrained) -> bool:
    path = _paths(source).get(source.argument or "")
    return path is not None and path.is_file()


def _pack(plugin: Plugin) -> Packed:
    pickler = code.Pickler()
    packed = Packed(pickler.pickled(plugin))
    for module in sorted(pickler.modules | {"wordbench"}):
        if (place := code.location(module)) is None:
            continue
        is_file = module.startswith(FILE_MODULE_PREFIX)  # its name changes with its text
        is_installed = code.provides_plugins(module)
        is_loose = is_file or not (is_installed or code.is_library(place))
        if (is_installed or is_loose) and not is_file:
            packed.digests[module] = code.source_digest(place)
        if is_loose:
            packed.sources[module] = wrap_files(code.with_neighbours(place)), place.name
    for parameter, path in _paths(plugin).items():
        inside = (file.relative_to(path.parent) for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
        names = [name for name in inside if not any(part[0] == "." for part in name.parts[1:])]
        files = {name.as_posix(): path.parent / name for name in names if (path.parent / name).is_file()}
        packed.files[parameter] = wrap_files(files), path.name, plugin.parameters[parameter]
    if isinstance(plugin, DataTask) and plugin.data_set:
        declared = zip(plugin.data_set.files, plugin.files(), strict=True)
        if downloads := {file.path: path for file, path in declared if not file.packaged}:
            packed.data_set = wrap_files(downloads)
    return packed


def _paths(plugin: Plugin) -> dict[str, Path]:
    """The parameters that name something on this disk: the bare argument may be a folder, and any may be a file."""
    paths = {}
    for name, value in plugin.parameters.items():
        if not isinstance(value, str) or not value or (name == "data" and getattr(plugin, "data_set", None)):
            continue
        path = Path(os.path.abspath(os.path.expanduser(value)))  # noqa: PTH100, PTH111  # these never raise
        # A plain word such as "cosine" is a choice, even if a file happens to have that name.
        looks_like_path = any(mark in value for mark in "./\\") or isinstance(getattr(plugin, name), Path)
        if os.path.exists(path) if name == plugin.argument else looks_like_path and os.path.isfile(path):  # noqa: PTH110, PTH113
            paths[name] = path
    return paths
