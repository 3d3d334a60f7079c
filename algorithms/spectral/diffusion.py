"""The diffusion operator of a connected graph, and a priori bounds on its spectrum."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import structural_rank

from algorithms.arrays import Floats, Graph
from algorithms.spectral.eigenpairs import ConvergenceError

REPEAT_TOLERANCE = 1e-9
"""Eigenvalues closer than this are equal, if the spectrum extends to at least 1."""
RELATIVE_ROUNDING_ERROR = 4e-15
"""The smallest residual that float64 can reach, as a fraction of the largest eigenvalue."""
POWER_STEPS = 8


class DiffusionOperator(NamedTuple):
    """S = D^(-β/2) (D - A) D^(-β/2)."""

    matrix: csr_array
    null_vector: Floats
    """The unit eigenvector of eigenvalue 0."""
    upper_bound: float
    """A strict upper bound on the eigenvalues."""

    @property
    def min_gap(self) -> float:
        """The distance below which eigenvalues are equal. It scales with a spectrum below 1."""
        return REPEAT_TOLERANCE * min(self.upper_bound, 1.0)

    @property
    def rounding_error(self) -> float:
        """The residual that rounding alone leaves."""
        return RELATIVE_ROUNDING_ERROR * self.upper_bound

    def bound_smallest_eigenvalues(self, count: int) -> float:
        """Return an upper bound on the count smallest eigenvalues, by Cauchy interlacing."""
        nodes = self.matrix.diagonal().argsort(kind="stable")[:count]
        return float(np.linalg.eigvalsh(self.matrix[nodes][:, nodes].toarray())[-1])

    def estimate_multiplicity(self, value: float) -> int:
        """Return a lower bound on the number of eigenvalues near value, as for the leaves of a hub.

        It is the nullity that the sparsity pattern of S - value implies.
        """
        diagonal = self.matrix.diagonal()
        is_equal = np.isclose(diagonal, value, rtol=1e-6, atol=0)
        return len(diagonal) - int(structural_rank(self.matrix - diags_array(diagonal * is_equal)))


def build_diffusion_operator(graph: Graph, *, beta: float, unit: float) -> DiffusionOperator:
    """Build D^(-β/2) (D - A) D^(-β/2).

    Raising β slows diffusion out of hubs, so the smallest eigenvectors follow the hubs rather than
    the sparse periphery of the network.

    Args:
        graph: Adjacency matrix A of a connected graph.
        beta: Degree exponent. 0 gives the Laplacian and 1 the normalised Laplacian.
        unit: The weights are divided by this.

    Returns:
        The operator, its null vector and a bound on its eigenvalues.

    Raises:
        ConvergenceError: The entries overflow float64.
    """
    with np.errstate(all="ignore"):  # overflow is reported below, with its cause
        weights = graph.data / unit
        degree = np.add.reduceat(weights, graph.indptr[:-1])
        scale = degree ** (-beta / 2)
        weights *= np.repeat(scale, np.diff(graph.indptr)) * scale[graph.indices]
        coupling = csr_array((weights, graph.indices, graph.indptr), shape=graph.shape)
        diagonal = degree ** (1 - beta)
        null_vector = scale.min() / scale
        upper_bound = _compute_upper_bound(diagonal, coupling, null_vector)
    if not 0 < upper_bound < np.inf:
        raise make_convergence_error()
    matrix = csr_array(diags_array(diagonal) - coupling)
    return DiffusionOperator(matrix, null_vector / np.linalg.norm(null_vector), upper_bound)


def make_convergence_error() -> ConvergenceError:
    """Return the error for small eigenvalues that are lost in the rounding of the large ones."""
    return ConvergenceError(
        "The weighted degrees span too many orders of magnitude to find the eigenvectors. Drop the "
        "weakest edges with min_weight, or bring beta closer to 1 if the method has one."
    )


def _compute_upper_bound(diagonal: Floats, coupling: csr_array, x: Floats) -> float:
    """Return max (|S| x) / x, which bounds S for any x > 0 (Collatz-Wielandt).

    Power steps tighten it. The margin keeps it strict where it is exact, as on bipartite graphs.
    """
    for _ in range(POWER_STEPS):
        x = diagonal * x + coupling @ x
        x = np.maximum(x / x.max(), 1e-100)
    return 1.01 * float((diagonal + coupling @ x / x).max())
