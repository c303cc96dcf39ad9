"""Retrieval: does the cosine of text vectors rank a query's relevant documents first?

nDCG@10 takes a document's grade as its gain, and MAP counts every grade above zero as relevant, as trec_eval does.
An unknown query scores zero, an unknown document is never retrieved, and the earlier document wins a tie.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from wordbench import (
    Column,
    Embedding,
    InputError,
    Mean,
    Metric,
    Outcomes,
    Table,
    TableTask,
    TaskContext,
    all_dots,
    read_table,
    row_norms,
    unit_rows,
)

DEPTH = 10
GRADE = Column("score", "relevance grade rel label", holds="number")
TEXT_PAIRS = [Column("query", "question", holds="text"), Column("document", "doc passage text", holds="text"), GRADE]
JUDGEMENTS = [Column("query", "query-id qid"), Column("document", "corpus-id document-id doc-id doc"), GRADE]
TEXTS = [
    Column("id", "doc-id document-id query-id qid"),
    Column("text", "document query contents body", holds="text"),
    Column("title", optional=True),
]
FILE_NAMES = {"documents": "documents|docs|corpus", "queries": "queries", "judgements": "judge?ments|qrels"}
_BLOCK = 256  # documents at a time: means of sparse vectors are nearly dense


class Collection(NamedTuple):
    documents: list[str]
    queries: list[str]
    grades: list[dict[int, float]]  # for each query, those of its relevant documents


@dataclass(frozen=True)
class Retrieval(TableTask):
    """Ranking documents for queries. Columns: query, document, score; or a folder of documents, queries and qrels."""

    kind: ClassVar[str] = "retrieval"
    extrinsic: ClassVar[bool] = True

    def metrics(self) -> Sequence[Metric]:
        return [Mean("ndcg@10"), Mean("map", "average_precision")]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        documents, queries, grades = self.collection
        context.require_memory(4 * len(queries) * len(documents), "Ranking the documents", "Use fewer queries")
        asked = unit_rows(embedding.embed_texts(queries))
        covered = row_norms(asked) > 0
        cosines = np.empty((len(queries), len(documents)), np.float32)
        for start in range(0, len(documents), _BLOCK):
            block = unit_rows(embedding.embed_texts(documents[start : start + _BLOCK]))
            cosines[:, start : start + _BLOCK] = np.where(row_norms(block) > 0, all_dots(asked, block), -np.inf)
        ndcg, precision = covered * np.array([judge(*query) for query in zip(cosines, grades, strict=True)]).T
        return Outcomes(covered, {"merit": ndcg, "average_precision": precision}, labels=queries)

    @cached_property
    def collection(self) -> Collection:
        files = self.files()
        if self.data_set:
            return _cranfield(*map(self.text, files))
        if len(files) == 1:
            table = self.table(files[0], TEXT_PAIRS)
            return _collect(table, *({text: text for text in table[name]} for name in ("query", "document")))
        documents, queries, judgements = (self._named(files, role) for role in FILE_NAMES)
        sheet = self.rows(judgements, 3)
        first = sheet.rows[0].cells
        # With no header every column may hold numbers. Of four, as in TREC's files, the second is unused.
        usual = {3: "1+2+3", 4: "1+3+4"}.get(len(first)) if first[-1].lstrip("-").isdecimal() else None
        table = read_table(sheet, JUDGEMENTS, chosen=self.columns or usual)
        return _collect(table, self._texts(queries), self._texts(documents))

    def _named(self, files: list[Path], role: str) -> Path:
        root = Path(self.data).expanduser()
        found = [file for file in files if re.match(FILE_NAMES[role], file.relative_to(root).parts[0].lower())]
        found = [file for file in found if file.stem == "test"] or found
        if len(found) != 1:
            raise InputError(f"{self.data} needs one file of {role}, such as {role}.csv, and has {len(found)}.")
        return found[0]

    def _texts(self, path: Path) -> dict[str, str]:
        table = read_table(self.rows(path), TEXTS)
        texts: dict[str, str] = {}
        for row, (name, text) in enumerate(zip(table["id"], table["text"], strict=True)):
            if name in texts:
                raise table.error(row, f"the id {name!r} is used twice. Give each row its own.")
            texts[name] = f"{table['title'][row]} {text}".strip() if "title" in table else text
        return texts


def judge(similarities: np.ndarray, grades: dict[int, float]) -> tuple[float, float]:
    """One query's nDCG@10 and average precision."""
    gains = np.zeros(len(similarities))
    gains[list(grades)] = list(grades.values())
    order = np.argsort(-similarities, kind="stable")
    ranked = gains[order[np.isfinite(similarities[order])]]
    found, ideal = ranked[:DEPTH], sorted(grades.values(), reverse=True)[:DEPTH]
    discounts = 1 / np.log2(np.arange(DEPTH) + 2)
    hits = np.flatnonzero(ranked) + 1
    ndcg = found @ discounts[: len(found)] / (ideal @ discounts[: len(ideal)])
    return min(ndcg, 1.0), (np.arange(1, len(hits) + 1) / hits).sum() / len(grades)


def _collect(table: Table, queries: dict[str, str], documents: dict[str, str]) -> Collection:
    """The queries that the table judges, over all documents."""
    numbers = {name: number for number, name in enumerate(documents)}
    judged: dict[str, dict[int, float]] = {}
    for row, (query, document, grade) in enumerate(
        zip(table["query"], table["document"], table.numbers("score"), strict=True)
    ):
        for what, name, names in (("query", query, queries), ("document", document, documents)):
            if name not in names:
                raise table.error(row, f"there is no {what} with the id {name!r}. Add it, or remove the row.")
        if judged.setdefault(query, {}).setdefault(numbers[document], grade) != grade:
            raise table.error(row, "this query and document have another score above. Keep one.")
    relevant = [{number: grade for number, grade in grades.items() if grade > 0} for grades in judged.values()]
    for query, grades in zip(judged, relevant, strict=True):
        if not grades:
            raise table.error(table["query"].index(query), "this query has no score above 0. Add one, or remove it.")
    return Collection(list(documents.values()), [queries[name] for name in judged], relevant)


def _cranfield(documents: str, queries: str, judgements: str) -> Collection:
    """Judgements number the queries by position, and grade from 1, the best, to 4. The grade -1 is not relevant."""
    asked = _smart_texts(queries)
    grades: list[dict[int, float]] = [{} for _ in asked]
    for query, document, grade in np.array(judgements.split(), int).reshape(-1, 3).tolist():
        if grade > 0:
            grades[query - 1][document - 1] = 5 - grade
    return Collection(_smart_texts(documents), asked, grades)


def _smart_texts(text: str) -> list[str]:
    """What follows the first .W of each record, which repeats its title. Any later marker is a stray one."""
    records = re.split(r"(?m)^\.I +\d+ *$", text)[1:]
    return [" ".join(re.sub(r"(?m)^\.[A-Z] *$", "", record.partition("\n.W")[2]).split()) for record in records]
