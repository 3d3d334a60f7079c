"""Chebyshev-filtered subspace iteration.

A round filters a block of vectors, then takes the best approximations in its span (Rayleigh-Ritz).
Leading panels that have converged are locked, and take part in neither step. The block starts at
random, and its extra columns are filtered to the same degree as the last requested one. So when
that one has converged, any further copy of its eigenvalue has appeared in the block.
"""

import numpy as np

from algorithms.arrays import Floats, Ints
from algorithms.spectral.block import Block
from algorithms.spectral.chebyshev import PANEL_WIDTH, Damping, filter_block
from algorithms.spectral.diffusion import DiffusionOperator
from algorithms.spectral.eigenpairs import extend_count_over_repeats

RESIDUAL_TOLERANCE = 1e-10
"""The largest residual, as a fraction of the first eigenvalue that is not requested."""
TIED_RESIDUAL_TOLERANCE = 1e-13
"""The same where distances tie, so that the error stays well below linkage's tie tolerance."""
SEPARATION_TOLERANCE = 0.1
"""That eigenvalue's largest residual, as a fraction of its distance from the requested ones."""
MAX_GAIN = 1e6
"""The largest factor by which one float32 filter can reduce a residual."""
MAX_LEAK = 1e5
"""The largest factor by which faster-growing eigenvectors may dominate a filtered column."""
MAX_PRECONDITIONED_GROWTH = 1e6
"""The largest amplification by a preconditioned filter, whose distortion remains as error."""
MAX_DIAGONAL_RATIO = 20
"""The initial cap on diagonal entries, as a multiple of the first bound on the block's values."""
RELAXATION_FACTOR = 4
"""A round that reduces the residuals by less than this factor multiplies that cap by it."""
MIN_RESIDUAL_REDUCTION = 1.5
"""The block is too narrow if a round reduces the last residual by less than this factor."""
WARM_UP_ROUNDS = 3
"""Rounds after which the Ritz values are accurate enough for that test."""
MAX_ROUNDS = 40


class WorkBudget:
    """The work left for filtering, in products of a matrix entry with a panel."""

    def __init__(self, work: float) -> None:
        self.remaining = work

    def charge_work(self, work: float) -> bool:
        """Subtract work from the budget, and return whether any remains."""
        self.remaining -= work
        return self.remaining > 0


def iterate_subspace(block: Block, count: int, budget: WorkBudget) -> tuple[Floats, Floats] | None:
    """Filter and rotate a block until its leading columns converge.

    Args:
        block: The start vectors, which are overwritten.
        count: Number of nonzero eigenpairs.
        budget: Charged for each round.

    Returns:
        The values and vectors of count pairs, their repeats and one approximate further pair. None
        if the block is too narrow for those, or the budget is exhausted.
    """
    operator, values, width = block.operator, block.values, len(block.values)
    # Each Ritz value bounds its eigenvalue from above, so the minimum so far is the best bound.
    bounds = np.full(width, operator.bound_smallest_eigenvalues(width))
    max_diagonal, locked_count, max_error = MAX_DIAGONAL_RATIO * bounds[-1], 1, np.inf
    _apply_initial_filter(block, Damping.from_operator(operator, bounds[-1], max_diagonal))
    for round_number in range(1, MAX_ROUNDS):
        block.rotate_vectors(locked_count)
        errors = np.sqrt(np.einsum("ij,ij->j", block.residuals, block.residuals))
        kept_count = 1 + extend_count_over_repeats(values[1:], count, operator.min_gap)
        if kept_count == width:
            return None
        tolerances = _compute_tolerances(
            values, block.vectors[:, :kept_count], operator.rounding_error
        )
        excess = errors[: kept_count + 1] / tolerances
        bounds = np.minimum(bounds, values)
        if excess.max() <= 1:
            if not block.is_sorted_and_orthonormal(kept_count):
                locked_count = 1
                continue
            # A Ritz value above its earlier minimum shows that an eigenvector was lost.
            increase = (values - bounds)[:kept_count].max()
            is_lost = increase > operator.min_gap + operator.rounding_error
            columns = slice(1, kept_count + 1)
            return None if is_lost else (values[columns], block.vectors[:, columns])
        previous_error, max_error = max_error, errors[:kept_count].max()
        if RELAXATION_FACTOR * max_error > previous_error:
            max_diagonal *= RELAXATION_FACTOR
        damping = Damping.from_operator(operator, bounds[-1], max_diagonal)
        degrees = _choose_degrees(damping, values, errors, excess)
        is_warm = round_number >= WARM_UP_ROUNDS
        if is_warm and _is_block_too_narrow(damping, values, excess, degrees):
            return None
        if not budget.charge_work(_estimate_round_work(operator, width, degrees)):
            return None
        _apply_filter(block, damping, degrees)
        locked_count = max(PANEL_WIDTH * int(np.flatnonzero(degrees)[0]), 1)
    return None


def _apply_initial_filter(block: Block, damping: Damping) -> None:
    """Filter random vectors to the highest degree that keeps them linearly independent."""
    degree = int(np.log(MAX_LEAK) / damping.compute_growth_rates(block.values)[0])
    _apply_filter(block, damping, np.full(len(block.values) // PANEL_WIDTH, degree))


def _apply_filter(block: Block, damping: Damping, degrees: Ints) -> None:
    block.clip_values(damping.cutoff)
    filter_block(block.matrix, block.vectors, block.values, block.residuals, damping, degrees)


def _is_block_too_narrow(damping: Damping, values: Floats, excess: Floats, degrees: Ints) -> bool:
    """Return whether an unconverged value is too close to the cutoff for a plain filter."""
    last = np.flatnonzero(excess > 1)[-1]
    progress = degrees[last // PANEL_WIDTH] * damping.compute_growth_rates(values)[last]
    return damping.preconditioner is None and bool(progress < np.arccosh(MIN_RESIDUAL_REDUCTION))


def _compute_tolerances(values: Floats, vectors: Floats, rounding_error: float) -> Floats:
    """Return the largest accepted residual of each kept pair, and of the next pair."""
    node_count, kept_count = vectors.shape
    # An eigenvector that is antisymmetric on mirror-image branches ties their distances to the rest
    # of the graph. It is zero on that rest, so its median magnitude is about zero.
    medians = np.median(np.abs(vectors[:: node_count // 32 + 1, 1:]), axis=0)
    has_ties = medians.min() < 10 * RESIDUAL_TOLERANCE
    relative = TIED_RESIDUAL_TOLERANCE if has_ties else RESIDUAL_TOLERANCE
    tolerances = np.full(kept_count + 1, max(relative * values[kept_count], rounding_error))
    gap = values[kept_count] - values[kept_count - 1]
    tolerances[-1] = max(tolerances[-1], SEPARATION_TOLERANCE * gap)
    return tolerances


def _choose_degrees(damping: Damping, values: Floats, errors: Floats, excess: Floats) -> Ints:
    """Choose each panel's degree: enough to converge, if the columns then stay independent."""
    rates = np.maximum(damping.compute_growth_rates(values), 1e-12)
    required = np.zeros(len(values))
    gain = np.minimum(10 * excess, MAX_GAIN)
    required[: len(excess)] = np.where(excess > 1, np.log(2 * gain + 1) / rates[: len(excess)], 0)
    required = required.reshape(-1, PANEL_WIDTH).max(axis=1)

    # An eigenvector of smaller value, such as the null vector, leaks into a column in proportion to
    # its residual, and the filter amplifies it more. Rounding errors set a minimum for that leak.
    min_leak = max(1e-7, 10 * MAX_LEAK * damping.rounding_error**2)
    leak = np.clip(errors / damping.cutoff, min_leak, 1)
    max_rates = damping.compute_growth_rates(np.maximum(values - 3 * errors, 0))
    rate_differences = np.maximum(max_rates - rates[PANEL_WIDTH - 1 :: PANEL_WIDTH, None], 1e-12)
    max_degrees = (np.log(MAX_LEAK / leak) / rate_differences).min(axis=1)
    if damping.preconditioner is not None:
        max_degrees = np.minimum(max_degrees, np.log(MAX_PRECONDITIONED_GROWTH) / rates[0])

    last = (len(excess) - 2) // PANEL_WIDTH
    required[last:], max_degrees[last:] = required[last:].max(), max_degrees[last:].min()
    return np.asarray(np.ceil(np.minimum(required, max_degrees)), np.int64)


def _estimate_round_work(operator: DiffusionOperator, width: int, degrees: Ints) -> float:
    node_count = len(operator.null_vector)
    return float(degrees.sum()) * (operator.matrix.nnz + 4 * node_count) + node_count * width**2 / 4
