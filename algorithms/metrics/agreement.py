"""Agreement between two partitions, from the nonzero cells of their contingency table.

An unassigned node counts as a module of its own.
"""

from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Ints, Labels
from algorithms.labels import assign_singletons


class _ContingencyTable(NamedTuple):
    rows: Ints
    columns: Ints
    counts: Ints
    cell: Ints
    """The cell of each node."""
    row_sums: Ints
    column_sums: Ints


def _build_contingency_table(first: Labels, second: Labels) -> _ContingencyTable:
    first, second = assign_singletons(first), assign_singletons(second)
    keys = first.astype(np.int64) * len(first) + second
    cells, cell, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return _ContingencyTable(
        *np.divmod(cells, len(first)), counts, cell, np.bincount(first), np.bincount(second)
    )


def compute_agreement(first: Labels, second: Labels) -> dict[str, float]:
    """Compare two partitions of the same nodes.

    Args:
        first: One partition.
        second: The other partition.

    Returns:
        `ari`, the adjusted Rand index; `nmi`, 2I / (H₁ + H₂); and `vi`, H₁ + H₂ - 2I in nats.
    """
    table, node_count = _build_contingency_table(first, second), len(first)
    margins = table.counts, table.row_sums, table.column_sums
    joint_pairs, first_pairs, second_pairs = (float(counts @ (counts - 1)) for counts in margins)
    if joint_pairs == first_pairs == second_pairs:
        return {"ari": 1.0, "nmi": 1.0, "vi": 0.0}
    expected_pairs = first_pairs * second_pairs / (node_count * (node_count - 1))
    joint, *entropies = (_compute_entropy(counts / node_count) for counts in margins)
    return {
        "ari": (joint_pairs - expected_pairs) / ((first_pairs + second_pairs) / 2 - expected_pairs),
        "nmi": max(2 - 2 * joint / sum(entropies), 0.0),
        "vi": 2 * joint - sum(entropies),
    }


def _compute_entropy(probabilities: Floats) -> float:
    return -float(probabilities @ np.log(np.where(probabilities > 0, probabilities, 1)))


def compute_survival(labels: Labels, other: Labels) -> tuple[Floats, Floats]:
    """Measure how much of each module, and of each node's module, another partition preserves.

    Args:
        labels: The partition to assess.
        other: Another partition of the same nodes.

    Returns:
        Each module's best Jaccard index in `other`, and for each node the fraction of its module's
        other members that share its module in `other`. A singleton gets 1 if it remains one, else
        0.
    """
    table = _build_contingency_table(labels, other)
    sizes, other_sizes = table.row_sums[table.rows], table.column_sums[table.columns]
    jaccard = np.zeros(len(table.row_sums))
    np.maximum.at(jaccard, table.rows, table.counts / (sizes + other_sizes - table.counts))
    retention = np.where(sizes > 1, (table.counts - 1) / np.maximum(sizes - 1, 1), other_sizes == 1)
    return jaccard[: labels.max() + 1], retention[table.cell]
