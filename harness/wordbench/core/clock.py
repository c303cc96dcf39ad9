"""A clock for training times that do not depend on what happened to be cached."""

import time

_correction = 0.0


def work_seconds() -> float:
    """Wall time, plus the time that cached work first took, less the time spent compiling."""
    return time.perf_counter() + _correction


def correct(seconds: float) -> None:
    global _correction
    _correction += seconds
