"""A record: one embedder configuration, seed and task."""

from typing import Any

import numpy as np
from msgspec import Struct

from wordbench.evaluation.resampling import RESAMPLES
from wordbench.evaluation.task import Policy
from wordbench.records.packing import unpack

FORMAT = 1


class CorpusInfo(Struct, frozen=True):
    name: str
    key: str  # a digest of the text and of how it was tokenised
    parameters: dict[str, Any]
    tokens: int


class EmbedderInfo(Struct, frozen=True):
    name: str  # as shown in tables
    plugin: str
    version: int
    parameters: dict[str, Any]
    key: str  # the configuration: plugin, version, parameters, and corpus or file. The same for all its seeds
    seed: int | None  # None where no seed plays a part
    corpus: CorpusInfo | None
    seconds: float | None  # training time; None for pretrained vectors
    threads: int
    words: int | None
    dimensions: int
    bytes: int | None
    losses: list[float]
    cache_key: str  # finds the vectors while they are in the cache
    code: str = ""  # a digest of the plugin's source, by which a rerun knows the seeds that an edit has outdated


class TaskInfo(Struct, frozen=True):
    name: str
    kind: str
    version: int
    parameters: dict[str, Any]
    data: str  # a digest of the data
    key: str  # kind, version, parameters and data: equal keys mean the same items, scored in the same way
    family: str  # data sets that overlap share a family, and count once in a summary
    extrinsic: bool
    ranked: bool
    code: str = ""  # as for an embedder


class Section(Struct, frozen=True):
    score: float | None
    items: int
    covered: int
    reason: str | None = None  # why there is no score


class Scores(Struct, frozen=True):
    metric: str
    score: float | None
    reason: str | None  # why there is no score
    items: int
    covered: int
    others: dict[str, float | None]
    sections: dict[str, Section]
    replicates: str  # packed: the main metric on resamples that are the same for every embedder
    outcomes: dict[str, str]  # packed: "covered" and the task's columns
    units: float  # how many independent units of equal size the scored items amount to
    bounds: tuple[float, float] | None  # the metric's range
    halves: tuple[float | None, float | None]  # the main metric on two fixed halves that share no unit

    @property
    def coverage(self) -> float:
        return self.covered / self.items if self.items else 0.0

    def unpack_replicates(self) -> np.ndarray:
        """One score per resample; NaN where the metric is undefined."""
        return unpack(self.replicates, RESAMPLES)

    def unpack_outcome(self, name: str) -> np.ndarray:
        """One number per item, from the column `name` or from "covered"."""
        return unpack(self.outcomes[name], self.items)


class Record(Struct, frozen=True):
    format: int
    wordbench: str
    embedder: EmbedderInfo
    task: TaskInfo
    policy: Policy
    scores: Scores
    seconds: float
