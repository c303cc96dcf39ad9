"""A job trains one model with one seed, and scores it. It is the same on this machine and on a cluster."""

import contextlib
import errno
import functools
import logging
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from wordbench.core.blame import describe_error
from wordbench.core.context import Context
from wordbench.core.errors import InputError, PluginError
from wordbench.core.files import digest
from wordbench.embedding.base import Embedding
from wordbench.embedding.word_vectors import WordVectors
from wordbench.evaluation.gensim_protocol import ROWS, GensimView
from wordbench.evaluation.outcomes import Outcomes
from wordbench.evaluation.task import Policy, TaskContext
from wordbench.records.record import FORMAT, Record
from wordbench.records.scoring import summarise
from wordbench.runner.models import Model
from wordbench.runner.source_code import wordbench_version
from wordbench.runner.tasks import NamedTask
from wordbench.runner.training import embedding_key, obtain_embedding

log = logging.getLogger("wordbench")


@dataclass(frozen=True)
class Job:
    model: Model
    seed: int | None
    tasks: tuple[NamedTask, ...]
    policy: Policy
    words: tuple[str, ...] | None  # the candidates of a search, if not the model's own vocabulary

    @property
    def name(self) -> str:
        return f"{self.model.name} (seed {self.seed})" if self.seed else self.model.name

    def result_key(self, task: NamedTask) -> str:
        model = embedding_key(self.model, self.seed), self.model.key, self.model.corpus.key
        return digest(model, task.info.key, task.info.code, self.policy.parameters, FORMAT)


@dataclass(frozen=True)
class Failure:
    name: str
    message: str

    def __str__(self) -> str:
        return f"{self.name} failed: {self.message.rstrip('.')}."


@dataclass
class JobResult:
    records: list[Record] = field(default_factory=list)
    labels: dict[str, Sequence[str]] = field(default_factory=dict)  # by task key
    failures: list[Failure] = field(default_factory=list)


@contextlib.contextmanager
def blamed_on_plugin(failures: list[Failure], name: str) -> Iterator[None]:
    """Note a plugin's error and go on. Bad input and a full disk are not the plugin's fault, and stop the run."""
    try:
        yield
    except InputError:
        raise
    except PluginError as error:
        failures.append(Failure(name, str(error)))
    except (Exception, SystemExit) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        failures.append(Failure(name, describe_error(error)))


def one_blas_thread() -> contextlib.AbstractContextManager[object]:
    """BLAS would oversubscribe our threads, and its sums may depend on how many it has."""
    from threadpoolctl import threadpool_limits

    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
        import scipy.linalg  # noqa: F401  # SciPy brings its own BLAS, which must be loaded to be limited
    return threadpool_limits(1, "blas")


class Subject:
    """A job's embedding, ready to be scored."""

    def __init__(self, job: Job, context: Context) -> None:
        self.job = job
        self.embedding, self.info = obtain_embedding(job.model, job.seed, context)
        self._context = context
        self._candidates = functools.cache(self._find_candidates)
        if job.policy.protocol == "gensim":
            self.embedding = GensimView(self._find_candidates(self.embedding, ROWS))

    def _find_candidates(self, embedding: Embedding, most: int | None = None) -> WordVectors:
        if self.job.words is None and isinstance(embedding, WordVectors):
            return embedding
        words = self.job.words if self.job.words is not None else embedding.vocabulary
        if words is None:
            corpus = self.job.model.corpus
            log.info(f"{self.job.model.name} has no vocabulary, so it searches the words of the corpus {corpus.name}.")
            words = corpus.vocabulary
        return WordVectors(words[:most], embedding.embed_words(words[:most]), embedding.tokenizer)

    def run(self, task: NamedTask) -> tuple[Outcomes, float]:
        unseeded = vars(replace(self._context, seed=0))
        context = TaskContext(**unseeded, policy=self.job.policy, candidates=self._candidates)
        start = time.perf_counter()
        outcomes = task.task.run(self.embedding, context)
        if not isinstance(outcomes, Outcomes):
            raise PluginError(f"run returned {type(outcomes).__name__}. Return wordbench.Outcomes")
        return outcomes, round(time.perf_counter() - start, 3)

    def record(self, task: NamedTask, outcomes: Outcomes, seconds: float, result: JobResult) -> None:
        scores = summarise(task.task, outcomes, self.job.policy)
        result.records.append(
            Record(FORMAT, wordbench_version(), self.info, task.info, self.job.policy, scores, seconds)
        )
        if outcomes.labels is not None:
            result.labels[task.info.key] = outcomes.labels


def perform(job: Job, context: Context) -> JobResult:
    result = JobResult()
    with one_blas_thread(), blamed_on_plugin(result.failures, job.name):
        subject = Subject(job, context)
        with context.progress(f"Scoring {job.name}", len(job.tasks)) as advance:
            for task in job.tasks:
                advance(0, task.info.name)
                with blamed_on_plugin(result.failures, f"{job.name} on {task.info.name}"):
                    subject.record(task, *subject.run(task), result)
                advance()
    return result
