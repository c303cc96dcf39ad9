"""The list of words that goes with a bare matrix."""

import re
from typing import Any

import msgspec

from wordbench.core.errors import InputError
from wordbench.vectors.collector import Collector
from wordbench.vectors.containers import Content
from wordbench.vectors.numeric import map_npy, npy_header, open_parquet, text_columns

_NAMES = "(?:vocab|vocabulary|words|tokens|keys|metadata)"
_SUFFIXES = r"\.(?:txt|tsv|json|npy|vocab|words)"


def find_word_list(matrix: Content) -> Content:
    """The one list beside the matrix that is named after it, or else the one with a name such as `vocab.txt`."""
    if matrix.member is None:
        beside = [Content(path) for path in sorted(matrix.path.parent.iterdir()) if path.is_file()]
    else:
        beside = [member for member in Content(matrix.path).members() if member.name.parent == matrix.name.parent]
    stem = re.escape(matrix.name.stem.removesuffix("_tensor"))
    patterns = [rf"{stem}[._-]{_NAMES}(?:{_SUFFIXES})?", rf"{stem}{_SUFFIXES}", rf"{_NAMES}(?:{_SUFFIXES})?"]
    for pattern in patterns + [r".*\.npy"] * (matrix.member is not None):
        named = [other for other in beside if other != matrix and re.fullmatch(pattern, other.name.name, re.IGNORECASE)]
        found = [other for other in named if other.kind != "npy" or npy_header(other).dtype.kind in "USO"]
        if len(found) == 1:
            return found[0]
        if found:
            break
    raise InputError(
        f"{matrix} holds numbers and no words. Put its words, one a line, in {matrix.name.stem}.vocab beside it, "
        f"or name them: {matrix.path}:vocabulary=FILE."
    )


def read_word_list(content: Content, collector: Collector) -> list[str]:
    """One word a line; a JSON list, or an object from word to row; a NumPy array of strings; or a Parquet column."""
    if content.kind == "npy":
        array = map_npy(content, 1, "US", "the words as np.array(words, dtype=str)")
        if array.dtype.kind == "S":
            return collector.decode(array.tolist())
        if array.view(array.dtype.str[0] + "u4").max() > 0x10FFFF:
            raise InputError(f"{content} is damaged: it holds a character outside Unicode. Save it again.")
        return array.tolist()
    if content.kind == "parquet":
        with open_parquet(content) as file:
            names = text_columns(file)
            words: list[Any] = file.read(names).column(0).to_pylist() if len(names) == 1 else [None]
        if not all(isinstance(word, str) for word in words):
            raise InputError(f"{content} needs one column of text, with a word in every row.")
        return words
    with content.open() as stream:
        data = stream.read().removeprefix(b"\xef\xbb\xbf")
    return _from_json(content, data) if content.name.suffix.lower() == ".json" else collector.decode(split_words(data))


def split_words(data: bytes) -> list[bytes]:
    """One word a line. A count after every word, as word2vec and GloVe save their vocabularies, is left out."""
    lines = [line.removesuffix(b"\r") for line in data.rstrip(b"\r\n").split(b"\n")]
    if all(re.search(rb"[^ \t][ \t]\d+\Z", line) for line in lines):
        return [line.rstrip(b"0123456789")[:-1] for line in lines]
    return [line.strip(b" \t") or line for line in lines]


def _from_json(content: Content, data: bytes) -> list[str]:
    try:
        words = msgspec.json.decode(data, type=list[str] | dict[str, int])
    except msgspec.DecodeError as error:
        raise InputError(f"{content} is not a JSON list of words, or an object from word to row: {error}.") from None
    if isinstance(words, dict) and sorted(words.values()) != list(range(len(words))):
        raise InputError(f"{content} must give each row from 0 to {len(words) - 1:,} to one word.")
    return sorted(words, key=words.__getitem__) if isinstance(words, dict) else words
