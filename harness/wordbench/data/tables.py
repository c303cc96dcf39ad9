"""The columns that a task wants, found in a file as people save it."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from wordbench.core.errors import InputError
from wordbench.data.rows import Row, Sheet, read_rows

log = logging.getLogger("wordbench")
_NUMBER = re.compile(r"[-+−]?(\d+[.,．]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_PLAIN_SIGNS = str.maketrans("−．", "-.")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MISSING = ("na", "nan", "null", "none", "inf")
_TITLE_ROWS = 20


@dataclass(frozen=True)
class Column:
    """A column that a task wants. Headers match its name or an alias, whatever their case, spaces and punctuation.

    What it `holds` finds it where no header does: a `number` column is the one of numbers, `text` has the longest
    cells, and a `word` or a `label` (a word that recurs, such as a class) takes the next column that is left.
    An optional column is found by its header alone, and its cells may be empty.
    """

    name: str
    aliases: str = ""  # separated by spaces, the likeliest first
    holds: Literal["word", "label", "text", "number"] = "word"
    optional: bool = False

    def find(self, header: Sequence[str]) -> int | None:
        keys = [_key(cell) for cell in header]
        return next((keys.index(key) for key in map(_key, [self.name, *self.aliases.split()]) if key in keys), None)


@dataclass(frozen=True)
class Table:
    """`table[name]` is a column's cells, and `name in table` tells whether the file has an optional one."""

    path: Path
    lines: list[int]
    cells: dict[str, list[str]]

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    def __getitem__(self, name: str) -> list[str]:
        return self.cells[name]

    def error(self, row: int, message: str) -> InputError:
        """An error that names the file and the line of a row, counted from 0."""
        return InputError(f"{self.path}, line {self.lines[row]}: {message}")

    def numbers(self, name: str) -> np.ndarray:
        """A column as float64, with decimal points or decimal commas."""
        cells = [cell.translate(_PLAIN_SIGNS) for cell in self.cells[name]]
        for row, cell in enumerate(cells):
            if not _NUMBER.fullmatch(cell):
                raise self.error(
                    row, f"the {name} {cell[:40]!r} is not a number. Write it like 7.5, or remove the row."
                )
        values = np.array([float(cell.replace(",", ".")) for cell in cells])
        marked = {mark: [row for row, cell in enumerate(cells) if mark in cell] for mark in ",."}
        for mark, rows in marked.items():
            # 1,250 beside 7.5 or 980 may be a thousand and more.
            if rows and all(_THOUSANDS.fullmatch(cells[row]) for row in rows):
                mixed = all(marked.values())
                if mixed or (mark == "," and np.delete(values, rows).max(initial=0) > 100):
                    doubt = f"the {mark!r} in the {name} {cells[rows[0]]!r} may mark decimals or thousands."
                    raise self.error(rows[0], f"{doubt} Use one decimal mark, and none for thousands.")
        return values


def read_table(
    source: Path | Sheet,
    columns: Sequence[Column],
    *,
    chosen: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """The wanted columns of CSV, TSV, space-separated text, JSON Lines or a spreadsheet, or of rows already read.

        table = read_table(path, [Column("word", "term"), Column("score", "rating", holds="number")])
        words, scores = table["word"], table.numbers("score")

    A title, a header, empty rows, row numbers and other columns may be there or not. `null`, `NA`, `#` and `"` are
    words. `chosen` overrides the search, with a header or a position for each required column: "1+2+rating".
    Every row below the header is returned; one that does not fit, or a doubt about the columns, is an `InputError`.
    """
    required = [column for column in columns if not column.optional]
    if not isinstance(source, Sheet):
        source = read_rows(source, len(required), encoding=encoding, sheet=sheet)
    picks = [] if chosen is None else [pick.strip() for pick in chosen.split("+")]
    if picks and len(picks) != len(required):
        raise InputError(f"columns={chosen} must name {len(required)} columns joined by +: {_listed(required)}.")
    if picks and not any(pick.isdecimal() for pick in picks):
        required = [replace(column, aliases=_key(pick)) for column, pick in zip(required, picks, strict=True)]
    header, rows = _header_and_body(source, required)
    if source.separator == " " and [column.holds for column in required].count("text") == 1:
        rows = _join_text(header, rows, required)
    width = len(header) or Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if any(row.cells[width:]):
            cure = "Put quotes around a cell that holds the separator, or save the file with tabs."
            raise source.error(row.line, f"this row has {len(row.cells)} cells where {width} are expected. {cure}")
        if row.cells == header:
            raise source.error(row.line, "this row repeats the header. Remove it.")
    grid = [[row.cells[place] if place < len(row.cells) else "" for row in rows] for place in range(width)]
    extra = {column.name: column.find(header) for column in columns if column.optional}
    optional = {name: place for name, place in extra.items() if place is not None}
    if picks:
        places = {
            column.name: _picked(source, header, width, pick) for column, pick in zip(required, picks, strict=True)
        }
    else:
        places = _places(source, header, grid, required, set(optional.values()), rows[0].line)
    optional = {name: place for name, place in optional.items() if place not in places.values()}
    cells = {name: grid[place] for name, place in (optional | places).items()}
    table = Table(source.path, [row.line for row in rows], cells)
    for name in places:
        if "" in table[name]:
            raise table.error(table[name].index(""), f"the {name} is missing. Each row needs {_listed(required)}.")
    return table


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _listed(columns: Sequence[Column]) -> str:
    return ", ".join(column.name for column in columns)


def _header_and_body(sheet: Sheet, required: Sequence[Column]) -> tuple[list[str], list[Row]]:
    """The header's cells, if there is one, and the rows below it. What is left out is reported."""
    rows = sheet.rows
    named = (index for index, row in enumerate(rows[:_TITLE_ROWS]) if _names_all(row, required))
    start, has_header = 0 if sheet.keyed else next(named, None), True
    if start is None:
        start, has_header = _guess_start(sheet, required)
        if has_header:
            log.info(
                f"{sheet.path}, line {rows[start].line} is read as the header: {', '.join(rows[start].cells)[:80]}"
            )
    if start and not all(row.cells[0].startswith("# ") for row in rows[:start]):
        log.info(f"{sheet.path}: the text above line {rows[start].line} is read as a title.")
    body = rows[start + has_header :]
    if not body:
        raise InputError(f"{sheet.path} has no rows below its header. Each row needs {_listed(required)}.")
    return rows[start].cells if has_header else [], body


def _names_all(row: Row, required: Sequence[Column]) -> bool:
    return len({column.find(row.cells) for column in required} - {None}) == len(required)


def _guess_start(sheet: Sheet, required: Sequence[Column]) -> tuple[int, bool]:
    """Where the table starts, and whether with a header, in a file that does not use the names we know."""
    rows, holds = sheet.rows, [column.holds for column in required]
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]

    def is_title(row: Row) -> bool:
        if sheet.separator == " " and "text" not in holds and len(row.cells) != usual:
            return row.cells[0] == "#" or not _NUMBER.fullmatch(row.cells[-1])
        return row.cells[0].startswith("# ") or sum(map(bool, row.cells)) < min(2, len(required))

    start = next((index for index, row in enumerate(rows[:_TITLE_ROWS]) if not is_title(row)), 0)
    first, below = rows[start].cells, rows[start + 1 : start + 1001]
    known = sum(column.find(first) is not None for column in required)
    pairs = [(cell, [row.cells[place] for row in below if place < len(row.cells)]) for place, cell in enumerate(first)]
    if "number" in holds:
        above_numbers = [cell for cell, cells in pairs if _is_numeric(cells)]
        # An empty cell or a mistyped number is a fault in the first item, and no header.
        named = [cell for cell in above_numbers if cell[:1].isalpha() and _key(cell) not in _MISSING]
        return start, bool(named) and not any(map(_NUMBER.fullmatch, above_numbers))
    if "label" in holds and sheet.separator != " ":
        for cell, cells in pairs:
            if len(counts := Counter(cells)) > 1 and min(counts.values()) > 1:
                return start, cell not in counts
    return start, known >= 2


def _is_numeric(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def _is_row_number(cells: Sequence[str]) -> bool:
    return all(cell.isdecimal() and len(cell) < 10 for cell in cells) and bool(np.all(np.diff([*map(int, cells)]) > 0))


def _join_text(header: list[str], rows: list[Row], required: Sequence[Column]) -> list[Row]:
    """With spaces as separators, the one column of text takes every word that the other columns leave."""
    text = next(column for column in required if column.holds == "text")
    width, place = len(header) or len(required), text.find(header)
    if place is None:
        firsts, lasts = ({row.cells[end] for row in rows} for end in (0, -1))
        place = 0 if len(firsts) > len(lasts) > 1 else width - 1
    joined = []
    for line, cells in rows:
        end = place + max(len(cells) - width, 0) + 1
        joined.append(Row(line, [*cells[:place], " ".join(cells[place:end]), *cells[end:]]))
    return joined


def _picked(sheet: Sheet, header: list[str], width: int, pick: str) -> int:
    place = int(pick) - 1 if pick.isdecimal() else Column(pick).find(header)
    if place is None or not 0 <= place < width:
        raise InputError(f"{sheet.path} has no column {pick!r}. It has: {', '.join(header) or f'1 to {width}'}.")
    return place


def _places(
    sheet: Sheet, header: list[str], grid: list[list[str]], required: Sequence[Column], taken: set[int], line: int
) -> dict[str, int]:
    """Each required column's position: by its header, or else by what it holds."""
    places: dict[str, int] = {}
    for column in required:
        if (place := column.find(header)) is not None and place not in places.values():
            places[column.name] = place
    left = [column for column in required if column.name not in places]
    free = [place for place, cells in enumerate(grid) if any(cells) and place not in {*taken, *places.values()}]
    if len(free) > len(left):
        free = [place for place in free if not (place == free[0] and _is_row_number(grid[place]))]
    if len(free) < len(left):
        cure = "Separate them with tabs, commas, semicolons or spaces."
        raise sheet.error(line, f"there are too few columns: each row needs {_listed(required)}. {cure}")
    for kinds in ["number"], ["text"], ["word", "label"]:
        wanted = [column for column in left if column.holds in kinds]
        found = _candidates(kinds[0], len(wanted), free, grid) if wanted else []
        if len(found) != len(wanted):
            choices = ", ".join(header[place] if header else str(place + 1) for place in free)
            example = "+".join(str(place + 1) for place in range(len(required)))
            raise sheet.error(
                line,
                f"cannot tell which of the columns {choices} to take as {_listed(wanted)}. "
                f"Add the header {_listed(required)}, or choose by name or position, as in columns={example}.",
            )
        places |= {column.name: place for column, place in zip(wanted, found, strict=True)}
        free = [place for place in free if place not in found]
    return places


def _candidates(holds: str, count: int, free: list[int], grid: list[list[str]]) -> list[int]:
    """The free columns that could hold this. More than `count` is a doubt."""
    if holds == "text":
        return sorted(sorted(free, key=lambda place: -sum(map(len, grid[place])))[:count])
    numeric = [place for place in free if _is_numeric(grid[place])]
    if holds == "number":
        return numeric or free[-count:]  # whose first fault is then reported with its line
    words = [place for place in free if place not in numeric]
    words = words if len(words) >= count else free
    if len(words) > count:
        words = [place for place in words if all(grid[place]) and len(set(grid[place])) > 1]
    # The first words stand together and apart from the rest, as in: word, word, score, note.
    if len(words) > count and words[count - 1] == words[0] + count - 1 and words[count] > words[count - 1] + 1:
        return words[:count]
    return words
