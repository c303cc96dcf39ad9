"""Faults of the machine, each made for real in a child process."""

import gzip
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

import wordbench

resource = pytest.importorskip("resource")
COMMAND = [sys.executable, "-m", "wordbench"]


def start(*arguments, cache=None, **options):
    environment = os.environ | ({"WORDBENCH_CACHE": str(cache)} if cache else {}) | options.pop("env", {})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [*options.pop("wrapper", ()), *COMMAND, *map(str, arguments)], env=environment, **pipes, **options
    )


def finish(process):
    out, err = process.communicate(timeout=300)
    return process.returncode, out, err


def scores(out):
    return {(row["embedder"], row["task"]): (row["score"], row["low"], row["high"]) for row in json.loads(out)}


@pytest.fixture
def small_run(topic_files):
    corpus, task = topic_files
    embedders = "-e", "sgns:dim=8,epochs=1", "-e", "glove:dim=8,epochs=1", "-e", "ppmi-svd:dim=8", "-e", "tfidf"
    return "run", "--corpus", corpus, *embedders, "-t", task, "--format", "json"


def wait_for(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.002)


def test_sweep_killed_at_50_random_moments_resumes_to_the_same_scores(cli, topic_files, tmp_path):
    corpus, task = topic_files
    (tmp_path / "sweep.toml").write_text(
        f"corpus = '{corpus}'\ntasks = ['{task}']\nfraction = [0.3, 0.5, 0.7]\nseeds = 2\n"
        "[[embedders]]\nuse = 'sgns:dim=8,epochs=1'\nwindow = [1, 2, 3, 4]\n"
        "[[embedders]]\nuse = 'glove:dim=8,epochs=1'\nwindow = [1, 2, 3, 4]\n"
        "[[embedders]]\nuse = 'ppmi-svd:dim=8'\nwindow = [1, 5]\nexponent = [0, 1]\n"
    )
    sweep, cache, out = ("run", tmp_path / "sweep.toml", "--format", "json"), tmp_path / "cache", tmp_path / "out"
    expected, moments = scores(cli(*sweep).out), random.Random(0)
    kills = 0
    while kills < 50:
        # Wait until it writes something new, so that kills land in the work and not in Python's start.
        sign = moments.choice(["*/*", "*/*.partial", "scores/*.wbc"])
        before, process = set(cache.glob(sign)), start(*sweep, "--out", out, cache=cache)
        wait_for(lambda sign=sign, before=before: set(cache.glob(sign)) - before, process)
        time.sleep(moments.uniform(0, 0.03))
        process.kill()
        status, printed, err = finish(process)
        assert "damaged" not in err
        if status == -signal.SIGKILL:
            kills += 1
        else:
            assert (status, scores(printed)) == (0, expected)
            shutil.rmtree(cache)
    status, printed, err = finish(start(*sweep, "--out", out, cache=cache))
    assert (status, scores(printed), "damaged" in err) == (0, expected, False)
    assert scores(cli("leaderboard", out, "--format", "json").out) == expected


def test_ctrl_c_stops_training_without_a_traceback(topic_files, cache):
    corpus, task = topic_files
    process = start("run", "--corpus", corpus, "-e", "sgns:epochs=10000000", "-t", task)
    wait_for(lambda: list(cache.glob("corpora/*.wbc")), process)
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    status, out, err = finish(process)
    assert (status, out, "Traceback" in err) == (130, "", False)
    assert not list(cache.glob("embeddings/*"))


def test_two_runs_share_a_cache_and_an_output_folder(cli, small_run, tmp_path):
    first, second = map(finish, [start(*small_run, "--out", tmp_path / "out") for _ in range(2)])
    assert first[0] == second[0] == 0
    assert scores(first[1]) == scores(second[1]) == scores(cli("leaderboard", tmp_path / "out", "--format", "json").out)


def in_own_mounts(script):
    """A wrapper that runs a command after `script`, whose mounts no other process sees."""
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-ec", f'{script}; exec "$@"', "sh"]
    try:
        subprocess.run([*wrapper, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this system does not allow private mounts")
    return wrapper


def test_full_disk_gives_one_message(small_run, cache):
    status, out, err = finish(start(*small_run, wrapper=in_own_mounts(f"mount -t tmpfs -o size=600k tmpfs {cache}")))
    assert (status, out) == (2, "")
    assert "No space left" in err
    assert str(cache) in err
    assert "Traceback" not in err


def test_failed_write_keeps_the_old_file_and_the_rerun_succeeds(topic_files, tmp_path):
    train = "train", "--corpus", topic_files[0], "-e", "ppmi-svd:dim=200", "-o", tmp_path / "a.vec"
    (tmp_path / "a.vec").write_text("old")
    wordbench.train("ppmi-svd:dim=200", topic_files[0])
    status, _, err = finish(start(*train, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))))
    assert (status, "a.vec" in err, (tmp_path / "a.vec").read_text()) == (2, True, "old")
    assert not list(tmp_path.glob(".*.partial"))
    assert finish(start(*train))[0] == 0


def test_read_only_home_and_install(cli, small_run, tmp_path):
    (home := tmp_path / "home").mkdir()
    folders = [home, os.path.dirname(wordbench.__file__)]  # noqa: PTH120
    wrapper = in_own_mounts("; ".join(f"mount -o bind,ro {folder} {folder}" for folder in folders))
    variables = {"HOME": str(home), "XDG_CACHE_HOME": "", "WORDBENCH_CACHE": "", "NUMBA_CACHE_DIR": ""}
    arguments = *small_run[:3], *small_run[-6:]
    status, out, err = finish(start(*arguments, wrapper=wrapper, env=variables))
    assert (status, scores(out)) == (0, scores(cli(*arguments).out))
    assert "WORDBENCH_CACHE" in err


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:70] + b"\xff" + data[71:]]
)
def test_damaged_cache_entries_are_rebuilt(cli, small_run, cache, damage):
    expected = scores(cli(*small_run).out)
    for entry in cache.glob("*/*.wbc"):
        data = damage(entry.read_bytes())
        entry.unlink()  # this process may still have it mapped
        entry.write_bytes(data)
    status, out, err = cli(*small_run)
    assert (status, scores(out), "rebuilt" in err) == (0, expected, True)
    assert cli(*small_run).err == ""


def test_pruning_removes_the_oldest_and_touches_nothing_foreign(cli, small_run, cache, tmp_path):
    expected = scores(cli(*small_run).out)
    (tmp_path / "elsewhere").mkdir()
    (cache / "link").symlink_to(tmp_path / "elsewhere")
    foreign = [cache / "notes.txt", cache / "scores" / "mine.wbc", tmp_path / "elsewhere" / f"{'a' * 32}.wbc"]
    oldest, total = next(cache.glob("counts/*.wbc")), wordbench.cache_usage()["bytes"].sum()
    for file in foreign:
        file.write_text("keep")
    os.utime(oldest, (0, 0))
    others = set(cache.glob("*/*.wbc")) - {oldest}
    assert cli("cache", "prune", "--limit", total - 1).status == 0
    assert set(cache.glob("*/*.wbc")) == others
    assert json.loads(cli("cache", "clear", "--format", "json").out) == []
    assert [file.read_text() for file in foreign] == ["keep"] * 3
    assert scores(cli(*small_run).out) == expected


def test_runs_keep_the_cache_within_its_limit(cli, small_run, monkeypatch):
    monkeypatch.setenv("WORDBENCH_CACHE_LIMIT", "300K")
    assert cli(*small_run).status == 0
    assert 0 < wordbench.cache_usage()["bytes"].sum() <= 300 * 1024


@pytest.mark.parametrize("what", ["dimensions", "token", "archive", "grid"])
def test_input_past_a_limit_is_refused_under_caps_on_memory_and_cpu(tmp_path, what):
    (tmp_path / "token.txt").write_bytes(b"x" * 50_000_000 * (what == "token"))
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b" " * 2**24) * 4000 * (what == "archive"))
    values = list(range(1, 101))
    (tmp_path / "grid.toml").write_text(
        f"[[embedders]]\nuse = 'sgns'\ndim = {values}\nwindow = {values}\nnegative = {values}\nepochs = {values}"
    )
    arguments, cause = {
        "dimensions": (["-e", "sgns:dim=1000000000"], "16384"),
        "token": (["--corpus", tmp_path / "token.txt"], "10,000 bytes"),
        "archive": (["--corpus", tmp_path / "bomb.gz"], "200 times"),
        "grid": ([tmp_path / "grid.toml"], "100,000,000 jobs"),
    }[what]

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    status, _, err = finish(start("run", *arguments, "--threads", 2, preexec_fn=cap, env={"OPENBLAS_NUM_THREADS": "1"}))
    assert (status, cause in err) == (2, True), err
