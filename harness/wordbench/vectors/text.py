"""Vectors as text: word2vec's and fastText's with a header, GloVe's without, and a bare matrix.

The last `dim` fields of a line are the vector and the rest is the word. Only spaces and tabs separate fields.
"""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.core.limits import MAX_DIMENSIONS, MAX_TOKEN_BYTES
from wordbench.vectors.collector import BATCH_BYTES, Collector, check_dimensions, quoted
from wordbench.vectors.containers import Content
from wordbench.vectors.detect import FIELD, HEAD_BYTES, HEADER, NUMBER, ends_lines_with_cr, sample_rows

_MAX_LINE_BYTES = MAX_TOKEN_BYTES + 64 * MAX_DIMENSIONS
_COMPILE_FROM_BYTES = HEAD_BYTES // 2  # a smaller file is parsed before numba would have been imported


@dataclass
class Slab:
    """Some consecutive rows."""

    words: list[bytes]
    matrix: np.ndarray
    lines: int = 0  # up to the fault, if there is one
    fault: str | None = None
    numbered: list[bytes] = field(default_factory=list)  # words whose last part could be a number too many


def read_text(content: Content, collector: Collector, context: Context) -> None:
    header = HEADER.match(content.head)
    start = header.end() if header else 0
    widths = Counter(_trailing_numbers(row[1:]) for row in sample_rows(content.head[start:]))
    # Of two widths that are as common, the greater: a row cut short is then refused, and not misread.
    dim = int(header[2]) if header else max(widths, key=lambda width: (widths[width], width), default=0)
    check_dimensions(content, dim)
    if widths and min(widths) > dim:
        raise InputError(
            f"{content}: the header promises {dim:,} dimensions, and the rows have {min(widths):,}. Correct the header."
        )
    for slab in _parse_file(content, start, dim, True, context):
        if slab.numbered:
            collector.note("numbered", quoted(slab.numbered[0]), len(slab.numbered))
        collector.add(collector.decode(slab.words), slab.matrix)
    if header:
        collector.check_count(int(header[1]))


def read_text_matrix(content: Content, context: Context) -> Iterator[np.ndarray]:
    dim = len(sample_rows(content.head)[0])
    check_dimensions(content, dim)
    return (slab.matrix for slab in _parse_file(content, 0, dim, False, context))


def _trailing_numbers(fields: list[bytes]) -> int:
    return sum(1 for _ in itertools.takewhile(NUMBER.fullmatch, reversed(fields)))


def _parse_file(content: Content, start: int, dim: int, labelled: bool, context: Context) -> Iterator[Slab]:
    head = content.head
    parse = functools.partial(parse_slab, dim=dim, labelled=labelled, compiled=len(head) >= _COMPILE_FROM_BYTES)
    line = 1 + len(head[:start].splitlines())
    with content.open() as stream:
        stream.read(start or 3 * head.startswith(b"\xef\xbb\xbf"))
        for slab in context.stream(parse, _whole_lines(stream, ends_lines_with_cr(head))):
            line += slab.lines
            if slab.fault:
                raise InputError(f"{content}, line {line}: {slab.fault}. Mend that line, or fetch the file again.")
            yield slab


def _whole_lines(stream: IO[bytes], cr: bool) -> Iterator[bytes]:
    rest = b""
    while len(rest) <= _MAX_LINE_BYTES and (block := stream.read(BATCH_BYTES)):
        block = block.replace(b"\r", b"\n") if cr else block
        if end := block.rfind(b"\n") + 1:
            yield rest + memoryview(block)[:end]
            rest = b""
        rest += block[end:]
    yield rest + b"\n"


def parse_slab(text: bytes, dim: int, labelled: bool, compiled: bool) -> Slab:
    """Parse lines that each end with a line feed. The result is the same, `compiled` or not."""
    matrix = np.empty((len(text) // (2 * dim) + 1, dim), np.float32)  # a number takes two bytes or more
    slab, at = Slab([], matrix), 0
    if compiled:
        from wordbench.vectors.text_kernel import parse_rows

        raw, spelled = np.frombuffer(text, np.uint8), np.empty(len(text), np.uint8)
    while at < len(text):
        if compiled:
            at, lines, _, size = parse_rows(raw, at, matrix[len(slab.words) :], spelled, labelled)
            slab.words += spelled[:size].tobytes().split(b"\n")[:-1]
            slab.lines += lines
        if end := text.find(b"\n", at) + 1:
            try:
                _parse_line(text[at:end], slab, labelled)
            except ValueError as fault:
                slab.fault = str(fault)
                break
            at, slab.lines = end, slab.lines + 1
    slab.matrix = matrix[: len(slab.words)]
    return slab


def _parse_line(line: bytes, slab: Slab, labelled: bool) -> None:
    if len(line) > _MAX_LINE_BYTES:
        raise ValueError(f"it is longer than the limit of {_MAX_LINE_BYTES:,} bytes")
    fields = FIELD.findall(line.rstrip(b" \t\r\n"))
    if not fields:
        return
    dim = slab.matrix.shape[1]
    parts, numbers = fields[:-dim], fields[-dim:]
    nameless = not labelled or (line[:1] in b" \t" and len(fields) == dim)  # the word may itself be a space
    if len(fields) < dim + (not nameless) or (parts and not labelled):
        raise ValueError(f"{quoted(fields[0])} has {len(fields) - labelled:,} numbers, where {dim:,} are expected")
    if odd := next(itertools.filterfalse(NUMBER.fullmatch, numbers), None):
        raise ValueError(f"the vector of {quoted(fields[0])} holds {quoted(odd)}, which is not a number like -0.25")
    if sum(b"." in part and bool(NUMBER.fullmatch(part)) for part in parts[1:]) >= min(max(dim, 2), 3):
        raise ValueError(f"{quoted(fields[0])} has {len(fields) - 1:,} fields after it, where {dim:,} are expected")
    spans = [match.span() for match in itertools.islice(FIELD.finditer(line), len(parts))]
    word = line[spans[0][0] : spans[-1][1]] if spans else b""
    if len(parts) > 1 and NUMBER.fullmatch(parts[-1]):
        slab.numbered.append(word)
    with np.errstate(over="ignore"):
        slab.matrix[len(slab.words)] = list(map(float, numbers))
    slab.words.append(word)
