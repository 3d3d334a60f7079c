"""Exact complete linkage that never stores the n² distances."""

from algorithms.linkage.complete.rounds import cluster_by_complete_linkage

__all__ = ["cluster_by_complete_linkage"]
