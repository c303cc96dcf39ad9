import json
from xml.etree import ElementTree

import numpy as np
import pytest

import wordbench
from wordbench import Policy
from wordbench.records.folder import read_records


@pytest.fixture
def check(cli, save):
    def run(baseline, candidate, *options, labels=None):
        folders = save("baseline", *baseline), save("candidate", *candidate, labels=labels)
        return cli("check", "--baseline", folders[0], "--candidate", folders[1], *options)

    return run


def reshuffled(right, lost, gained):
    """The answers, with some right ones made wrong and some wrong ones right."""
    changed = right.copy()
    changed[np.flatnonzero(right)[:lost]], changed[np.flatnonzero(~right)[:gained]] = False, True
    return changed


@pytest.mark.parametrize(
    ("lost", "gained", "options", "status"),
    [
        (0, 0, [], 0),
        (0, 200, [], 0),
        (30, 0, [], 1),
        (30, 0, ["--tolerance", "0.03"], 0),  # beyond noise, within the tolerance
        (130, 115, [], 0),  # beyond the tolerance, within noise
        (0, 0, ["--minimum", "task=0.6"], 0),
        (0, 0, ["--minimum", "task=0.61"], 1),
    ],
)
def test_a_drop_must_be_beyond_both_tolerance_and_noise(check, record, answers, lost, gained, options, status):
    candidate = record(reshuffled(answers(600), lost, gained), "another name")
    assert check([record(answers(600))], [candidate], *options).status == status


def test_slight_drops_on_all_tasks_fail_together(check, record, answers):
    tasks = "abcdef"
    baseline = [record(answers(600), task=task) for task in tasks]
    slight = [record(reshuffled(answers(600), 60, 44), task=task) for task in tasks]
    assert check(baseline, [slight[0], *baseline[1:]]).status == 0
    assert "6 tasks together" in check(baseline, slight).out


def test_one_broken_task_does_not_fail_the_others(check, record, answers):
    baseline = [record(answers(600), task=task) for task in "ab"]
    candidate = [record(answers(100), task="a"), record(reshuffled(answers(600), 60, 44), task="b")]
    rows = json.loads(check(baseline, candidate, "--format", "json").out)
    assert {row["task"]: row["passed"] for row in rows} == {"a": False, "b": True}


def test_the_spread_of_baseline_seeds_is_noise(check, record, answers):
    baseline = [record(answers(right), seed=seed) for seed, right in enumerate((560, 580, 600, 620, 640))]
    assert check(baseline, [record(answers(555))]).status == 0
    assert check(baseline, [record(answers(400))]).status == 1


def test_lost_coverage_fails_even_when_the_score_rises(check, record, answers):
    done = check([record(answers(600))], [record(answers(700), covered=answers(999))])
    assert done.status == 1
    assert "by 1 of 1,000 items" in done.out
    assert "item 1000 (no longer known)" in done.out


def test_a_candidate_without_a_score_fails(check, record, answers):
    done = check([record(answers(600))], [record(answers(0), covered=answers(0))])
    assert (done.status, "no item is known" in done.out) == (1, True)


def test_an_unranked_score_may_fall_and_a_new_task_meets_its_minimum(check, record, answers):
    baseline, candidate = ([record(answers(right), ranked=False)] for right in (600, 100))
    candidate.append(record(answers(100), task="added"))
    assert check(baseline, candidate).status == 0
    assert check(baseline, candidate, "--minimum", "added=0.2").status == 1


def test_several_embedders_are_matched_by_name(check, record, answers):
    baseline = [record(answers(900), "good"), record(answers(100), "poor")]
    assert check(baseline, [record(answers(900), "good"), record(answers(500), "renamed")]).status == 2
    assert check(baseline, baseline).status == 0


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"task": "other"}, "no result for model on task"),
        ({"data": "new"}, "different data"),
        ({"policy": Policy(oov="skip")}, "oov=skip"),
    ],
)
def test_nothing_escapes_unchecked(check, record, answers, tmp_path, change, said):
    done = check([record(answers(600))], [record(answers(600), **change)], "--junit", tmp_path / "junit.xml")
    assert (done.status, done.out, said in done.err) == (2, "", True)
    assert said in ElementTree.parse(tmp_path / "junit.xml").find(".//error").get("message")


def test_a_missing_side_is_an_error(check, record, answers):
    assert check([], []).status == 2
    done = check([], [record(answers(600))])
    assert (done.status, "--accept" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("table", "status"),
    [
        ("[check]", 1),
        ("[check]\ntolerance = 0.2\ncoverage_tolerance = 0.01", 0),
        ("[check]\ntolerance = 0.2", 1),
        ("[check.tasks.task]\ntolerance = 1\ncoverage_tolerance = 0.01", 0),
        ("[check]\ntolerance = 1\ncoverage_tolerance = 1\n[check.tasks.task]\ntolerance = 0", 1),
        ("[check]\ntolerance = 1\ncoverage_tolerance = 1\n[check.tasks.task]\nminimum = 0.55", 1),
        ("[check.tasks.tsak]\nminimum = 0.1", 2),
        ("[check.tasks.task]\nminimum = nan", 2),
        ("[check]\ntolerence = 0.2", 2),
        ("[check]\ntolerance = nan", 2),
        ("check = 3", 2),
        ("[chek]", 2),
        ("[check", 2),
    ],
)
def test_limits_come_from_the_config(check, record, answers, tmp_path, table, status):
    (config := tmp_path / "wordbench.toml").write_text(f"seeds = 3\n{table}\n", "utf-8-sig")
    assert (
        check([record(answers(600))], [record(answers(500), covered=answers(995))], "--config", config).status == status
    )


def test_reports_say_what_regressed_and_keep_names_as_text(check, record, answers, tmp_path):
    name, task = "<script>a|b[red]\x1b[2J", "=cmd() 50%_x"
    labels = [f"<b>|{row}" for row in range(1000)]
    junit, markdown = tmp_path / "junit.xml", tmp_path / "summary.md"
    sides = [[record(answers(right), name, task), record(answers(5), name, "fine")] for right in (600, 590)]
    done = check(*sides, "--junit", junit, "--markdown", markdown, labels=labels)
    assert "fell by 0.010, from 0.600 to 0.590" in done.out
    assert all(f"<b>|{row} (1.00 to 0.00)" in done.out for row in range(590, 600))
    assert "a|b[red]" in done.out
    assert "\x1b" not in done.out
    suite = ElementTree.parse(junit).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert "<b>|595" in suite.find(f"testcase[@name='{task}']/failure").text
    assert "<" not in markdown.read_text()
    assert r"&lt;script&gt;a\|b\[red\]" in markdown.read_text()
    assert ",'=cmd()" in check(*sides, "--format", "csv").out
    assert "<script>" not in check(*sides, "--format", "html").out
    assert r"50\%\_x" in check(*sides, "--format", "latex").out


def test_accepting_makes_the_candidate_the_baseline(check, record, answers, tmp_path):
    assert check([], [first := record(answers(600), "first")], "--accept").status == 0
    assert read_records(tmp_path / "baseline") == [first]
    (notes := tmp_path / "baseline" / "notes.json").write_text("mine")
    worse = record(answers(100), "first", vectors="new")
    assert check([record(answers(1), "retired")], [worse], "--accept", "--minimum", "task=0.5").status == 1
    assert first in read_records(tmp_path / "baseline")
    assert check([], [], "--accept").status == 0
    assert (read_records(tmp_path / "baseline"), notes.read_text()) == ([worse], "mine")
    assert check([], []).status == 0


def test_accept_never_reaches_into_the_candidate(cli, save, record, answers):
    inner = save("all/new", record(answers(1)))
    assert cli("check", "--baseline", inner.parent, "--candidate", inner, "--accept").status == 2
    assert len(read_records(inner)) == 1


def test_from_python(save, record, answers):
    good, poor = save("good", record(answers(600))), save("poor", record(answers(500)))
    assert wordbench.check(good, poor)[["passed", "change"]].values.tolist() == [[False, pytest.approx(-0.1)]]
    wordbench.assert_no_regression(poor, good)
    with pytest.raises(AssertionError, match=r"accuracy fell by 0\.100"):
        wordbench.assert_no_regression(good, poor)
