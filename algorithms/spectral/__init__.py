"""The smallest eigenpairs of a graph's diffusion operator, D^(-β/2) (D - A) D^(-β/2)."""

from algorithms.spectral.eigenpairs import ConvergenceError, Eigenpairs
from algorithms.spectral.solver import compute_smallest_eigenpairs

__all__ = ["ConvergenceError", "Eigenpairs", "compute_smallest_eigenpairs"]
