"""The Python calls behind `convert`, `neighbors`, `analogy` and `inspect`.

`vectors` is anything that `load_vectors` takes. `words`, a list or a file with one word a line, replaces its
vocabulary; a model that has none needs it.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np

from wordbench.core.context import Context
from wordbench.core.errors import InputError, unknown_name
from wordbench.core.terminal import progress_bars
from wordbench.corpus.corpus import Corpus
from wordbench.embedding.base import Embedding, Pretrained
from wordbench.embedding.word_vectors import WordVectors
from wordbench.explore import plot as plotting
from wordbench.explore.measures import Measure, measures
from wordbench.explore.search import best, cosines, known_vectors
from wordbench.report.pictures import check_plot_path
from wordbench.runner.api import evaluate
from wordbench.runner.jobs import one_blas_thread
from wordbench.runner.models import resolve_models
from wordbench.vectors.collector import Collector
from wordbench.vectors.containers import Content
from wordbench.vectors.source import VectorFile
from wordbench.vectors.word_lists import read_word_list
from wordbench.vectors.write import output_format, save_vectors

if TYPE_CHECKING:
    from pandas import DataFrame

File: TypeAlias = str | os.PathLike[str]
Words: TypeAlias = File | Sequence[str] | None

_EPSILON = 0.001  # 3CosMul's guard against dividing by zero


class _Opened(NamedTuple):
    embedding: Embedding
    listed: WordVectors | None  # its vocabulary, or the given words, with their vectors
    oddities: dict[str, int]

    @property
    def candidates(self) -> WordVectors:
        if self.listed is None:
            raise InputError("This embedding has no vocabulary of its own. Give it a word list with --words.")
        return self.listed


def load_vectors(vectors: Any, *, words: Words = None) -> Embedding:
    """An embedding from a path, `gensim:...`, `hf:...`, a dict, (words, array) or gensim's `KeyedVectors`.

    Text may carry parameters, as in `a.vec:remove_top=2`.
    """
    opened = _open(vectors, words)
    return opened.embedding if words is None else opened.candidates


def convert(vectors: Any, path: File, format: str | None = None, *, words: Words = None) -> None:
    """Write the vectors to `path`, in the format that its suffix stands for."""
    output_format(path, format)
    save_vectors(_open(vectors, words).candidates, path, format)


def neighbors(
    vectors: Any,
    queries: str | Sequence[str],
    *,
    top: int = 10,
    words: Words = None,
    plot: File | None = None,
) -> DataFrame:
    """The `top` words nearest to each query, by cosine."""
    _check(top, plot)
    queries = [queries] if isinstance(queries, str) else list(queries)
    opened = _open(vectors, words)
    embedding, candidates = opened.embedding, opened.candidates
    similar = cosines(candidates, known_vectors(embedding, queries))
    rows = [
        (query, rank, candidates.vocabulary[row], float(scores[row]))
        for query, own, scores in zip(queries, candidates.rows(queries), similar, strict=True)
        for rank, row in enumerate(best(scores, top, [own]), 1)
    ]
    if plot is not None:
        plot_words(embedding, plot, [*queries, *(row[2] for row in rows)], marked=queries)
    return _frame(rows, "word", "rank", "neighbor", "cosine")


def analogy(
    vectors: Any,
    a: str,
    b: str,
    c: str,
    *,
    top: int = 10,
    method: Literal["3cosadd", "3cosmul"] = "3cosadd",
    words: Words = None,
    plot: File | None = None,
) -> DataFrame:
    """The best answers to a : b :: c : ?, leaving out the three words and their case variants."""
    _check(top, plot)
    if method not in ("3cosadd", "3cosmul"):
        raise unknown_name("method", method, ["3cosadd", "3cosmul"])
    opened = _open(vectors, words)
    embedding, candidates = opened.embedding, opened.candidates
    units = known_vectors(embedding, [a, b, c])
    similar = cosines(candidates, units)
    if method == "3cosadd":  # the cosine with b − a + c
        scores = (similar[1] - similar[0] + similar[2]) / (np.linalg.norm(np.array([-1, 1, 1]) @ units) or 1)
    else:
        to_a, to_b, to_c = (1 + similar) / 2
        scores = to_b * to_c / (to_a + _EPSILON)
    inputs = [row for word in (a, b, c) for row in candidates.variant_rows(word)]
    answers = best(scores, top, inputs)
    rows = [(rank, candidates.vocabulary[row], float(scores[row])) for rank, row in enumerate(answers, 1)]
    if plot is not None:
        offsets = [(a, b), *((c, row[1]) for row in rows[:1])]
        plot_words(embedding, plot, [row[1] for row in rows], offsets, marked=[a, b, c])
    return _frame(rows, "rank", "word", "score")


def inspect(
    vectors: Any,
    tasks: Sequence[Any] | None = None,
    *,
    words: Words = None,
    plot: File | None = None,
    shown: Sequence[str] = (),
) -> DataFrame:
    """Size, oddities and geometry, then the coverage of each of `tasks`: by default, those of the suite `quick`.

    `plot` draws the words in `shown`, where `FROM:TO` stands for an offset.
    """
    _check(1, plot)
    if (plot is None) == bool(shown):
        raise InputError("A plot needs both a file and words, as in: --plot a.png king queen man:woman")
    opened = _open(vectors, words)
    embedding, candidates = opened.embedding, opened.candidates
    if plot is not None:
        pairs = [(start, end) for start, _, end in (entry.partition(":") for entry in shown)]
        is_word = [row >= 0 or not all(pair) for row, pair in zip(candidates.rows(shown), pairs, strict=True)]
        alone = [entry for entry, whole in zip(shown, is_word, strict=True) if whole]
        plot_words(embedding, plot, alone, [pair for pair, whole in zip(pairs, is_word, strict=True) if not whole])
    rows = list(measures(candidates, opened.oddities))
    for row in evaluate(candidates, tasks).itertuples():
        rows.append(Measure(f"coverage of {row.task}", row.coverage, f"{row.items:,} items"))
    return _frame(rows, *Measure._fields, dtype=object)  # so that counts stay whole numbers


def plot_words(
    vectors: Any,
    path: File,
    words: Sequence[str] = (),
    offsets: Sequence[tuple[str, str]] = (),
    *,
    marked: Sequence[str] = (),
) -> DataFrame:
    """Draw words, and an arrow for each (from, to) pair, as .png, .svg or .pdf. Returns each word's place."""
    _check(1, path)
    shown = list(dict.fromkeys([*(word for pair in offsets for word in pair), *words]))
    places, shares = plotting.project(known_vectors(load_vectors(vectors), shown))
    arrows = [(shown.index(start), shown.index(end)) for start, end in offsets]
    plotting.draw(Path(path), shown, places, shares, arrows, marked)
    return _frame([(word, *place) for word, place in zip(shown, places.tolist(), strict=True)], "word", "x", "y")


def _check(top: int, plot: File | None) -> None:
    if top < 1:
        raise InputError(f"Cannot list {top} words. Ask for one or more.")
    if plot is not None:
        check_plot_path(Path(plot))


def _open(vectors: Any, words: Words) -> _Opened:
    listed, oddities = _word_list(words), dict[str, int]()
    with progress_bars() as progress:
        if isinstance(vectors, Embedding):
            embedding = vectors
        else:
            model, *others = resolve_models(vectors, {"": Corpus()})
            if others or not isinstance(model.source, Pretrained):
                raise InputError(f"Give one set of trained vectors, as from: wordbench train -e {model.name} -o v.wbv")
            context = Context(progress=progress)
            if isinstance(model.source, VectorFile):
                embedding, oddities = model.source.read(context)
            else:
                embedding = model.source.load(context)
            with one_blas_thread():
                embedding = model.postprocess.apply(embedding, listed)
        if listed is None and isinstance(embedding, WordVectors):
            return _Opened(embedding, embedding, oddities)
        listed = listed or embedding.vocabulary
        rows = WordVectors(listed, embedding.embed_words(listed), embedding.tokenizer) if listed else None
    return _Opened(embedding, rows, oddities)


def _word_list(words: Words) -> Sequence[str] | None:
    if words is None:
        return None
    if isinstance(words, str | os.PathLike):
        words = read_word_list(Content(Path(words)), Collector(words, lambda rows: None))
    if not (distinct := list(dict.fromkeys(filter(str.strip, words)))):
        raise InputError("The word list is empty. Give one word a line.")
    return distinct


def _frame(rows: Sequence[Sequence[Any]], *columns: str, dtype: Any = None) -> DataFrame:
    from pandas import DataFrame

    return DataFrame(rows, columns=list(columns), dtype=dtype)
