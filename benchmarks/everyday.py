"""wordbench alone: how long its commands take, and settings and texts that no peer's figure covers."""

import statistics
import sys
from pathlib import Path
from typing import Any

from timing import WORDBENCH, Row, run_process
from training import tokenised

import wordbench


def timed_command(work: str, *arguments: Any, repeats: int = 1, **variables: Any) -> Row:
    runs = [run_process([*WORDBENCH, *arguments], **variables)[0] for _ in range(repeats)]
    return {"work": work, "tool": "wordbench", **runs[0], "seconds": statistics.median(run["seconds"] for run in runs)}


def measure_commands(corpus: Path, folder: Path) -> list[Row]:
    kernels = {"NUMBA_CACHE_DIR": folder / "first-kernels"}
    kept = kernels | {"WORDBENCH_CACHE": folder / "first-cache"}
    python = [sys.executable, "-c", "import wordbench; wordbench.run()"]
    return [
        timed_command("`--help`", "--help", repeats=5),
        timed_command("`list`", "list", repeats=5),
        timed_command("`run`, first use", "run", **kept),
        timed_command("`run`, kernels compiled", "run", **kernels),
        timed_command("`run`, all cached", "run", repeats=5, **kept),
        {"work": "`wordbench.run()`, all cached", "tool": "wordbench", **run_process(python, **kept)[0]},
    ]


def measure_standard(corpus: Path, folder: Path) -> list[Row]:
    rows = []
    for spec in ("sgns:dim=300,epochs=1", "tfidf"):
        wordbench.save_vectors(wordbench.train(spec, corpus), folder / "scored.wbv")
        rows.append(timed_command(f"`eval -t standard` on `{spec}`", "eval", folder / "scored.wbv", "-t", "standard"))
    return rows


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
    for _, spec, text in cases[:3]:  # each row length is compiled once
        timed_command("", "train", "--corpus", text, "-e", spec, "-o", folder / "a.wbv")
    return [
        timed_command(work, "train", "--corpus", text, "-e", spec, "-o", folder / "a.wbv") for work, spec, text in cases
    ]
