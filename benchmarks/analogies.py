"""The Google analogies on GloVe 6B 50d, from vectors in memory to the score: wordbench beside gensim.

Both read the questions within their time. wordbench also indexes the vocabulary, searches 400,000 words to gensim's
300,000, and scores its three diagnostics; its kernel is already compiled. Peak memory is what is allocated beyond the
vectors, in a second run of wordbench, and over the first section for gensim, because tracing slows both.
"""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits
from timing import glove_6b, in_turn

from wordbench import TaskContext, WordVectors
from wordbench_tasks.analogy import Analogy

WORK = "Google analogies on GloVe 6B 50d"


def traced_run(work: Callable[[], float], traced: Callable[[], Any] | None = None) -> dict[str, Any]:
    """The time and result of `work`, and the peak memory of another run."""
    start = time.perf_counter()
    quality = work()
    seconds = time.perf_counter() - start
    tracemalloc.start()
    (traced or work)()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"seconds": seconds, "peak_bytes": peak, "quality": quality}


def measure() -> list[dict[str, Any]]:
    from gensim.models import KeyedVectors

    words, matrix = glove_6b()

    def with_wordbench(size: int | None = None, diagnostics: bool = True) -> float:
        task = Analogy("google-analogy", diagnostics=diagnostics)
        with threadpool_limits(1):
            return task.score(task.run(WordVectors(words[:size], matrix[:size]), TaskContext()))

    def with_gensim(path: Path) -> float:
        return float(keyed.evaluate_word_analogies(path)[0])

    with_wordbench(size=1000)
    ours, plain = in_turn(
        lambda: traced_run(with_wordbench), lambda: traced_run(lambda: with_wordbench(diagnostics=False))
    )
    keyed = KeyedVectors(matrix.shape[1])
    keyed.add_vectors(words, matrix)
    questions = Analogy("google-analogy").file()
    with tempfile.TemporaryDirectory() as folder:
        first_section = Path(folder, "first.txt")
        first_section.write_text(questions.read_text().split("\n: ")[0] + "\n")
        theirs = traced_run(lambda: with_gensim(questions), lambda: with_gensim(first_section))
    tools = {"gensim": theirs, "wordbench, `diagnostics=false`": plain, "wordbench": ours}
    return [{"work": WORK, "tool": tool, **figures} for tool, figures in tools.items()]
