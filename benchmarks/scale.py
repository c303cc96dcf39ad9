"""Ten times the text and the vocabulary, under `--memory 8G`, against the corpus itself."""

from pathlib import Path

from timing import WORDBENCH, Row, run_process

import wordbench

COPIES = 10
SHARED_WORDS = 1000  # the most frequent words keep their names, so the copies are one language and not ten
SPECS = {"tfidf": None, "sgns:epochs=1": None, "ppmi-svd": (5, "flat"), "glove:epochs=2": (10, "harmonic")}


def enlarge(corpus: Path, out: Path) -> None:
    import numpy as np

    text = wordbench.Corpus(corpus, min_count=1)
    words = text.vocabulary
    with out.open("w", encoding="utf-8") as file:
        for copy in range(COPIES):
            names = np.array(
                [*words[:SHARED_WORDS], *(f"{word}_{copy}" for word in words[SHARED_WORDS:]), "\n"], object
            )
            file.write(" ".join(names[text.ids].tolist()))


def measure(corpus: Path, folder: Path) -> list[Row]:
    enlarge(corpus, folder / "large.txt")
    rows = []
    for spec, windows in SPECS.items():
        costs = []
        for path in (corpus, corpus, folder / "large.txt"):  # the first run compiles
            command = [*WORDBENCH, "train", "--corpus", path, "-e", spec, "--memory", "8G", "-o", folder / "large.wbv"]
            figures, text = run_process(command)[0], wordbench.Corpus(path)
            size = text.cooccurrence(*windows).nnz if windows else text.tokens
            costs.append(figures["seconds"] / size)
        work = f"`{spec}`, {text.tokens / 1e6:.0f}M tokens, {len(text.counts):,} words"
        per = f"{costs[2] / costs[1]:.2f}× the time per {f'cell, of {size / 1e6:.0f}M' if windows else 'token'}"
        rows.append({"work": work, "tool": "wordbench", **figures, "quality": per})
    return rows
