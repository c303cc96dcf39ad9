"""Text to token ids.

The bytes are cut into chunks at the ASCII characters that never belong to a token, and the distinct chunks are
numbered. An ASCII chunk is a token as it stands. The tokeniser sees only the others, and each of them once per slab.
"""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from wordbench.core.arrays import Arrays, ArrayWriter, pack_words, release_pages
from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.core.limits import MAX_TOKEN_BYTES
from wordbench.corpus.numbering import END, NEWLINE, SPACE, Numbering
from wordbench.corpus.text import Text
from wordbench.corpus.tokenizer import Tokenizer
from wordbench.kernels import kernel

SLAB = 1 << 24


def encode(text: Text, tokenizer: Tokenizer, writer: ArrayWriter, context: Context) -> None:
    """Write all of the text's tokens as "ids" into the lines of "spelling", with their "counts"."""
    letters = np.arange(256, dtype=np.uint8)
    letters[:128] = [ord(token[0]) if (token := tokenizer(chr(byte))) else SPACE for byte in range(128)]
    letters[[10, 13]] = NEWLINE

    def read(slab: bytes) -> tuple[np.ndarray, np.ndarray, bytes]:
        chunks = Numbering(letters, len(slab) // 150)
        return chunks.number(slab), chunks.counts(), _tokenise(chunks, tokenizer)

    words, counts = Numbering(letters), np.zeros(0, np.int64)
    # More threads would only wait for this one, holding slabs in memory.
    readers = dataclasses.replace(context, threads=min(context.threads, 4))
    try:
        with context.progress(f"Reading {text.name}", None) as advance:
            for stream, repeats, lines in readers.stream(read, _slabs(text.blocks())):
                numbers = words.number(lines)
                _refuse_long_tokens(words, text.name)
                ids, sizes = numbers[numbers != END], np.diff(np.flatnonzero(numbers == END), prepend=-1) - 1
                found = np.bincount(ids, np.repeat(repeats, sizes), words.size).astype(np.int64)
                counts = found + np.pad(counts, (0, len(found) - len(counts)))
                writer.append("ids", _translate(stream, sizes, ids, int(repeats @ sizes), in_document=True))
                advance(note=f"{counts.sum():,} tokens")
    except UnicodeError:
        text.explain_bad_bytes()
        raise
    writer.append("counts", counts)
    writer.append("spelling", words.spelling)


def _tokenise(chunks: Numbering, tokenizer: Tokenizer) -> bytes:
    """A line for each chunk, with its tokens between spaces."""
    spelling, starts = chunks.spelling.tobytes(), chunks.starts
    unusual = np.flatnonzero(np.maximum.reduceat(chunks.spelling, starts[:-1]) > 127)
    pieces, done = list[bytes](), 0
    for start, stop in zip(starts[unusual].tolist(), (starts[unusual + 1] - 1).tolist(), strict=True):
        pieces += spelling[done:start], " ".join(tokenizer(spelling[start:stop].decode())).encode()
        done = stop
    return b"".join([*pieces, spelling[done:]])


def _refuse_long_tokens(words: Numbering, name: str) -> None:
    for start in words.starts[:-1][np.diff(words.starts) > MAX_TOKEN_BYTES + 1]:
        opening = words.spelling[start : start + 30].tobytes().decode(errors="ignore")
        raise InputError(f"{name} has a token of more than {MAX_TOKEN_BYTES:,} bytes, starting {opening!r}. Remove it.")


def select(encoded: Arrays, min_count: int, fraction: float, writer: ArrayWriter) -> None:
    """Keep a fraction of the text and the words seen `min_count` times in it, numbered from the most frequent."""
    spelling, counts = encoded["spelling"], encoded["counts"]
    if fraction < 1:
        counts = np.zeros_like(counts)
        for piece in _pieces(encoded["ids"], fraction):
            counts += np.bincount(piece[piece != END], minlength=len(counts))
    writer.meta["tokens_read"] = int(counts.sum())
    kept = counts >= min_count
    lengths = np.diff(np.flatnonzero(spelling == NEWLINE), prepend=-1)
    words, counts = spelling[np.repeat(kept, lengths)].tobytes().decode().split("\n")[:-1], counts[kept]
    order = np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
    order = order[np.argsort(-counts[order], kind="stable")]
    ranks = np.argsort(order).astype(np.int32)
    in_document = False
    for piece in _pieces(encoded["ids"], fraction):
        ids = _translate(piece, kept, ranks, 0, in_document)
        writer.append("ids", ids)
        in_document = bool(ids[-1] != END) if len(ids) else in_document
    writer.append("counts", counts[order])
    writer.append("words", pack_words(map(words.__getitem__, order.tolist())))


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
