"""Small edge-case graphs, and builders for larger ones."""

from functools import cache
from itertools import combinations

import numpy as np
from scipy.sparse import block_diag, csr_array
from scipy.sparse.csgraph import connected_components

from algorithms.graph import build_graph, extract_subgraph, list_edges


def build_from_pairs(node_count, pairs, weight=1.0):
    return build_graph(node_count, *np.reshape(list(pairs), (-1, 2)).T, weight)


def make_path(node_count):
    return build_from_pairs(node_count, ((i, i + 1) for i in range(node_count - 1)))


def make_ring(node_count):
    return build_from_pairs(node_count, ((i, (i + 1) % node_count) for i in range(node_count)))


def make_star(node_count):
    return build_from_pairs(node_count, ((0, i) for i in range(1, node_count)))


def make_clique(node_count):
    return build_from_pairs(node_count, combinations(range(node_count), 2))


def make_grid(row_count, column_count):
    horizontal = [(i, i + 1) for i in range(row_count * column_count) if (i + 1) % column_count]
    vertical = [(i, i + column_count) for i in range((row_count - 1) * column_count)]
    return build_from_pairs(row_count * column_count, horizontal + vertical)


def make_spider(leg_count, length):
    """Equal paths from node 0. Its smallest nonzero eigenvalue has multiplicity leg_count - 1."""
    node_count = leg_count * length + 1
    return build_from_pairs(
        node_count, ((i if i % length else 0, i + 1) for i in range(node_count - 1))
    )


def make_barbell(bridge=1.0):
    """Two 4-cliques, nodes 0-3 and 4-7, joined by the edge 0-4. Their modularity is 11/26."""
    pairs = [*combinations(range(4), 2), *combinations(range(4, 8), 2), (0, 4)]
    return build_from_pairs(8, pairs, [1.0] * 12 + [bridge])


def make_scale_free(node_count, *, links=2, seed=0):
    """A connected graph by preferential attachment: each node joins 1 to `links` older ones."""
    rng, endpoints = np.random.default_rng(seed), [0, 1]
    for node in range(2, node_count):
        draws = rng.integers(len(endpoints), size=rng.integers(links) + 1)
        for older in {endpoints[i] for i in draws}:
            endpoints += [older, node]
    return build_from_pairs(node_count, endpoints)


def randomise_weights(graph, *, decades=1.0, seed=0):
    """The same edges, with log-uniform weights between 10^-decades and 1."""
    source, target, _ = list_edges(graph)
    weight = 10 ** -np.random.default_rng(seed).uniform(0, decades, len(source))
    return build_graph(graph.shape[0], source, target, weight)


def make_union(*graphs):
    """The disjoint union of the graphs."""
    combined = csr_array(block_diag(graphs))
    return build_graph(combined.shape[0], *list_edges(combined))


def make_read_only(graph):
    """Make the arrays read-only, as they are in a worker, so that a write to them fails."""
    for array in (graph.data, graph.indices, graph.indptr):
        array.flags.writeable = False
    return graph


@cache
def load_yeast(data):
    """The largest component of the DIP yeast network, with nodes sorted by name."""
    pairs = np.loadtxt(data / "networks" / "yeast_dip.txt", dtype=str)
    names, endpoints = np.unique(pairs, return_inverse=True)
    graph = build_from_pairs(len(names), np.unique(np.sort(endpoints.reshape(-1, 2)), axis=0))
    component = connected_components(graph)[1]
    nodes = np.flatnonzero(component == np.bincount(component).argmax())
    return make_read_only(extract_subgraph(graph, nodes))


BARBELL = make_read_only(make_barbell())

EDGE_CASES = {
    "barbell": BARBELL,
    "disconnected": make_read_only(make_union(make_path(2), BARBELL, make_ring(5), make_clique(3))),
    "star": make_read_only(make_star(9)),
    "clique": make_read_only(make_clique(6)),
    "path": make_read_only(make_path(5)),
    "ring": make_read_only(make_ring(12)),
    "grid": make_read_only(make_grid(4, 4)),
    "weighted": make_read_only(randomise_weights(make_scale_free(30), decades=3)),
    "tiny": make_read_only(make_path(2)),
    "isolated": make_read_only(make_union(BARBELL, make_path(1))),
}
