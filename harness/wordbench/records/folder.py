"""Records on disk: `DIR/EMBEDDER/TASK.seedN.record.json`, with the items' labels in `DIR/items/`."""

import contextlib
import gzip
import logging
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from wordbench.core.errors import InputError
from wordbench.core.files import atomic_write, digest
from wordbench.records.packing import is_intact
from wordbench.records.record import FORMAT, Record

SUFFIX = ".record.json"
_ITEMS, _LABELS_SUFFIX, _LOCK = "items", ".labels.gz", ".records.lock"
Location = str | os.PathLike[str]
log = logging.getLogger("wordbench")


def record_path(folder: Location, record: Record) -> Path:
    """Where a record goes. It depends on what the user named, not on content, so a rerun replaces its result."""
    embedder = record.embedder
    corpus = [embedder.corpus.name, embedder.corpus.parameters] if embedder.corpus else []
    home = _file_name(embedder.name, os.path.normpath(str(embedder.parameters.get("path", ""))), *corpus)
    seed = "" if embedder.seed is None else f".seed{embedder.seed}"
    return Path(folder, home, _file_name(record.task.name) + seed + SUFFIX)


def write_record(folder: Location, record: Record) -> Path:
    """Save a record, and remove the seeds that it outdates: those of the same names from other vectors, data or rules.

    A damaged record or one in a newer format stops the write, and stays as it is.
    """
    path = record_path(folder, record)
    text = msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"
    with contextlib.suppress(FileNotFoundError):
        if path.read_bytes() == text:
            return path
    with locked(folder):
        seeds = {file: read_record(file) for file in path.parent.glob(f"{path.name.partition('.')[0]}*{SUFFIX}")}
        outdated = [file for file, old in seeds.items() if _origin(old) != _origin(record)]
        for file in outdated:
            if file != path:  # removed first, so that no moment has old and new seeds side by side
                file.unlink()
        with atomic_write(path) as stream:
            stream.write(text)
    if outdated:
        log.info(f"Replaced the earlier result of {record.embedder.name} on {record.task.name} in {folder}.")
    return path


def replace_records(folder: Path, source: Path) -> int:
    """Make a folder's records a copy of those in `source`. Returns how many it held that have no successor."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name the folder that is to hold the records.")
    if source.is_dir():
        copies = {folder / file.relative_to(source): file.read_bytes() for file in record_files(source)}
    else:
        copies = {record_path(folder, read_record(source)): source.read_bytes()}
    with locked(folder):
        earlier = {file: read_record(file) for file in record_files(folder)}  # stops at a damaged or newer one
        for path, text in copies.items():
            with atomic_write(path) as stream:
                stream.write(text)
        for file in earlier.keys() - copies.keys():
            file.unlink()
            with contextlib.suppress(OSError):  # it still holds something
                file.parent.rmdir()
    return len(earlier.keys() - copies.keys())


def read_record(path: Path) -> Record:
    data = path.read_bytes()
    try:
        if (version := msgspec.json.decode(data, type=_Header).format) > FORMAT:
            raise _NewerFormatError(version)
        record = msgspec.json.decode(data, type=Record)
        scores = record.scores
        if "covered" not in scores.outcomes or not all(map(is_intact, [scores.replicates, *scores.outcomes.values()])):
            raise ValueError("its per-item outcomes fail their checksum")
    except _NewerFormatError as error:
        raise InputError(f"{path} has format {error}, from a newer wordbench. Upgrade wordbench to open it.") from None
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is a damaged record: {error}. Restore it, or delete it and run again.") from None
    return record


def record_files(folder: Location) -> list[Path]:
    """The records in and below a folder. Other files, such as a leaderboard in JSON, may stand beside them."""
    return sorted(Path(folder).rglob("*" + SUFFIX), key=str)


def read_records(folders: Location | Iterable[Location]) -> list[Record]:
    """Every record in some folders or files. Each must hold at least one."""
    records = []
    for folder in _paths(folders):
        if not folder.exists():
            raise InputError(f"There is no folder {folder}. Write records there with `wordbench run --out`.")
        files = record_files(folder) if folder.is_dir() else [folder]
        if not files:
            raise InputError(f"{folder} holds no records (*{SUFFIX}). Write some with `wordbench run --out`.")
        for file in files:
            with contextlib.suppress(FileNotFoundError):  # outdated just now, by a run that is still writing
                records.append(read_record(file))
    return records


def write_labels(folder: Location, task_key: str, labels: Sequence[str] | None) -> None:
    """Save a task's item labels, where git ignores them: they quote a data set that may not be ours to publish."""
    if labels is None:
        return
    path = _private_folder(folder) / (task_key + _LABELS_SUFFIX)
    if not path.exists():
        with atomic_write(path) as stream:
            stream.write(gzip.compress(msgspec.json.encode(list(map(str, labels))), 1, mtime=0))


def read_labels(folders: Location | Iterable[Location], task_key: str) -> list[str] | None:
    """A task's item labels, from the first folder that has them."""
    if not task_key.isalnum():  # it comes from a file, and goes into a pattern
        return None
    name = f"{_ITEMS}/{task_key}{_LABELS_SUFFIX}"
    for folder in _paths(folders):
        near = [home / name for home in (folder, *folder.parents[:2])]  # given one embedder's folder, or one record
        for path in filter(Path.is_file, [*near, *folder.glob("*/" + name)]):
            try:
                return msgspec.json.decode(gzip.decompress(path.read_bytes()), type=list[str])
            except (OSError, EOFError, zlib.error, msgspec.DecodeError):
                log.warning(f"{path} is damaged, so items are shown by number. Delete it and run again.")
    return None


@contextlib.contextmanager
def locked(folder: Location) -> Iterator[None]:
    """Keeps other processes from changing the folder's records."""
    from filelock import FileLock

    with FileLock(_private_folder(folder) / _LOCK):
        yield


class _Header(msgspec.Struct):
    format: int


class _NewerFormatError(Exception):
    pass


def _origin(record: Record) -> tuple[object, ...]:
    return record.embedder.key, record.embedder.code, record.task.key, record.task.code, record.policy


def _paths(folders: Location | Iterable[Location]) -> list[Path]:
    return [Path(folders)] if isinstance(folders, str | os.PathLike) else [Path(folder) for folder in folders]


def _file_name(name: str, *more: object) -> str:
    """Readable, valid on any file system, and distinct even for names that differ only in case or punctuation."""
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[-48:].lstrip("-")
    return f"{readable}_{digest(name, *more)[:10]}"


def _private_folder(folder: Location) -> Path:
    ignore = Path(folder, _ITEMS, ".gitignore")
    if not ignore.exists():
        with atomic_write(ignore, durable=False) as stream:
            stream.write(f"*{_LABELS_SUFFIX}\n{_LOCK}\n.gitignore\n".encode())
    return ignore.parent
