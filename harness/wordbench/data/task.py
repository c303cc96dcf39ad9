"""The bases of tasks that run on a named data set or on a user's file."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar

from wordbench.core.errors import InputError, unknown_name
from wordbench.core.files import digest, digest_files
from wordbench.core.plugin import parameter
from wordbench.data.catalogue import DataSet, data_sets
from wordbench.data.fetch import obtain
from wordbench.data.rows import Sheet, read_rows
from wordbench.data.tables import Column, Table, read_table
from wordbench.data.text import read_text
from wordbench.evaluation.task import Task


@dataclass(frozen=True)
class DataTask(Task):
    """A task whose `data` is the name of a data set or the path of a user's file."""

    argument: ClassVar[str | None] = "data"
    file_parameters: ClassVar[tuple[str, ...]] = ("encoding",)  # refused for a named data set

    data: str
    encoding: str | None = parameter(None, "the encoding of your file; detected by default")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.data_set is None:
            return
        if self.data_set.kind != self.kind:
            raise InputError(
                f"{self.data} is a data set for {self.data_set.kind}, not {self.kind}. Use -t {self.data}."
            )
        for field in fields(self):
            if field.name in self.file_parameters and getattr(self, field.name) != field.default:
                raise InputError(f"{field.name}= is for files of your own. Leave it out for {self.data}.")

    @property
    def data_set(self) -> DataSet | None:
        """The declaration, or None for a user's file."""
        return data_sets().get(self.data)

    @property
    def layout(self) -> dict[str, Any]:
        """What the declaration says about reading the files; nothing for a user's file."""
        return self.data_set.layout if self.data_set else {}

    def files(self) -> list[Path]:
        """The data set's files in the order declared, fetched if need be; or the user's file, or those of a folder."""
        if self.data_set is not None:
            return obtain(self.data_set)
        path = Path(self.data).expanduser()
        if path.is_dir():
            # Dot files and the ~$ locks of spreadsheet programs are not data.
            found = sorted(file for file in path.rglob("[!.~]*") if file.is_file())
            found = [file for file in found if not any(part[0] == "." for part in file.relative_to(path).parts)]
            if not found:
                raise InputError(f"The folder {path} has no files.")
            return found
        if path.is_file():
            return [path]
        if path.suffix or len(path.parts) > 1:
            raise InputError(f"There is no file {self.data}. Check the path after '{self.kind}:'.")
        names = [name for name, data_set in data_sets().items() if data_set.kind == self.kind]
        raise unknown_name(f"file or {self.kind} data set", self.data, names)

    def file(self) -> Path:
        """The only file, for a task that reads one."""
        files = self.files()
        if len(files) > 1:
            raise InputError(f"{self.data} is a folder, and {self.kind} reads one file. Name a file in it.")
        return files[0]

    def text(self, path: Path) -> str:
        """One of `files`, as `read_text` gives it."""
        return read_text(path, self._encoding)

    def fingerprint(self) -> str:
        if self.data_set is not None:
            return digest([(file.sha256, file.role) for file in self.data_set.files], self.layout)
        files, root = self.files(), Path(self.data).expanduser()
        # In a folder, the names say what each file is.
        return digest(digest_files(files), [file.relative_to(root).as_posix() for file in files])

    @property
    def _encoding(self) -> str | None:
        return self.layout.get("encoding", "utf-8") if self.data_set else self.encoding


@dataclass(frozen=True)
class TableTask(DataTask):
    """A `DataTask` whose files are tables. A data set's layout may give `encoding` and `columns` as a user would."""

    file_parameters: ClassVar[tuple[str, ...]] = ("encoding", "columns", "sheet")

    columns: str | None = parameter(None, "which columns of your file to read, by header or position, as in 1+2+score")
    sheet: str | None = parameter(None, "which sheet of your spreadsheet to read")

    def rows(self, path: Path, width: int = 2) -> Sheet:
        """One of `files`, as `read_rows` gives it."""
        return read_rows(path, width, encoding=self._encoding, sheet=self.sheet)

    def table(self, source: Path | Sheet, columns: Sequence[Column]) -> Table:
        """One of `files`, or its rows, as `read_table` gives it."""
        chosen = self.layout.get("columns", self.columns)
        return read_table(source, columns, chosen=chosen, encoding=self._encoding, sheet=self.sheet)
