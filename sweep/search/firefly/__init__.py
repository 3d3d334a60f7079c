"""The firefly algorithm as an Optuna sampler."""

from sweep.search.firefly.sampler import FireflySampler

__all__ = ["FireflySampler"]
