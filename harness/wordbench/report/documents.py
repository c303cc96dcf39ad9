"""A board for a README or a paper: Markdown and LaTeX."""

from collections.abc import Iterator

from wordbench.report import escape
from wordbench.report.board import Board
from wordbench.report.grid import wrap
from wordbench.report.plain import latex_table, markdown_table
from wordbench.report.sheets import SIGNS, Entry, Report, Sheet

LATEX_COLUMNS, LATEX_ROWS = 4, 18  # what fits a page of the article class
LATEX_NAME = 16  # letters on a line of a heading


def as_markdown(board: Board, details: bool) -> str:
    report = Report(board)
    tables = []
    for sheet in _sheets(report, details):
        sheet = sheet.escaped(escape.markdown)
        header = [f"{entry.text} ({entry.under})" if entry.under else entry.text for entry in sheet.header]
        rows = ([_markdown_cell(entry) for entry in row] for row in sheet.rows)
        tables.append(markdown_table(header, rows, [False] * len(header)))
    return "\n".join([*tables, *(escape.markdown(note) + "\n" for note in report.notes())])


def as_latex(board: Board, details: bool) -> str:
    """Tabulars that each fit a page and need no package."""
    report = Report(board)
    tables = []
    for sheet in _sheets(report, details):
        for piece in _pieces(sheet, len(sheet.header) if sheet is report.summary else LATEX_COLUMNS):
            header, *rows = ([_latex_cell(entry) for entry in row] for row in (piece.header, *piece.rows))
            tables.append("\\noindent\n" + latex_table(header, rows, [False] * len(header)) + "\\par\\bigskip\n")
    notes = [f"\\noindent {escape.latex(note)}\\par\n" for note in report.notes()]
    return "".join(["{\\footnotesize\\raggedright\\setlength{\\tabcolsep}{4pt}\n", *tables, *notes, "}\n"])


def _sheets(report: Report, details: bool) -> list[Sheet]:
    return [report.summary, report.scores, *(report.details() if details else [])]


def _markdown_cell(entry: Entry) -> str:
    text = f"**{entry.text}**" if entry.mark else entry.text
    return " ".join(filter(None, [text + escape.markdown(SIGNS[entry.mark]), entry.under, entry.beside]))


def _latex_cell(entry: Entry) -> str:
    lines = [escape.latex(line) for line in wrap(entry.text, LATEX_NAME)]
    if entry.mark:
        lines[0] = f"\\textbf{{{lines[0]}}}$^{{{SIGNS[entry.mark]}}}$"
    if entry.beside:
        lines[-1] += " " + escape.latex(entry.beside)
    if entry.under:
        lines += [f"{{\\scriptsize {escape.latex(line)}}}" for line in wrap(entry.under, LATEX_NAME)]
    if len(lines) == 1:
        return lines[0]
    return r"\begin{tabular}[t]{@{}l@{}}" + r"\\".join(lines) + r"\end{tabular}"


def _pieces(sheet: Sheet, columns: int) -> Iterator[Sheet]:
    for left in range(1, len(sheet.header), columns):
        header, *rows = ([row[0], *row[left : left + columns]] for row in (sheet.header, *sheet.rows))
        for top in range(0, len(rows), LATEX_ROWS):
            yield Sheet(header, rows[top : top + LATEX_ROWS])
