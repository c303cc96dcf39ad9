"""The `wordbench` command: its subcommands, and how errors become exit statuses."""

import atexit
import errno
import gc
import logging
import os
import sys

import typer

from wordbench.cli import authoring, cache, data, gate, leaderboard, listing, run, sweep, vectors
from wordbench.core.errors import InputError, PluginError
from wordbench.core.terminal import printable, stop_promptly_on_interrupt

app = typer.Typer(
    help="Train word embeddings, score them, and tell real differences from noise.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (run, leaderboard, sweep, gate, vectors, listing, data, cache, authoring):
    app.add_typer(module.commands)


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, because a progress bar swaps it while it draws.
        print(*map(printable, record.getMessage().split("\n")), sep="\n", file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        stop_promptly_on_interrupt()
        # Imports make many objects that last, and looking for cycles among them slows a short command.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        if {"run", "eval", "train"}.intersection(sys.argv[1:2]):
            os.environ["OPENBLAS_NUM_THREADS"] = "1"  # jobs hold BLAS to one thread, and it is quickest to start so
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    log = logging.getLogger("wordbench")
    log.handlers, log.propagate = [_StandardError()], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="wordbench")
    except (InputError, PluginError) as error:
        log.error(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        cure = " Free some space, or run `wordbench cache clear`." if error.errno == errno.ENOSPC else ""
        log.error(f"Error: {place}{error.strerror or error}.{cure}")
        sys.exit(2)
