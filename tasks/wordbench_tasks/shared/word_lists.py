"""Several words in one cell."""

import ast
import contextlib
import re


def words_in(cell: str) -> list[str]:
    """The entries of a JSON or Python list, or those between commas, semicolons or bars."""
    entries = re.split(r"[,;|\n，；、]", cell)
    if cell.startswith("[") and cell.endswith("]"):
        entries = re.split(",", cell[1:-1])
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):  # no quotes
            entries = [str(entry) for entry in ast.literal_eval(cell)]
    return [entry.strip() for entry in entries if entry.strip()]
