"""Leaderboards from folders of records, for Python and the command line."""

import functools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from wordbench.core.errors import InputError, unknown_name
from wordbench.data.catalogue import suites
from wordbench.records.folder import Location, read_labels, read_records
from wordbench.records.record import Record
from wordbench.report.board import Board
from wordbench.report.output import choose_format
from wordbench.report.prediction import COLUMNS, Prediction
from wordbench.report.render import show

if TYPE_CHECKING:
    from pandas import DataFrame

Folders = Location | Iterable[Location]
Names = str | Sequence[str] | None


def leaderboard(
    folders: Folders,
    *,
    embedders: Names = None,
    tasks: Names = None,
    top: int | None = None,
    details: bool = False,
    output: Location | None = None,
    format: str | None = None,
    item_text: bool = True,
) -> "DataFrame":
    """The scores in some folders of records, a row for each embedder and task.

    `embedders` keeps some names or plugins, and `tasks` some data sets, kinds or suites. `details` adds rows for other
    metrics and sections. `output` also writes the board to a file, and `format` alone also prints it.
    """
    path = None if output is None else Path(output)
    chosen = choose_format(format, path)
    board = read_board(folders, embedders, tasks, top, item_text)
    if path or format:
        show(board, chosen, path, details)
    return board.frame(details)


def correlation(folders: Folders, *, embedders: Names = None, tasks: Names = None) -> "DataFrame":
    """Spearman's correlation of each intrinsic task with each extrinsic one, across embedders.

    The first row is the overall answer, which `.attrs["verdict"]` puts in words.
    """
    import pandas as pd

    prediction = read_prediction(folders, embedders, tasks)
    frame = pd.DataFrame(prediction.rows(), columns=COLUMNS).astype(dict.fromkeys(["spearman", "low", "high"], float))
    frame.attrs["verdict"] = prediction.verdict
    return frame


def read_board(
    folders: Folders, embedders: Names, tasks: Names, top: int | None = None, item_text: bool = True
) -> Board:
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    places = list(folders) if isinstance(folders, Iterable) and not isinstance(folders, str) else [folders]
    records = read_records(places)
    records = _keep(records, "embedder", embedders, lambda record: [record.embedder.name, record.embedder.plugin])
    members = suites() if tasks else {}
    records = _keep(records, "task", tasks, functools.partial(_task_names, members))
    return Board(records, functools.partial(read_labels, places) if item_text else None, top)


def read_prediction(folders: Folders, embedders: Names, tasks: Names) -> Prediction:
    prediction = Prediction(read_board(folders, embedders, tasks))
    if prediction.overall is None:
        raise InputError(prediction.verdict)
    return prediction


def _task_names(members: dict[str, list[str]], record: Record) -> list[str]:
    task = record.task
    sort = ["extrinsic" if task.extrinsic else "intrinsic"]
    return [task.name, task.kind, *sort, *(suite for suite, names in members.items() if task.name in names)]


def _keep(records: list[Record], what: str, wanted: Names, names: Callable[[Record], list[str]]) -> list[Record]:
    if not wanted:
        return records
    wanted = [wanted] if isinstance(wanted, str) else wanted
    known = {name for record in records for name in names(record)}
    for name in wanted:
        if name not in known:
            raise unknown_name(f"{what} in these records:", name, known)
    return [record for record in records if not set(wanted).isdisjoint(names(record))]
