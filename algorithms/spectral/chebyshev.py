"""Products of a sparse matrix with a block of vectors, one panel of 16 columns at a time.

The filter turns a Ritz vector x, of value θ and residual r = S x - θ x, into T(S') x / T(θ'), where
T is a Chebyshev polynomial and S' maps the eigenvalues to suppress into [-1, 1]. It computes only
the correction z = (T(S') - T(θ')) x, by z₊ = 2 S' z - z₋ + 2 r' T(θ'). Rounding errors then shrink
with the residual, so float32 arithmetic reaches float64 accuracy.

Far from β = 1, nodes with a large diagonal entry widen the spectrum, and so raise the degree of T,
although the smallest eigenvectors are almost zero on them. The filter can precondition those rows,
by using θ + B (S - θ) for S, with a diagonal B ≤ 1. An eigenvector of value θ remains one, but the
other eigenvectors are slightly distorted.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from algorithms import simd
from algorithms.arrays import Floats, Ints
from algorithms.jit import inner, kernel
from algorithms.spectral.diffusion import DiffusionOperator

PANEL_WIDTH = 16
MIN_FLOAT32_RATIO = 1e-4
"""Float32 cannot separate eigenvalues below this fraction of the largest."""
MIN_PRECONDITIONING_GAIN = 2
"""The minimum factor by which preconditioning must narrow the spectrum."""

_load = simd.make_loader(PANEL_WIDTH)


class CsrMatrix(NamedTuple):
    """A CSR matrix without empty rows. Unsigned indices omit Numba's check for negative ones."""

    indptr: NDArray[np.uint64]
    indices: NDArray[np.uint32]
    weights: NDArray[Any]

    @classmethod
    def from_matrix(cls, matrix: csr_array) -> CsrMatrix:
        """Return a SciPy matrix in this form."""
        return cls(matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data)


class Damping(NamedTuple):
    """The interval of eigenvalues that a filter suppresses."""

    cutoff: float
    upper_bound: float
    preconditioner: Floats | None = None
    """The diagonal of B."""

    @classmethod
    def from_operator(
        cls, operator: DiffusionOperator, cutoff: float, max_diagonal: float
    ) -> Damping:
        """Choose the interval, and precondition if that narrows it enough.

        Args:
            operator: The operator S.
            cutoff: Eigenvalues above this are suppressed.
            max_diagonal: Preconditioning scales larger diagonal entries down to this.

        Returns:
            The interval, with its preconditioner if it has one.
        """
        cutoff = max(cutoff, operator.rounding_error)
        upper_bound = 2 * max_diagonal + cutoff  # S is at most twice its diagonal, and θ ≤ cutoff
        if not cutoff < upper_bound < operator.upper_bound / MIN_PRECONDITIONING_GAIN:
            return cls(cutoff, operator.upper_bound)
        diagonal = operator.matrix.diagonal()
        return cls(cutoff, upper_bound, max_diagonal / np.maximum(diagonal, max_diagonal))

    @property
    def dtype(self) -> type[np.floating[Any]]:
        """The cheapest type that can separate the eigenvalues below the cutoff."""
        return np.float32 if self.cutoff > MIN_FLOAT32_RATIO * self.upper_bound else np.float64

    @property
    def rounding_error(self) -> float:
        """The error in the requested eigenvectors from rounding the matrix to that type."""
        return float(np.finfo(self.dtype).epsneg) * self.upper_bound / self.cutoff

    def compute_growth_rates(self, values: Floats) -> Floats:
        """Return arccosh |θ'|: a filter of degree m multiplies eigenvalue θ by cosh(m · rate)."""
        distance = np.maximum(self.cutoff - values, 0)
        return 2 * np.arcsinh(np.sqrt(distance / (self.upper_bound - self.cutoff)))


@inner
def _multiply_row(matrix: CsrMatrix, row: int, block: NDArray[Any], column: int) -> Any:
    """Return one row of matrix @ block[:, column : column + PANEL_WIDTH]."""
    indptr, indices, weights = matrix
    start, stop, one = indptr[row], indptr[row + 1], np.uint64(1)
    # Two accumulators hide the latency of the addition.
    even = simd.multiply(_load(block, indices[start], column), weights[start])
    odd = simd.multiply(even, 0)
    for entry in range(start + one, stop):
        term = simd.multiply(_load(block, indices[entry], column), weights[entry])
        even, odd = simd.add(odd, term), even
    return simd.add(even, odd)


@kernel
def compute_shifted_product(
    matrix: CsrMatrix, block: Floats, shifts: Floats, panel: int, out: Floats
) -> None:
    """Write matrix @ block - block * shifts to out, from `panel` on. The shifts are one row."""
    for row in range(block.shape[0]):
        for column in range(panel * PANEL_WIDTH, block.shape[1], PANEL_WIDTH):
            shift = simd.multiply(_load(block, row, column), _load(shifts, 0, column))
            product = _multiply_row(matrix, row, block, column)
            simd.store(out, row, column, simd.subtract(product, shift))


@kernel
def _run_recurrence(
    matrix: CsrMatrix,
    preconditioner: NDArray[Any],
    shifts: NDArray[Any],
    source: NDArray[Any],
    weights: NDArray[Any],
    z: NDArray[Any],
) -> None:
    """Run the Chebyshev recurrence, and write step s to z[s % 2].

    With B the preconditioner, z₊ = B (matrix z + shifts[0] z + weights[s] source) + shifts[1] z -
    z₋.
    """
    inner_shift, outer_shift = _load(shifts, 0, 0), _load(shifts, 1, 0)
    for step in range(len(weights)):
        current, other, weight = z[1 - step % 2], z[step % 2], _load(weights, step, 0)
        for row in range(len(source)):
            z_row = _load(current, row, 0)
            source_term = simd.multiply(_load(source, row, 0), weight)
            product = simd.add(simd.multiply(z_row, inner_shift), source_term)
            product = simd.add(_multiply_row(matrix, row, current, 0), product)
            remainder = simd.subtract(simd.multiply(z_row, outer_shift), _load(other, row, 0))
            z_next = simd.add(simd.multiply(product, preconditioner[row]), remainder)
            simd.store(other, row, 0, z_next)


def filter_block(
    matrix: CsrMatrix,
    block: Floats,
    values: Floats,
    residuals: Floats,
    damping: Damping,
    degrees: Ints,
) -> None:
    """Apply the Chebyshev filter in place.

    Args:
        matrix: The operator S.
        block: Ritz vectors, as columns.
        values: Their Ritz values, none above `damping.cutoff`.
        residuals: Their residuals.
        damping: The interval to suppress.
        degrees: Polynomial degree for each panel. A panel of degree 0 is skipped.
    """
    node_count, (cutoff, upper_bound, preconditioner), dtype = len(block), damping, damping.dtype
    # S' = (centre - S) / radius maps the requested eigenvalues above 1, where T is positive.
    centre, radius = (upper_bound + cutoff) / 2, (upper_bound - cutoff) / 2
    scale = -2 / radius
    scaled = matrix._replace(weights=(scale * matrix.weights).astype(dtype))
    preconditioner = (
        np.ones(node_count, dtype) if preconditioner is None else preconditioner.astype(dtype)
    )
    source = simd.allocate_aligned_zeros((node_count, PANEL_WIDTH), dtype)
    z = simd.allocate_aligned_zeros((2, node_count, PANEL_WIDTH), dtype)
    for panel in np.flatnonzero(degrees):
        degree, columns = degrees[panel], slice(panel * PANEL_WIDTH, (panel + 1) * PANEL_WIDTH)
        rates = damping.compute_growth_rates(values[columns])
        growth = np.cosh(np.outer(np.arange(degree + 1), rates))
        growth[0] /= 2  # the first step is z = r', not 2 r'
        shifts = (scale * np.array([-values[columns], values[columns] - centre])).astype(dtype)
        np.multiply(residuals[:, columns], scale, out=source)
        z.fill(0)
        weights = (growth[:-1] / growth[-1]).astype(dtype)
        _run_recurrence(scaled, preconditioner, shifts, source, weights, z)
        block[:, columns] += z[(degree - 1) % 2]
