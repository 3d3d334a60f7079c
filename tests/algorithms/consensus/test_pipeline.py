from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algorithms.clustering.leiden import cluster_graph, compute_weighting
from algorithms.consensus import Criteria, Evidence, build_consensus, select_modules
from algorithms.consensus.candidates import trim_modules
from tests.graphs import (
    BARBELL,
    EDGE_CASES,
    build_from_pairs,
    make_clique,
    make_path,
    make_ring,
    make_scale_free,
    make_union,
    randomise_weights,
)

CLIQUES = np.repeat(np.int32([0, 1]), 4)
SMALL_GRAPH = randomise_weights(make_scale_free(12, links=4))
KEEP_ALL = Criteria(min_support=0, max_overlap=1)

partitions = st.lists(st.integers(-1, 3), min_size=12, max_size=12).map(np.int32)
replicate_lists = st.lists(st.lists(partitions, min_size=1, max_size=3), min_size=2, max_size=3)


def list_groups(result):
    return [row.tolist() for row in np.split(result.groups.indices, result.groups.indptr[1:])[:-1]]


def list_modules(labels):
    return [frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels) - {-1}]


def compute_jaccard(first, second):
    return len(first & second) / len(first | second)


def find_match(module, trials):
    """The best module of any trial. Ties go to the first trial, then to the first member."""
    overlapping = [
        other
        for labels in trials
        for other in sorted(list_modules(labels), key=lambda m: min(module & m, default=0))
        if len(module & other) > 1
    ]
    return max(overlapping, key=lambda m: compute_jaccard(module, m), default=frozenset())


def compute_mean_jaccard(module, replicates):
    return np.mean([compute_jaccard(module, find_match(module, trials)) for trials in replicates])


def compute_reference_values(module, replicates):
    """Support, cohesiveness and score on SMALL_GRAPH, from sets and a dense matrix."""
    dense, nodes = SMALL_GRAPH.toarray() / np.quantile(SMALL_GRAPH.data, 0.75), sorted(module)
    inner = [dense[pair] for pair in combinations(nodes, 2)]
    boundary = np.delete(dense[nodes], nodes, axis=1).sum()
    cohesiveness = sum(inner) / (sum(inner) + boundary + 2 * len(nodes))
    persistence = compute_mean_jaccard(module, [[x] for trials in replicates for x in trials])
    score = persistence * np.mean(inner) * len(nodes) ** 0.5 * cohesiveness**0.25
    return compute_mean_jaccard(module, replicates), cohesiveness, score


def test_select_modules_gives_expected_values_on_barbell():
    node_0_moved = np.int32([1, 0, 0, 0, 1, 1, 1, 1])
    result = select_modules(BARBELL, [[CLIQUES]] * 3 + [[node_0_moved]], Criteria())
    assert list_groups(result) == [[4, 5, 6, 7], [0, 1, 2, 3]]
    assert result.support == pytest.approx([(3 + 4 / 5) / 4, (3 + 3 / 4) / 4])
    assert result.cohesiveness == pytest.approx([6 / (6 + 1 + 8)] * 2)
    assert result.confidence.tolist() == [1, 1, 1, 1, 0.75, 1, 1, 1]


def test_support_ignores_the_scales_at_which_a_module_is_absent():
    scales = [np.zeros(8, np.int32), CLIQUES, np.arange(8, dtype=np.int32)]
    result = select_modules(BARBELL, [scales] * 3, Criteria())
    assert sorted(map(len, list_groups(result))) == [4, 4, 8]
    assert result.support.tolist() == [1, 1, 1]


def test_support_without_perturbed_copies_is_the_mean_over_trials():
    result = select_modules(BARBELL, [[np.zeros(8, np.int32), CLIQUES, CLIQUES]], Criteria())
    assert list(map(len, list_groups(result))) == [4, 4, 8]
    assert result.support == pytest.approx([2.5 / 3, 2.5 / 3, 2 / 3])


@settings(max_examples=60)
@given(replicate_lists)
def test_selected_values_match_their_definitions(replicates):
    result = select_modules(SMALL_GRAPH, replicates, KEEP_ALL)
    selected = list(map(frozenset, list_groups(result)))
    candidates = {m for trials in replicates for x in trials for m in list_modules(x)}
    assert set(selected) == {module for module in candidates if len(module) >= 3}
    expected = np.reshape([compute_reference_values(m, replicates) for m in selected], (-1, 3))
    assert result.support == pytest.approx(expected[:, 0])
    assert result.cohesiveness == pytest.approx(expected[:, 1])
    memberships = [
        [node in find_match(module, trials) for trials in replicates]
        for module in selected
        for node in sorted(module)
    ]
    assert result.confidence == pytest.approx([np.mean(flags) for flags in memberships])


@settings(max_examples=60)
@given(
    replicate_lists, st.sampled_from([0, 0.3, 0.7]), st.integers(2, 5), st.sampled_from([0, 0.05])
)
def test_select_modules_respects_every_threshold(replicates, max_overlap, min_size, min_score):
    result = select_modules(
        SMALL_GRAPH, replicates, Criteria(min_size, 0.4, min_score, max_overlap)
    )
    selected = list(map(frozenset, list_groups(result)))
    assert all(compute_jaccard(*pair) <= max_overlap for pair in combinations(selected, 2))
    assert all(len(module) >= min_size for module in selected)
    for module, novelty in zip(selected, result.evidence.novelty, strict=True):
        support, _, score = compute_reference_values(module, replicates)
        assert support * novelty >= 0.4 - 1e-12
        assert score * novelty >= min_score - 1e-12


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_selection_is_independent_of_module_numbering_and_weight_scale(scale):
    rng = np.random.default_rng(0)
    replicates = rng.integers(3, size=(5, 3, 12), dtype=np.int32)
    expected = select_modules(SMALL_GRAPH, list(replicates), Criteria())
    renumbered = [[np.int32(rng.permutation(3))[x] for x in trials] for trials in replicates]
    actual = select_modules(SMALL_GRAPH * scale, renumbered, Criteria())
    assert len(list_groups(expected)) > 3
    assert list_groups(actual) == list_groups(expected)
    assert actual.evidence.statistics == pytest.approx(expected.evidence.statistics)


def test_every_scale_gives_candidates_however_many_replicates_there_are():
    scales = [np.zeros(8, np.int32), np.arange(8, dtype=np.int32), CLIQUES]
    result = select_modules(BARBELL, [scales] * 150, Criteria())
    assert sorted(map(len, list_groups(result))) == [4, 4, 8]


def test_defaults_keep_large_sparse_modules():
    labels = np.repeat(np.int32([0, 1]), 500)
    result = select_modules(make_union(make_ring(500), make_ring(500)), [[labels]], Criteria())
    assert list_groups(result) == [list(range(500)), list(range(500, 1000))]


@pytest.mark.parametrize(("min_size", "expected"), [(5, [0] * 4 + [-1, 1]), (6, [0] * 5 + [1])])
def test_trim_modules_drops_members_with_one_partner_from_large_modules(min_size, expected):
    graph = build_from_pairs(6, [*combinations(range(4), 2), (3, 4), (4, 5)])
    assert trim_modules(graph, np.int32([0] * 5 + [1]), min_size).tolist() == expected


@pytest.mark.parametrize("graph", [*EDGE_CASES.values(), make_union(make_path(1), make_path(1))])
def test_selection_of_one_trial_equals_its_modules(graph):
    labels = cluster_graph(graph, compute_weighting(graph))
    result = select_modules(graph, [[labels]], Criteria(min_size=2))
    assert set(map(frozenset, list_groups(result))) == {
        m for m in list_modules(labels) if len(m) > 1
    }
    assert (result.support == 1).all()
    assert (result.confidence == 1).all()


@pytest.mark.parametrize("replicates", [[], [[np.int32([-1] * 4)]], [[np.int32(range(4))]]])
def test_consensus_without_modules_is_empty(replicates):
    selection = select_modules(make_clique(4), replicates, Criteria())
    result = build_consensus(selection, [selection.evidence], max_fdr=0.05)
    assert result.groups.shape == (0, 4)
    assert len(result.q_values) == len(result.confidence) == len(result.hierarchy.depths) == 0


def test_build_consensus_keeps_modules_above_the_nulls_with_their_confidences():
    graph = make_union(make_path(3), make_clique(6))
    replicates = [[np.int32([0] * 3 + [1] * 6)], [np.int32([0] * 3 + [1] * 5 + [2])]]
    selection = select_modules(graph, replicates, Criteria())
    path_statistic = selection.evidence.statistics[1]
    null = Evidence(np.full(30, 3), np.linspace(0, path_statistic, 30), np.ones(30))
    strong = selection.evidence._replace(statistics=np.array([9, 1]) * path_statistic)
    result = build_consensus(selection._replace(evidence=strong), [null], max_fdr=0.05)
    assert list_groups(result) == [[3, 4, 5, 6, 7, 8]]
    assert result.confidence.tolist() == [1, 1, 1, 1, 1, 0.5]


@pytest.mark.parametrize(("per_protein", "expected"), [(None, 400), (0.25, 300), (0.01, 200)])
def test_build_consensus_without_nulls_keeps_untested_modules_up_to_the_limit(
    per_protein, expected
):
    graph, labels = make_union(*[make_clique(3)] * 400), np.arange(1200, dtype=np.int32) // 3
    selection = select_modules(graph, [[labels]], Criteria())
    result = build_consensus(selection, [], max_fdr=0.05, max_modules_per_protein=per_protein)
    assert np.isnan(result.q_values).sum() == result.groups.shape[0] == expected
