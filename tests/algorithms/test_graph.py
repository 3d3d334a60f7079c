import numpy as np

from algorithms.graph import (
    build_graph,
    compute_weight_scale,
    find_components,
    iter_large_subgraphs,
    keep_largest_component,
    list_edges,
)
from tests import graphs
from tests.graphs import make_union


def test_find_components_treats_small_components_as_fragments():
    graph = make_union(*map(graphs.make_path, [4, 1, 50, 5, 3]))
    order = np.random.default_rng(0).permutation(63)
    graph = graph[order][:, order].sorted_indices()
    components = find_components(graph)
    sizes = np.unique_counts(components.labels[components.labels >= 0]).counts
    assert sorted(sizes) == [3, 4, 5, 50]
    assert sorted(map(len, components.large)) == [5, 50]
    for nodes, part in zip(components.large, iter_large_subgraphs(graph, components), strict=True):
        np.testing.assert_array_equal(part.toarray(), graph.toarray()[np.ix_(nodes, nodes)])


def test_find_components_needs_four_nodes_in_a_large_component():
    components = find_components(make_union(graphs.make_path(3), graphs.make_path(4)))
    assert [nodes.tolist() for nodes in components.large] == [[3, 4, 5, 6]]


def test_list_edges_returns_each_built_edge_once_and_sorted():
    graph = build_graph(4, [3, 1, 0], [1, 0, 2], [0.5, 2.0, 3.0])
    assert [array.tolist() for array in list_edges(graph)] == [[0, 0, 1], [1, 2, 3], [2, 3, 0.5]]


def test_weight_scale_is_upper_quartile_or_one_without_edges():
    graph = build_graph(6, range(5), range(1, 6), [1, 2, 3, 4, 1000])
    assert compute_weight_scale(graph) == 4
    assert compute_weight_scale(build_graph(2, [], [])) == 1


def test_keep_largest_component_keeps_nodes_and_prefers_first_of_equal_size():
    graph = keep_largest_component(make_union(*map(graphs.make_path, [2, 3, 3])))
    assert np.diff(graph.indptr).tolist() == [0, 0, 1, 2, 1, 0, 0, 0]
