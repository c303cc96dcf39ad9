"""What a plugin is given besides its input: a seed, threads, a memory budget and a way to show progress."""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from wordbench.core.errors import InputError
from wordbench.core.resources import available_memory, available_threads, format_size

Item = TypeVar("Item")
Result = TypeVar("Result")
_POOL_NAME = "wordbench-pool"


class Advance(Protocol):
    def __call__(self, steps: float = 1, note: str | None = None) -> None: ...


Progress = Callable[[str, float | None], AbstractContextManager[Advance]]


@contextlib.contextmanager
def no_progress(description: str, total: float | None) -> Iterator[Advance]:
    yield lambda steps=1, note=None: None


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:  # a forked child needs threads of its own
    return ThreadPoolExecutor(threads, _POOL_NAME)


@dataclass(frozen=True)
class Context:
    """Results may depend on `seed`, and never on the other fields.

    `with context.progress("counting", total) as advance:` shows a bar, and `advance(steps)` moves it.
    """

    seed: int = 0
    threads: int = field(default_factory=available_threads)
    memory: int = field(default_factory=available_memory)
    progress: Progress = no_progress

    def stream(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Apply `function` on this context's threads, a few items ahead of the reader. Results come in order."""
        if self.threads == 1 or threading.current_thread().name.startswith(_POOL_NAME):
            yield from map(function, items)
            return
        pool = _pool(self.threads, os.getpid())
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 2 * self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            # The last first, so that a call that has started can count on those before it.
            wait([future for future in reversed(pending) if not future.cancel()])

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`stream`, as a list. Keep each call under a second: Ctrl-C is heard between calls."""
        return list(self.stream(function, items))

    def require_memory(self, size: float, what: str, cure: str) -> None:
        """Refuse work that cannot fit, before it starts."""
        if size > self.memory:
            raise InputError(
                f"{what} needs about {format_size(size)} of memory, and the budget is {format_size(self.memory)}. "
                f"{cure}, or raise --memory."
            )
