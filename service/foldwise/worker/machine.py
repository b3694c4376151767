"""How much of the machine, or of the container, a job may use."""

from contextlib import suppress
from pathlib import Path

import joblib
import psutil

from foldwise.settings import Settings

MEMORY_SHARE = 0.6
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def job_threads(settings: Settings) -> int:
    return settings.threads or int(joblib.cpu_count())


def job_memory_mb(settings: Settings, total: int | None = None) -> int:
    """`total` is the bytes to share out, where that is not the whole machine."""
    total = total or psutil.virtual_memory().total
    for path in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):  # No such file, or "max".
            total = min(total, int(Path(path).read_text()))
    return settings.max_job_memory_mb or int(MEMORY_SHARE * total / settings.job_slots / 2**20)


def allowed_mb(asked_mb: int | None, most_mb: int) -> int:
    """A job may lower its machine's limit, and cannot raise it."""
    return min(asked_mb or most_mb, most_mb)
