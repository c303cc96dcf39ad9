"""Getting a data set's files: from `WORDBENCH_DATA`, an installed package, the cache or the pinned URL."""

import hashlib
import io
import logging
import os
from pathlib import Path
from urllib.parse import quote

from wordbench.core.cache import cache_folder
from wordbench.core.errors import InputError
from wordbench.core.files import atomic_write
from wordbench.core.package_data import package_file
from wordbench.data.catalogue import DataFile, DataSet

log = logging.getLogger("wordbench")
TIMEOUT_SECONDS = (3, 10)  # to connect, and between two packets


def download_folder() -> Path:
    return cache_folder() / "data"


def is_intact(path: Path, file: DataFile) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == file.sha256


def find_local(file: DataFile) -> Path | None:
    """A checked copy that is already on this machine."""
    if (folder := os.environ.get("WORDBENCH_DATA")) and (path := Path(folder, file.path)).exists():
        if not is_intact(path, file):
            raise InputError(
                f"{path} does not have the expected sha256: it is damaged, edited or another release. "
                f"Replace it with {file.url}, or remove it."
            )
        return path
    if copy := file.packaged:
        return package_file(copy.package, copy.path, copy.sha256 or file.sha256)
    path = download_folder() / file.path
    return path if is_intact(path, file) else None


def obtain(data_set: DataSet) -> list[Path]:
    """The data set's files in the order declared, downloaded into the cache where there is no copy."""
    local = [find_local(file) for file in data_set.files]
    if None in local:
        log.info(f"Downloading {data_set.name}. Licence: {data_set.licence}.")
    return [
        path or download(data_set, file, download_folder()) for file, path in zip(data_set.files, local, strict=True)
    ]


def download(data_set: DataSet, file: DataFile, folder: Path) -> Path:
    """Store the file below `folder`, whole and checked or not at all."""
    import pooch

    mirror = os.environ.get("WORDBENCH_MIRROR")
    url = f"{mirror.rstrip('/')}/{quote(file.path)}" if mirror else file.url
    content = io.BytesIO()
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 16)(url, content, None)
    except OSError as error:  # the base of every error of `requests`
        raise _failure(data_set, url, _reason(error)) from error
    if hashlib.sha256(content.getvalue()).hexdigest() != file.sha256:
        raise _failure(data_set, url, "what arrived does not have the expected sha256")
    with atomic_write(folder / file.path) as output:
        output.write(content.getvalue())
    return folder / file.path


def _reason(error: OSError) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, exceptions.ChunkedEncodingError):
        return "the transfer was cut off"
    if isinstance(error, exceptions.SSLError):
        return "the server's certificate is not trusted"
    if isinstance(error, exceptions.ConnectionError | exceptions.Timeout):
        return "the server cannot be reached"
    return str(error)


def _failure(data_set: DataSet, url: str, reason: str) -> InputError:
    return InputError(
        f"Cannot download {data_set.name} from {url}: {reason}. Try again, or run "
        f"`wordbench data {data_set.name} --to FOLDER` on a machine with a network, copy the folder here and set "
        "WORDBENCH_DATA to it. The suite `quick` needs no network."
    )
