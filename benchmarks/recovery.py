"""How many known groups a set of modules recovers, by the protocols that peers were run under."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from algorithms.groups import build_groups, compute_group_sizes
from sweep.config.reference import ReferenceSettings
from sweep.inputs.references import load_references

MIN_SIZE = 4
MIN_JACCARD = 0.4
LARGE_TERM_SIZE = 50
EWCA_MIN_AFFINITY = 0.2


def load_terms(names, **settings):
    """Return a reference's distinct groups of MIN_SIZE or more; of GO, without function terms."""
    references = load_references("terms", ReferenceSettings(min_size=MIN_SIZE, **settings), names)
    distinct = {
        tuple(nodes)
        for reference in references
        if reference.name != "terms_mf"
        for nodes in np.split(reference.groups.indices, reference.groups.indptr[1:-1])
    }
    return build_groups(sorted(distinct), len(names))


def compute_jaccard_matrix(modules, terms):
    shared = (modules @ terms.T).tocoo()
    union = compute_group_sizes(modules)[shared.row] + compute_group_sizes(terms)[shared.col]
    return csr_array((shared.data / (union - shared.data), shared.coords), shape=shared.shape)


def score_recovery(modules, terms, limit=None):
    """Score the first `limit` modules of MIN_SIZE or more proteins.

    Returns:
        Their number, the terms that they match one to one, and the large terms' mean best Jaccard
        index.
    """
    modules = modules[np.flatnonzero(compute_group_sizes(modules) >= MIN_SIZE)[:limit]]
    jaccard = compute_jaccard_matrix(modules, terms)
    matched_count = (maximum_bipartite_matching(jaccard >= MIN_JACCARD) >= 0).sum()
    best = jaccard.max(axis=0).toarray()[compute_group_sizes(terms) >= LARGE_TERM_SIZE]
    return modules.shape[0], matched_count, best.mean()


def compute_ewca_f(modules, complexes):
    """Return F as Wang, Liu and Wang (2019) do, for sets of names that are not cut to a network."""
    affinity = np.array([[len(m & c) ** 2 / len(m) / len(c) for c in complexes] for m in modules])
    precision, recall = ((affinity >= EWCA_MIN_AFFINITY).any(axis=axis).mean() for axis in (1, 0))
    return 2 * precision * recall / (precision + recall)
