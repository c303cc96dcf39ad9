"""Vectors that gensim saved, or that it lists by name."""

import contextlib
import logging
import socket
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from wordbench import Context, InputError, Pretrained, VectorFile, WordVectors, as_embedding, digest_files

_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class GensimSource(Pretrained):
    """gensim:NAME for gensim's pretrained vectors; gensim:PATH for a saved model, a pickle that you trust."""

    argument: ClassVar[str | None] = "model"

    model: str

    def fingerprint(self) -> str:
        if not self._path.is_file():
            return VectorFile(str(self._download())).fingerprint()
        # gensim saves large arrays beside the pickle.
        beside = [path for path in self._path.parent.iterdir() if path.name.startswith(f"{self._path.name}.")]
        return digest_files([self._path, *sorted(path for path in beside if path.suffix in (".npy", ".npz"))])

    def load(self, context: Context) -> WordVectors:
        if not self._path.is_file():
            return VectorFile(str(self._download())).load(context)
        from gensim.models import KeyedVectors

        compressed = self._path.suffix in (".gz", ".bz2")
        try:
            # Whatever class was saved comes back, and restores itself.
            saved = KeyedVectors.load(str(self._path.absolute()), mmap=None if compressed else "c")
        except Exception as error:  # a pickle can raise anything
            raise InputError(
                f"gensim cannot load {self.model} ({type(error).__name__}: {error}). "
                "If it is not a model that gensim saved, leave out 'gensim:'."
            ) from error
        if (vectors := as_embedding(saved)) is None:
            raise InputError(f"{self.model} holds a {type(saved).__name__}, which has no word vectors.")
        return vectors

    @property
    def _path(self) -> Path:
        return Path(self.model).expanduser()

    def _download(self) -> Path:
        """The named file, which wordbench reads itself: gensim would run a loader that it downloads with it."""
        name = self.model
        if not name.replace("-", "").replace("_", "").isalnum():
            raise InputError(f"There is no file {name}. Check the path after 'gensim:'.")
        from gensim import downloader

        if (file := Path(downloader.BASE_DIR, name, f"{name}.gz")).is_file():
            return file
        try:
            with _downloading():
                models = downloader.info()["models"]
                if name in models:
                    return Path(downloader.load(name, return_path=True))
        except Exception as error:  # gensim raises a bare Exception for a wrong checksum
            raise InputError(
                f"There is no file {name}, and gensim cannot download vectors of that name ({error}). "
                f"Check the network, or copy the download to {file}."
            ) from error
        known = ", ".join(sorted(model for model in models if not model.startswith("_")))
        raise InputError(f"There is no file {name}, and gensim has no vectors of that name. It has: {known}.")


@contextlib.contextmanager
def _downloading() -> Iterator[None]:
    """gensim's downloader has no timeout, logs tracebacks, and draws its bar on standard output."""
    logger, timeout = logging.getLogger("gensim.downloader"), socket.getdefaulttimeout()
    disabled, logger.disabled = logger.disabled, True
    socket.setdefaulttimeout(timeout or _TIMEOUT_SECONDS)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        logger.disabled = disabled
        socket.setdefaulttimeout(timeout)
