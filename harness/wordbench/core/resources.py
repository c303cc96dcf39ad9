"""The cores and memory that this process may use."""

import contextlib
import math
import os
import re
from pathlib import Path

from wordbench.core.errors import InputError

_CGROUP = Path("/sys/fs/cgroup")
_UNITS = "KMGT"


def _cgroup_numbers(*names: str) -> list[int]:
    with contextlib.suppress(OSError, ValueError):  # no container, or "max"
        return [int(number) for name in names for number in (_CGROUP / name).read_text().split()]
    return []


def available_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _cgroup_numbers("cpu.max") or _cgroup_numbers("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return min(cores, math.ceil(quota[0] / quota[1])) if quota and quota[0] > 0 else cores


def available_memory() -> int:
    """Four fifths of the machine's memory, or of its container's limit."""
    import psutil

    limits = _cgroup_numbers("memory.max") + _cgroup_numbers("memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *limits]) * 4 // 5


def parse_size(size: str | int) -> int:
    """Bytes from a size such as `8G` or `512 MiB`."""
    match = re.fullmatch(rf"(\d+(?:\.\d+)?) ?([{_UNITS}]?)I?B?", str(size).strip().upper())
    if not match:
        raise InputError(f"{size!r} is not a size. Write it like 512M or 8G.")
    return int(float(match[1]) * 1024 ** (_UNITS.index(match[2]) + 1 if match[2] else 0))


def format_size(size: float) -> str:
    power = min(int(math.log(max(size, 1), 1024)), len(_UNITS))
    return f"{size / 1024**power:.1f}{_UNITS[power - 1]}" if power else f"{size:.0f}B"
