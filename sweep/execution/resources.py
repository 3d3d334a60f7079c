"""How many workers a machine's CPUs and memory admit."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from sweep.errors import InputError

INTERPRETER_BYTES = 300 * 10**6
"""A process with the libraries and kernels loaded."""


@dataclass(frozen=True)
class ResourceRequest:
    """What a run asks of each machine.

    Attributes:
        max_worker_count: Over all machines. None is one for each CPU.
        method_bytes: The memory that one trial needs.
        memory_limit: The bytes for all workers of a machine. None is what the machine has free.
    """

    max_worker_count: int | None
    method_bytes: int
    memory_limit: float | None

    @property
    def worker_bytes(self) -> int:
        """The memory that one worker needs."""
        return self.method_bytes + INTERPRETER_BYTES

    def count_admitted_workers(self, cpu_count: int, free_bytes: float) -> int:
        """Return how many workers fit both the CPUs and the memory of a machine."""
        return int(min(cpu_count, (self.memory_limit or free_bytes) / self.worker_bytes))

    def make_memory_error(self, free_bytes: float) -> InputError:
        """Return the error for a machine that admits no worker."""
        source = "limits.memory_gb allows" if self.memory_limit else "the machine has free"
        return InputError(
            f"a worker needs about {self.worker_bytes / 1e9:,.1f} GB, and {source} "
            f"{(self.memory_limit or free_bytes) / 1e9:,.1f} GB. Use a smaller k or a linkage "
            "without the matrix of all distances, or allow more memory."
        )


def measure_free_memory() -> int:
    """Return the available bytes, within the cgroup limit of a container or a batch job."""
    limits = [psutil.virtual_memory().available]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            cgroup = Path(line.rpartition(":")[2].lstrip("/"))
            for directory in cgroup, *cgroup.parents:
                for file in f"{directory}/memory.max", f"memory/{directory}/memory.limit_in_bytes":
                    with suppress(OSError, ValueError):  # absent, or "max"
                        limits.append(int(Path("/sys/fs/cgroup", file).read_text()))
    return min(limits)
