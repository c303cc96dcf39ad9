"""NumPy arrays and Parquet tables."""

import contextlib
import io
import math
import mmap
import tokenize
import warnings
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np

from wordbench.core.errors import InputError
from wordbench.core.limits import FREE_EXPANSION_BYTES, MAX_EXPANSION
from wordbench.embedding.postprocess import blocks
from wordbench.vectors.collector import Collector, check_dimensions, quoted
from wordbench.vectors.containers import Content


class NpyHeader(NamedTuple):
    shape: tuple[int, ...]
    fortran: bool
    dtype: np.dtype
    offset: int


def npy_header(content: Content) -> NpyHeader:
    head, npy = io.BytesIO(content.head), np.lib.format
    try:
        with warnings.catch_warnings(action="ignore"):
            read = npy.read_array_header_1_0 if npy.read_magic(head) == (1, 0) else npy.read_array_header_2_0
            return NpyHeader(*read(head), head.tell())
    except (ValueError, TypeError, SyntaxError, IndexError, tokenize.TokenError) as error:
        raise InputError(f"{content} is a NumPy file with a damaged header. Save it again.") from error


def map_file(file: IO[bytes], dtype: Any, count: int, offset: int = 0) -> np.ndarray:
    """Unlike `np.memmap`, in a way that lets `blocks` release the pages that it has read."""
    return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), dtype, count, offset)


def map_npy(content: Content, axes: int, kinds: str, wanted: str) -> np.ndarray:
    """The array, mapped from disk, so that a header which claims too much allocates nothing."""
    shape, fortran, dtype, offset = npy_header(content)
    if dtype.hasobject:
        raise InputError(f"{content} holds a pickle, which runs code when loaded. Save {wanted} instead.")
    if len(shape) != axes or dtype.kind not in kinds or min(*shape, dtype.itemsize) < 1:
        raise InputError(f"{content} holds {dtype} in the shape {shape}. Save {wanted}.")
    with content.as_file() as path:
        if offset + math.prod(shape) * dtype.itemsize > path.stat().st_size:
            raise InputError(f"{content} is too short for the shape {shape} in its header. Fetch or save it again.")
        with path.open("rb") as file:
            return map_file(file, dtype, math.prod(shape), offset).reshape(shape, order="F" if fortran else "C")


def read_npy(content: Content) -> Iterator[np.ndarray]:
    matrix = map_npy(content, 2, "fiu", "a matrix of numbers with a row for each word")
    check_dimensions(content, matrix.shape[1])
    return blocks(matrix)


@contextlib.contextmanager
def open_parquet(content: Content) -> Iterator[Any]:
    import pyarrow
    from pyarrow import parquet

    with content.as_file() as path:
        try:
            with parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
                # Not column by column: pyarrow aborts the process if a column's description is damaged.
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                _check_expansion(content, sum(max(group.total_byte_size, 4 * group.num_rows) for group in groups))
                yield file
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the file's
                raise
            raise InputError(f"{content} is not valid Parquet ({error}). Fetch or save it again.") from error


def _check_expansion(content: Content, size: int) -> None:
    if size > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * content.path.stat().st_size):
        raise InputError(f"{content} expands to more than {MAX_EXPANSION} times its size. Save it as .npy instead.")


def text_columns(file: Any) -> list[str]:
    from pyarrow import types

    tests = types.is_string, types.is_large_string, types.is_string_view, types.is_dictionary
    return [column.name for column in file.schema_arrow if any(test(column.type) for test in tests)]


def read_parquet(content: Content, collector: Collector) -> None:
    """One column of words, beside one column of lists or else a column of floats for each dimension."""
    from pyarrow import types

    with open_parquet(content) as file:
        schema, names = file.schema_arrow, text_columns(file)
        names = [name for name in names if name.lower() in ("word", "words", "token", "term", "key")] or names
        tests = types.is_list, types.is_large_list, types.is_fixed_size_list
        lists = [column.name for column in schema if any(test(column.type) for test in tests)]
        columns = lists or [column.name for column in schema if types.is_floating(column.type)]
        if len(names) != 1 or len(lists) > 1 or not columns or len(set(schema.names)) < len(schema.names):
            raise InputError(
                f"{content} needs one column of words, and one of lists or several of floats. "
                f"Its columns are {quoted(', '.join(schema.names))}."
            )
        dim = len(columns)
        if lists and (first := next(file.iter_batches(1, columns=lists, use_threads=False), None)):
            dim = first[0].value_lengths().fill_null(0)[0].as_py()
        check_dimensions(content, dim)
        _check_expansion(content, 4 * dim * file.metadata.num_rows)
        for batch in file.iter_batches(4096, columns=[*names, *columns], use_threads=False):
            words = batch[names[0]].to_pylist()
            if odd := [row for row, word in enumerate(words) if not isinstance(word, str)]:
                raise InputError(f"{content}: row {collector.rows + odd[0] + 1:,} has no word. Give it one.")
            if lists:
                lengths = batch[lists[0]].value_lengths().fill_null(0).to_numpy()
                if (uneven := np.flatnonzero(lengths != dim)).size:
                    word, length = quoted(words[uneven[0]]), lengths[uneven[0]]
                    raise InputError(f"{content}: {word} has {length:,} numbers, where {dim:,} are expected.")
                cells = batch[lists[0]].flatten().to_numpy(zero_copy_only=False)
                if cells.dtype.kind not in "fiu":
                    raise InputError(f"{content}: the lists in {quoted(lists[0])} do not hold numbers.")
                collector.add(words, cells.reshape(len(words), dim))
            else:
                collector.add(words, np.stack([batch[name].to_numpy(zero_copy_only=False) for name in columns], 1))
