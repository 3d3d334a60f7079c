"""A block of vectors, and the best approximations to eigenpairs in its span (Rayleigh-Ritz)."""

import numpy as np

from algorithms import simd
from algorithms.arrays import Floats
from algorithms.spectral.chebyshev import PANEL_WIDTH, CsrMatrix, compute_shifted_product
from algorithms.spectral.diffusion import DiffusionOperator

MAX_CONDITION = 1e7
"""Whitening loses orthogonality by rounding error times the square of this."""
ORTHONORMALITY_TOLERANCE = 1e-12


class Block:
    """Vectors x, with values θ and residuals S x - θ x. The first is the exact null vector."""

    def __init__(self, operator: DiffusionOperator, width: int) -> None:
        """Start with random vectors. `rotate_vectors` or `clip_values` sets their values."""
        shape = len(operator.null_vector), width
        self.operator, self.matrix = operator, CsrMatrix.from_matrix(operator.matrix)
        self.vectors, self.residuals = (
            simd.allocate_aligned_zeros(shape, np.float64) for _ in range(2)
        )
        np.random.default_rng(0).random(out=self.vectors)
        self.vectors -= 0.5
        self.vectors[:, 0] = operator.null_vector
        self.values = np.append(0, np.full(width - 1, np.inf))

    def rotate_vectors(self, locked_count: int) -> None:
        """Turn the columns from locked_count on into Ritz vectors orthogonal to the earlier ones.

        Locked columns count as orthonormal eigenvectors, so small matrices can project them out.
        """
        active, scratch = self.vectors[:, locked_count:], self.residuals[:, locked_count:]
        overlap = self.vectors[:, :locked_count].T @ active
        whitening = _compute_whitening(active.T @ active, overlap)
        if whitening is None:
            active[:] = np.linalg.qr(self.vectors).Q[:, locked_count:]
            overlap, whitening = np.zeros_like(overlap), np.eye(active.shape[1])
        self._set_values(locked_count, 0.0)
        projected = active.T @ scratch - overlap.T * self.values[:locked_count] @ overlap
        values, rotation = np.linalg.eigh(whitening.T @ projected @ whitening)
        rotation = whitening @ rotation
        active[:] = np.matmul(self.vectors, np.vstack([-overlap @ rotation, rotation]), out=scratch)
        self._set_values(locked_count, values)

    def clip_values(self, max_value: float) -> None:
        """Reduce the values that exceed max_value to it."""
        if len(above := np.flatnonzero(self.values > max_value)):
            self._set_values(above[0], np.minimum(self.values[above[0] :], max_value))

    def is_sorted_and_orthonormal(self, count: int) -> bool:
        """Return whether the values are sorted and the first count vectors are orthonormal.

        Locking can break the order, and an ill-conditioned block the orthonormality.
        """
        leading = self.vectors[:, :count]
        error = np.abs(leading.T @ leading - np.eye(count)).max()
        return bool(error < ORTHONORMALITY_TOLERANCE and np.diff(self.values[1:]).min() >= 0)

    def _set_values(self, first: int, values: Floats | float) -> None:
        self.values[first:] = values
        panel = int(first) // PANEL_WIDTH
        compute_shifted_product(self.matrix, self.vectors, self.values[None], panel, self.residuals)
        self.residuals[:, 0] = 0  # otherwise filters would change the null vector


def _compute_whitening(gram: Floats, overlap: Floats) -> Floats | None:
    """Return W with W' (gram - overlap' overlap) W = I, unless the columns are nearly dependent."""
    try:
        whitening = np.linalg.inv(np.linalg.cholesky(gram - overlap.T @ overlap)).T
    except np.linalg.LinAlgError:
        return None
    condition = np.abs(whitening * np.sqrt(gram.diagonal())[:, None]).max()
    return whitening if condition < MAX_CONDITION else None
