"""The interface that a task plugin implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.core.plugin import Plugin
from wordbench.embedding.base import Embedding
from wordbench.embedding.word_vectors import WordVectors
from wordbench.evaluation.metrics import Mean, Metric
from wordbench.evaluation.outcomes import Outcomes


@dataclass(frozen=True)
class Policy(Plugin):
    """The scoring rules that a run may choose. Scores under different policies cannot be compared."""

    oov: Literal["count", "skip", "common"] = "count"
    protocol: Literal["wordbench", "gensim"] = "wordbench"
    candidates: str = ""  # a digest of the common vocabulary or the stated word list, if there is one


def _own_vocabulary(embedding: Embedding) -> WordVectors:
    if isinstance(embedding, WordVectors):
        return embedding
    if embedding.vocabulary is None:
        raise InputError("This embedding has no vocabulary to search. Give it a word list with --words.")
    return WordVectors(embedding.vocabulary, embedding.embed_words(embedding.vocabulary))


@dataclass(frozen=True)
class TaskContext(Context):
    """The seed is the same for every embedding, so that all meet the same folds and distractors."""

    policy: Policy = field(default_factory=Policy)
    candidates: Callable[[Embedding], WordVectors] = _own_vocabulary
    """The words that a search over "the whole vocabulary" covers, with their vectors."""


@dataclass(frozen=True)
class Task(Plugin, ABC):
    """Judges an embedding. Subclasses are frozen dataclasses whose fields are their parameters."""

    kind: ClassVar[str] = "custom"
    extrinsic: ClassVar[bool] = False
    ranked: ClassVar[bool] = True  # False where a higher score is not a better one

    @abstractmethod
    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes: ...

    def metrics(self) -> Sequence[Metric]:
        """The main metric, then any that are shown beside it."""
        return [Mean("accuracy")]

    def score(self, outcomes: Outcomes) -> float:
        """The main metric. Override this or `metrics`, whose resampling is faster."""
        return self.metrics()[0](outcomes)

    def fingerprint(self) -> str:
        """Text that changes with any data that the task reads, such as `digest_files` of them. It must be quick."""
        return ""
