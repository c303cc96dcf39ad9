"""What a file is, told from its first bytes."""

import re
import struct
from typing import Literal

from wordbench.core.arrays import MAGIC
from wordbench.core.limits import MAX_DIMENSIONS

Kind = Literal[
    "gz", "bz2", "xz", "zst", "zip", "tar", "utf-16", "pickle", "unknown",
    "wbv", "fasttext", "parquet", "npy", "word2vec-binary", "word2vec", "glove", "matrix",
]  # fmt: skip

HEAD_BYTES = 1 << 20
FASTTEXT_MAGIC = struct.pack("<i", 793712314)
HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[ \t\r\n]*+(\d{1,20})[ \t]+(\d{1,20})[ \t]*(?:\r*\n|\r|\Z)")
NUMBER = re.compile(rb"[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf(?:inity)?)", re.IGNORECASE)
FIELD = re.compile(rb"[^ \t]+")

_SIGNATURES: dict[Kind, bytes] = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zst": rb"\x28\xb5\x2f\xfd",
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "wbv": re.escape(MAGIC),
    "fasttext": re.escape(FASTTEXT_MAGIC),
    "parquet": rb"PAR1\x15",
    "npy": rb"\x93NUMPY",
    "tar": rb"(?s:.{257})ustar(?:\x0000|  \x00)",
    "utf-16": rb"\xff\xfe|\xfe\xff",
    "pickle": rb"\x80[\x02-\x05]|c(?:copy_reg|gensim[\w.]*)\r?\n",
}


def detect(head: bytes) -> Kind:
    """`matrix` is text that holds numbers and no words."""
    if _is_early_fasttext(head):
        return "fasttext"
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head):
            return kind
    if header := HEADER.match(head):
        return "word2vec" if _is_text(head[header.end() :], int(header[2])) else "word2vec-binary"
    rows = sample_rows(head)
    if not _mostly_numbers(rows):
        return "unknown"
    firsts = [row[0] for row in rows]
    numeric = all(map(NUMBER.fullmatch, firsts))  # whole numbers may be words, such as the ids of a graph's nodes
    return "matrix" if numeric and any(re.search(rb"\.|\d[eE]", first) for first in firsts) else "glove"


def ends_lines_with_cr(head: bytes) -> bool:
    return b"\r" in head and b"\n" not in head.rstrip()


def sample_rows(head: bytes, count: int = 50) -> list[list[bytes]]:
    """The fields of the first lines that are not blank."""
    body = head.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    lines = body.split(b"\r" if ends_lines_with_cr(body) else b"\n", count)
    if len(lines) > 1 and (len(lines) > count or len(head) > HEAD_BYTES // 2):
        lines.pop()  # the remainder, or a line that the head may have cut
    return [fields for line in lines if (fields := FIELD.findall(line.rstrip(b" \t\r")))]


def _mostly_numbers(rows: list[list[bytes]]) -> bool:
    return 2 * sum(bool(NUMBER.fullmatch(row[-1])) for row in rows) >= max(len(rows), 1)


def _is_text(body: bytes, dim: int) -> bool:
    """Text with faults is still text: four or more binary floats are as good as never all printable."""
    first_vector = body.lstrip().partition(b" ")[2][: 4 * max(dim, 4)]
    printable = dim >= 4 and re.fullmatch(rb"[\t\r\n -~]{16,}", first_vector)
    return not body.strip() or _mostly_numbers(sample_rows(body)) or bool(printable)


def _is_early_fasttext(head: bytes) -> bool:
    """Before 2017 the file had no magic number, and began with its settings."""
    if len(head) < 48:
        return False
    dim, *_, loss, model, buckets, min_n, max_n, _ = struct.unpack_from("<12i", head)
    return 0 < dim <= MAX_DIMENSIONS and 1 <= loss <= 3 and 1 <= model <= 3 and min(buckets, min_n, max_n) >= 0
