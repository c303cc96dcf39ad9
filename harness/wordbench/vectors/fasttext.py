"""fastText's `.bin`: its settings, its dictionary, then a matrix with a row for each word and each n-gram bucket."""

import struct
import tempfile
from collections.abc import Iterator
from typing import IO

import numpy as np

from wordbench.core.arrays import ArrayWriter
from wordbench.core.cache import cache_folder
from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.embedding.postprocess import blocks
from wordbench.embedding.subword_vectors import ngram_bags
from wordbench.vectors.binary import Records
from wordbench.vectors.collector import BATCH_BYTES, Collector, check_dimensions
from wordbench.vectors.containers import Content
from wordbench.vectors.detect import FASTTEXT_MAGIC
from wordbench.vectors.numeric import map_file

_SUPERVISED = 3
_MAX_NGRAM = 100
_END_OF_LINE = b"</s>"  # the one word that has no n-grams


class _Reader:
    def __init__(self, content: Content, stream: IO[bytes]) -> None:
        self._content, self._stream = content, stream
        self.ahead = b""

    def take(self, size: int) -> bytes:
        data, self.ahead = self.ahead[:size], self.ahead[size:]
        data += self._stream.read(size - len(data))
        self.require(len(data) == size)
        return data

    def unpack(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def require(self, sound: bool) -> None:
        if not sound:
            raise InputError(f"{self._content} is a fastText model that is damaged or cut short. Fetch it again.")


def read_fasttext(content: Content, collector: Collector, writer: ArrayWriter, context: Context) -> dict[str, int]:
    """Collect the words' vectors and write the n-grams'. Returns the n-gram lengths, if the model has any."""
    with content.open() as stream, tempfile.TemporaryFile(dir=cache_folder()) as spool:
        reader = _Reader(content, stream)
        version = reader.unpack("<4xi")[0] if content.head.startswith(FASTTEXT_MAGIC) else 0
        dim, *_, model, buckets, min_n, max_n = reader.unpack("<11i12x")
        entries, word_count = reader.unpack("<2i12x")  # the labels of a classifier follow its words
        pruned = reader.unpack("<q")[0] if version else -1
        check_dimensions(content, dim)
        reader.require(0 < word_count <= entries and min(buckets, min_n, max_n) >= 0 and max_n <= _MAX_NGRAM)

        records = Records(stream, collector)
        words = [word for batch, _ in records.batches(b"\0", 9, entries) for word in batch]
        reader.require(len(words) == entries)
        reader.ahead = records.rest
        if pruned >= 0 or (version and reader.unpack("<?")[0]):
            raise InputError(f"{content} is a quantised fastText model (.ftz). Use the .bin that it was made from.")
        shape = word_count + buckets, dim
        reader.require(reader.unpack("<2q") == shape)
        # Each word needs rows from all over the matrix, which waits on disk, not in memory.
        for start in range(0, size := 4 * shape[0] * dim, BATCH_BYTES):
            spool.write(reader.take(min(BATCH_BYTES, size - start)))
        spool.flush()
        matrix = map_file(spool, "<f4", size // 4).reshape(shape)

    if version == 11 and model == _SUPERVISED:
        max_n = 0  # fastText itself ignores this setting in such files
    ngrams = matrix[word_count:] if max_n >= max(min_n, 1) else matrix[:0]
    for block in blocks(ngrams) if len(ngrams) else ():
        if not np.isfinite(block).all():
            raise InputError(f"{content}: the vectors of its n-grams hold NaN or infinity. Train it again.")
        writer.append("ngrams", block)
    for spellings, vectors in _word_vectors(words[:word_count], matrix, ngrams, min_n, max_n, context):
        collector.add(collector.decode(spellings), vectors)
    return {"min_n": min_n, "max_n": max_n} if len(ngrams) else {}


def _word_vectors(
    words: list[bytes], own: np.ndarray, ngrams: np.ndarray, min_n: int, max_n: int, context: Context
) -> Iterator[tuple[list[bytes], np.ndarray]]:
    """A word's vector is the mean of its own row and its n-grams' rows."""

    def compose(start: int) -> tuple[list[bytes], np.ndarray]:
        batch = words[start : start + step]
        vectors = own[start : start + len(batch)]
        if not len(ngrams):
            return batch, vectors
        bags = ngram_bags(batch, min_n, max_n, len(ngrams))
        with np.errstate(over="ignore", invalid="ignore"):
            means = (vectors + bags @ ngrams) / (1 + np.diff(bags.indptr)).astype(np.float32)[:, None]
        return batch, np.where(np.array([word == _END_OF_LINE for word in batch])[:, None], vectors, means)

    step = min(BATCH_BYTES // own[0].nbytes, 4096)
    return context.stream(compose, range(0, len(words), step))
