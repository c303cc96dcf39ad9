"""How often `wordbench check`, with its defaults, raises a false alarm or misses real damage.

    python benchmarks/calibration.py [--embedder sgns] [--retrainings 40] [--corpus sample] [-t TASK]...

Each retraining is a candidate, as it is and with three kinds of damage. Its baseline is made of the seeds that follow
it, so no candidate meets its own seed, and no single lucky baseline decides the result.
"""

import argparse
from collections.abc import Sequence
from typing import Any

import numpy as np

import wordbench
from wordbench.gate.limits import Limits
from wordbench.gate.verdict import judge
from wordbench.records.record import Record
from wordbench.report.plain import print_table
from wordbench.runner.config import Config
from wordbench.runner.execute import execute

BASELINE_SEEDS = (1, 5)
BASELINES_EACH = 10
UNDAMAGED = "only the seed differs"


def candidates(embedder: str, seed: int, tasks: Sequence[str] | None, **settings: Any) -> dict[str, list[Record]]:
    def records(source: Any) -> list[Record]:
        run = execute(Config.create(embedders=[source], tasks=tasks, seed=seed, **settings))
        if run.failures:
            raise SystemExit(1)
        return run.records

    sound = wordbench.train(f"{embedder}:epochs=5", seed=seed, **settings)
    words, matrix = sound.vocabulary, sound.embed_words(sound.vocabulary)
    random, half = np.random.default_rng(seed), len(words) // 2
    rows = random.choice(len(words), len(words) // 10, replace=False)
    shuffled = matrix.copy()
    shuffled[rows] = matrix[random.permutation(rows)]
    return {
        UNDAMAGED: records(f"{embedder}:epochs=5"),
        "a tenth of the rows shuffled": records(wordbench.WordVectors(words, shuffled, sound.tokenizer)),
        "the vocabulary halved": records(wordbench.WordVectors(words[:half], matrix[:half], sound.tokenizer)),
        "one epoch instead of five": records(f"{embedder}:epochs=1"),
    }


def alarms(trials: list[dict[str, list[Record]]], change: str, seeds: int, gap: int) -> int:
    """How many candidates fail against a baseline whose first seed is `gap` after their own."""
    count = 0
    for index, trial in enumerate(trials):
        others = (trials[(index + gap + offset) % len(trials)] for offset in range(seeds))
        baseline = [record for other in others for record in other[UNDAMAGED]]
        count += not all(finding.passed for finding in judge(baseline, trial[change], Limits()))
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--embedder", default="sgns", help="one that has the parameter epochs")
    parser.add_argument("--retrainings", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=40, help="the gate's levels were tuned on seeds 0 to 39")
    parser.add_argument("--corpus", default="sample")
    parser.add_argument("--task", "-t", action="append")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    count = options.retrainings
    if count <= max(BASELINE_SEEDS):
        parser.error(f"give more than {max(BASELINE_SEEDS)} retrainings")
    settings = {"corpus": options.corpus, "threads": options.threads}
    all_seeds = range(options.first_seed, options.first_seed + count)
    trials = [candidates(options.embedder, seed, options.task, **settings) for seed in all_seeds]
    rows = []
    for change in trials[0]:
        for seeds in BASELINE_SEEDS:
            counts = [alarms(trials, change, seeds, gap) for gap in range(1, count - seeds + 1)[:BASELINES_EACH]]
            pairings = count * len(counts)
            rows.append([change, seeds, f"{counts[0]} of {count}", f"{sum(counts) / pairings:.1%} of {pairings:,}"])
    print_table(["candidate", "baseline seeds", "failed, one baseline each", "failed, several each"], rows, "markdown")


if __name__ == "__main__":
    main()
