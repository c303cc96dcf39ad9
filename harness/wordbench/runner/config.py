"""What to run, as given in Python, on the command line or in a TOML file."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wordbench.core.context import Context, Progress, no_progress
from wordbench.core.errors import InputError, unknown_name
from wordbench.core.plugin import Plugin, parameter
from wordbench.core.resources import available_memory, available_threads, parse_size
from wordbench.corpus.corpus import CorpusOptions
from wordbench.evaluation.task import Policy
from wordbench.runner.config_file import read_config

DEFAULT_EMBEDDERS = ("tfidf", "ppmi-svd", "sgns", "glove")
DEFAULT_TASKS = ("quick",)
CORPUS_OPTIONS = tuple(option.name for option in dataclasses.fields(CorpusOptions))


@dataclass(frozen=True)
class Settings(Plugin):
    seeds: int = parameter(1, "how many seeds to train with", minimum=1)
    seed: int = parameter(0, "the first seed", minimum=0)
    oov: str | None = parameter(None, "count, skip or common")
    protocol: str = parameter("wordbench", "wordbench or gensim")
    words: str | None = parameter(None, "a file of the words that analogies search, one to a line")
    threads: int | None = parameter(None, "by default, all cores", minimum=1, maximum=4096)
    memory: str | int | None = parameter(None, "the budget, such as 8G")
    out: str | None = parameter(None, "a folder for records")

    def policy(self) -> Policy:
        policy = Policy.create({"oov": self.oov or "count", "protocol": self.protocol})
        if policy.protocol != "gensim":
            return policy
        if (self.oov and policy.oov != "skip") or self.words:
            raise InputError(
                "--protocol gensim skips unknown words and picks its own candidates. Drop --oov and --words."
            )
        return dataclasses.replace(policy, oov="skip")

    def context(self, progress: Progress = no_progress) -> Context:
        memory = available_memory() if self.memory is None else parse_size(self.memory)
        return Context(self.seed, self.threads or available_threads(), memory, progress)


_OWN, _SETTINGS = {"embedders", "tasks", "scheduler"}, {option.name for option in dataclasses.fields(Settings)}
KEYS = {*_OWN, *_SETTINGS, *CORPUS_OPTIONS, "corpus", "corpora"}


@dataclass(frozen=True)
class Config:
    embedders: Any = DEFAULT_EMBEDDERS
    tasks: Any = DEFAULT_TASKS
    corpora: Sequence[Any] = ("sample",)
    corpus_options: Mapping[str, Any] = field(default_factory=dict)  # a list of values makes a grid
    settings: Settings = field(default_factory=Settings)
    scheduler: Any = None  # a Dask scheduler's address, or a Client

    @classmethod
    def create(cls, config: str | os.PathLike[str] | None = None, **given: Any) -> "Config":
        """From a TOML file and keyword arguments. An argument that is not None wins over the file."""
        values = read_config(Path(config)) if config is not None else {}
        if given.get("corpus") is not None:
            values.pop("corpora", None)
        values |= {name: value for name, value in given.items() if value is not None}
        for name in values.keys() - KEYS:
            raise unknown_name(f"setting in {config}:" if config else "setting", name, KEYS)
        return cls(
            **{name: values[name] for name in _OWN & values.keys()},
            corpora=values.get("corpora") or [values.get("corpus", "sample")],
            corpus_options={name: values[name] for name in CORPUS_OPTIONS if name in values},
            settings=Settings.create({name: values[name] for name in _SETTINGS & values.keys()}),
        )
