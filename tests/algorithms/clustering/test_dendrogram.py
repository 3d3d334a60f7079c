import pytest

from algorithms.clustering.dendrogram import cut_dendrogram, make_dendrogram
from algorithms.labels import renumber_modules
from tests.graphs import make_path, make_union

GRAPH = make_union(make_path(4), make_path(2), make_path(1))
MERGES = [(0, 1), (3, 2), (4, 5), (0, 3)]


@pytest.mark.parametrize(
    ("k", "expected"),
    [
        (7, [0, 1, 2, 3, 4, 5, 6]),
        (6, [0, 1, 2, 3, 4, 5, 6]),
        (5, [0, 0, 1, 2, 3, 4, 5]),
        (None, [0, 0, 1, 1, 2, 2, 3]),
        (2, [0, 0, 0, 0, 1, 1, 2]),
        (1, [0, 0, 0, 0, 1, 1, 2]),
    ],
)
def test_cut_excludes_isolated_nodes_from_k_and_stops_at_components(k, expected):
    dendrogram = make_dendrogram(MERGES, [0.2, 0.2, 0.2, -0.1])
    assert renumber_modules(cut_dendrogram(GRAPH, dendrogram, k=k)).tolist() == expected


def test_peak_prefers_fewer_modules_within_rounding():
    assert make_dendrogram(MERGES, [0.2, 0.2, -1e-16, -0.1]).peak == 3
