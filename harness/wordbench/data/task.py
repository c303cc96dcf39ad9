"""The base of tasks that run on a named data set or on a user's file."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from wordbench.core.files import digest, digest_files
from wordbench.data.catalogue import DataSet, data_sets
from wordbench.evaluation.task import Task


@dataclass(frozen=True)
class DataTask(Task):
    argument: ClassVar[str | None] = "data"

    data: str

    @property
    def data_set(self) -> DataSet | None:
        """The declaration, or None for a user's file."""
        return data_sets().get(self.data)

    def files(self) -> list[Path]:
        """The user's file, or the data set's files in the order declared, fetched if need be."""
        if self.data_set is None:
            return [Path(self.data)]
        return [Path(os.environ["WORDBENCH_DATA"], file.path) for file in self.data_set.files]

    def fingerprint(self) -> str:
        if self.data_set is None:
            return digest_files(self.files())
        return digest([file.sha256 for file in self.data_set.files], self.data_set.layout)
