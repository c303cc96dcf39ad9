import csv
import gzip
import io
import json
import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordbench import Column, InputError, read_table, read_text

PAIRS = [Column("word1"), Column("word2"), Column("score", "rating", holds="number")]
TEXTS = [Column("text", holds="text"), Column("label", holds="label")]
ROWS = [("null", "NA", 9.5), ("nan", "2010", 10.0), ("#", '"', 0.25), ('"', "café", -1.0), ("None", "x", 3.0)]


def delimited(separator, comma=False, header=True, before="", ending="\n", extra=False):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    if header:
        writer.writerow(["", "Rating", "Word 1", "note", "WORD2"] if extra else ["word1", "word2", "score"])
    for number, (one, other, score) in enumerate(ROWS):
        score = str(score).replace(".", ",") if comma else score
        writer.writerow([number, score, one, "a, b", other] if extra else [one, other, score])
    return before + text.getvalue()


def unquoted(separator):
    return "".join(separator.join(map(str, row)) + "\n" for row in ROWS)


def pairs(path, **options):
    table = read_table(path, PAIRS, **options)
    return list(zip(table["word1"], table["word2"], table.numbers("score"), strict=True))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


FORMS = {
    "csv": delimited(","),
    "no header": delimited(",", header=False),
    "semicolons and decimal commas": delimited(";", comma=True),
    "quoted decimal commas": delimited(",", comma=True, header=False),
    "utf-16": delimited("\t", ending="\r\n").encode("utf-16"),
    "byte-order mark": delimited(",", header=False).encode("utf-8-sig"),
    "bare CR": delimited("\t", ending="\r"),
    "title": delimited(";", before="Our pairs, second round;;\n;;\n"),
    "title and no header": delimited(",", header=False, before="Our pairs\n\n"),
    "foreign header": delimited(";", header=False, before="Wort A;Wort B;Ähnlichkeit\n"),
    "empty rows": delimited(",").replace("\n", "\n,,\n\n"),
    "extra columns": delimited(",", extra=True),
    "unquoted tabs": unquoted("\t"),
    "unquoted commas": unquoted(","),
    "spaces": unquoted("  "),
    "full-width digits": delimited(",").replace("9.5", "９．５"),
    "decomposed": delimited(",").replace("é", "e\u0301"),
    "json lines": "\n".join(json.dumps({"id": 1, "word1": a, "word2": b, "score": c}) for a, b, c in ROWS),
    "json arrays": "\n".join(map(json.dumps, ROWS)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_saved_form_gives_the_same_rows(saved, form):
    assert pairs(saved(FORMS[form])) == ROWS


def test_compressed(saved):
    assert pairs(saved(gzip.compress(delimited(",").encode()), "pairs.csv.gz")) == ROWS


def test_a_workbook_and_its_sheets(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [["Title"], [], ["word1", "word2", "score"], *ROWS]:
        book.active.append([2010 if cell == "2010" else cell for cell in row])
    book.save(path := tmp_path / "pairs.xlsx")
    assert pairs(path) == ROWS
    book.create_sheet("notes").append(["hello"])
    book.save(path)
    with pytest.raises(InputError, match="sheet=NAME"):
        pairs(path)
    assert pairs(path, sheet="Sheet") == ROWS


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Käse Brötchen Straße Weg città perché"),
        ("cp1251", "кошка собака машина дорога книга бумага"),
        ("gb18030", "老虎 猫 电脑 键盘 飞机 汽车"),
    ],
)
def test_what_excel_saves_in_each_language(saved, encoding, words):
    words = words.split()
    rows = [(words[index], words[index + 1], index) for index in range(5)]
    assert pairs(saved("".join(f"{a};{b};{c}\r\n" for a, b, c in rows).encode(encoding))) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("word1,word2,score\n", "no rows below"),
        ("a,b,1\nc,d,high\ne,f,2\n", "line 2: the score 'high' is not a number"),
        ("a,b,1\nc,d,nan\ne,f,2\n", "line 2: the score 'nan'"),
        ("a,b,\nc,d,1\ne,f,2\n", "line 1: the score is missing"),
        ("a,b,n/a\nc,d,1\ne,f,2\n", "line 1: the score 'n/a'"),
        ("a,b,1\nc,,3\ne,f,2\n", "line 2: the word2 is missing"),
        ("a,b,1\nc,d,7,5\ne,f,2\n", "line 2: this row has 4 cells"),
        ("a,b,1,5\nc,d,7,5\ne,f,2,25\n", "cannot tell which"),
        ("a;b;1,250\nc;d;980\n", "decimals or thousands"),
        ("a,b\nc,d\n", "too few columns"),
        ('{"word1": "a"}\n{"word1": \n', "not JSON"),
        (bytes(range(256)), "not text|binary"),
        (b"PK\x03\x04 cut short", "not a readable spreadsheet"),
    ],
)
def test_a_fault_is_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        pairs(saved(content))


def test_columns_can_be_chosen(saved):
    path = saved("x,y,mean,sd\na,b,1,0.5\nc,d,2,0.25\n")
    assert pairs(path, chosen="2+1+4") == pairs(path, chosen="y+x+SD") == [("b", "a", 0.5), ("d", "c", 0.25)]
    with pytest.raises(InputError, match="no column '9'"):
        pairs(path, chosen="1+2+9")


def test_lines_that_are_not_items_are_reported(saved, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("wordbench"), "propagate", True)
    with caplog.at_level(logging.INFO, "wordbench"):
        pairs(saved("Title\nx,y,z\na,b,1\nc,d,2\n"))
    assert "line 2 is read as the header" in caplog.text
    assert "above line 2 is read as a title" in caplog.text


def test_a_lone_quote_swallows_no_rows(saved):
    with pytest.raises(InputError, match="line 2: the score is missing"):
        pairs(saved('"\ta\t1\nb\tc\n"\td\t2\ne\tf\t3\n'))


@pytest.mark.parametrize(
    "content",
    [
        'label,text\npos,"good, good film ."\nneg,a bad one .\npos,fine .\nneg,so dull .\n',
        "good, good film .\tpos\na bad one .\tneg\nfine .\tpos\nso dull .\tneg\n",
        "pos good, good film .\nneg a bad one .\npos fine .\nneg so dull .\n",
    ],
)
def test_text_is_told_from_its_label(saved, content):
    table = read_table(saved(content), TEXTS)
    assert table["text"] == ["good, good film .", "a bad one .", "fine .", "so dull ."]
    assert table["label"] == ["pos", "neg", "pos", "neg"]


def test_only_cr_and_lf_end_lines(saved):
    assert read_text(saved(b"a\x85b\rc\r\nd"), "latin-1").split("\n") == ["a\x85b", "c", "d"]


WORDS = st.text("ab\"',;| #é猫1", min_size=1, max_size=5).map(str.strip).filter(bool)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(WORDS, WORDS, st.integers(0, 9)), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("word1", "word2", "score"), *rows])
    assert pairs(path) == rows


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.binary(max_size=40) | st.text('a1,;\t "\n{}[]:.', max_size=40).map(str.encode), st.booleans())
def test_any_bytes_give_a_table_or_an_input_error(tmp_path_factory, content, as_text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(content)
    try:
        table = read_table(path, TEXTS if as_text else PAIRS)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert all(len(cells) == len(table) > 0 for cells in table.cells.values())
