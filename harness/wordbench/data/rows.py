"""A file as rows of cells: delimited text, JSON Lines or a spreadsheet. Every cell is text."""

import contextlib
import gc
import io
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from wordbench.core.errors import InputError, unknown_name
from wordbench.core.limits import FREE_EXPANSION_BYTES, MAX_EXPANSION
from wordbench.data.text import decode, read_bytes

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAMPLE_CHARACTERS = 50_000


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """The rows of a file that are not empty, with any title and header still among them."""

    path: Path
    rows: list[Row]
    separator: str = ""  # " " for any run of spaces and tabs; empty for JSON and spreadsheets
    keyed: bool = False  # the first row holds the keys of JSON objects

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {message}")


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and looking for some among so many new lists would take longer than the reading."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def read_rows(path: Path, width: int = 2, *, encoding: str | None = None, sheet: str | None = None) -> Sheet:
    """The rows of a file whose format is told from its content. Most rows should have `width` cells or more.

    Cells are cut at tabs, semicolons, commas or bars, whichever gives the most even rows, or else at spaces.
    This suits rows of any length; for fixed columns use `read_table`.
    """
    content = read_bytes(path)
    if content.startswith(_WORKBOOK_SIGNATURES):
        if encoding is not None:
            raise InputError(f"{path} is a spreadsheet, which has no encoding to choose. Leave out encoding=.")
        found = Sheet(path, _workbook_rows(content, path, sheet))
    elif sheet is not None:
        raise InputError(f"{path} is not a spreadsheet, so it has no sheets. Leave out sheet=.")
    else:
        text = decode(content, path, encoding)
        found = _json_sheet(text, path) if _is_json(text, path) else _delimited_sheet(text, path, width)
    if not found.rows:
        raise InputError(f"{path} is empty. Give a file with one item in each row.")
    return found


def _tidy(rows: Iterable[tuple[int, list[str]]]) -> list[Row]:
    return [Row(line, trimmed) for line, cells in rows if any(trimmed := [cell.strip(" \t\n\xa0") for cell in cells])]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # a spreadsheet stores the word 2010 as 2010.0
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _workbook_rows(content: bytes, path: Path, sheet: str | None) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(b"PK"):
            size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
            if size > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * len(content)):
                raise InputError(f"{path} expands to more than {MAX_EXPANSION} times its size. Save it as CSV.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown_name(f"sheet of {path}:", sheet, book.sheet_names)
        sheets = {}
        for name in book.sheet_names if sheet is None else [sheet]:
            page = book.get_sheet_by_name(name, load_merged_cells=False)
            first_line = page.start[0] + 1 if page.start else 1
            if rows := _tidy(enumerate(([*map(_cell, cells)] for cells in page.to_python()), first_line)):
                sheets[name] = rows
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a readable spreadsheet ({error}). Save it again as xlsx or CSV.") from None
    if len(sheets) > 1:
        raise InputError(f"{path} has the sheets {', '.join(map(repr, sheets))}. Choose one with sheet=NAME.")
    return next(iter(sheets.values()), [])


def _is_json(text: str, path: Path) -> bool:
    named = {".json", ".jsonl", ".ndjson"} & {suffix.lower() for suffix in path.suffixes}
    return bool(named or re.match(r'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*"\s*,)', text))


def _json_sheet(text: str, path: Path) -> Sheet:
    """JSON values one after another, or in one array. Objects give a header row of their keys."""
    values: list[tuple[int, Any]] = []
    decoder, space = json.JSONDecoder(), re.compile(r"\S")
    line, start, end = 1, 0, 0
    while visible := space.search(text, end):
        line, start = line + text.count("\n", start, visible.start()), visible.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            line, reason = getattr(error, "lineno", line), getattr(error, "msg", "too large")
            raise InputError(f"{path}, line {line}: this is not JSON ({reason}). Write one object per line.") from None
        values.append((line, value))
    if len(values) == 1 and isinstance(only := values[0][1], list) and only and isinstance(only[0], list | dict):
        values = list(enumerate(only, 1))
    keyed = bool(values) and isinstance(values[0][1], dict)
    for line, value in values:
        if not isinstance(value, dict if keyed else list):
            raise InputError(f"{path}, line {line}: make every line a JSON object, or every line an array.")
    if keyed:
        keys = list({key: None for _, value in values for key in value})
        values = [(1, keys), *((line, [value.get(key) for key in keys]) for line, value in values)]
    return Sheet(path, _tidy((line, [*map(_cell, cells)]) for line, cells in values), keyed=keyed)


def _delimited_sheet(text: str, path: Path, width: int) -> Sheet:
    sample = text if len(text) <= _SAMPLE_CHARACTERS else text[: text.rfind("\n", 0, _SAMPLE_CHARACTERS)]
    fits = {separator: _fit(_split(sample, separator), width) for separator in "\t;,|" if separator in sample}
    best = max(fits, key=fits.__getitem__, default=" ")
    separator = best if fits.get(best, 0) > 0 else " "
    return Sheet(path, _split(text, separator), separator)


def _fit(rows: list[Row], width: int) -> float:
    """How well a separator explains the rows: 0 unless it splits most, and more the more even they are."""
    wide = Counter(len(row.cells) for row in rows if len(row.cells) >= width)
    if 2 * wide.total() < len(rows) or not wide:
        return 0
    return (wide.total() + max(wide.values())) / len(rows)


def _split(text: str, separator: str) -> list[Row]:
    """Quotes may hold separators and line ends, unless the rows are more even where `"` is an ordinary character."""
    if separator == " ":
        plain = [list(filter(None, line.split(" "))) for line in text.replace("\t", " ").split("\n")]
    else:
        plain = [line.split(separator) for line in text.split("\n")]
    if '"' not in text:
        return _tidy(enumerate(plain, 1))
    literal = _tidy((line, [_unquote(cell.strip(" ")) for cell in cells]) for line, cells in enumerate(plain, 1))
    untrimmed = list(_quoted_rows(text, separator))
    # A quote that opens at a separator, or runs over tabs and lines, is a word that would swallow the rows after it.
    spanning = [cell for _, cells in untrimmed for cell in cells if "\n" in cell]
    if any("\t" in cell if separator == "\t" else cell.startswith(separator) for cell in spanning):
        return literal
    return min(_tidy(untrimmed), literal, key=lambda rows: (_uneven(rows), -len(rows)))


def _uneven(rows: list[Row]) -> int:
    return len(rows) - max(Counter(len(row.cells) for row in rows).values(), default=0)


_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _quoted_rows(text: str, separator: str) -> Iterable[tuple[int, list[str]]]:
    """As the csv module reads, except that a cell with a stray quote is kept as written."""
    stop, gap = (" \t", "[ \t]*\n|[ \t]+") if separator == " " else (separator, f"[{separator}\n]")
    pattern = re.compile(f" *+({_QUOTED.pattern}|[^{stop}\n]*) *?({gap})")
    first = line = 1
    cells: list[str] = []
    for cell, end in pattern.findall(text + "\n"):
        cells.append(_unquote(cell))
        line += cell.count("\n")
        if end.endswith("\n"):
            yield first, cells
            first = line = line + 1
            cells = []
