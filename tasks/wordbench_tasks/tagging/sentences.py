"""Tagged sentences, from CoNLL-U, from a word and its tag in each row, or from JSON lists of words and tags."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordbench import Column, InputError, Sheet, Table, TableTask
from wordbench_tasks.shared.probe import MAX_CLASSES, SPLITS, UNSPLIT, split_fault, split_in_name
from wordbench_tasks.tagging.spans import SPAN_TAG

WORD = Column("word", "token form words tokens")
SENTENCE = Column("sentence", "sentenceid sentid sent sentenceidx", optional=True)
TAG = {
    "pos-tagging": Column("pos", "upos postag postags tag tags label labels", holds="label"),
    "ner": Column("ner", "nertag nertags entity tag tags label labels", holds="label"),
}
CONLLU_COLUMNS = 10


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str]


@dataclass(frozen=True)
class Sentences:
    sentences: list[Sentence]
    parts: np.ndarray
    units: np.ndarray  # shared by the copies of a sentence
    tags: list[str]
    owners: np.ndarray  # for each token, its sentence
    labels: np.ndarray  # for each token, its tag


def read_sentences(task: TableTask) -> Sentences:
    files = task.files()
    if task.data_set:
        file_parts = [SPLITS[file.role] for file in task.data_set.files]
    else:
        file_parts = [split_in_name(path) for path in files] if len(files) > 1 else [UNSPLIT]
    by_file = [list(_read_file(task, path)) for path in files]
    sentences = [sentence for found in by_file for sentence in found]
    parts = np.repeat(file_parts, [len(found) for found in by_file])
    numbers: dict[tuple[str, ...], int] = {}
    units = np.array([numbers.setdefault(tuple(sentence.words), len(numbers)) for sentence in sentences])
    if fault := split_fault(parts, units, "different sentences"):
        raise InputError(f"{task.data} {fault} An empty row ends a sentence.")

    tags = {tag: number for number, tag in enumerate(sorted({tag for sentence in sentences for tag in sentence.tags}))}
    labels = np.array([tags[tag] for sentence in sentences for tag in sentence.tags])
    cure = "or choose other columns, as in columns=1+3."
    if not 1 < len(tags) <= min(MAX_CLASSES, len(labels) / 2):
        raise InputError(
            f"{task.data} has {len(tags):,} different tags on {len(labels):,} words. "
            f"Give from 2 to {MAX_CLASSES:,} tags with several words each, {cure}"
        )
    if task.kind == "ner" and "O" not in tags:
        raise InputError(f"No word in {task.data} has the tag O. Use tags such as O, B-PER and I-PER, {cure}")
    owners = np.repeat(np.arange(len(sentences)), [len(sentence.words) for sentence in sentences])
    return Sentences(sentences, parts, units, list(tags), owners, labels)


def _read_file(task: TableTask, path: Path) -> Iterator[Sentence]:
    sheet = task.rows(path)
    filled = {row.line for row in sheet.rows}
    table = _table(task, sheet)
    words, tags = table["word"], table[TAG[task.kind].name]
    fold = str.upper if task.kind == "ner" else str
    if sheet.keyed and words[0].startswith('["'):
        for row in range(len(table)):
            yield _listed_sentence(table, row, words[row], fold(tags[row]))
        return

    sentence, name, previous = Sentence([], []), "", table.lines[0]
    for row, line in enumerate(table.lines):
        if "sentence" in table:  # which may be named in its first row only
            starts = table["sentence"][row] not in ("", name)
            name = table["sentence"][row] or name
        else:
            starts = line > previous + 1 and not filled.issuperset(range(previous, line))
        if starts and sentence.words:
            yield sentence
            sentence = Sentence([], [])
        sentence.words.append(words[row])
        sentence.tags.append(fold(tags[row]))
        previous = line
    yield sentence


def _table(task: TableTask, sheet: Sheet) -> Table:
    """The CoNLL formats have fixed columns and no header. Anything else is a table."""
    tag = TAG[task.kind]
    rows = [row for row in sheet.rows if row.cells[0] != "-DOCSTART-" and not _is_comment(row.cells)]
    if not rows:
        raise InputError(f"{sheet.path} has no words. Give a word and its tag in each row.")
    sample = [row.cells for row in rows[:100]]
    if all(len(cells) == CONLLU_COLUMNS and cells[0][:1].isdecimal() for cells in sample):
        rows = [row for row in rows if not {"-", "."} & set(row.cells[0])]  # ranges and empty nodes are not words
        places = 1, 3
    elif not any(cells[0].isdecimal() for cells in sample[:1]) and all(
        len(cells) > 1 and SPAN_TAG.fullmatch(cells[-1]) for cells in sample
    ):
        places = 0, len(sample[0]) - 1 if task.kind == "ner" else 1
    else:
        places = None
    if places is None or task.columns:
        return task.table(replace(sheet, rows=rows), [WORD, tag, SENTENCE])
    for line, cells in rows:
        if len(cells) != len(sample[0]) or not cells[places[1]]:
            raise sheet.error(
                line, f"this row does not have {len(sample[0])} cells like those above. Fill or remove it."
            )
    words, tags = ([row.cells[place] for row in rows] for place in places)
    return Table(sheet.path, [row.line for row in rows], {"word": words, tag.name: tags})


def _is_comment(cells: list[str]) -> bool:
    """`#` and `#topic` are words when a tag follows."""
    return cells[0].startswith("# ") or (cells[0].startswith("#") and not any(cells[1:]))


def _listed_sentence(table: Table, row: int, words: str, tags: str) -> Sentence:
    try:
        sentence = Sentence(*([*map(str, json.loads(cell))] for cell in (words, tags)))
    except (ValueError, TypeError):
        raise table.error(row, "the words and the tags must both be lists.") from None
    if not 0 < len(sentence.words) == len(sentence.tags):
        raise table.error(row, f"{len(sentence.words)} words have {len(sentence.tags)} tags. Give each word one tag.")
    return sentence
