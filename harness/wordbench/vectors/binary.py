"""word2vec's binary format: a header line, then each word, a space, its float32s and perhaps a line feed."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from wordbench.core.errors import InputError
from wordbench.core.limits import MAX_TOKEN_BYTES
from wordbench.vectors.collector import BATCH_BYTES, Collector, check_dimensions, quoted
from wordbench.vectors.containers import Content
from wordbench.vectors.detect import HEADER

# A line feed, or a control character beside an undecodable byte: part of a vector, not of a word.
_NUMBERS_IN_WORD = re.compile(r"\n|[\x00-\x1f][^ ]*\\x[89a-f]|\\x[89a-f][^ ]*[\x00-\x1f]")


class Records:
    """Reads records that are a word, a terminator and a fixed number of bytes."""

    def __init__(self, stream: IO[bytes], collector: Collector) -> None:
        self._stream, self._collector = stream, collector
        self.rest = b""  # taken from the stream, and not part of any record so far

    def batches(self, terminator: bytes, size: int, most: int) -> Iterator[tuple[list[bytes], bytes]]:
        """The words and joined payloads of up to `most` records."""
        while most and (block := self._stream.read(BATCH_BYTES)):
            data, at = self.rest + block, 0
            words: list[bytes] = []
            payloads = []
            while len(words) < most and 0 <= (end := data.find(terminator, at)) < len(data) - size:
                words.append(data[at:end])
                at = end + 1 + size
                payloads.append(data[end + 1 : at])
            self.rest, most = data[at:], most - len(words)
            yield words, b"".join(payloads)
            if most and len(self.rest) > MAX_TOKEN_BYTES + size + 2:
                raise self._collector.too_long(self.rest[:100])


def read_binary(content: Content, collector: Collector) -> None:
    header = HEADER.match(content.head)
    assert header is not None
    promised, dim = int(header[1]), int(header[2])
    check_dimensions(content, dim)
    with content.open() as stream:
        stream.read(header.end())
        records = Records(stream, collector)
        for words, numbers in records.batches(b" ", 4 * dim, most=1 << 62):
            spelled = collector.decode([word.removeprefix(b"\n") for word in words])
            _check_alignment(collector, spelled)
            collector.add(spelled, np.frombuffer(numbers, "<f4").reshape(-1, dim))
    if rest := records.rest.strip():
        raise InputError(
            f"{content}: row {collector.rows + 1:,} ({quoted(rest.partition(b' ')[0])}) is cut short, and the header "
            f"promises {promised:,} rows of {dim:,} dimensions. Fetch or save the file again."
        )
    collector.check_count(promised)


def _check_alignment(collector: Collector, words: list[str]) -> None:
    """gensim saves a key with a space as it is, which shifts the rest of that row into the next word."""
    joined = " ".join(words)
    if ("\n" in joined or "\\x" in joined) and (match := _NUMBERS_IN_WORD.search(joined)):
        row = collector.rows + joined.count(" ", 0, match.start())
        raise InputError(
            f"{collector.source}: row {row:,} runs into the next. Its word holds a space, which this format cannot, "
            "or the header has the wrong dimensions. Save the vectors again as text."
        )
