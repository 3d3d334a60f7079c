"""The prepared values that the driver keeps alive for the workers."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sweep.execution.executor import ValueHandle
from sweep.execution.worker import PreparationResult
from sweep.trial import Preparation

MAX_CACHE_BYTES = 512 * 2**20
MAX_CACHE_ENTRIES = 4096


@dataclass(eq=False)
class CacheEntry:
    """A prepared value. It is being computed once it has a handle, and is ready with a result."""

    preparation: Preparation
    handle: ValueHandle | None = None
    result: PreparationResult | None = None
    nodes: set[str] = field(default_factory=set)
    """The nodes that have a copy."""
    failure_count: int = 0

    @property
    def byte_count(self) -> int:
        """The size of the value, or 0 until it is ready."""
        return self.result.byte_count if self.result else 0


class PreparationCache:
    """A least-recently-used cache, bounded in bytes. Queued trials keep their own entry alive."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Preparation, CacheEntry] = OrderedDict()

    def __iter__(self) -> Iterator[CacheEntry]:
        return iter(self._entries.values())

    def get_entry(self, preparation: Preparation) -> CacheEntry | None:
        """Return a preparation's entry, if it is cached, and mark it as used."""
        if preparation in self._entries:
            self._entries.move_to_end(preparation)
        return self._entries.get(preparation)

    def add_entry(self, entry: CacheEntry) -> None:
        """Add an entry, after evicting the least recently used ones that exceed the limits."""
        byte_count = sum(other.byte_count for other in self)
        while byte_count > MAX_CACHE_BYTES or len(self._entries) >= MAX_CACHE_ENTRIES:
            byte_count -= self._entries.popitem(last=False)[1].byte_count
        self._entries[entry.preparation] = entry
