"""Carrying out a plan: only what the cache lacks is done, and each job's records are saved as it ends."""

import dataclasses
import logging
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from wordbench.core import housekeeping
from wordbench.core.arrays import pack_words, unpack_words
from wordbench.core.cache import Cache
from wordbench.core.context import Context, Progress, no_progress
from wordbench.core.errors import InputError
from wordbench.core.files import digest
from wordbench.data.task import DataTask
from wordbench.records.folder import write_labels, write_record
from wordbench.records.record import Record
from wordbench.runner import training
from wordbench.runner.common import perform_in_common
from wordbench.runner.config import Config
from wordbench.runner.jobs import Failure, Job, JobResult, blamed_on_plugin, perform
from wordbench.runner.plan import make_plan
from wordbench.runner.tasks import NamedTask

log = logging.getLogger("wordbench")


@dataclass
class Run:
    records: list[Record] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    tasks: Sequence[NamedTask] = ()

    def labels(self, task_key: str) -> list[str] | None:
        """A task's items as text."""
        task = next((task for task in self.tasks if task.info.key == task_key), None)
        entry = task and Cache().find("labels", _labels_key(task))
        return unpack_words(entry["labels"]) if entry else None


def execute(config: Config, progress: Progress = no_progress) -> Run:
    plan, context = make_plan(config), config.settings.context(progress)
    out = None if config.settings.out is None else Path(config.settings.out)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()  # fail now, not after the training
    run = Run(tasks=plan.jobs[0].tasks if plan.jobs else ())
    labelled: set[str] = set()

    def keep(result: JobResult) -> None:
        run.records += result.records
        run.failures += result.failures
        for failure in result.failures:
            log.warning(failure)
        for record in result.records if out else ():
            write_record(out, record)  # type: ignore[arg-type]
            if record.task.key not in labelled:
                labelled.add(record.task.key)
                write_labels(out, record.task.key, run.labels(record.task.key))  # type: ignore[arg-type]

    keep(JobResult(failures=plan.failures))
    pending = []
    for job in plan.jobs:
        found, missing = split_cached(job)
        keep(JobResult(found))
        if missing:
            pending.append(dataclasses.replace(job, tasks=missing))
    if pending:
        with progress("Jobs", len(pending)) as advance:
            for job, result in _perform_all(pending, config, context):
                _remember(job, result)
                keep(result)
                housekeeping.prune()
                advance()
    rows = {(job.model.name, job.seed): index for index, job in enumerate(plan.jobs)}
    columns = {task.info.name: index for index, task in enumerate(run.tasks)}
    run.records.sort(key=lambda record: (rows[record.embedder.name, record.embedder.seed], columns[record.task.name]))
    return run


def dry_run(config: Config) -> tuple[list[str], list[tuple[object, ...]]]:
    """The columns and rows of a table of the jobs, and of what the cache already has of each."""
    plan, rows = make_plan(config), list[tuple[object, ...]]()
    for failure in plan.failures:
        log.warning(failure)
    for job in plan.jobs:
        found, missing = split_cached(job)
        stored = Cache().path(training.SHELF, training.embedding_key(job.model, job.seed)).exists()
        vectors = "cached" if stored or not missing else "to train" if job.model.trained else "to load"
        rows.append((job.model.name, job.seed, vectors, len(found), len(missing)))
    return ["embedder", "seed", "vectors", "tasks_cached", "tasks_to_run"], rows


def split_cached(job: Job) -> tuple[list[Record], tuple[NamedTask, ...]]:
    """The job's records that the cache has, and the tasks that it has not."""
    found, missing = [], []
    for task in job.tasks:
        # Under `common`, a score depends on the other rows too.
        if job.policy.oov != "common" and (entry := Cache().find("scores", job.result_key(task))):
            record = msgspec.json.decode(entry["record"].data, type=Record)
            embedder = training.renamed(record.embedder, job.model)
            found.append(msgspec.structs.replace(record, embedder=embedder, task=task.info))
        else:
            missing.append(task)
    return found, tuple(missing)


def _labels_key(task: NamedTask) -> str:
    return digest(task.info.key, task.info.code)


def _remember(job: Job, result: JobResult) -> None:
    cache, tasks = Cache(), {task.info.key: task for task in job.tasks}
    for key, labels in result.labels.items():
        if not cache.find("labels", _labels_key(tasks[key])):
            cache.put("labels", _labels_key(tasks[key]), labels=pack_words(map(str, labels)))
    for record in result.records if job.policy.oov != "common" else ():
        encoded = np.frombuffer(msgspec.json.encode(record), np.uint8)
        cache.put("scores", job.result_key(tasks[record.task.key]), record=encoded)


def _perform_all(jobs: list[Job], config: Config, context: Context) -> Iterable[tuple[Job, JobResult]]:
    # All that can be refused is refused before anything is trained.
    for task in {task.info.key: task.task for job in jobs for task in job.tasks}.values():
        if isinstance(task, DataTask):
            task.files()
    common = jobs[0].policy.oov == "common"
    if config.scheduler is not None:
        if common:
            raise InputError("--oov common needs all models on one machine. Drop --scheduler, or choose another --oov.")
        from wordbench.runner.cluster import perform_on_cluster

        return perform_on_cluster(jobs, config, context)
    for job in jobs:
        with blamed_on_plugin([], job.name):  # a broken plugin is reported when its turn comes
            training.require_memory(job.model, context)
    if common:
        return perform_in_common(jobs, context)
    # One job at a time, on all threads: nothing is oversubscribed, and each has the whole memory budget.
    return ((job, perform(job, context)) for job in sorted(jobs, key=lambda job: job.model.trained))
