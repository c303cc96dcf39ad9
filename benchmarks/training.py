"""Training, counting and tokenising beside gensim, bicleaner-ai-glove and SciPy.

wordbench starts from the raw text and an empty cache, with its kernels compiled. Peers get the text already
tokenised. A trainer's time is that of its whole process; the other steps are timed inside theirs.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from timing import WORDBENCH, Row, in_turn, run_process, timed

import wordbench

THREADS = wordbench.Context().threads
SGNS = "sgns:dim=100,window=5,negative=5,sample=1e-4,epochs=5,rate=0.025"
GLOVE = "glove:dim=100,window=10,x_max=10,epochs=15,rate=0.05"
SVD = "ppmi-svd:dim=100,window=5,smoothing=0.75,exponent=0.5"
TASKS = ["wordsim353", "simlex999", "men", "google-analogy"]


def quality(vectors: Path) -> str:
    scores = wordbench.evaluate(vectors, TASKS, oov="skip").set_index("task")["score"]
    return " ".join(f"{scores[task]:.3f}".removeprefix("0") for task in TASKS)


def tokenised(corpus: Path, folder: Path) -> Path:
    if not (path := folder / "tokens.txt").exists():
        documents = wordbench.Corpus(corpus, min_count=1).documents()
        path.write_text("".join(" ".join(tokens) + "\n" for tokens in documents), "utf-8")
    return path


def trained(work: str, tool: str, command: list[Any], vectors: Path, **variables: str) -> Row:
    return {"work": work, "tool": tool, **run_process([*command, vectors], **variables)[0], "quality": quality(vectors)}


def ours(
    work: str, tool: str, spec: str, corpus: Path, vectors: Path, *options: Any, **variables: str
) -> Callable[[], Row]:
    """A measurement whose kernels are compiled."""
    brief = re.sub(r"epochs=\d+", "epochs=1", spec)
    run_process([*WORDBENCH, "train", "--corpus", corpus, "-e", brief, "-o", vectors], **variables)
    command = [*WORDBENCH, "train", "--corpus", corpus, "-e", spec, *options, "-o"]
    return partial(trained, work, tool, command, vectors, **variables)


def on_all_threads_and_one(work: str, *job: Any) -> list[Callable[[], Row]]:
    return [ours(work, "wordbench", *job), ours(work, "wordbench, one thread", *job, "--threads", 1)]


def step(work: str, tool: str, function: Any, *arguments: Any) -> Row:
    figures, printed = run_process([sys.executable, __file__, function.__name__, *arguments])
    seconds, _, found = printed.strip().partition(" ")
    return {"work": work, "tool": tool, **figures, "seconds": float(seconds), "quality": found}


def measure_sgns(corpus: Path, folder: Path) -> list[Row]:
    from llvmlite.binding import get_host_cpu_features

    peer, vectors = [sys.executable, __file__, "gensim_sgns", tokenised(corpus, folder)], folder / "sgns.bin"
    own = on_all_threads_and_one("SGNS", SGNS, corpus, vectors)
    if get_host_cpu_features().get("avx512f"):
        avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2"}
        own.append(ours("SGNS", "wordbench, AVX2 alone", SGNS, corpus, vectors, **avx2))
    return [trained("SGNS", "gensim", peer, folder / "gensim.bin"), *in_turn(*own)]


def measure_glove(corpus: Path, folder: Path) -> list[Row]:
    peer, vectors = [sys.executable, __file__, "bicleaner_glove", tokenised(corpus, folder)], folder / "glove.bin"
    own = on_all_threads_and_one("GloVe", GLOVE, corpus, vectors)
    return [trained("GloVe", "bicleaner-ai-glove", peer, folder / "bicleaner.bin"), *in_turn(*own)]


def measure_vocabulary(corpus: Path, folder: Path) -> list[Row]:
    work = "Tokenising and vocabulary"
    theirs = partial(step, work, "gensim, vocabulary alone", gensim_vocabulary, tokenised(corpus, folder))
    return in_turn(theirs, partial(step, work, "wordbench", our_vocabulary, corpus))


def measure_counting(corpus: Path, folder: Path) -> list[Row]:
    work = "Counting from ids, window 5"
    return in_turn(
        partial(step, work, "SciPy", scipy_counts, corpus), partial(step, work, "wordbench", our_counts, corpus)
    )


def measure_svd(corpus: Path, folder: Path) -> list[Row]:
    tools = {"SciPy PROPACK": "propack", "SciPy ARPACK": "arpack", "wordbench": "wordbench"}
    rows = [step("SVD of PPMI", tool, factorise, corpus, solver, folder) for tool, solver in tools.items()]
    for row in rows:
        overlap = np.load(folder / f"{tools[row['tool']]}.npy").astype(float).T @ np.load(folder / "arpack.npy")
        row["quality"] = f"overlap {np.square(overlap).sum() / len(overlap):.4f}"
    whole = ours("PPMI-SVD from text", "wordbench", SVD, corpus, folder / "svd.bin")()
    return [*sorted(rows[:2], key=lambda row: row["seconds"]), rows[2], whole]


def gensim_sgns(tokens: str, out: str) -> None:
    from gensim.models import Word2Vec

    settings = {"vector_size": 100, "window": 5, "negative": 5, "sample": 1e-4, "epochs": 5, "min_count": 5}
    Word2Vec(corpus_file=tokens, sg=1, workers=THREADS, **settings).wv.save_word2vec_format(out, binary=True)


def bicleaner_glove(tokens: str, out: str) -> None:
    import glove

    def documents() -> Any:
        return map(str.split, Path(tokens).open(encoding="utf-8"))

    counts = Counter(token for document in documents() for token in document)
    words = [word for word, count in counts.most_common() if count >= 5]
    cells = glove.Corpus({word: index for index, word in enumerate(words)})
    cells.fit(documents(), window=10, ignore_missing=True)
    model = glove.Glove(no_components=100, learning_rate=0.05, max_count=10, random_state=0)
    model.fit(cells.matrix, epochs=15, no_threads=THREADS)
    wordbench.save_vectors((words, model.word_vectors), out)


def gensim_vocabulary(tokens: str) -> None:
    from gensim.models import Word2Vec

    documents, model = [line.split() for line in Path(tokens).open(encoding="utf-8")], Word2Vec(min_count=5)  # noqa: SIM115
    print(timed(lambda: model.build_vocab(documents))[1], f"{len(model.wv):,} words")


def our_vocabulary(corpus: str) -> None:
    wordbench.Corpus(["é"], min_count=1).load()  # imports, as gensim's are left out too
    words, seconds = timed(lambda: wordbench.Corpus(corpus).vocabulary)
    print(seconds, f"{len(words):,} words")


def scipy_counts(corpus: str) -> None:
    from scipy import sparse

    text = wordbench.Corpus(corpus)
    ids, document, size = (
        text.ids[text.ids >= 0],
        np.cumsum(text.ids < 0, dtype=np.int32)[text.ids >= 0],
        len(text.counts),
    )

    def count() -> Any:
        half = sparse.csr_array((size, size), dtype=np.float32)
        for distance in range(1, 6):
            inside = document[distance:] == document[:-distance]
            cells = ids[:-distance][inside], ids[distance:][inside]
            half += sparse.coo_array((np.ones(len(cells[0]), np.float32), cells), half.shape).tocsr()
        return half + half.T

    counts, seconds = timed(count)
    print(seconds, f"{counts.nnz:,} cells")


def our_counts(corpus: str) -> None:
    wordbench.Corpus(["a b"], min_count=1).cooccurrence(1)
    text = wordbench.Corpus(corpus)
    text.load()
    counts, seconds = timed(lambda: text.cooccurrence(5))
    print(seconds, f"{counts.nnz:,} cells")


def factorise(corpus: str, solver: str, folder: str) -> None:
    from scipy.sparse.linalg import svds

    from wordbench_embedders.shared.svd import truncated_svd

    ppmi = wordbench.train("ppmi:window=5,smoothing=0.75", corpus).matrix.copy()
    if solver == "wordbench":
        corner = ppmi[:2000, :2000]
        truncated_svd(corner, corner.T.tocsr(), 2, wordbench.Context())
        (left, _), seconds = timed(lambda: truncated_svd(ppmi, ppmi.T.tocsr(), 100, wordbench.Context()))
    else:
        (left, _, _), seconds = timed(lambda: svds(ppmi, 100, solver=solver, random_state=0))
    np.save(f"{folder}/{solver}.npy", left)
    print(seconds)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
