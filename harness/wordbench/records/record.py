"""A record: one embedder configuration, seed and task."""

from typing import Any

from msgspec import Struct

from wordbench.evaluation.task import Policy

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


class Section(Struct, frozen=True):
    score: float | None
    items: int
    covered: int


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


class Record(Struct, frozen=True):
    format: int
    wordbench: str
    embedder: EmbedderInfo
    task: TaskInfo
    policy: Policy
    scores: Scores
    seconds: float
