"""How many threads are worth starting."""

import contextlib
import os
from pathlib import Path


def usable_cores() -> int:
    """Physical cores, less those that affinity or a container's quota withhold."""
    import psutil  # of the "local" extra, which the caller has checked for

    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    if quota := cgroup_quota(Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")):
        limits.append(max(1, int(quota)))
    return min(limits)


def cgroup_quota(root: Path, membership: Path) -> float | None:
    """The tightest CPU quota, in cores, on this process's control group or one above it."""
    candidates = [[root / "cpu/cpu.cfs_quota_us", root / "cpu/cpu.cfs_period_us"]]  # version 1
    with contextlib.suppress(OSError):
        group = Path(membership.read_text().partition("0::/")[2].partition("\n")[0])
        candidates += [[root / each / "cpu.max"] for each in (group, *group.parents)]
    quotas = []
    for files in candidates:
        with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            if quota > 0:
                quotas.append(quota / period)
    return min(quotas, default=None)
