"""Refinement: improve any partition under the objective modularity - balance · CV².

CV² = K·Σ(size / n)² - 1, where K is the initial number of modules. Emptying a module is therefore
penalised, and no module is ever added.
"""

import numpy as np

from algorithms.arrays import UNASSIGNED, Graph, Labels
from algorithms.clustering.multilevel import Objective, build_level, optimize_modules
from algorithms.graph import extract_subgraph
from algorithms.metrics.structure import sum_module_edges

MAX_CYCLES = 100


def refine_partition(
    graph: Graph, labels: Labels, *, balance: float, max_size: int | None, seed: int
) -> Labels:
    """Improve a partition by moving nodes between its modules.

    Args:
        graph: Adjacency matrix.
        labels: The initial partition. Unassigned nodes stay unassigned.
        balance: Weight of the penalty on uneven module sizes.
        max_size: No move grows a module beyond this size. None sets no limit.
        seed: Seed for the order in which nodes are visited.

    Returns:
        New labels, with the same module ids.
    """
    sums, labels = sum_module_edges(graph, labels), labels.copy()
    # A module without boundary edges cannot change, so it is left out of CV².
    movable = np.flatnonzero((labels != UNASSIGNED) & (sums.edges > sums.inner_edges)[labels])
    if not len(movable):
        return labels
    part = extract_subgraph(graph, movable)
    level = build_level(part, graph.sum(axis=1)[movable], graph.data.sum())
    ids, modules = np.unique(labels[movable], return_inverse=True)
    objective = Objective(
        degree_penalty=1.0,
        size_penalty=balance * len(ids) / len(movable) ** 2,
        max_size=float(max_size or len(movable)),
        can_add_modules=False,
    )
    refined = optimize_modules(level, modules, objective, max_cycles=MAX_CYCLES, seed=seed)
    labels[movable] = ids[refined]
    return labels
