"""Writing to a terminal: users' text stays text, and progress goes to standard error."""

import contextlib
import os
import re
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordbench.core.context import Advance, Progress

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot move the cursor or change colours."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def stop_promptly_on_interrupt() -> None:
    """End the process soon after Ctrl-C, even inside a long library call. Atomic writes make that safe."""
    heard, tell = socket.socketpair()
    tell.setblocking(False)
    signal.set_wakeup_fd(tell.detach())

    def watch() -> None:
        while heard.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(0.5)
        if os.isatty(2):
            os.write(2, b"\x1b[?25h\n")  # the progress bar hid the cursor
        os._exit(130)

    threading.Thread(target=watch, daemon=True).start()


@contextlib.contextmanager
def progress_bars() -> Iterator["Progress"]:
    """Bars on a terminal, and nothing in a log file."""
    from wordbench.core.context import no_progress

    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as rich
    from rich.console import Console

    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
        rich.TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )

    @contextlib.contextmanager
    def track(description: str, total: float | None) -> Iterator["Advance"]:
        bar = bars.add_task(printable(description), total=total, note="")

        def advance(steps: float = 1, note: str | None = None) -> None:
            bars.advance(bar, steps)
            if note is not None:
                bars.update(bar, note=printable(note))

        try:
            yield advance
        finally:
            bars.remove_task(bar)

    with bars:
        yield track
