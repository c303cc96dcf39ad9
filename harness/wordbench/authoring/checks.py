"""What a conformance check is: one rule, tried on one plugin, with the cure for breaking it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from unittest import SkipTest

from wordbench.core.blame import describe_error
from wordbench.core.errors import PluginError
from wordbench.core.plugin import Plugin
from wordbench.runner.jobs import one_blas_thread

Trial = TypeVar("Trial")
Value = TypeVar("Value")
Rule = Callable[[Trial], None]


class Nonconformance(AssertionError):
    """A plugin broke a rule. The message says how, and what to change."""


@dataclass(frozen=True)
class Check:
    """Calling it raises `Nonconformance`, or `unittest.SkipTest` where the rule does not apply."""

    plugin: str
    name: str
    cure: str
    attempt: Callable[[], None] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.plugin}-{self.name}"

    def __call__(self) -> None:
        try:
            with one_blas_thread():
                self.attempt()
        except SkipTest:
            raise
        except Nonconformance as finding:
            raise Nonconformance(f"{finding} {self.cure}") from None
        except PluginError as error:
            raise Nonconformance(f"{str(error).rstrip('.')}. {self.cure}") from error
        except (Exception, SystemExit) as error:
            raise Nonconformance(f"It raised {describe_error(error)}. {self.cure}") from error


class Rules(Generic[Trial]):
    """The rules for one sort of plugin. A trial holds the plugin, and the work that its checks share."""

    def __init__(self) -> None:
        self._rules: list[tuple[Rule[Trial], str]] = []

    def add(self, cure: str) -> Callable[[Rule[Trial]], Rule[Trial]]:
        def register(rule: Rule[Trial]) -> Rule[Trial]:
            self._rules.append((rule, cure))
            return rule

        return register

    def checks(self, plugin: str, trial: Trial) -> list[Check]:
        def bind(rule: Rule[Trial], cure: str) -> Check:
            return Check(plugin, rule.__name__.replace("_", "-"), cure, lambda: rule(trial))

        return [bind(rule, cure) for rule, cure in self._rules]


class Shared(Generic[Value]):
    """Work that is done once. If it fails, one check reports that, and those that build on it are skipped."""

    def __init__(self, check: str, work: Callable[[], Value]) -> None:
        self._check, self._work = check, work
        self._done: list[Value] = []
        self._error: BaseException | None = None

    def require(self) -> Value:
        if not self._done and self._error is None:
            try:
                self._done.append(self._work())
            except (Exception, SystemExit) as error:
                self._error = error
        if self._error is not None:
            raise self._error
        return self._done[0]

    def __call__(self) -> Value:
        try:
            return self.require()
        except SkipTest:
            raise
        except (Exception, SystemExit):
            raise SkipTest(f"Needs {self._check} to pass.") from None


def require(condition: Any, finding: str) -> None:
    if not condition:
        raise Nonconformance(finding)


IMPORT_CURE = "It must import cleanly, and be a frozen dataclass under wordbench.Embedder, Pretrained or Task."
PARAMETERS_CURE = (
    "Make each setting a dataclass field of plain data that comes back unchanged, `version` a ClassVar[int], "
    "and `fingerprint` text that changes only with the data."
)


def require_plain_parameters(plugin: Plugin) -> None:
    """Records, cache keys and other machines know a plugin only by these."""
    require(type(plugin.version) is int, f"Its version is {plugin.version!r}.")
    require("version" not in plugin.parameters, "Its version is a parameter.")
    again = type(plugin).create(plugin.parameters).parameters
    require(again == plugin.parameters, f"Built from the parameters {plugin.parameters}, it has {again}.")
    if fingerprint := getattr(plugin, "fingerprint", None):
        first = fingerprint()
        require(isinstance(first, str), f"Its fingerprint is of type {type(first).__name__}.")
        require(first == fingerprint(), "Its fingerprint differs from call to call.")
