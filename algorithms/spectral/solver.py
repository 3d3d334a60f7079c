"""The choice between subspace iteration and a dense decomposition."""

import numpy as np
from numpy.typing import NDArray

from algorithms import simd
from algorithms.arrays import Floats, Graph
from algorithms.spectral.block import Block
from algorithms.spectral.chebyshev import PANEL_WIDTH
from algorithms.spectral.diffusion import (
    DiffusionOperator,
    build_diffusion_operator,
    make_convergence_error,
)
from algorithms.spectral.eigenpairs import ConvergenceError, Eigenpairs, extend_count_over_repeats
from algorithms.spectral.subspace import WorkBudget, iterate_subspace

MIN_ITERATIVE_NODES = 300
"""A dense decomposition is faster unless the graph has more nodes than this."""
MAX_DENSE_NODES = 6000
"""With more nodes, a dense decomposition runs only if the block would need similar memory."""
DENSE_WORK_FACTOR = 0.4
"""Twice the cost of a dense decomposition divided by n³, in the unit of `WorkBudget`."""
MAX_WORK = 2e12
"""Tens of minutes, in the unit of `WorkBudget`."""
FIRST_STAGE_PAIR_COUNT = 7
"""The largest number of eigenpairs that fits a block of one panel."""
MAX_RELATIVE_ERROR = 1e-3
"""The largest accepted rounding error, as a fraction of the eigenvalues."""
COLOUR_REFINEMENT_ROUNDS = 4
MIN_DISTINCT_COLOUR_RATIO = 0.75
"""A graph with fewer colours per distinct neighbourhood counts as symmetric."""


def compute_smallest_eigenpairs(
    graph: Graph, *, beta: float, count: int, unit: float | None = None
) -> Eigenpairs:
    """Compute the smallest eigenpairs of D^(-β/2) (D - A) D^(-β/2).

    Args:
        graph: Adjacency matrix A of a connected graph.
        beta: Degree exponent β.
        count: Number of eigenpairs, including that of eigenvalue 0.
        unit: The weights are divided by this. The default, their mean, removes their scale.

    Returns:
        The eigenpairs: more than count if that splits a repeated eigenvalue, and fewer if the graph
        has fewer nodes.

    Raises:
        ConvergenceError: The eigenvectors cannot be computed accurately.
    """
    operator = build_diffusion_operator(graph, beta=beta, unit=unit or float(graph.data.mean()))
    nonzero_count = max(count - 1, 1)
    needs_stages = graph.shape[0] > MIN_ITERATIVE_NODES and has_symmetry(graph)
    solve = _solve_in_stages if needs_stages else _solve_eigenproblem
    values, vectors = solve(operator, nonzero_count)
    kept_count = extend_count_over_repeats(values, nonzero_count, operator.min_gap)
    if operator.rounding_error > MAX_RELATIVE_ERROR * values[: kept_count + 1].max():
        raise make_convergence_error()
    return Eigenpairs(
        np.append(0.0, values[:kept_count]),
        np.column_stack([operator.null_vector, np.ascontiguousarray(vectors[:, :kept_count])]),
        operator.min_gap,
    )


def _solve_eigenproblem(operator: DiffusionOperator, count: int) -> tuple[Floats, Floats]:
    """Return count nonzero eigenpairs, their repeats and one approximate pair, or else all."""
    return _solve_iteratively(operator, count) or _solve_dense(operator)


def _solve_in_stages(operator: DiffusionOperator, count: int) -> tuple[Floats, Floats]:
    """Solve for a fixed series of counts, and take each vector from the first stage that has it.

    Where distances tie exactly, a vector's last bits decide merges. Stages make every bit
    independent of the requested count, at a few times the cost.
    """
    node_count, pair_count = len(operator.null_vector), FIRST_STAGE_PAIR_COUNT
    values, vectors = np.empty(0), np.empty((node_count, 0))
    while len(values) <= count and len(values) < node_count - 1:
        try:
            stage_values, stage_vectors = _solve_eigenproblem(operator, pair_count)
        except ConvergenceError:
            if pair_count <= count:
                raise
            stage_values, stage_vectors = _solve_eigenproblem(operator, count)
        known_count = max(len(values) - 1, 0)  # the last pair is approximate
        values = np.append(values[:known_count], stage_values[known_count:])
        vectors = np.hstack([vectors[:, :known_count], stage_vectors[:, known_count:]])
        pair_count = 3 * len(values)
    return values, vectors


def _solve_iteratively(operator: DiffusionOperator, count: int) -> tuple[Floats, Floats] | None:
    """Iterate on blocks of doubling width. Return None if a dense decomposition should run."""
    node_count = len(operator.null_vector)
    width = simd.pad_length(count + count // 5 + 8, PANEL_WIDTH)
    if node_count <= MIN_ITERATIVE_NODES or 3 * width > node_count:
        return None
    # Sorting the rows by length makes the kernels' branches predictable.
    order = np.diff(operator.matrix.indptr).argsort(kind="stable")
    matrix = operator.matrix[order][:, order].sorted_indices()
    ordered = DiffusionOperator(matrix, operator.null_vector[order], operator.upper_bound)
    budget = WorkBudget(min(DENSE_WORK_FACTOR * node_count**3, MAX_WORK))
    max_width = min(node_count // 3, max(4 * width, MAX_DENSE_NODES**2 // node_count))
    dense_fits = node_count <= max(MAX_DENSE_NODES, 6 * width)
    while width <= max_width and budget.remaining > 0:
        block = Block(ordered, width)
        if pairs := iterate_subspace(block, count, budget):
            return pairs[0], pairs[1][order.argsort()]
        if ordered.estimate_multiplicity(block.values[count]) > max_width:
            break
        width *= 2
    if dense_fits:
        return None
    raise ConvergenceError(
        f"The {count + 1} smallest eigenvectors of a component of {node_count:,} nodes did not "
        "converge: too many eigenvalues are equal or close to the last, as when a hub has "
        "thousands of leaves. Remove such hubs, lower k or dimensions, or use a method that needs "
        "no eigenvectors, such as mcl."
    )


def _solve_dense(operator: DiffusionOperator) -> tuple[Floats, Floats]:
    """Return all nonzero eigenpairs."""
    # Shifting the null vector above the spectrum separates it from eigenvalues near 0.
    matrix = np.outer(operator.null_vector, 2 * operator.upper_bound * operator.null_vector)
    matrix += operator.matrix.toarray()
    values, vectors = np.linalg.eigh(matrix)
    return values[:-1], vectors[:, :-1]


def has_symmetry(graph: Graph) -> bool:
    """Return whether colour refinement leaves many nodes alike, as in rings, grids and trees.

    Such symmetry ties many distances. Nodes with identical neighbours, such as the leaves of a hub,
    count once: real networks have many, and they are embedded at one point rather than tied.
    """
    node_count = graph.shape[0]
    colours = np.ones(node_count, np.uint64)
    for _ in range(COLOUR_REFINEMENT_ROUNDS):
        colours = _hash_neighbourhoods(graph, colours)
    twins = _hash_neighbourhoods(graph, np.arange(node_count, dtype=np.uint64))
    return len(np.unique(colours)) < MIN_DISTINCT_COLOUR_RATIO * len(np.unique(twins))


def _hash_neighbourhoods(graph: Graph, colours: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Hash the multiset of the colours of each node's neighbours."""
    for _ in range(2):
        colours = (colours + 1) * np.uint64(0x9E3779B97F4A7C15)
        colours ^= colours >> 32
    return np.add.reduceat(colours[graph.indices], graph.indptr[:-1])
