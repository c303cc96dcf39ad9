"""Choosing the best setting on one half of the items and scoring it on the other, both ways."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordbench.core.errors import InputError, unknown_name
from wordbench.core.plugin import format_value
from wordbench.records.record import TaskInfo
from wordbench.report.figures import listed
from wordbench.stats.analysis import Analysis, Row
from wordbench.sweep.settings import corpus_names, weighing_note, weights_of

A, B, ALL = range(3)
COLUMNS = ("embedder", "corpus", "figure", "setting", "overall")


class Selection:
    """A few rows for each embedder plugin and corpus. After `COLUMNS` comes the score on each of `tasks`."""

    def __init__(self, analysis: Analysis, candidates: Iterable[Row], references: Sequence[str], weigh: str) -> None:
        self.notes = [
            "'held out' is the mean of the two winners, each on the half that did not choose it: report this one. "
            "'in sample' and 'all items' score a winner on the items that chose it, which flatters.",
            weighing_note(weigh),
        ]
        self._analysis, self._weigh, self._corpora = analysis, weigh, corpus_names(analysis)
        self._references = [self._rows_named(name) for name in dict.fromkeys(references)]
        self.tasks = self._disjoint_tasks()
        groups: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
        for row in sorted(candidates, key=lambda row: row.name):  # a tie must not go by the order of the folders
            groups[row.embedder.plugin, self._corpus(row)].append(row)
        self.rows = [(*group, *line) for group, rows in groups.items() for line in self._choose(rows)]
        if not self.rows:
            raise InputError("No setting has a score on both halves of a ranked task. Add a task with more items.")
        self.notes = list(dict.fromkeys(self.notes))

    def _corpus(self, row: Row) -> str | None:
        """More text is not a better setting, so each fraction counts as a corpus."""
        if (corpus := row.embedder.corpus) is None:
            return None
        fraction = corpus.parameters["fraction"]
        return self._corpora[corpus.key] + ("" if fraction == 1 else f",fraction={format_value(fraction)}")

    def _rows_named(self, name: str) -> list[Row]:
        """The row of that name; or, for a name without its ` @corpus`, the row on each corpus."""
        rows = self._analysis.rows
        found = [rows[name]] if name in rows else [row for row in rows.values() if row.name.startswith(f"{name} @")]
        if not found:
            raise unknown_name("reference in these records:", name, rows)
        if len({self._corpus(row) for row in found}) < len(found):
            raise InputError(f"The reference {name!r} fits several rows. Give one in full, such as {found[0].name!r}.")
        return found

    def _disjoint_tasks(self) -> list[TaskInfo]:
        """The largest task of each family. Data sets that overlap are halved in different ways, and would leak."""
        items = {name: cell.items for row in self._analysis.rows.values() for name, cell in row.cells.items()}
        ranked, kept = self._analysis.ranked_tasks(), dict[str, TaskInfo]()
        for name in sorted(ranked, key=lambda name: (-items[name], name)):
            task = self._analysis.tasks[name]
            if (first := kept.setdefault(task.family or name, task)) is not task:
                self.notes.append(f"{name} is left out, because it shares items with {first.name}. -t chooses.")
        return sorted(kept.values(), key=lambda task: task.name)

    def _scores(self, row: Row) -> np.ndarray:
        """(A, B, ALL) × tasks, as means over seeds. NaN where there is no score."""
        scores = np.full((3, len(self.tasks)), np.nan)
        for column, task in enumerate(self.tasks):
            if cell := row.cells.get(task.name):
                seeds = [(*record.scores.halves, record.scores.score) for record in cell.records]
                scores[:, column] = np.array(seeds, float).mean(axis=0)
        return scores

    def _choose(self, rows: list[Row]) -> Iterator[tuple[object, ...]]:
        scores = np.array([self._scores(row) for row in rows])
        scored = np.isfinite(scores).all(axis=1)  # settings × tasks
        used = scored.any(axis=0)
        complete = scored[:, used].all(axis=1) & used.any()
        if lacking := [row.name for row, whole in zip(rows, complete, strict=True) if not whole]:
            self.notes.append(f"Left out, for want of a score on both halves of every task: {listed(lacking, 5)}.")
        if not complete.any():
            return
        if unused := [task.name for task, counts in zip(self.tasks, used, strict=True) if not counts]:
            group = " on ".join(filter(None, (rows[0].embedder.plugin, self._corpus(rows[0]))))
            self.notes.append(f"The overall score of {group} lacks {listed(unused, 5)}.")
        weights, _ = weights_of([task for task, counts in zip(self.tasks, used, strict=True) if counts], self._weigh)

        def line(figure: str, setting: str, by_task: np.ndarray) -> tuple[object, ...]:
            return figure, setting, float(by_task[used] @ weights), *np.where(used, by_task, np.nan).tolist()

        names, scores = [row.name for row, whole in zip(rows, complete, strict=True) if whole], scores[complete]
        on_a, on_b, on_all = (scores[:, :, used] @ weights).argmax(axis=0)
        held_out = (scores[on_a, B] + scores[on_b, A]) / 2
        among = f"best of {len(names)}" if len(names) > 1 else names[0]
        yield line("held out", among, held_out)
        if len(names) > 1:
            yield line("chosen on A, scored on B", names[on_a], scores[on_a, B])
            yield line("chosen on B, scored on A", names[on_b], scores[on_b, A])
            yield line("in sample", among, (scores[on_a, A] + scores[on_b, B]) / 2)
        yield line("all items", names[on_all], scores[on_all, ALL])
        for found in self._references:
            for reference in found:
                if (len(found) == 1 or self._corpus(reference) == self._corpus(rows[0])) and names != [reference.name]:
                    on_halves = self._scores(reference)[[A, B]].mean(axis=0)
                    if np.isnan(on_halves[used]).any():
                        self.notes.append(f"n/a: {reference.name} has no score on some task. Score it on all of them.")
                    yield line("reference", reference.name, on_halves)
                    yield line("held out - reference", reference.name, held_out - on_halves)
