"""How many cores this process may really use."""

import math
import os
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")


def available_cpus() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.ceil(min(cores or 1, _container_limit(_CGROUP))))


def _container_limit(root: Path) -> float:
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((root / f).read_text() for f in files).split())
        except (OSError, ValueError):  # No such cgroup version, or a quota of "max".
            continue
        if quota > 0:
            return quota / period
    return math.inf
