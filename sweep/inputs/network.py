"""A network before and after cleaning, and the report of what happened in between."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algorithms.arrays import Floats, Graph, Mask

EXAMPLES = 5


@dataclass
class Report:
    """What was read and what was left out. Each step of loading adds its part."""

    format: str | None = None
    sheet: str | None = None
    rows: int = 0
    components: int = 0
    largest_component: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    dropped_nodes: str | None = None
    weight_conflicts: int = 0
    delimiter: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    ids: str | None = None
    species: dict[str, int] = field(default_factory=dict)
    species_kept: str | None = None
    skipped_lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def record_drop(self, reason: str, count: int | np.integer) -> None:
        """Count what was dropped. Only reasons that occurred are listed."""
        if count:
            self.dropped[reason] = self.dropped.get(reason, 0) + int(count)

    def reject_rows(self, reason: str, rows: Mask, keep: Mask) -> None:
        """Clear some rows from keep, and count those that no earlier reason had dropped."""
        self.record_drop(reason, np.count_nonzero(keep & rows))
        keep &= ~rows


@dataclass
class RawEdges:
    """Edges as a source gives them: indices into distinct names, in any order, with repeats."""

    origin: str
    names: list[str]
    source: NDArray[np.integer]
    target: NDArray[np.integer]
    weight: Floats | None = None
    lines: NDArray[np.integer] | None = None
    checksum: str | None = None
    report: Report = field(default_factory=Report)

    def keep_rows(self, keep: Mask) -> None:
        """Remove the other rows, and the names that no row is left with."""
        if not keep.all():
            self.source, self.target = self.source[keep], self.target[keep]
            self.weight = None if self.weight is None else self.weight[keep]
            self.lines = None if self.lines is None else self.lines[keep]
        used = np.zeros(len(self.names), np.bool_)
        used[self.source] = used[self.target] = True
        if not used.all():
            new_index = np.cumsum(used, dtype=np.int32) - 1
            self.names = list(compress(self.names, used))
            self.source, self.target = new_index[self.source], new_index[self.target]


@dataclass(frozen=True, eq=False)
class Network:
    """A cleaned network. Node i of the graph is names[i], and names are sorted by code point.

    The checksum is the SHA-256 of the file. The digest covers names, edges and weights alone.
    """

    names: list[str] = field(repr=False)
    graph: Graph
    weighted: bool
    origin: str
    checksum: str | None
    digest: str
    report: Report = field(repr=False)

    def summary(self) -> dict[str, Any]:
        """Return the network's counts and its report, ready for JSON."""
        return {
            "origin": self.origin,
            "nodes": len(self.names),
            "edges": self.graph.nnz // 2,
            "weighted": self.weighted,
            **asdict(self.report),
        }


def format_examples(items: Sequence[object] | NDArray[Any]) -> str:
    """List the first few items, and count the others."""
    more = f" and {len(items) - EXAMPLES:,} more" if len(items) > EXAMPLES else ""
    return ", ".join(map(str, items[:EXAMPLES])) + more
