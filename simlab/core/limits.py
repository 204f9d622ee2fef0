"""Refusing, before any work, what would not fit in memory."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from simlab.core.errors import InputError

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_TRIFLE = 2**20  # bytes; a process that cannot spare them cannot run at all


@cache
def shared_memory() -> int:
    """The bytes that this process and its workers may have: the machine's, or a container's cap."""
    return min([int(psutil.virtual_memory().total), *_group_caps()])


def require_memory(what: str, size: float, remedy: str) -> None:
    """Refuse a need for more than half of the memory that is allowed; `size` is in bytes."""
    if size > _TRIFLE and size > (limit := min([shared_memory(), *_process_caps()]) / 2):
        raise InputError(
            f"{what} would take {size / 1e9:,.1f} GB of memory, and the limit is half of what "
            f"this process may use, {limit / 1e9:,.1f} GB. {remedy}"
        )


def _group_caps() -> Iterator[int]:
    """Of this process's control group and those above it, as Docker and SLURM set them."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers:  # version 2
            root = _GROUPS
            file = "memory.max"
        elif "memory" in controllers.split(","):
            root = _GROUPS / "memory"
            file = "memory.limit_in_bytes"
        else:
            continue
        group = Path(name.lstrip("/"))
        for each in (group, *group.parents):
            with suppress(OSError, ValueError):  # not visible from here, or "max"
                yield int((root / each / file).read_text())


def _process_caps() -> Iterator[int]:
    """What `ulimit -v` and `ulimit -d` leave, beyond what the libraries have taken."""
    if sys.platform == "linux":
        import resource

        for kind, used in ((resource.RLIMIT_AS, "vms"), (resource.RLIMIT_DATA, "data")):
            if (cap := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                yield max(0, cap - psutil.Process().memory_info()._asdict()[used])
