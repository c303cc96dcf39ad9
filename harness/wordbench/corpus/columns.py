"""One column of a CSV or JSON Lines file, streamed: a corpus may be far larger than memory."""

import csv
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import msgspec

from wordbench.core.errors import InputError

_SEPARATORS = ",\t;|"
_HEADER_LINES = 20


def _no_column(path: Path, place: str, column: str | None, names: Iterable[str]) -> InputError:
    return InputError(
        f"{path}, {place}: there is no text in a column called {column or 'text'!r}, only {', '.join(names):.200}. "
        "Name the column that holds the text with --column."
    )


def _csv_column(text: IO[str], path: Path, column: str | None) -> Iterator[str]:
    csv.field_size_limit(2**31 - 1)
    wanted, head = (column or "text").casefold(), list(itertools.islice(text, _HEADER_LINES))
    for number, line in enumerate(head, 1):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            names = [name.strip().casefold() for name in next(csv.reader([line], delimiter=separator), [])]
            if wanted in names:
                # Unquoted separators inside the last column are part of its text.
                cells = slice(names.index(wanted), None if wanted == names[-1] else names.index(wanted) + 1)
                rows = _rows(itertools.chain(head[number:], text), separator, len(names), path, number)
                return (separator.join(row[cells]) for row in rows)
    if first := next((line.strip() for line in head if line.strip()), None):
        raise _no_column(path, "header", column, [first])
    return iter(())


def _rows(lines: Iterator[str], separator: str, width: int, path: Path, header_line: int) -> Iterator[list[str]]:
    # In TSV a quotation mark is mostly just text, and reading it as quoting would swallow the rows after it.
    tabs = separator == "\t"
    quoting: Any = csv.QUOTE_NONE if tabs else csv.QUOTE_MINIMAL
    rows = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            if tabs and len(row) < width and "".join(row).count('"') % 2:
                raise csv.Error("a cell runs over a line end")
            yield row
    except csv.Error as error:
        raise InputError(
            f"{path}, line {header_line + rows.line_num}: {error}. "
            "Save the file as CSV, with quotes around such a cell and each quote inside it doubled."
        ) from None


def _json_column(text: IO[str], path: Path, column: str | None) -> Iterator[str]:
    wanted = (column or "text").casefold()
    for number, line in enumerate(text, 1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line, type=dict[str, Any])
        except msgspec.DecodeError as error:
            raise InputError(f"{path}, line {number}: {error}. Each line must be one JSON object.") from None
        value = next((value for name, value in row.items() if name.casefold() == wanted), ...)
        if not isinstance(value, str | None):
            raise _no_column(path, f"line {number}", column, row)
        yield value or ""


READERS = dict.fromkeys([".csv", ".tsv"], _csv_column) | dict.fromkeys([".jsonl", ".ndjson", ".json"], _json_column)
