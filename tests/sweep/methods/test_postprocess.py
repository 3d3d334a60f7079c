import numpy as np

import sweep
from tests.sweep.studies import run_study


class NeighborParameters(sweep.Parameters):
    k: int = 7


def test_max_size_splits_only_oversized_modules():
    unlimited, limited = (sweep.cluster(None, k=3, synthetic={}, max_size=m) for m in (None, 300))
    assert unlimited.value_counts().max() > 300 >= limited.value_counts().max()
    assert (unlimited.groupby(limited).nunique() == 1).all()
    is_small = unlimited.map(unlimited.value_counts()) <= 300
    assert limited[is_small].nunique() == unlimited[is_small].nunique() > 0


def test_max_size_passes_undeclared_k_unchanged(barbell_file):
    received = []

    def split_in_two(graph, _, *, k):
        received.append(k)
        return np.arange(graph.shape[0]) % 2

    method = sweep.Method("knn", NeighborParameters, cluster=split_in_two, version="1")
    sweep.cluster(barbell_file, method, max_size=2)
    assert len(received) > 1
    assert set(received) == {7}


def test_max_size_overrides_declared_module_count_under_another_trial_id(barbell_file):
    def split_in_k(graph, _, *, k):
        return np.arange(graph.shape[0]) % k

    methods = (
        sweep.Method("mine", NeighborParameters, cluster=split_in_k, version="1", module_count=name)
        for name in (None, "k")
    )
    undeclared, declared = (
        run_study({"name": m, "k": 1, "max_size": 3}, network=barbell_file).best() for m in methods
    )
    assert (undeclared["n_modules"], declared["n_modules"]) == (4, 3)
