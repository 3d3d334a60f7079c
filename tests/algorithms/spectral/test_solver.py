import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eigh

from algorithms.graph import list_edges
from algorithms.spectral import ConvergenceError, compute_smallest_eigenpairs, solver
from algorithms.spectral.block import Block
from algorithms.spectral.diffusion import build_diffusion_operator
from algorithms.spectral.solver import has_symmetry
from tests import graphs

CONNECTED = sorted(set(graphs.EDGE_CASES) - {"disconnected", "isolated"})
betas = st.sampled_from([0, 0.5, 1, 1.4, 2, 3])


def build_dense_operator(graph, beta):
    adjacency = graph.toarray() / graph.data.mean()
    degree = adjacency.sum(axis=1)
    return (np.diag(degree) - adjacency) / np.outer(degree, degree) ** (beta / 2)


def assert_matches_eigh(graph, beta, count):
    eigenpairs = compute_smallest_eigenpairs(graph, beta=beta, count=count)
    values, vectors = np.linalg.eigh(build_dense_operator(graph, beta))
    kept = min(count, len(values))
    while kept < len(values) and values[kept] - values[kept - 1] < eigenpairs.min_gap:
        kept += 1
    assert eigenpairs.values == pytest.approx(values[:kept], abs=1e-12 * values[-1])
    np.testing.assert_allclose(eigenpairs.vectors.T @ eigenpairs.vectors, np.eye(kept), atol=1e-9)
    assert np.abs(vectors[:, kept:].T @ eigenpairs.vectors).max(initial=0) < 1e-7


def forbid_dense_solver(patch):
    def raise_error(_):
        raise AssertionError("the solver fell back to a dense decomposition")

    patch.setattr(solver, "MIN_ITERATIVE_NODES", 0)
    patch.setattr(solver, "DENSE_WORK_FACTOR", np.inf)
    patch.setattr(solver, "_solve_dense", raise_error)


def make_windmill(clique_count, clique_size):
    """Cliques that are each attached to node 0 by one edge."""
    disjoint = graphs.make_union(
        graphs.make_path(1), *[graphs.make_clique(clique_size)] * clique_count
    )
    bridges = [(0, 1 + index * clique_size) for index in range(clique_count)]
    return graphs.build_from_pairs(
        disjoint.shape[0], [*zip(*list_edges(disjoint)[:2], strict=True), *bridges]
    )


def attach_copies(part, *, copies, weight):
    """A scale-free graph with copies of a part, each attached to node 0 by one edge."""
    size = 500
    disjoint = graphs.make_union(graphs.make_scale_free(size, links=6), *[part] * copies)
    source, target, weights = list_edges(disjoint)
    bridges = [(0, size + copy * part.shape[0]) for copy in range(copies)]
    pairs = [*zip(source, target, strict=True), *bridges]
    return graphs.build_from_pairs(disjoint.shape[0], pairs, [*weights, *[weight] * copies])


seeds = st.integers(0, 1000)
scale_free_graphs = st.builds(
    graphs.make_scale_free, st.integers(400, 500), links=st.integers(1, 6), seed=seeds
)
large_graphs = st.one_of(
    scale_free_graphs,
    st.builds(graphs.randomise_weights, scale_free_graphs, decades=st.floats(0, 1.5), seed=seeds),
    st.builds(graphs.make_path, st.integers(400, 500)),
    st.builds(graphs.make_ring, st.integers(400, 500)),
    st.builds(graphs.make_grid, st.integers(20, 22), st.integers(20, 22)),
)


@given(st.sampled_from(CONNECTED), betas, st.integers(2, 20))
def test_dense_solver_matches_eigh(name, beta, count):
    assert_matches_eigh(graphs.EDGE_CASES[name], beta, count)


@given(large_graphs, betas, st.integers(2, 24))
def test_iterative_solver_matches_eigh(graph, beta, count):
    with pytest.MonkeyPatch.context() as patch:
        forbid_dense_solver(patch)
        assert_matches_eigh(graphs.make_read_only(graph), beta, count)


@given(st.sampled_from([graphs.make_spider, make_windmill]), st.integers(14, 36), betas)
def test_solver_widens_block_for_repeated_eigenvalue(build, copies, beta):
    graph = build(copies, 24)
    with pytest.MonkeyPatch.context() as patch:
        forbid_dense_solver(patch)
        values = compute_smallest_eigenpairs(graph, beta=beta, count=2).values
    expected = eigh(build_dense_operator(graph, beta), eigvals_only=True, subset_by_index=(1, 1))
    assert values[1:] == pytest.approx([expected[0]] * (copies - 1))


@pytest.mark.parametrize("build", [graphs.make_star, graphs.make_clique])
def test_solver_falls_back_to_dense_for_large_eigenspace(build):
    assert_matches_eigh(build(400), 1, 2)


def test_solver_matches_closed_form_on_long_path(monkeypatch):
    forbid_dense_solver(monkeypatch)
    eigenpairs = compute_smallest_eigenpairs(graphs.make_path(2000), beta=0, count=2)
    assert eigenpairs.values == pytest.approx([0, 2.4674e-6], rel=1e-5)
    cosine = np.cos(np.pi * (np.arange(2000) + 0.5) / 2000) / np.sqrt(1000)
    assert abs(eigenpairs.vectors[:, 1] @ cosine) == pytest.approx(1, abs=1e-12)


def test_solver_keeps_both_copies_of_ring_eigenvalues():
    eigenpairs = compute_smallest_eigenpairs(graphs.make_ring(12), beta=0, count=4)
    assert eigenpairs.values == pytest.approx([0, 0.26795, 0.26795, 1, 1], abs=1e-5)
    widths = [eigenpairs.get_leading_vectors(count).shape[1] for count in range(1, 6)]
    assert widths == [1, 3, 3, 5, 5]


def test_solver_finds_eigenvalue_of_multiplicity_eleven_on_yeast(data, monkeypatch):
    yeast = graphs.load_yeast(data)
    forbid_dense_solver(monkeypatch)
    eigenpairs = compute_smallest_eigenpairs(yeast, beta=0, count=78)
    assert eigenpairs.values[77:] == pytest.approx([(3 - np.sqrt(5)) / 2] * 11, abs=1e-12)
    product = yeast.sum(axis=1)[:, None] * eigenpairs.vectors - yeast @ eigenpairs.vectors
    assert np.abs(product - eigenpairs.vectors * eigenpairs.values).max() < 1e-11


def test_solver_separates_null_vector_from_near_zero_eigenvalue():
    eigenpairs = compute_smallest_eigenpairs(graphs.make_barbell(bridge=1e-20), beta=1, count=2)
    assert eigenpairs.vectors[:, 0] == pytest.approx([8**-0.5] * 8)
    assert eigenpairs.vectors[:4, 1] == pytest.approx(-eigenpairs.vectors[4:, 1])


def test_eigenvalues_are_independent_of_weight_scale():
    graph = graphs.EDGE_CASES["weighted"]
    expected = compute_smallest_eigenpairs(graph, beta=2, count=5).values
    actual = compute_smallest_eigenpairs(graph * 1e12, beta=2, count=5).values
    assert actual == pytest.approx(expected)


@given(large_graphs, betas)
def test_upper_bound_is_strict_and_tight(graph, beta):
    upper_bound = build_diffusion_operator(graph, beta=beta, unit=graph.data.mean()).upper_bound
    largest = eigh(build_dense_operator(graph, beta), eigvals_only=True)[-1]
    assert largest < upper_bound < 2.1 * largest


def test_vectors_of_symmetric_graph_are_bitwise_independent_of_count():
    few, many = (
        compute_smallest_eigenpairs(graphs.make_grid(30, 30), beta=1, count=count)
        for count in (12, 70)
    )
    np.testing.assert_array_equal(few.get_leading_vectors(12), many.get_leading_vectors(12))


def test_has_symmetry_detects_regular_graphs_but_not_twin_leaves():
    assert has_symmetry(graphs.make_ring(1000))
    assert has_symmetry(graphs.make_grid(30, 30))
    assert not has_symmetry(graphs.make_scale_free(1000))
    assert not has_symmetry(graphs.make_star(1000))


def test_solver_recovers_when_stage_above_count_fails(monkeypatch):
    monkeypatch.setattr(solver, "MAX_DENSE_NODES", 0)
    # Ten small eigenvalues, then one eigenvalue that repeats hundreds of times.
    assert_matches_eigh(make_windmill(10, 60), 1, 10)
    assert_matches_eigh(make_windmill(5, 120), 1, 5)


@pytest.mark.parametrize("build", [graphs.make_star, graphs.make_clique])
def test_solver_raises_when_eigenspace_exceeds_block_and_dense_limits(build, monkeypatch):
    monkeypatch.setattr(solver, "MAX_DENSE_NODES", 0)
    with pytest.raises(ConvergenceError, match="400 nodes did not converge"):
        compute_smallest_eigenpairs(build(400), beta=1, count=2)


def test_solver_falls_back_or_raises_when_budget_is_exhausted(monkeypatch):
    monkeypatch.setattr(solver, "MAX_WORK", 1e5)
    graph = graphs.make_scale_free(400)
    assert_matches_eigh(graph, 1.4, 10)
    monkeypatch.setattr(solver, "MAX_DENSE_NODES", 0)
    with pytest.raises(ConvergenceError, match="did not converge"):
        compute_smallest_eigenpairs(graph, beta=1.4, count=10)


@pytest.mark.parametrize("weight", [1e-18, 1e-320])
def test_solver_raises_when_rounding_exceeds_eigenvalues(weight):
    graph = graphs.build_from_pairs(6, [(i, i + 1) for i in range(5)], [1, 1, 1, 1, weight])
    with pytest.raises(ConvergenceError, match="orders of magnitude"):
        compute_smallest_eigenpairs(graph, beta=2, count=2)


@pytest.fixture
def block_widths(monkeypatch):
    """The width of each block that the solver tries."""
    widths = []

    def record_width(operator, width):
        widths.append(width)
        return Block(operator, width)

    monkeypatch.setattr(solver, "Block", record_width)
    return widths


@pytest.mark.parametrize("beta", [0, 1, 1.4, 2])
def test_solver_raises_on_huge_star_without_widening_block(beta, block_widths):
    with pytest.raises(ConvergenceError, match="thousands of leaves"):
        compute_smallest_eigenpairs(graphs.make_star(10_000), beta=beta, count=2)
    assert block_widths == [16]


@given(scale_free_graphs, betas)
def test_a_priori_bounds_hold(graph, beta):
    operator = build_diffusion_operator(graph, beta=beta, unit=1)
    values = eigh(build_dense_operator(graph, beta), eigvals_only=True)
    assert operator.bound_smallest_eigenvalues(32) >= values[31] - 1e-12
    assert operator.estimate_multiplicity(1) <= np.isclose(values, 1).sum()


@pytest.mark.parametrize("beta", [2, 3])
def test_preconditioner_bounds_work_with_weakly_attached_leaves(beta, monkeypatch):
    graph = attach_copies(graphs.make_path(1), copies=30, weight=1e-2)
    forbid_dense_solver(monkeypatch)
    monkeypatch.setattr(solver, "MAX_DENSE_NODES", 0)
    monkeypatch.setattr(solver, "MAX_WORK", 1e7)  # a plain filter needs several times this
    assert_matches_eigh(graph, beta, 10)


@pytest.mark.parametrize("beta", [2, 3])
@pytest.mark.parametrize("count", [2, 12])
def test_solver_finds_repeated_eigenvalues_on_preconditioned_nodes(beta, count, monkeypatch):
    graph = attach_copies(graphs.make_path(2), copies=9, weight=1e-5)
    forbid_dense_solver(monkeypatch)
    assert_matches_eigh(graph, beta, count)


@pytest.mark.parametrize("dependent", [False, True])
def test_rotate_vectors_preserves_locked_columns_and_solves_the_rest(dependent):
    graph = graphs.make_scale_free(100)
    values, vectors = np.linalg.eigh(build_dense_operator(graph, 1))
    block = Block(build_diffusion_operator(graph, beta=1, unit=1), 32)
    block.vectors[:, 1:16], block.values[1:16] = vectors[:, 1:16], values[1:16]
    block.vectors[:, 16:] = vectors[:, :32] @ np.random.default_rng(0).normal(size=(32, 16))
    if dependent:
        block.vectors[:, 30] = vectors[:, 16]
        block.vectors[:, 31] = vectors[:, 16]
    assert not block.is_sorted_and_orthonormal(32)
    block.rotate_vectors(16)
    assert block.is_sorted_and_orthonormal(17)
    np.testing.assert_array_equal(block.vectors[:, 1:16], vectors[:, 1:16])
    solved_count = 17 if dependent else 32
    assert block.values[:solved_count] == pytest.approx(values[:solved_count], abs=1e-10)
    assert np.abs(block.residuals[:, :solved_count]).max() < 1e-10


def test_a_priori_bounds_are_exact_on_star():
    operator = build_diffusion_operator(graphs.make_star(50), beta=0, unit=1)
    assert operator.bound_smallest_eigenvalues(32) == pytest.approx(1)
    assert operator.estimate_multiplicity(1) == 48
