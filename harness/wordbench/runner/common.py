"""`--oov common`: score only the items, and search only the candidates, that every model knows."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from wordbench.core.context import Context
from wordbench.core.files import digest
from wordbench.embedding.word_vectors import WordVectors
from wordbench.runner.jobs import Job, JobResult, Subject, blamed_on_plugin, one_blas_thread


def perform_in_common(jobs: Sequence[Job], context: Context) -> Iterator[tuple[Job, JobResult]]:
    results = {job.name: JobResult() for job in jobs}
    subjects = []
    with one_blas_thread():
        for job in jobs:
            with blamed_on_plugin(results[job.name].failures, job.name):
                subjects.append(Subject(job, context))
        words = _common_words(subjects)
        for subject in subjects:
            policy = dataclasses.replace(subject.job.policy, candidates=digest(sorted(words or ())))
            subject.job = dataclasses.replace(subject.job, words=words, policy=policy)
        for task in jobs[0].tasks if jobs else ():
            runs = []
            for subject in subjects:
                with blamed_on_plugin(results[subject.job.name].failures, f"{subject.job.name} on {task.info.name}"):
                    runs.append((subject, *subject.run(task)))
            covered = np.logical_and.reduce([outcomes.covered for _, outcomes, _ in runs])
            for subject, outcomes, seconds in runs:
                result = results[subject.job.name]
                with blamed_on_plugin(result.failures, f"{subject.job.name} on {task.info.name}"):
                    subject.record(task, dataclasses.replace(outcomes, covered=covered), seconds, result)
    return ((job, results[job.name]) for job in jobs)


def _common_words(subjects: Sequence[Subject]) -> tuple[str, ...] | None:
    lists = [words for subject in subjects for words in (subject.job.words, subject.embedding.vocabulary) if words]
    if not lists:
        return None
    common = set.intersection(*({WordVectors.fold(word) for word in words} for words in lists))
    return tuple(word for word in dict.fromkeys(map(WordVectors.fold, lists[0])) if word in common)
