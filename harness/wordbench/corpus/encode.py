"""Text to token ids.

A kernel cuts the bytes into chunks at the ASCII characters that never belong to a token, and numbers the distinct
chunks. An ASCII chunk is a token as it stands. The tokeniser sees only the others, and each of them once per slab.
"""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from wordbench.core.arrays import Arrays, ArrayWriter, pack_words, release_pages, unpack_words
from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.core.limits import MAX_TOKEN_BYTES
from wordbench.corpus.text import Text
from wordbench.corpus.tokenizer import Tokenizer
from wordbench.kernels import kernel

END = -1  # follows each document
SLAB = 1 << 24
_SPACE, _NEWLINE = 0, 10
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def encode(text: Text, tokenizer: Tokenizer, writer: ArrayWriter, context: Context) -> None:
    """Write all of the text's tokens as "ids" into "words", in no particular order, with their "counts"."""
    letters = np.arange(256, dtype=np.uint8)
    letters[:128] = [ord(token[0]) if (token := tokenizer(chr(byte))) else _SPACE for byte in range(128)]
    letters[[10, 13]] = _NEWLINE
    word_ids: dict[str, int] = defaultdict(itertools.count().__next__)
    counts = np.zeros(0, np.int64)
    writer.append("ids", np.empty(0, np.int32))
    # More threads would only wait for this one, holding slabs in memory.
    readers = dataclasses.replace(context, threads=min(context.threads, 4))
    with context.progress(f"Reading {text.name}", None) as advance:
        for stream, spelling, repeats in readers.stream(lambda slab: _chunk(slab, letters), _slabs(text.blocks())):
            try:
                chunks = spelling.tobytes().decode().split("\n")[:-1]
            except UnicodeError:
                text.explain_bad_bytes()
                raise
            tokens, sizes = _tokenise(chunks, tokenizer, text.name)
            ids = np.fromiter(map(word_ids.__getitem__, tokens), np.int32, len(tokens))
            found = np.bincount(ids, np.repeat(repeats, sizes), len(word_ids)).astype(np.int64)
            counts = found + np.pad(counts, (0, len(found) - len(counts)))
            writer.append("ids", _translate(stream, sizes, ids, int(repeats @ sizes), in_document=True))
            advance(note=f"{counts.sum():,} tokens")
    writer.append("counts", counts)
    writer.append("words", pack_words(word_ids))


def select(encoded: Arrays, min_count: int, fraction: float, writer: ArrayWriter) -> None:
    """Keep a fraction of the text and the words seen `min_count` times in it, numbered from the most frequent."""
    words, counts = unpack_words(encoded["words"]), encoded["counts"]
    if fraction < 1:
        counts = np.zeros_like(counts)
        for piece in _pieces(encoded["ids"], fraction):
            counts += np.bincount(piece[piece != END], minlength=len(words))
    kept = counts >= min_count
    order = np.array(sorted(np.flatnonzero(kept).tolist(), key=words.__getitem__), np.int64)
    order = order[np.argsort(-counts[order], kind="stable")]
    ranks = np.argsort(order).astype(np.int32)
    in_document = False
    for piece in _pieces(encoded["ids"], fraction):
        ids = _translate(piece, kept, ranks, 0, in_document)
        writer.append("ids", ids)
        in_document = bool(ids[-1] != END) if len(ids) else in_document
    writer.append("counts", counts[order])
    writer.append("words", pack_words(words[word] for word in order))
    writer.meta["tokens_read"] = int(counts.sum())


def _pieces(ids: np.ndarray, fraction: float) -> Iterator[np.ndarray]:
    """Passages spread evenly through the text. A smaller fraction's are among a larger one's."""
    passage = min(2000, len(ids) // 200 + 1)
    for start in range(0, len(ids), SLAB // 4):
        piece = ids[start : start + SLAB // 4].copy()
        if fraction < 1:
            piece[np.arange(start, start + len(piece)) // passage * (5**0.5 - 1) / 2 % 1 >= fraction] = END
        yield piece
        release_pages(ids)


def _slabs(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes in slabs that end between words."""
    held: list[bytes] = []
    size = 0
    for block in blocks:
        size += len(block)
        if size < SLAB:
            held.append(block)
            continue
        cut = max(map(block.rfind, (b" ", b"\n", b"\r", b"\t"))) + 1
        if not cut:  # a script without spaces: cut before the last character
            cut = max(len(block.rstrip(bytes(range(0x80, 0xC0)))) - 1, 0)
        yield b"".join([*held, block[:cut], b" "])
        held, size = [block[cut:]], 0
    yield b"".join([*held, b"\n"])


def _tokenise(chunks: list[str], tokenizer: Tokenizer, name: str) -> tuple[list[str], np.ndarray]:
    """All chunks' tokens in a row, and how many each has."""
    sizes = np.ones(len(chunks), np.int64)
    tokens: list[str] = []
    done = 0
    for index in np.flatnonzero(~np.fromiter(map(str.isascii, chunks), bool, len(chunks))).tolist():
        found = tokenizer(chunks[index])
        tokens += chunks[done:index]
        tokens += found
        sizes[index], done = len(found), index + 1
    tokens += chunks[done:]
    if len((longest := max(tokens, key=len, default="")).encode()) > MAX_TOKEN_BYTES:
        raise InputError(
            f"{name} has a token of more than {MAX_TOKEN_BYTES:,} bytes, which starts {longest[:30]!r}. Remove it."
        )
    return tokens, sizes


def _chunk(slab: bytes, letters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The slab as chunk numbers and END; the distinct chunks, one to a line; and how often each occurs."""
    stream, spelling = np.empty(len(slab), np.int32), np.empty(len(slab), np.uint8)
    bits = min(19, len(slab).bit_length() + 1)
    while True:
        table, chunks = np.zeros((1 << bits, 2), np.uint64), np.zeros(((1 << bits) // 2 + 1, 2), np.int32)
        length, distinct = _number_chunks(np.frombuffer(slab, np.uint8), letters, table, chunks, spelling, stream)
        if length >= 0:
            return stream[:length], spelling[: chunks[distinct, 0]], chunks[:distinct, 1].astype(np.int64)
        bits += 2


@kernel
def _number_chunks(
    slab: np.ndarray, letters: np.ndarray, table: np.ndarray, chunks: np.ndarray, spelling: np.ndarray, out: np.ndarray
) -> tuple[int, int]:
    """`table` holds (key, size and number) by hash; `chunks`, (start in `spelling`, count). Gives -1 when full."""
    length = distinct = size = 0
    key = np.uint64(0)
    for at in range(len(slab)):
        letter = letters[slab[at]]
        if letter != _SPACE and letter != _NEWLINE:
            key = (key << np.uint64(8)) + (key >> np.uint64(56)) * _MIXER + letter  # the bytes themselves, up to 8
            size += 1
            continue
        if size:
            slot = key * _MIXER >> np.uint64(36)
            while True:
                slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
                entry = table[slot, 1]
                number = np.uint32(entry)
                if entry == 0:
                    if distinct + 1 == len(chunks):
                        return -1, 0
                    number, start = np.uint32(distinct), chunks[distinct, 0]
                    table[slot, 0], table[slot, 1] = key, size << 32 | distinct
                    for offset in range(size):
                        spelling[start + offset] = letters[slab[at - size + offset]]
                    spelling[start + size] = _NEWLINE
                    distinct += 1
                    chunks[distinct, 0] = start + size + 1
                    break
                if table[slot, 0] == key and entry >> np.uint64(32) == size:
                    start, same = chunks[number, 0], True
                    for offset in range(size if size > 8 else 0):
                        same &= spelling[start + offset] == letters[slab[at - size + offset]]
                    if same:
                        break
            chunks[number, 1] += 1
            out[np.uint64(length)] = number
            length += 1
            key, size = np.uint64(0), 0
        if letter == _NEWLINE:
            out[length] = END
            length += 1
    return length, distinct


def _translate(stream: np.ndarray, sizes: np.ndarray, ids: np.ndarray, growth: int, in_document: bool) -> np.ndarray:
    """Replace each number by its `sizes` ids. `growth` bounds the gain in length. Empty documents are dropped."""
    starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint32)
    out = np.empty(len(stream) + growth, np.int32)
    return out[: _expand(stream, starts, ids, in_document, out)]


@kernel
def _expand(stream: np.ndarray, starts: np.ndarray, ids: np.ndarray, in_document: bool, out: np.ndarray) -> int:
    length = 0
    for number in stream:
        if number != END:
            for at in range(starts[np.uint32(number)], starts[np.uint32(number + 1)]):
                out[np.uint64(length)] = ids[at]
                length += 1
                in_document = True
        elif in_document:
            out[length] = END
            length += 1
            in_document = False
    return length
