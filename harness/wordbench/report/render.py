"""Print a board, or write it to a file, in any format."""

import os
import shutil
from pathlib import Path

from wordbench.report.board import Board
from wordbench.report.documents import as_latex, as_markdown
from wordbench.report.output import choose_format, emit, on_terminal
from wordbench.report.plain import print_table
from wordbench.report.terminal import as_terminal

FILE_WIDTH = 80


def show(board: Board, format: str | None = None, output: Path | None = None, details: bool = False) -> None:
    """`details` adds each task's other metrics and its sections. The HTML page always has them."""
    match format := choose_format(format, output):
        case "table":
            width = FILE_WIDTH if output else shutil.get_terminal_size().columns
            colour = on_terminal(output) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
            emit(as_terminal(board, details, width, colour), output)
        case "markdown":
            emit(as_markdown(board, details), output)
        case "latex":
            emit(as_latex(board, details), output)
        case "html":
            from wordbench.report.html import as_html

            emit(as_html(board), output)
        case _:
            rows = board.rows(details)
            print_table(list(rows[0]), [list(row.values()) for row in rows], format, output)
