"""GloVe 6B 50d as text, from the file to a looked-up vector: wordbench beside gensim and pyarrow.

Each tool runs in a fresh process, and its time includes its imports. wordbench starts with no vectors in its cache,
and with its kernel compiled. Quality is the share of the numbers that equal gensim's, bit for bit.
"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

from timing import Row, glove_6b, in_turn, run_process, timed

WORK = "Loading GloVe 6B 50d as text"


def with_gensim(path: str) -> Any:
    from gensim.models import KeyedVectors

    vectors = KeyedVectors.load_word2vec_format(path)
    vectors["king"]
    return vectors.vectors


def with_pyarrow(path: str) -> Any:
    import numpy as np
    import pyarrow
    from pyarrow import csv

    types = {"word": pyarrow.string()} | {str(column): pyarrow.float32() for column in range(50)}
    table = csv.read_csv(
        path,
        csv.ReadOptions(skip_rows=1, column_names=list(types)),
        csv.ParseOptions(delimiter=" ", quote_char=False),
        csv.ConvertOptions(column_types=types),
    )
    matrix = np.stack([column.to_numpy() for column in table.columns[1:]], axis=1)
    matrix[{word: row for row, word in enumerate(table["word"].to_pylist())}["king"]]
    return matrix


def with_wordbench(path: str) -> Any:
    from wordbench import Context, VectorFile

    vectors = VectorFile(path).load(Context())
    vectors.embed_words(["king"])
    return vectors.matrix


TOOLS = {
    "gensim": with_gensim,
    "pyarrow": with_pyarrow,
    "wordbench": with_wordbench,
    "wordbench, cached": with_wordbench,
}


def measure(folder: Path) -> list[Row]:
    import numpy as np

    from wordbench import save_vectors

    cache = folder / "loading-cache"
    path = folder / "glove.6B.50d.vec"  # with a header: without one, gensim reads the file twice
    save_vectors(glove_6b(), path)
    run_process([sys.executable, __file__, "wordbench", path], WORDBENCH_CACHE=cache)  # also compiles

    def load(tool: str, **variables: Any) -> Row:
        figures, seconds = run_process([sys.executable, __file__, tool, path], **variables)
        equal = np.load(f"{path}.{tool}.npy") == np.load(f"{path}.gensim.npy")
        return {"work": WORK, "tool": tool, **figures, "seconds": float(seconds), "quality": float(equal.mean())}

    fresh = [partial(load, tool) for tool in ("gensim", "pyarrow", "wordbench")]
    return in_turn(*fresh, partial(load, "wordbench, cached", WORDBENCH_CACHE=cache))


if __name__ == "__main__":
    tool, file = sys.argv[1:]
    matrix, seconds = timed(lambda: TOOLS[tool](file))
    print(seconds)
    import numpy as np

    np.save(f"{file}.{tool}.npy", matrix)
