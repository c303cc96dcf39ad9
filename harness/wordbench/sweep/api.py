"""The `sweep` command, for Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from wordbench.records.folder import Location
from wordbench.report.api import Folders, Names, read_board
from wordbench.report.pictures import check_plot_path
from wordbench.sweep.effects import Effect, Effects
from wordbench.sweep.plot import draw_effects
from wordbench.sweep.selection import COLUMNS, Selection

if TYPE_CHECKING:
    from pandas import DataFrame

Weigh = Literal["kinds", "tasks"]


class Findings(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    notes: list[str]

    def frame(self) -> "DataFrame":
        from pandas import DataFrame

        frame = DataFrame(self.rows, columns=self.columns)
        frame.attrs["notes"] = self.notes
        return frame


def best_settings(
    folders: Folders,
    *,
    embedders: Names = None,
    tasks: Names = None,
    reference: Names = None,
    weigh: Weigh = "kinds",
    details: bool = False,
) -> "DataFrame":
    """Each embedder's best setting on each corpus: chosen on half of the items and scored on the rest, both ways.

    `reference` names rows to score on the same halves. `weigh` gives equal weight to kinds of task, as a leaderboard
    does, or to tasks. `details` adds a column for each task.
    """
    return read_selection(folders, embedders, tasks, reference, weigh, details).frame()


def parameter_effects(
    folders: Folders,
    *,
    embedders: Names = None,
    tasks: Names = None,
    weigh: Weigh = "kinds",
    details: bool = False,
    plot: Location | None = None,
) -> "DataFrame":
    """The change in score at each value of each varied parameter, with its interval.

    `details` adds rows for each task, and `plot` also draws the table to a .png, .svg or .pdf file.
    """
    return read_effects(folders, embedders, tasks, weigh, details, plot).frame()


def read_selection(
    folders: Folders, embedders: Names, tasks: Names, reference: Names, weigh: str, details: bool
) -> Findings:
    references = [reference] if isinstance(reference, str) else reference or []
    # A reference need not be among the embedders that are kept.
    everything = read_board(folders, None, tasks).analysis
    kept = read_board(folders, embedders, tasks).analysis if embedders else everything
    selection = Selection(everything, kept.rows.values(), references, weigh)
    names = [f"{task.name} (task)" if task.name in COLUMNS else task.name for task in selection.tasks]
    columns = [*COLUMNS, *(names if details else [])]
    return Findings(columns, [row[: len(columns)] for row in selection.rows], selection.notes)


def read_effects(
    folders: Folders, embedders: Names, tasks: Names, weigh: str, details: bool, plot: Location | None
) -> Findings:
    if plot is not None:
        check_plot_path(Path(plot))
    effects = Effects(read_board(folders, embedders, tasks).analysis, weigh, details)
    if plot is not None:
        draw_effects(effects.rows, Path(plot))
    return Findings(Effect._fields, effects.rows, effects.notes)
