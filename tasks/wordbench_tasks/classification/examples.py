"""Labelled texts, from a table, from the catalogue's files of lines, or from the State of the Union addresses."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordbench import Column, InputError, Table, TableTask, speeches
from wordbench_tasks.shared.probe import MAX_CLASSES, SPLITS, UNSPLIT, split_fault, split_in_name

COLUMNS = [
    Column("text", "sentence review document content message comment question", holds="text"),
    Column("label", "class category sentiment target topic intent", holds="label"),
    Column("split", optional=True),
    Column("group", optional=True),
]


class Example(NamedTuple):
    text: str
    label: str
    part: int = UNSPLIT
    group: str = ""


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    classes: list[str]
    labels: np.ndarray
    parts: np.ndarray
    units: np.ndarray  # a group, or the copies of one text: never divided between training and testing folds


def read_examples(task: TableTask) -> Examples:
    reader = {"speeches": _paragraphs, "lines": _lines, "table": _rows}[task.layout.get("format", "table")]
    texts, labels, parts, groups = zip(*reader(task), strict=True)
    # Spam, spam and "spam." are one class.
    numbers = _numbered(unicodedata.normalize("NFKC", label).casefold().removesuffix(".") for label in labels)
    classes = [labels[first] for first in np.unique(numbers, return_index=True)[1]]
    examples = Examples(
        list(texts),
        classes,
        numbers,
        np.array(parts),
        _numbered(group or " ".join(text.casefold().split()) for text, group in zip(texts, groups, strict=True)),
    )
    if fault := split_fault(examples.parts, examples.units, "groups" if any(groups) else "different texts"):
        raise InputError(f"{task.data} {fault}")
    if len(classes) == 1:
        raise InputError(f"Every text in {task.data} has the label {labels[0][:40]!r}. Give at least two classes.")
    if len(classes) > min(MAX_CLASSES, len(texts) / 2):
        raise InputError(
            f"{task.data} has {len(classes):,} labels for {len(texts):,} texts, such as {labels[0][:40]!r}. "
            f"Give at most {MAX_CLASSES:,} classes with several texts each, "
            "or choose other columns, as in columns=text+label."
        )
    return examples


def _numbered(keys: Iterable[str]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _rows(task: TableTask) -> Iterator[Example]:
    """One table, or a folder of them that are named after their splits."""
    files = task.files()
    for path in files:
        table = task.table(path, COLUMNS)
        if "split" in table:
            parts = [_named_split(table, row) for row in range(len(table))]
        else:
            parts = [split_in_name(path) if len(files) > 1 else UNSPLIT] * len(table)
        groups = table["group"] if "group" in table else [""] * len(table)
        yield from map(Example, table["text"], table["label"], parts, groups)


def _named_split(table: Table, row: int) -> int:
    if (name := table["split"][row]).lower() not in SPLITS:
        raise table.error(row, f"the split {name[:40]!r} is not train, dev or test. Use one of those.")
    return SPLITS[name.lower()]


def _lines(task: TableTask) -> Iterator[Example]:
    """A text on each line. A file's role is its class; or its split, and then each line starts with the label."""
    assert task.data_set is not None
    for path, file in zip(task.files(), task.data_set.files, strict=True):
        for line in filter(None, map(str.strip, task.text(path).split("\n"))):
            if file.role in SPLITS:
                label, _, text = line.partition(" ")
                text = text.replace("-lrb-", "(").replace("-rrb-", ")")
                yield Example(text, label.partition(":")[0], SPLITS[file.role])
            else:
                yield Example(line, file.role)


def _paragraphs(task: TableTask) -> Iterator[Example]:
    """Paragraphs from all through each speech, labelled with its era."""
    eras, wanted, shortest = (task.layout[key] for key in ("eras", "paragraphs", "shortest"))
    for path in speeches():
        first, last = next(era for era in eras if int(path.name[:4]) <= era[1])
        paragraphs = [text.strip() for text in re.split(r"\n\s*\n", task.text(path)) if len(text) >= shortest]
        for place in np.linspace(0, len(paragraphs), min(wanted, len(paragraphs)), endpoint=False):
            yield Example(paragraphs[int(place)], f"{first}–{last}", group=path.name)
