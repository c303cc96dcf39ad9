import csv
import html
import io
import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from scipy.stats import spearmanr

from wordbench.report.api import correlation, leaderboard
from wordbench.report.board import Board
from wordbench.report.terminal import as_terminal


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def json_rows(cli, *arguments):
    done = cli("leaderboard", *arguments, "--format", "json")
    assert done.status == 0, done.err
    return json.loads(done.out, parse_constant=pytest.fail)


def by_cell(rows):
    return {(row["embedder"], row["task"]): row for row in rows}


def test_json_has_a_row_for_each_embedder_and_task(cli, contest):
    rows = json_rows(cli, contest)
    assert len(rows) == len(by_cell(rows)) == 9
    weak = by_cell(rows)["weak", "easy"]
    assert (weak["kind"], weak["metric"], weak["coverage"], weak["items"]) == ("quiz", "accuracy", 0.75, 400)
    strong = by_cell(rows)["strong", "hard"]
    margin = 1.96 * (0.7 * 0.3 / 400) ** 0.5
    assert strong["score"] == pytest.approx(0.7)
    assert (strong["low"], strong["high"]) == pytest.approx((0.7 - margin, 0.7 + margin), abs=0.01)


@pytest.mark.parametrize("details", [False, True])
def test_python_and_csv_have_the_rows_of_json(cli, contest, details):
    flags = ["--details"] * details
    rows = json_rows(cli, contest, *flags)
    frame = leaderboard(contest, details=details)
    assert frame.astype(object).where(frame.notna(), None).to_dict("records") == rows
    table = pd.read_csv(io.StringIO(cli("leaderboard", contest, "--format", "csv", *flags).out))
    assert list(table) == list(frame)
    pd.testing.assert_series_equal(table.score, frame.score)


def test_an_incomplete_row_gets_no_overall_score(cli, contest):
    rows = json_rows(cli, contest)
    assert list(dict.fromkeys(row["embedder"] for row in rows)) == ["strong", "close", "middling", "weak", "partial"]
    assert (rows[-1]["score"], rows[-1]["overall"], rows[-1]["rank"]) == (0.885, None, None)
    assert "incomplete, with no score on hard" in cli("leaderboard", contest).out
    assert by_cell(json_rows(cli, contest, "-t", "easy"))["partial", "easy"]["rank"] == 3


def test_ranks_that_noise_cannot_separate_are_tied(cli, contest):
    out = cli("leaderboard", contest).out
    assert re.search(r"^strong +1 \[1-2\] +0\.800\* ", out, re.M)
    assert re.search(r"^close +2 \[1-2\] +0\.790= ", out, re.M)
    assert re.search(r"^middling +3 +0\.550 ", out, re.M)
    assert "Tied overall: ranks 1-2." in out


def test_kinds_weigh_equally(record):
    skills = {"a": ("quiz", 0.9), "b": ("quiz", 0.7), "c": ("exam", 0.2)}
    board = Board([record("one", task, skill, kind=kind) for task, (kind, skill) in skills.items()])
    assert board.rows()[0]["overall"] == pytest.approx((0.8 + 0.2) / 2)


def test_an_unranked_task_marks_nobody_and_moves_no_rank(record):
    records = [record(name, "quiz", skill) for name, skill in (("good", 0.6), ("bad", 0.4))]
    records += [record(name, "bias", skill, kind="bias", ranked=False) for name, skill in (("good", 0), ("bad", 1))]
    cells = by_cell(Board(records).rows())
    assert (cells["good", "bias"]["rank"], cells["bad", "bias"]["best"]) == (1, False)


def test_the_table_follows_the_records_in_any_order_and_folders(cli, record, save):
    first, second = save([record("one", "t", 0.5)], "first"), save([record("two", "t", 0.25)], "second")
    assert cli("leaderboard", first, second).out == cli("leaderboard", second, first, second).out
    save([record("two", "t", 0.75)], "second")
    assert [(row["embedder"], row["score"]) for row in json_rows(cli, first, second)] == [("two", 0.75), ("one", 0.5)]


def test_seeds_share_a_row(record):
    board = Board([record("one", "t", 0.4, seed=0), record("one", "t", 0.6, seed=1)])
    [row] = board.rows()
    assert (row["score"], row["seeds"]) == (0.5, 2)
    assert "Means of 2 seeds. Intervals cover training noise." in board.notes


@pytest.mark.parametrize(("change", "cause"), [({"oov": "skip"}, "oov=skip"), ({"data": "new"}, "different data")])
def test_other_data_or_policies_are_never_mixed(cli, record, save, change, cause):
    done = cli("leaderboard", save([record("one", "t", 0.5)], "a"), save([record("two", "t", 0.5, **change)], "b"))
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


@pytest.mark.parametrize("format", ["table", "markdown", "latex", "csv", "json", "html"])
def test_every_format_gives_the_policy_and_the_reason_for_no_score(cli, record, save, format):
    folder = save([record("blank", "t", 0.5, known=0, oov="skip")])
    out = cli("leaderboard", folder, "--format", format, "--details").out
    assert "oov=skip" in out
    assert "no item is known" in out
    assert not re.search(r"\bnan\b", out, re.I)


def test_details_give_other_metrics_and_sections(cli, contest):
    rows = json_rows(cli, contest, "--details", "-e", "weak", "-t", "easy")
    assert [(row["metric"], row["section"], row["score"], row["items"]) for row in rows] == [
        ("accuracy", None, 0.3, 400),
        ("lenient", None, 0.75, 400),
        ("accuracy", "early", 0.4, 300),
        ("accuracy", "<b>late", None, 100),
    ]
    assert re.search(r"^early .* 0\.400 100%", cli("leaderboard", contest, "--details").out, re.M)


@pytest.mark.parametrize(("embedders", "tasks", "width"), [(7, 20, 80), (25, 3, 80), (3, 3, 40)])
def test_the_terminal_table_fits_and_cuts_no_number(record, embedders, tasks, width):
    names = [f"词向量:dim={number},window=2,epochs=5,negative=10,sample=1e-4" for number in range(embedders)]
    records = [
        record(name, f"a-rather-long-task-name-{task}", 0.15 + 0.02 * number + 0.01 * task)
        for number, name in enumerate(names)
        for task in range(tasks)
    ]
    board = Board(records)
    out = as_terminal(board, False, width, colour=False)
    assert max(map(cell_len, out.splitlines())) <= width
    assert out.count("100%") == embedders * tasks
    for row in board.rows():
        assert f"{row['score']:.3f}" in out
        assert f"[{row['low']:.3f}, {row['high']:.3f}]".replace("0.", ".") in out


def test_colour_adds_nothing_to_the_text(record):
    board = Board([record("\x1b[2Jone", "t", 0.5), record("two", "t", 0.4)])
    plain, coloured = (as_terminal(board, False, 80, colour) for colour in (False, True))
    assert "\x1b" not in plain
    assert coloured != plain == re.sub("\x1b\\[[0-9;]+m", "", coloured)


def test_top_keeps_the_figures_of_the_whole_board(cli, contest):
    assert json_rows(cli, contest, "--top", 1) == json_rows(cli, contest)[:2]


def test_names_stay_text(cli, hostile, hostile_names):
    def printed(format):
        return cli("leaderboard", hostile, "--format", format).out

    assert {row["embedder"] for row in json.loads(printed("json"))} == set(hostile_names)
    assert all(name in printed("table") for name in hostile_names[:5])
    cells = {cell for row in csv.reader(io.StringIO(printed("csv"))) for cell in row}
    assert "'=cmd()" in cells
    assert not any(cell.startswith("=") for cell in cells)
    page = MarkdownIt("commonmark").enable("table").render(printed("markdown"))
    assert set(re.findall(r"<(\w+)", page)) == {"table", "thead", "tbody", "tr", "th", "td", "strong", "p"}
    assert set(map(html.unescape, re.findall("<tr>\n<td>(.*)</td>", page))) == set(hostile_names)
    assert r"50\%\_x" in printed("latex")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles_and_fits_the_page(hostile, hostile_names, tmp_path):
    leaderboard(hostile, embedders=hostile_names[:6], details=True, output=tmp_path / "board.tex")
    (tmp_path / "paper.tex").write_text(r"\documentclass{article}\begin{document}\input{board}\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-e", "strung"], "Did you mean 'strong'"),
        (["-t", "eazy"], "Did you mean 'easy'"),
        (["-o", "board.pdf"], "names no format"),
        (["--no-item-text"], "for the HTML page"),
        (["nowhere"], "no folder nowhere"),
    ],
)
def test_bad_usage_gets_one_message(cli, contest, arguments, cause):
    done = cli("leaderboard", contest, *arguments)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_the_terminal_table_imports_nothing_heavy(contest):
    command = [sys.executable, "-X", "importtime", "-m", "wordbench", "leaderboard", contest]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "wordbench.report.terminal" in imported
    assert not imported & {"pandas", "matplotlib", "jinja2", "numba", "sklearn", "scipy.stats"}


@pytest.mark.parametrize(
    ("downstream", "verdict"),
    [([1, 2, 3, 5, 4, 6, 7, 8], "Yes"), ([8, 7, 6, 4, 5, 3, 2, 1], "No:"), ([5, 1, 8, 3, 6, 2, 7, 4], "These")],
)
def test_correlation_equals_scipys(cli, record, save, downstream, verdict):
    records = [record(f"e{number}", "pairs", number / 10) for number in range(1, 9)]
    records += [record(f"e{n}", "probe", skill / 10, extrinsic=True) for n, skill in enumerate(downstream, 1)]
    folder = save(records)
    frame = correlation(folder)
    assert frame.spearman[0] == pytest.approx(spearmanr(range(8), downstream).statistic)
    assert frame.low[0] < frame.spearman[0] < frame.high[0]
    assert frame.attrs["verdict"].startswith(verdict)
    assert "\n" + verdict in cli("correlation", folder).out


def test_correlation_says_what_it_lacks(cli, contest):
    assert "needs 4 embedders" in cli("correlation", contest, "-e", "strong", "-e", "weak").out
    done = cli("correlation", contest, "-t", "easy")
    assert done.status == 2
    assert "no ranked extrinsic task" in done.err
