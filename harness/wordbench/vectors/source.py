"""A file of vectors as a source of an embedding: parsed once into the cache, and mapped from there."""

import codecs
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from wordbench.core.arrays import Arrays, ArrayWriter, read_arrays
from wordbench.core.cache import Cache
from wordbench.core.context import Context
from wordbench.core.errors import InputError, unknown_name
from wordbench.core.files import digest, digest_files
from wordbench.core.plugin import parameter
from wordbench.embedding.base import Pretrained
from wordbench.embedding.postprocess import blocks
from wordbench.embedding.store import FORMAT, read_embedding, write_description
from wordbench.embedding.word_vectors import WordVectors
from wordbench.vectors.binary import read_binary
from wordbench.vectors.collector import Collector, check_dimensions, check_finite, notices, quoted
from wordbench.vectors.containers import Content
from wordbench.vectors.fasttext import read_fasttext
from wordbench.vectors.memory import check_sparse
from wordbench.vectors.numeric import npy_header, read_npy, read_parquet
from wordbench.vectors.text import read_text, read_text_matrix
from wordbench.vectors.word_lists import find_word_list, read_word_list

# Of one model in several formats, the one that comes first here holds the most.
_READABLE = ("wbv", "fasttext", "word2vec-binary", "parquet", "npy", "word2vec", "glove", "matrix")
log = logging.getLogger("wordbench")


@dataclass(frozen=True)
class VectorFile(Pretrained):
    """Vectors in a file, whose format is told from its content."""

    argument: ClassVar[str | None] = "path"

    path: str
    member: str | None = parameter(None, "the file to read in a zip that holds several")
    vocabulary: str | None = parameter(None, "the word list of a bare matrix")
    encoding: str = parameter("utf-8", "how the words are encoded")

    def fingerprint(self) -> str:
        return self._digest(self._contents())

    def load(self, context: Context) -> WordVectors:
        return self.read(context)[0]

    def read(self, context: Context) -> tuple[WordVectors, dict[str, int]]:
        """The vectors, and how many rows were odd in each way, such as `duplicates`."""
        content, *word_list = contents = self._contents()
        if content.kind == "wbv":
            with content.as_file() as path:
                return _checked_wbv(content, read_arrays(path)), {}
        stamps = _stamps(contents)

        def parse(writer: ArrayWriter) -> None:
            self._parse(content, word_list, writer, context)
            if _stamps(contents) != stamps:
                raise InputError(f"{content} changed while it was being read. Try again when it is complete.")

        entry = Cache().obtain("vectors", digest(self._digest(contents), self.version, FORMAT), parse)
        for notice in notices(content, entry.meta["counts"], entry.meta["examples"]):
            log.warning(notice)
        return read_embedding(entry), entry.meta["counts"]

    def _digest(self, contents: list[Content]) -> str:
        paths = dict.fromkeys(content.path for content in contents)
        return digest(digest_files(paths), [content.member for content in contents], self.encoding)

    def _contents(self) -> list[Content]:
        """The vectors, and their word list if they need one."""
        content = _existing(self.path)
        if content.kind == "zip":
            content = _choose_member(content, self.member)
        elif self.member is not None:
            raise InputError(f"{content} is not a zip, so it has no member {self.member!r}. Leave member= out.")
        if content.kind not in _READABLE:
            raise _refusal(content)
        self._check_encoding(content)
        if content.kind in ("npy", "matrix"):
            return [content, find_word_list(content) if self.vocabulary is None else _existing(self.vocabulary)]
        if self.vocabulary is not None:
            raise InputError(f"{content} has words of its own. Leave vocabulary= out.")
        return [content]

    def _check_encoding(self, content: Content) -> None:
        if self.encoding == "utf-8":
            return
        if content.kind in ("wbv", "parquet"):
            raise InputError(f"The words in {content} are always UTF-8. Leave encoding= out.")
        try:
            if codecs.lookup(self.encoding) and b"a \\n".decode(self.encoding, "replace") == "a \\n":
                return
        except (LookupError, UnicodeError):
            pass
        raise InputError(f"Cannot read words as {self.encoding!r}. Name an encoding such as latin-1 or gb18030.")

    def _parse(self, content: Content, word_list: list[Content], writer: ArrayWriter, context: Context) -> None:
        with context.progress(f"reading {content.name.name}", None) as advance:

            def keep(matrix: np.ndarray) -> None:
                writer.append("matrix", matrix)
                advance(len(matrix), f"{collector.rows:,} words")

            collector = Collector(content, keep, self.encoding)
            subwords = {}
            match content.kind:
                case "word2vec" | "glove":
                    read_text(content, collector, context)
                case "word2vec-binary":
                    read_binary(content, collector)
                case "fasttext":
                    subwords = read_fasttext(content, collector, writer, context)
                case "parquet":
                    read_parquet(content, collector)
                case "npy":
                    _pair(read_npy(content), word_list[0], collector)
                case "matrix":
                    _pair(read_text_matrix(content, context), word_list[0], collector)
        write_description(writer, collector.vocabulary(), **subwords)  # type: ignore[arg-type]
        writer.meta |= {"counts": collector.counts, "examples": collector.examples}


def _existing(path: str) -> Content:
    file = Path(path).expanduser()
    if not file.exists():
        raise InputError(f"There is no file {path}. Check the path.")
    if not file.is_file():
        raise InputError(f"{path} is a folder or a pipe. Name a file of vectors, or write hf:{path} for a model.")
    return Content(file)


def _stamps(contents: list[Content]) -> list[tuple[int, ...]]:
    return [(state.st_ino, state.st_size, state.st_mtime_ns) for state in (part.path.stat() for part in contents)]


def _choose_member(archive: Content, name: str | None) -> Content:
    members = archive.members()
    if name is not None:
        for named in ([m for m in members if m.member == name], [m for m in members if m.name.name == name]):
            if len(named) == 1:
                return named[0]
        raise unknown_name(f"member of {archive}:", name, [str(member.member) for member in members])
    if len(members) == 1:
        return members[0]
    found = [member for member in members if member.kind in _READABLE]
    found = [member for member in found if member.kind != "npy" or len(npy_header(member).shape) == 2]
    if len({member.name.with_suffix("") for member in found}) == 1:
        return min(found, key=lambda member: _READABLE.index(member.kind))
    if not found:
        raise InputError(f"{archive} holds no file of vectors that wordbench can read.")
    names = ", ".join(str(member.member) for member in found)
    raise InputError(f"{archive} holds several files of vectors: {names}. Choose: {archive}:member={found[0].member}")


def _refusal(content: Content) -> InputError:
    if content.kind == "pickle":
        return InputError(
            f"{content} is a pickle, as gensim saves its models, and a pickle runs code when it is loaded. "
            f"If you trust it, ask for it by name: gensim:{content}"
        )
    if content.kind != "unknown":
        return InputError(f"{content} holds a {content.kind} archive. Unpack it, and name the file of vectors.")
    if not (text := content.head.strip()):
        return InputError(f"{content} is empty. Check the path, or save the vectors again.")
    return InputError(
        f"{content} is not a file of vectors: it begins {quoted(text[:200].splitlines()[0])}. In a text file, each "
        "line is a word and then numbers like -0.25, separated by spaces or tabs."
    )


def _pair(batches: Iterable[np.ndarray], word_list: Content, collector: Collector) -> None:
    words, rows = read_word_list(word_list, collector), 0
    for batch in batches:
        if (rows := rows + len(batch)) <= len(words):
            collector.add(words[rows - len(batch) : rows], batch)
    if rows != len(words):
        raise InputError(
            f"{collector.source} has {rows:,} rows, and {word_list} has {len(words):,} words. "
            "Name the list that belongs to it with :vocabulary=FILE."
        )


def _checked_wbv(content: Content, entry: Arrays) -> WordVectors:
    vectors = read_embedding(entry)
    if not vectors.vocabulary:
        raise InputError(f"{content} holds no vectors.")
    if not isinstance(vectors.matrix, np.ndarray):
        check_sparse(content, vectors)
        return vectors
    check_dimensions(content, vectors.matrix.shape[1])
    start = 0
    for block in blocks(vectors.matrix):
        check_finite(content, vectors.vocabulary[start : start + len(block)], block)
        start += len(block)
    if "ngrams" in entry.arrays and not all(np.isfinite(block).all() for block in blocks(entry["ngrams"])):
        raise InputError(f"{content}: the vectors of its n-grams hold NaN or infinity. Train it again.")
    return vectors
