"""Text to token ids.

The bytes are cut into chunks at the ASCII characters that never belong to a token, and the distinct chunks are
numbered. An ASCII chunk is a token as it stands. The tokeniser sees only the others, and each of them once per slab.
"""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from wordbench.core.arrays import Arrays, ArrayWriter, pack_words, release_pages
from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.core.limits import MAX_TOKEN_BYTES
from wordbench.corpus.numbering import END, NEWLINE, SPACE, Numbering
from wordbench.corpus.text import Text
from wordbench.corpus.tokenizer import Tokenizer
from wordbench.kernels import kernel

SLAB = 1 << 22
_PIECE = 1 << 19
_BATCH = 2000  # chunks in one call of the tokeniser


def encode(text: Text, tokenizer: Tokenizer, writer: ArrayWriter, context: Context) -> None:
    """Write all of the text's tokens as "ids" into the lines of "spelling", with their "counts"."""
    letters = np.arange(256, dtype=np.uint8)
    letters[:128] = [ord(token[0]) if (token := tokenizer(chr(byte))) else SPACE for byte in range(128)]
    letters[[10, 13]] = NEWLINE

    def read(slab: bytes) -> tuple[np.ndarray, np.ndarray, bytes]:
        chunks = Numbering(letters, len(slab) // 80)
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
                writer.append("ids", _translator(sizes, ids)(stream, int(repeats @ sizes)))
                advance(note=f"{counts.sum():,} tokens")
    except UnicodeError:
        text.explain_bad_bytes()
        raise
    writer.append("counts", counts)
    writer.append("spelling", words.spelling)


def _tokenise(chunks: Numbering, tokenizer: Tokenizer) -> bytes:
    """A line for each chunk, with its tokens between spaces."""
    spelling, starts = chunks.spelling.tobytes(), chunks.starts
    past_ascii = chunks.spelling > 127
    owners = np.searchsorted(starts, np.flatnonzero(np.diff(past_ascii, prepend=False) & past_ascii), "right") - 1
    unusual = owners[np.diff(owners, prepend=-1) > 0]
    edges = [0, *np.column_stack([starts[unusual], starts[unusual + 1] - 1]).ravel().tolist(), len(spelling)]
    pieces = [spelling[start:stop] for start, stop in itertools.pairwise(edges)]  # every second one is unusual
    for first in range(1, len(pieces) - 1, 2 * _BATCH):
        batch = slice(first, first + 2 * _BATCH, 2)
        pieces[batch] = tokenizer.spaced(b"\n".join(pieces[batch]).decode()).encode().split(b"\n")
    return b"".join(pieces)


def _refuse_long_tokens(words: Numbering, name: str) -> None:
    for start in words.starts[:-1][np.diff(words.starts) > MAX_TOKEN_BYTES + 1]:
        opening = words.spelling[start : start + 30].tobytes().decode(errors="ignore")
        raise InputError(f"{name} has a token of more than {MAX_TOKEN_BYTES:,} bytes, starting {opening!r}. Remove it.")


def select(encoded: Arrays, min_count: int, fraction: float, writer: ArrayWriter, context: Context) -> None:
    """Keep a fraction of the text and the words seen `min_count` times in it, numbered from the most frequent."""
    spelling, counts, all_ids = encoded["spelling"], encoded["counts"], encoded["ids"]
    pieces = range(0, len(all_ids), _PIECE)
    if fraction < 1:
        found = (_piece(all_ids, start, fraction) for start in pieces)
        counts = sum((np.bincount(ids[ids != END], minlength=len(counts)) for ids in found), np.zeros_like(counts))
    writer.meta["tokens_read"] = int(counts.sum())
    kept = counts >= min_count
    lengths = np.diff(np.flatnonzero(spelling == NEWLINE), prepend=-1)
    words, counts = spelling[np.repeat(kept, lengths)].tobytes().decode().split("\n")[:-1], counts[kept]
    order = np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
    order = order[np.argsort(-counts[order], kind="stable")]
    translate, last = _translator(kept, np.argsort(order).astype(np.int32)), END
    for ids in context.stream(lambda start: translate(_piece(all_ids, start, fraction), 0), pieces):
        writer.append("ids", ids[1:] if len(ids) and ids[0] == last == END else ids)  # no document is empty
        last = ids[-1] if len(ids) else last
    writer.append("counts", counts[order])
    writer.append("words", pack_words(map(words.__getitem__, order.tolist())))


def _piece(ids: np.ndarray, start: int, fraction: float) -> np.ndarray:
    """A fraction is made of passages spread evenly through the text, and a smaller one's are among a larger one's."""
    piece, passage = ids[start : start + _PIECE].copy(), min(2000, len(ids) // 200 + 1)
    if fraction < 1:
        piece[np.arange(start, start + len(piece)) // passage * (5**0.5 - 1) / 2 % 1 >= fraction] = END
    if start and start % (64 * _PIECE) == 0:
        release_pages(ids)
    return piece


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


def _translator(sizes: np.ndarray, ids: np.ndarray) -> Callable[[np.ndarray, int], np.ndarray]:
    """A function that replaces each number in a stream by its `sizes` ids, given a bound on the gain in length."""
    starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint32)
    sole = np.full(len(sizes) + 1, END, np.int32)  # for number + 1, its id if it has just one
    sole[1:][sizes == 1] = ids[starts[:-1][sizes == 1]]

    def translate(stream: np.ndarray, growth: int) -> np.ndarray:
        out = np.empty(len(stream) + growth, np.int32)
        return out[: _expand(stream, sole, starts, ids, out)]

    return translate


@kernel
def _expand(stream: np.ndarray, sole: np.ndarray, starts: np.ndarray, ids: np.ndarray, out: np.ndarray) -> int:
    length, in_document = 0, True
    for number in stream:
        if sole[np.uint32(number + 1)] != END:
            out[np.uint64(length)], in_document = sole[np.uint32(number + 1)], True
            length += 1
        elif number != END:
            for at in range(starts[np.uint32(number)], starts[np.uint32(number + 1)]):
                out[np.uint64(length)] = ids[at]
                length += 1
                in_document = True
        elif in_document:
            out[length] = END
            length += 1
            in_document = False
    return length
