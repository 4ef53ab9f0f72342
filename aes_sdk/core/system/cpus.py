"""How many cores this process may really use."""

import math
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

_CGROUP, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def available_cpus() -> int:
    """By the affinity mask and any container's quota. At least one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.ceil(min(cores or 1, *map(_limit, _own_groups()))))


def _own_groups() -> set[PurePosixPath]:
    """A limit on any group above this process binds it too, as a systemd slice's does."""
    groups = {PurePosixPath()}
    with suppress(OSError, ValueError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = PurePosixPath(path.lstrip("/"))
                groups |= {own, *own.parents}
    return groups


def _limit(group: PurePosixPath) -> float:
    version_1 = [_CGROUP / "cpu" / group / f"cpu.cfs_{name}_us" for name in ("quota", "period")]
    for files in ([_CGROUP / group / "cpu.max"], version_1):
        try:
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
        except (OSError, ValueError):  # No such cgroup version, or a quota of "max".
            continue
        if quota > 0:
            return quota / period
    return math.inf
