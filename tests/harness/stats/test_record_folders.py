import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from wordbench import InputError, Policy
from wordbench.records.folder import read_labels, read_records, record_files, write_record
from wordbench.stats.analysis import Analysis

NAMES = ["<script>", "=cmd()", "a|b", "a/b", "A|B", "../..", "CON", "词向量", "", "x" * 500, "50%_x", "[red]", "items"]


def test_a_format_1_record_opens_and_pairs_with_a_new_one(record, answers):
    (old,) = read_records(Path(__file__).with_name("format-1.record.json"))
    assert old.scores.unpack_outcome("merit").tolist() == answers(30, 100).tolist()
    assert old.scores.unpack_replicates() == pytest.approx(record(answers(30, 100)).scores.unpack_replicates())
    assert Analysis([old]).rows["model"].estimate("task").score == 0.3


def test_any_name_gets_a_safe_file_of_its_own(save, record, answers, tmp_path):
    records = [record(answers(3, 10), name, name) for name in NAMES]
    folder = save("out", *records)
    assert sorted(read_records(folder), key=lambda each: NAMES.index(each.task.name)) == records
    paths = {file.relative_to(folder).as_posix().lower() for file in record_files(tmp_path)}
    assert len(paths) == len(NAMES)
    assert all(path.isascii() and len(path) < 150 and path.count("/") == 1 for path in paths)


@pytest.mark.parametrize("change", [{"vectors": "new"}, {"data": "new"}, {"policy": Policy(oov="skip")}])
def test_a_rerun_leaves_no_outdated_seed(save, record, answers, change):
    other = record(answers(1), task="other", seed=2)
    save("out", other, *(record(answers(100), seed=seed) for seed in range(3)))
    new = record(answers(900), seed=0, **change)
    assert read_records(save("out", new)) == [other, new]


def test_more_seeds_join_those_already_there(save, record, answers):
    save("out", record(answers(1), seed=1))
    assert len(read_records(save("out", record(answers(2), seed=10)))) == 2


def flip_a_packed_letter(text):
    at = text.index('"merit": "bit:') + 26
    return text[:at] + "AB"[text[at] == "A"] + text[at + 1 :]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1, 2]", "damaged"),
        (lambda text: "<<<<<<< HEAD\n" + text, "damaged"),
        (flip_a_packed_letter, "checksum"),
        (lambda text: json.dumps({"format": 2, "all": "new"}), "newer wordbench"),
    ],
)
def test_a_damaged_or_newer_record_is_named_and_never_overwritten(cli, save, record, answers, damage, said):
    folder, candidate = save("out", record(answers(100))), save("candidate", record(answers(200)))
    (file,) = record_files(folder)
    file.write_text(text := damage(file.read_text()))
    for attempt in (lambda: read_records(folder), lambda: write_record(folder, record(answers(200)))):
        with pytest.raises(InputError, match=said) as error:
            attempt()
        assert str(file) in str(error.value)
    assert cli("check", "--baseline", folder, "--candidate", candidate, "--accept").status == 2
    assert file.read_text() == text


def test_other_files_and_windows_line_ends_do_no_harm(save, record, answers):
    folder = save("out", kept := record(answers(100)))
    (file,) = record_files(folder)
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (folder / "leaderboard.json").write_text("[]")
    assert read_records(folder) == [kept]


def test_two_runs_into_one_folder_lose_nothing(save, record, answers):
    old, new = ([record(answers(1, 10), seed=seed, vectors=age) for seed in range(6)] for age in ("old", "new"))
    for attempt in map(str, range(5)):
        folder = save(attempt, *old)
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda order, name=attempt: save(name, *order), [new, new[::-1]]))
        assert read_records(folder) == new


def test_labels_are_found_from_any_level_and_kept_out_of_git(save, record, answers):
    folder = save("out", kept := record(answers(1, 2)), labels=["secret\nword", "词"])
    (file,) = record_files(folder)
    for place in (folder, folder.parent, file.parent, file):
        assert read_labels(place, kept.task.key) == ["secret\nword", "词"]
    assert read_labels(folder, "0" * 32) is None
    assert "secret" not in file.read_text()
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    seen = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], cwd=folder, text=True)
    assert seen.split() == [file.relative_to(folder).as_posix()]
