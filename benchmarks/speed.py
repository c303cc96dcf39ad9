"""Runs wordbench and its peers in turn, and prints time, peak memory and quality side by side.

    python benchmarks/speed.py CORPUS [WORK...] [--chinese CORPUS] [--keep DIR]

Run nothing else meanwhile. docs/speed.md has the method and the latest output.
"""

import argparse
import os
import tempfile
from pathlib import Path

# Set for some machines' sake, these slow the peers. They must go before NumPy is loaded.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import analogies
import everyday
import loading
import probe
import scale
import training
from timing import show

WORKS = {
    "sgns": training.measure_sgns,
    "glove": training.measure_glove,
    "vocabulary": training.measure_vocabulary,
    "counting": training.measure_counting,
    "svd": training.measure_svd,
    "analogies": lambda corpus, folder: analogies.measure(),
    "loading": lambda corpus, folder: loading.measure(folder),
    "probe": lambda corpus, folder: probe.measure(),
    "commands": everyday.measure_commands,
    "standard": everyday.measure_standard,
    "settings": everyday.measure_settings,
    "leaderboard": everyday.measure_leaderboard,
    "scale": scale.measure,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="uncompressed English text, a document to a line")
    parser.add_argument("works", nargs="*", metavar="WORK", help=f"any of {', '.join(WORKS)}; by default all")
    parser.add_argument("--chinese", type=Path, metavar="CORPUS", help="also time this unsegmented Chinese text")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the trained vectors in this folder")
    arguments = parser.parse_args()
    if unknown := set(arguments.works) - WORKS.keys():
        parser.error(f"unknown work: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("NUMBA_CACHE_DIR", f"{scratch}/kernels")
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        print("| Work | Tool | Seconds | Speed | Peak MB | Quality |\n|---|---|--:|--:|--:|---|")
        for name in arguments.works or WORKS:
            show(WORKS[name](arguments.corpus, folder))
        if arguments.chinese:
            show(everyday.measure_chinese(arguments.chinese, folder))
