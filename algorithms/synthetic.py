"""Seeded networks with planted modules."""

from collections.abc import Sequence

import numpy as np

from algorithms.arrays import UNASSIGNED, Floats, Graph, Ints, Labels
from algorithms.graph import build_graph, list_edges
from algorithms.labels import list_members

DEGREE_EXPONENT = 2.5
MAX_ROUNDS = 200


def planted_scale_free(
    nodes: int, modules: int, *, mixing: float, mean_degree: float, seed: int
) -> tuple[Graph, Labels]:
    """Generate a connected graph with P(degree = d) ~ d^-2.5 and planted modules of equal size.

    This is a degree-corrected block model: endpoints are drawn in proportion to the nodes'
    propensities. One random tree spans each module and another joins the modules. Their edges count
    towards `mixing` and `mean_degree`, and are kept even where `mixing` asks for fewer.

    Args:
        nodes: Number of nodes.
        modules: Number of modules.
        mixing: Fraction of the edges that join different modules.
        mean_degree: Mean number of neighbours.
        seed: Seed of the random generator.

    Returns:
        The graph and the planted labels.
    """
    rng = np.random.default_rng(seed)
    labels = (np.arange(nodes) * modules // nodes).astype(np.int32)
    bounds = np.searchsorted(labels, np.arange(modules + 1))
    rank = np.arange(nodes) - bounds[labels]
    # Hubs come first in each module, so that the trees attach to them.
    propensity = (rank + rng.random(nodes) / 2 + 0.5) ** (-1 / (DEGREE_EXPONENT - 1))
    cumulative = np.append(0, np.cumsum(propensity))
    sampler = _EdgeSampler(cumulative, bounds[labels], bounds[labels + 1], rng)

    edge_count = round(nodes * mean_degree / 2)
    outer_count = round(edge_count * mixing) if modules > 1 else 0
    other_nodes, first_nodes = np.flatnonzero(rank), bounds[1:-1]
    inner = sampler.attach_nodes(other_nodes, bounds[labels[other_nodes]])
    outer = sampler.attach_nodes(first_nodes, np.zeros_like(first_nodes))
    inner = sampler.add_edges(inner, edge_count - max(outer_count, len(outer)), inside=True)
    if outer_count:
        outer = sampler.add_edges(outer, edge_count - len(inner), inside=False)

    # The shuffle keeps methods from exploiting the node order.
    permutation = rng.permutation(nodes)
    low, high = np.divmod(np.concatenate([inner, outer]), nodes)
    return build_graph(nodes, permutation[low], permutation[high]), labels[np.argsort(permutation)]


def plant_modules(
    background: Graph, sizes: Sequence[int], *, density: float, seed: int
) -> tuple[Graph, Labels]:
    """Add disjoint modules on random nodes of a graph.

    Args:
        background: Adjacency matrix. Its weights are dropped.
        sizes: Number of nodes in each module.
        density: Probability that a pair inside a module gets an edge.
        seed: Seed of the random generator.

    Returns:
        The unweighted graph and the planted labels. The other nodes are unassigned.
    """
    rng, node_count = np.random.default_rng(seed), background.shape[0]
    labels = np.full(node_count, UNASSIGNED, np.int32)
    labels[rng.permutation(node_count)[: sum(sizes)]] = np.repeat(np.arange(len(sizes)), sizes)
    edges = [np.array(list_edges(background)[:2])]
    for nodes in list_members(labels):
        pairs = nodes[np.array(np.triu_indices(len(nodes), 1))]
        edges.append(pairs[:, rng.random(pairs.shape[1]) < density])
    return build_graph(node_count, *np.unique(np.hstack(edges), axis=1)), labels


class _EdgeSampler:
    """Draws edges as keys low * node_count + high. Node i's module is start[i]:stop[i]."""

    def __init__(self, cumulative: Floats, start: Ints, stop: Ints, rng: np.random.Generator):
        self.cumulative, self.start, self.stop, self.rng = cumulative, start, stop, rng
        self.node_count = len(start)

    def attach_nodes(self, nodes: Ints, start: Ints) -> Ints:
        """Return an edge from each node to a random node in start:node."""
        return self._draw_nodes(start, nodes) * self.node_count + nodes

    def add_edges(self, keys: Ints, count: int, *, inside: bool) -> Ints:
        """Extend keys to count distinct edges inside or between modules, in up to MAX_ROUNDS."""
        for _ in range(MAX_ROUNDS):
            missing = count - len(keys)
            if missing <= 0:
                break
            drawn = self._draw_edges(max(2 * missing, count // 8), inside=inside)
            new_keys = np.setdiff1d(drawn, keys, assume_unique=True)
            keys = np.concatenate([keys, self.rng.permutation(new_keys)[:missing]])
        return keys

    def _draw_edges(self, count: int, *, inside: bool) -> Ints:
        start, stop = np.zeros(count, np.int64), np.full(count, self.node_count)
        source = self._draw_nodes(start, stop)
        if inside:
            start, stop = self.start[source], self.stop[source]
        target = self._draw_nodes(start, stop)
        keys = np.minimum(source, target) * self.node_count + np.maximum(source, target)
        keys = np.sort(
            keys[(source != target) & ((self.start[source] == self.start[target]) == inside)]
        )
        distinct: Ints = keys[np.diff(keys, prepend=-1) > 0]
        return distinct

    def _draw_nodes(self, start: Ints, stop: Ints) -> Ints:
        """Draw a node from each range start:stop, in proportion to propensity."""
        point = self.rng.uniform(self.cumulative[start], self.cumulative[stop])
        return np.minimum(np.searchsorted(self.cumulative, point, side="right"), stop) - 1
