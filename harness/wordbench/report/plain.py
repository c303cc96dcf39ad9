"""Any plain table in any format, without pandas."""

import csv
import io
import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordbench.report import escape
from wordbench.report.grid import GUTTER, row_lines, width_of, wrap
from wordbench.report.output import choose_format, emit, wrap_width

NARROWEST_TEXT = 12


def print_table(
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    format: str | None = None,
    output: Path | None = None,
    *,
    notes: Sequence[str] = (),
) -> None:
    """Print a table, or write it to `output`. Cells are raw text, numbers, booleans or None, and are escaped here.

    Notes stand under the table. JSON and CSV have no place for them, so there they go to standard error.
    """
    format = choose_format(format, output)
    emit(format_table(columns, rows, format, notes=notes, width=wrap_width(output)), output)
    if format in ("json", "csv"):
        for note in notes:
            logging.getLogger("wordbench").info(escape.terminal(note))


def format_table(
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    format: str,
    *,
    notes: Sequence[str] = (),
    width: int | None = None,
) -> str:
    """The text that `print_table` prints. Text wraps to `width`; without one, each row is one line."""
    table = _Table(columns, [[_builtin(cell) for cell in row] for row in rows], notes)
    if format == "table":
        return table.as_text(width)
    return getattr(table, f"as_{format}")()


def _builtin(cell: Any) -> Any:
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    return cell if isinstance(cell, str | int | float | list | tuple | dict | None) else str(cell)


def _readable(cell: Any) -> str:
    match cell:
        case None:
            return "n/a"
        case bool():
            return "yes" if cell else "no"
        case float():
            return f"{cell:.2g}" if 0 < abs(cell) < 0.001 else f"{cell:.3f}"
        case list() | tuple():
            return ", ".join(map(_readable, cell))
    return str(cell)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[bool]) -> str:
    """Cells that are Markdown already."""
    rule = ["---:" if is_right else "---" for is_right in right]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def latex_table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[bool]) -> str:
    """Cells that are LaTeX already. It needs no package."""
    head, *body = (" & ".join(row) + r" \\" for row in (header, *rows))
    layout = "".join("r" if is_right else "l" for is_right in right)
    return "\n".join(
        [rf"\begin{{tabular}}{{{layout}}}", r"\hline", head, r"\hline", *body, r"\hline", "\\end{tabular}\n"]
    )


@dataclass(frozen=True)
class _Table:
    columns: Sequence[str]
    rows: list[list[Any]]
    notes: Sequence[str]

    @property
    def numeric(self) -> list[bool]:
        return [any(type(row[index]) in (int, float) for row in self.rows) for index in range(len(self.columns))]

    def _escaped(self, escaped: Any) -> list[list[str]]:
        return [[escaped(_readable(cell)) for cell in row] for row in (self.columns, *self.rows)]

    def as_text(self, width: int | None) -> str:
        header, *body = cells = self._escaped(escape.terminal)
        numeric = self.numeric
        widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
        texts = [index for index, is_number in enumerate(numeric) if not is_number]
        while width and texts and sum(widths) + GUTTER * (len(widths) - 1) > width:
            widest = max(texts, key=widths.__getitem__)
            if widths[widest] <= NARROWEST_TEXT:
                break
            widths[widest] -= 1
        rule = ["-" * column for column in widths]
        lines = [line for row in (header, rule, *body) for line in row_lines(row, widths, numeric)]
        notes = [line for note in self.notes for line in wrap(escape.terminal(note), width or 80, "  ")]
        return "\n".join([*lines, *(["", *notes] if notes else [])]) + "\n"

    def as_json(self) -> str:
        rows = (escape.to_json(dict(zip(self.columns, row, strict=True))) for row in self.rows)
        return "[" + ",".join(f"\n  {row}" for row in rows) + "\n]\n"

    def as_csv(self) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            [cell if isinstance(cell, int | float | None) else escape.spreadsheet(_readable(cell)) for cell in row]
            for row in (self.columns, *self.rows)
        )
        return text.getvalue()

    def as_markdown(self) -> str:
        header, *body = self._escaped(escape.markdown)
        return markdown_table(header, body, self.numeric) + "".join(f"\n{escape.markdown(n)}\n" for n in self.notes)

    def as_latex(self) -> str:
        header, *body = self._escaped(escape.latex)
        return latex_table(header, body, self.numeric) + "".join(f"\n{escape.latex(note)}\n" for note in self.notes)

    def as_html(self) -> str:
        header, *body = self._escaped(escape.xml)
        aligns = [' align="right"' if is_number else ' align="left"' for is_number in self.numeric]

        def line(tag: str, row: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}{a}>{cell}</{tag}>" for a, cell in zip(aligns, row, strict=True)) + "</tr>"

        return "\n".join(
            [
                '<!doctype html>\n<meta charset="utf-8">\n<title>wordbench</title>\n<table cellpadding="4">',
                line("th", header),
                *(line("td", row) for row in body),
                "</table>",
                *(f"<p>{escape.xml(note)}</p>" for note in self.notes),
                "",
            ]
        )
