"""What a Dask worker does with an order."""

import contextlib
import dataclasses
import importlib
import importlib.util
import logging
import logging.handlers
import os
import pickle
import sys
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from wordbench.core import housekeeping
from wordbench.core.arrays import Arrays
from wordbench.core.cache import Cache
from wordbench.core.context import Advance, Context, Progress
from wordbench.core.errors import InputError
from wordbench.core.registry import FILE_MODULE_PREFIX
from wordbench.core.resources import available_memory, available_threads
from wordbench.data.fetch import download_folder
from wordbench.embedding.store import read_embedding
from wordbench.runner.cluster import code
from wordbench.runner.cluster.orders import Order, Packed
from wordbench.runner.cluster.parcels import Parcel, unwrap_files
from wordbench.runner.jobs import Job, JobResult, blamed_on_plugin, perform
from wordbench.runner.models import InMemory

_one_job_at_a_time = threading.Lock()  # as on one machine: it has all the worker's threads and memory
_last_tasks: dict[str, Any] = {}  # by token: a task keeps the data that it has read from one job to the next


@dataclass(frozen=True)
class Allowance:
    threads: int | None
    memory: int | None
    sharing: Mapping[str, int]  # by worker: how many workers its machine has


@dataclass
class Reply:
    """The result; or else the parcels to send first, or why the input is refused."""

    worker: str
    result: JobResult = field(default_factory=JobResult)
    lacking: list[Parcel] = field(default_factory=list)
    refusal: str | None = None
    warnings: list[str] = field(default_factory=list)


class _Cancelled(BaseException):
    """Not an Exception, so that no plugin swallows it or is blamed for it."""


def work(pickled: bytes, name: str, key: str) -> Reply:
    from distributed import get_worker

    worker = get_worker()
    order, allowance = pickle.loads(pickled)
    reply = Reply(worker.address)
    with _one_job_at_a_time, _warnings_into(reply.warnings), contextlib.suppress(_Cancelled):
        entries = {parcel: entry for parcel in order.parcels if (entry := Cache().find(*parcel))}
        reply.lacking = [parcel for parcel in order.parcels if parcel not in entries]
        if reply.lacking:
            return reply
        unpacker = _Unpacker(entries, Path(worker.local_directory, "wordbench"))
        try:
            with blamed_on_plugin(reply.result.failures, name):
                job = unpacker.job(order)
                reply.result = perform(job, _context(worker, allowance, _until_cancelled(worker, key)))
        except InputError as error:
            reply.refusal = unpacker.as_at_home(str(error))
        housekeeping.prune()
    return reply


def _context(worker: Any, allowance: Allowance, progress: Progress) -> Context:
    """Workers that were each given a whole machine share it."""
    sharing = allowance.sharing.get(worker.address, 1)
    threads = min(worker.state.nthreads, available_threads(), max((os.cpu_count() or 1) // sharing, 1))
    # Dask pauses a worker at four fifths of its limit.
    limits = psutil.virtual_memory().total // sharing, worker.memory_manager.memory_limit
    memory = min(available_memory(), min(filter(None, limits)) * 4 // 5)
    return Context(0, min(allowance.threads or threads, threads), allowance.memory or memory, progress)


def _until_cancelled(worker: Any, key: str) -> Progress:
    """Dask cannot stop a thread, so a job looks whether it is still wanted whenever it reports progress."""

    def advance(steps: float = 1, note: str | None = None) -> None:
        if getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled":
            raise _Cancelled

    def progress(description: str, total: float | None) -> contextlib.AbstractContextManager[Advance]:
        return contextlib.nullcontext(advance)

    advance()
    return progress


@contextlib.contextmanager
def _warnings_into(messages: list[str]) -> Iterator[None]:
    log, handler = logging.getLogger("wordbench"), logging.handlers.BufferingHandler(sys.maxsize)
    handler.setLevel(logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        messages += [record.getMessage() for record in handler.buffer]


class _Unpacker:
    """Files are laid out in the worker's scratch folder, which Dask removes with the worker."""

    def __init__(self, entries: Mapping[Parcel, Arrays], scratch: Path) -> None:
        self._entries, self._scratch = entries, scratch
        self._moved: dict[str, str] = {}

    def job(self, order: Order) -> Job:
        global _last_tasks
        self._forget_other_code()
        for packed in (order.source, *order.tasks):
            if isinstance(packed, Packed):
                self._load_code(packed)
        _last_tasks = {task.token: _last_tasks.get(task.token) or pickle.loads(task.pickle) for task in order.tasks}
        tasks = [self._with_files(_last_tasks[task.token], task) for task in order.tasks]
        if isinstance(order.source, Parcel):
            source = InMemory(read_embedding(self._entries[order.source]))
        else:
            source = self._with_files(pickle.loads(order.source.pickle), order.source)
        return dataclasses.replace(
            order.job,
            model=dataclasses.replace(order.job.model, source=source),
            tasks=tuple(dataclasses.replace(own, task=task) for own, task in zip(order.job.tasks, tasks, strict=True)),
        )

    def as_at_home(self, message: str) -> str:
        for here, there in self._moved.items():
            message = message.replace(here, there)
        return message

    def _unwrap(self, parcel: Parcel) -> Path:
        return unwrap_files(self._entries[parcel], self._scratch / parcel.key)

    def _with_files(self, plugin: Any, packed: Packed) -> Any:
        if packed.data_set:
            unwrap_files(self._entries[packed.data_set], download_folder())
        for parameter, (parcel, name, typed) in packed.files.items():
            path = self._unwrap(parcel) / name
            self._moved[str(path)] = typed
            object.__setattr__(plugin, parameter, type(getattr(plugin, parameter))(path))
        return plugin

    def _forget_other_code(self) -> None:
        """An earlier job may have brought another version of a module of the same name."""

        def is_stale(file: object) -> bool:
            inside = isinstance(file, str) and file.startswith(f"{self._scratch}{os.sep}")
            return inside and Path(str(file)).relative_to(self._scratch).parts[0] not in keys

        keys = {parcel.key for parcel in self._entries}
        sys.path[:] = [folder for folder in sys.path if not is_stale(folder)]
        for name, module in list(sys.modules.items()):
            if is_stale(getattr(module, "__dict__", {}).get("__file__")):
                del sys.modules[name]

    def _load_code(self, packed: Packed) -> None:
        for module, (parcel, name) in packed.sources.items():
            folder = self._unwrap(parcel)
            if str(folder) not in sys.path:
                sys.path.insert(0, str(folder))
            if module.startswith(FILE_MODULE_PREFIX) and module not in sys.modules:
                spec: Any = importlib.util.spec_from_file_location(module, folder / name)
                sys.modules[module] = importlib.util.module_from_spec(spec)
                try:
                    spec.loader.exec_module(sys.modules[module])
                except BaseException:
                    del sys.modules[module]
                    raise
        for module, wanted in packed.digests.items():
            importlib.import_module(module)
            if (place := code.location(module)) and code.source_digest(place) != wanted:
                raise InputError(f"{place} is not the code that this machine has. {code.SAME_CODE}")
