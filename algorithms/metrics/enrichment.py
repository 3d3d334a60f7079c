"""Over-representation of a reference's groups in modules, by the hypergeometric test."""

from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Ints, Ints32
from algorithms.groups import Groups, compute_group_sizes
from algorithms.metrics.overlap import GroupIndex


class Enrichment(NamedTuple):
    """A row for each module and group that share a node, sorted by module and then by p."""

    module: Ints32
    group: Ints32
    overlap: Ints32
    module_size: Ints32
    group_size: Ints32
    fold: Floats
    p: Floats
    fdr: Floats


def compute_enrichment(modules: Groups, reference: GroupIndex) -> Enrichment:
    """Compute P(X ≥ overlap) for hypergeometric X, with all nodes as the background.

    Every module is tested against every group. Pairs that share no node have p = 1 and are not
    listed, but they count as tests: leaving them out would understate the FDR.

    Args:
        modules: The modules to test.
        reference: Result of `index_groups`, on the same nodes.

    Returns:
        The tests, with their Benjamini-Hochberg FDR.
    """
    shared, node_count = (modules @ reference.memberships).tocoo(), modules.shape[1]
    module, group, overlap = shared.row, shared.col, shared.data
    module_size, group_size = compute_group_sizes(modules)[module], reference.sizes[group]
    p = _compute_upper_tail(overlap, module_size, group_size, node_count)
    fdr = _adjust_p_values(p, test_count=shared.shape[0] * shared.shape[1])
    fold = overlap / module_size * node_count / group_size
    order = np.lexsort((group, p, module))
    columns = module, group, overlap, module_size, group_size, fold, p, fdr
    return Enrichment._make(column[order] for column in columns)


def _compute_upper_tail(overlap: Ints32, drawn: Ints32, marked: Ints32, node_count: int) -> Floats:
    """Return Σ C(marked, x) C(N - marked, drawn - x) / C(N, drawn) over x ≥ overlap.

    N is node_count.
    """
    from scipy.special import gammaln  # scipy.stats is slow to import, and slow on many pairs

    log_factorial: Floats = gammaln(np.arange(node_count + 1) + 1.0)

    def compute_log_binomial(n: Ints | Ints32 | int, k: Ints | Ints32) -> Floats:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    p, last = np.zeros(len(overlap)), np.minimum(drawn, marked)
    active, x = np.arange(len(overlap)), overlap
    while len(active):
        log_count = compute_log_binomial(marked[active], x)
        log_count += compute_log_binomial(node_count - marked[active], drawn[active] - x)
        p[active] += np.exp(log_count - compute_log_binomial(node_count, drawn[active]))
        has_more = x < last[active]
        active, x = active[has_more], x[has_more] + 1
    return np.minimum(p, 1)


def _adjust_p_values(p: Floats, *, test_count: int) -> Floats:
    """Apply the Benjamini-Hochberg correction, given that the unlisted p-values are all 1."""
    order, fdr = p.argsort(), np.empty_like(p)
    scaled = p[order] * test_count / np.arange(1, len(p) + 1)
    fdr[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(fdr, 1)
