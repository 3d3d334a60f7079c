"""The eigensolver's result and error types, and the rule for repeated eigenvalues."""

from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats


class ConvergenceError(ArithmeticError):
    """The eigenvectors cannot be computed to the accuracy that clustering needs."""


class Eigenpairs(NamedTuple):
    """The smallest eigenpairs of a connected graph. Every eigenspace is complete."""

    values: Floats
    """In increasing order. The first is exactly 0."""
    vectors: Floats
    """Orthonormal columns. The first is D^(β/2) 1, normalised."""
    min_gap: float
    """Eigenvalues closer than this are one repeated eigenvalue."""

    def get_leading_vectors(self, count: int) -> Floats:
        """Return the first count vectors, and the rest of the last one's eigenspace."""
        return self.vectors[:, : extend_count_over_repeats(self.values, count, self.min_gap)]


def extend_count_over_repeats(values: Floats, count: int, min_gap: float) -> int:
    """Increase a count of eigenvalues until it splits no repeated eigenvalue.

    Args:
        values: Eigenvalues in increasing order.
        count: Minimum number of them.
        min_gap: Eigenvalues closer than this are equal.

    Returns:
        The increased count, which is at most len(values).
    """
    boundaries = np.flatnonzero(np.diff(values[count - 1 :]) >= min_gap)
    return count + int(boundaries[0]) if len(boundaries) else len(values)
