import csv
import html
import io
import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from wordbench import InputError
from wordbench.core.terminal import printable
from wordbench.report import escape
from wordbench.report.figures import duration_text, interval_text, percent_text
from wordbench.report.grid import wrap
from wordbench.report.plain import format_table, print_table

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
syntax = st.text("ab 词\\`*_[]()<>|~&#$!;:=+-@\"'\n\t\x1b\x85,", max_size=12)


@quick
@given(syntax)
def test_a_markdown_parser_finds_only_the_text(text):
    text = f"x{text}x"
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(format_table(["a"], [[text]], "markdown"))
    [cell] = re.findall("<td>(.*)</td>", page)
    assert "<" not in cell
    assert html.unescape(cell) == printable(text)


@quick
@given(syntax)
def test_no_spreadsheet_cell_starts_a_formula(text):
    written = format_table(["a", "b"], [[text, -0.5]], "csv")
    assert list(csv.reader(io.StringIO(written)))[1][1] == "-0.5"
    for separator in ",;":
        for row in csv.reader(io.StringIO(written.replace(",-0.5", "")), delimiter=separator):
            assert not any(cell.strip().startswith(tuple("=+-@")) for cell in row)


@quick
@given(st.text(st.characters(), max_size=12))
def test_json_keeps_any_text_and_shows_no_control_character(text):
    written = escape.to_json(text)
    assert json.loads(written.encode()) == json.loads(json.dumps(text))
    assert printable(written) == written


@quick
@given(st.text("ab 词,:/", max_size=40), st.integers(4, 20))
def test_wrapping_fits_and_loses_nothing(text, width):
    lines = wrap(text, width)
    assert all(cell_len(line) <= width for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_latex_and_xml_escapes():
    assert escape.latex("50%_x [a] --b") == r"50\%\_x {[}a{]} -{}-b"
    assert escape.latex(r"\input{x}") == r"\textbackslash{}input\{x\}"
    assert escape.xml('<a b="\x00">') == r"&lt;a b=&quot;\x00&quot;&gt;"


def test_columns_line_up_in_terminal_cells():
    lines = format_table(["word", "n"], [["词向量", 1], ["\x1b[31m", 20]], "table").splitlines()
    assert lines == ["word       n", "--------  --", "词向量     1", "\\x1b[31m  20"]


def test_text_wraps_and_numbers_do_not():
    lines = format_table(["help", "n"], [["many words " * 9, 123456789]], "table", width=30).splitlines()
    assert max(map(len, lines)) <= 30
    assert lines[2].endswith("123456789")


def test_numpy_values_and_nan_become_plain_json():
    written = format_table(["a", "b", "c"], [[np.float32("nan"), np.int64(3), np.bool_(True)]], "json")
    assert json.loads(written) == [{"a": None, "b": 3, "c": True}]
    assert json.loads(format_table(["a"], [], "json")) == []


def test_the_suffix_picks_the_format_and_a_strange_one_is_refused(tmp_path):
    print_table(["a"], [[1]], output=tmp_path / "T.CSV")
    assert (tmp_path / "T.CSV").read_text() == "a\n1\n"
    with pytest.raises(InputError, match="names no format"):
        print_table(["a"], [[1]], output=tmp_path / "t.xlsx")
    assert not (tmp_path / "t.xlsx").exists()


def test_figures():
    assert [percent_text(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "1%", "50%", "99%", "100%"]
    assert interval_text(-0.0514, 10.5) == "[-.051, 10.500]"
    assert [duration_text(seconds) for seconds in (0.031, 12.34, 150, 7200)] == ["0.03 s", "12.3 s", "2.5 min", "2.0 h"]
