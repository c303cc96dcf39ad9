"""wordbench alone: how long its commands take, and settings and texts that no peer's figure covers."""

import sys
from pathlib import Path
from typing import Any

from timing import WORDBENCH, Row, in_turn, run_process
from training import tokenised

import wordbench

# Between them, these calls reach every kernel.
EVERY_KERNEL = """
import sys, wordbench
from numba.core import event
corpus, vectors = sys.argv[1:]
with event.install_timer("numba:compiler_lock", print):
    wordbench.run(["tfidf", "ppmi-svd", "sgns:epochs=1", "glove:epochs=1"], ["quick", "stsb-en", "ud-english-partut"])
    wordbench.save_vectors(wordbench.train("sgns:epochs=1", corpus), vectors)
    wordbench.load_vectors(vectors)
"""


def timed_process(work: str, command: list[Any], repeats: int = 1, **variables: Any) -> Row:
    figures = in_turn(lambda: run_process(command, **variables)[0], rounds=repeats)[0]
    return {"work": work, "tool": "wordbench", **figures}


def timed_command(work: str, *arguments: Any, **options: Any) -> Row:
    return timed_process(work, [*WORDBENCH, *arguments], **options)


def timed_call(work: str, call: str, *arguments: Any, **options: Any) -> Row:
    """A whole Python process that makes one call of `wordbench`, in which `argv` holds the arguments."""
    program = f"import wordbench; from sys import argv; wordbench.{call}"
    return timed_process(work, [sys.executable, "-c", program, *arguments], **options)


def measure_commands(corpus: Path, folder: Path) -> list[Row]:
    kernels = {"NUMBA_CACHE_DIR": folder / "first-kernels"}
    kept = kernels | {"WORDBENCH_CACHE": folder / "first-cache"}
    compile_all = [sys.executable, "-c", EVERY_KERNEL, corpus, folder / "a.vec"]
    figures, compiling = run_process(compile_all, NUMBA_CACHE_DIR=folder / "all-kernels")
    return [
        timed_command("`--help`", "--help", repeats=5),
        timed_command("`list`", "list", repeats=5),
        timed_command("`run`, first use", "run", **kept),
        timed_command("`run`, kernels compiled", "run", **kernels),
        timed_command("`run`, all cached", "run", repeats=5, **kept),
        timed_call("`wordbench.run()`, kernels compiled", "run()", **kernels),
        timed_call("`wordbench.run()`, all cached", "run()", repeats=5, **kept),
        {"work": "Compiling every kernel", "tool": "wordbench", **figures, "seconds": float(compiling)},
    ]


def scored(corpus: Path, spec: str, tasks: list[str], folder: Path) -> list[Row]:
    vectors = folder / "scored.wbv"
    wordbench.save_vectors(wordbench.train(spec, corpus), vectors)
    return [timed_command(f"`eval -t {task}` on `{spec}`", "eval", vectors, "-t", task, repeats=3) for task in tasks]


def measure_standard(corpus: Path, folder: Path) -> list[Row]:
    rows = scored(corpus, "sgns:dim=300,epochs=1", ["standard"], folder)
    rows.append(
        timed_call(
            "The same by `wordbench.evaluate`", "evaluate(argv[1], 'standard')", folder / "scored.wbv", repeats=3
        )
    )
    return rows + [
        row for spec in ("tfidf", "ppmi") for row in scored(corpus, spec, ["standard", "google-analogy"], folder)
    ]


def measure_chinese(corpus: Path, folder: Path) -> list[Row]:
    train = "train", "--corpus", corpus, "-o", folder / "a.wbv", "-e"
    rows = [timed_command(f"`{spec}`, Chinese", *train, spec, repeats=3) for spec in ("tfidf", "sgns:epochs=5")]
    return rows + scored(corpus, "sgns:epochs=5", ["zh"], folder)


def measure_leaderboard(corpus: Path, folder: Path) -> list[Row]:
    records, data_sets = folder / "records", wordbench.list_data().query("kind == 'similarity' and language == 'en'")
    wordbench.run({"use": "random", "dim": range(2, 202)}, list(data_sets["name"]), out=records)
    work = f"`leaderboard`, 200 rows by {len(data_sets)} tasks"
    return [
        timed_command(work, "leaderboard", records, repeats=3),
        timed_command("The same as HTML", "leaderboard", records, "-o", folder / "board.html", repeats=3),
        timed_call("The same by `wordbench.leaderboard`", "leaderboard(argv[1])", records, repeats=3),
    ]


def measure_settings(corpus: Path, folder: Path) -> list[Row]:
    words = tokenised(corpus, folder).read_text("utf-8").split()
    short = folder / "three-word-lines.txt"
    short.write_text("".join(" ".join(words[at : at + 3]) + "\n" for at in range(0, len(words), 3)), "utf-8")
    tiny = folder / "tiny.txt"
    tiny.write_text(" ".join(words[:20_000]), "utf-8")
    changes = ["", ",dim=50", ",dim=300", ",negative=15", ",window=2", ",window=10"]
    cases = [(f"`sgns:epochs=1{change}`", f"sgns:epochs=1{change}", corpus) for change in changes]
    cases += [(f"`{spec}`", spec, corpus) for spec in ("glove:epochs=1", "glove:epochs=1,dim=300", "ppmi-svd:dim=300")]
    cases += [
        ("`sgns:epochs=1`, three words to a line", "sgns:epochs=1", short),
        ("`sgns`, 20,000 tokens", "sgns", tiny),
    ]
    rows = [
        timed_command(work, "train", "--corpus", text, "-e", spec, "-o", folder / "a.wbv", repeats=3)
        for work, spec, text in cases
    ]
    return [
        *rows,
        timed_call("`sgns:epochs=1` by `wordbench.train`", "train('sgns:epochs=1', argv[1])", corpus, repeats=3),
    ]
