"""Numbers and lists as tables show them."""

from collections.abc import Sequence


def score_text(score: float) -> str:
    return f"{score:z.3f}"


def short_score(score: float) -> str:
    """Without the zero before the point, where room is short."""
    text = score_text(score)
    return text.replace("0.", ".", 1) if text.startswith(("0.", "-0.")) else text


def interval_text(low: float | None, high: float | None) -> str:
    return "[no interval]" if low is None or high is None else f"[{short_score(low)}, {short_score(high)}]"


def percent_text(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(round(100 * share), 1), 99) if 0 < share < 1 else round(100 * share)}%"


def duration_text(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.{2 if seconds < 1 else 1}f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def size_text(size: int) -> str:
    for unit, factor in (("GB", 1e9), ("MB", 1e6)):
        if size >= factor:
            return f"{size / factor:.1f} {unit}"
    return f"{size / 1e3:.1f} kB"


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
