"""What the HTML page's script reads: a board as plain data, with the worst items of each cell."""

from typing import Any

import numpy as np

from wordbench.core.plugin import format_value
from wordbench.core.terminal import printable
from wordbench.report.board import Board
from wordbench.report.entries import Cell, Column, Entrant
from wordbench.report.figures import counted
from wordbench.report.prediction import Prediction

MOST_ITEMS, FEWEST_ITEMS = 10, 3  # listed for a cell
ITEMS_ON_PAGE = 20_000
LONGEST_LABEL = 200


def page_data(board: Board) -> dict[str, Any]:
    listed = min(max(ITEMS_ON_PAGE // (len(board.embedders) * len(board.tasks)), FEWEST_ITEMS), MOST_ITEMS)
    embedders = [_embedder(embedder) for embedder in board.embedders]
    tasks = []
    for index, task in enumerate(board.tasks):
        cells = [embedder.cells[index] for embedder in board.embedders]
        parts = {name: part.items for cell in cells for name, part in cell.parts.items()}
        items, about_items = _items(board, task, cells, listed)
        for embedder, cell, own_items in zip(embedders, cells, items, strict=True):
            found = [part and [part.score, part.coverage, part.reason] for part in map(cell.parts.get, parts)]
            embedder["cells"].append(_cell(cell) | {"parts": found} | own_items)
        tasks.append(_task(task, parts) | about_items)
    subtitle = f"{counted(len(embedders), 'embedder')} on {counted(len(tasks), 'task')}, scored by wordbench"
    data = {"subtitle": subtitle, "notes": board.notes, "embedders": embedders, "tasks": tasks}
    return _tidy(data | {"correlation": _correlation(board)})


def _embedder(embedder: Entrant) -> dict[str, Any]:
    info = embedder.info
    curves = [seed.losses for seed in embedder.seeds if len(seed.losses) == len(info.losses)]
    words = "any word" if info.words is None else counted(info.words, "word")
    return {
        "name": embedder.name,
        "plugin": info.plugin,
        "parameters": [[name, format_value(value)] for name, value in info.parameters.items()],
        "origin": embedder.origin,
        "rank": embedder.rank,
        "ranks": embedder.rank_range,
        "overall": _cell(embedder.overall),
        "seconds": embedder.seconds,
        "time": embedder.time,
        "bytes": info.bytes,
        "size": embedder.size,
        "shape": f"{words} × {info.dimensions:,}",
        "losses": [float(f"{loss:.4g}") for loss in np.mean(curves, axis=0) if np.isfinite(loss)],
        "cells": [],
    }


def _task(task: Column, parts: dict[tuple[str, str | None], int]) -> dict[str, Any]:
    return {
        "name": task.name,
        "kind": task.info.kind,
        "extrinsic": task.info.extrinsic,
        "ranked": task.info.ranked,
        "metric": task.metric,
        "items": task.items,
        "gap": task.gap,
        "parts": [{"metric": metric, "section": section, "items": items} for (metric, section), items in parts.items()],
    }


def _cell(cell: Cell) -> dict[str, Any]:
    fields = ("score", "low", "high", "coverage", "mark", "reason")
    return {name: value for name in fields if (value := getattr(cell, name)) not in (None, "")}


def _items(board: Board, task: Column, cells: list[Cell], listed: int) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Each cell's worst and unknown items; and for the task, their labels and mean merits."""
    merits = [cell.source.outcome("merit") if cell.source else None for cell in cells]
    measured = [merit for merit in merits if merit is not None]
    typical = sum(measured, np.zeros(task.items)) / max(len(measured), 1)
    easiest_first = np.argsort(-typical, kind="stable")
    lists: list[dict[str, Any]] = []
    for cell, merit in zip(cells, merits, strict=True):
        lists.append({"worst": [], "unknown": []})
        if cell.source is None or (covered := cell.source.outcome("covered")) is None:
            continue
        lists[-1]["unknown"] = np.flatnonzero(covered < 1)[: listed // 2].tolist()
        if merit is not None:
            flawed = easiest_first[((covered == 1) & (merit < 1))[easiest_first]]
            worst = flawed[np.argsort(merit[flawed], kind="stable")[:listed]]
            lists[-1]["worst"] = [[int(item), round(float(merit[item]), 2)] for item in worst]
    worst_items = sorted({item for own in lists for item, _ in own["worst"]})
    shown = sorted({*worst_items, *(item for own in lists for item in own["unknown"])})
    labels = board.labels(task.info.key)
    return lists, {
        "labels": {item: _shortened(labels[item]) for item in shown} if labels and len(labels) == task.items else {},
        "merits": {item: round(float(typical[item]), 2) for item in worst_items},
    }


def _shortened(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def _correlation(board: Board) -> dict[str, Any]:
    prediction = Prediction(board)
    rows = [
        [name, [{"score": pair.rho, "low": pair.low, "high": pair.high} for pair in row.values()]]
        for name, row in prediction.pairs.items()
    ]
    has_values = any(pair.rho is not None for row in prediction.pairs.values() for pair in row.values())
    extrinsic = list(next(iter(prediction.pairs.values()), []))
    return {"verdict": prediction.verdict, "extrinsic": extrinsic, "rows": rows if has_values else []}


def _tidy(value: Any) -> Any:
    """Spell out control characters, and drop digits that the page never shows."""
    if isinstance(value, float):
        return float(f"{value:.6g}")
    if isinstance(value, list):
        return [_tidy(element) for element in value]
    if isinstance(value, dict):
        return {key: _tidy(element) for key, element in value.items()}
    return printable(value) if isinstance(value, str) else value
