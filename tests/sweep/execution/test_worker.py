import pytest

import sweep
from tests.sweep.processes import run_python
from tests.sweep.studies import SMALL_NETWORK, get_run_counts, read_all_labels, run_study
from tests.sweep.user_methods import make_igraph_entries


def test_run_fails_a_trial_whose_labels_have_the_wrong_shape():
    method = sweep.Method("mine", sweep.Parameters, cluster=lambda graph, _: [0.5, 1])
    assert "one integer for each of the 300 nodes" in run_study({"name": method}).trials["error"][0]


@pytest.mark.parametrize("thread_safe", [False, True])
def test_seeded_igraph_gives_equal_labels_in_threads(thread_safe):
    entries = make_igraph_entries(thread_safe)
    results = run_study(*entries, workers=3)
    assert get_run_counts(results) == (24, 0, 0)
    assert read_all_labels(results) == read_all_labels(run_study(*entries, out="serial", workers=1))
    for entry in entries[::2]:
        rows = results.trials.query(f"method == '{entry['name'].name}' and repeat == 0")
        expected = results.modules(rows["trial_id"].item())
        assert sweep.cluster(None, entry["name"], **SMALL_NETWORK).equals(expected)


def test_igraph_is_imported_only_by_the_method_that_uses_it():
    code = """
        import random, sys
        import sweep

        def cluster_without_igraph(graph, _):
            return graph.indptr[1:] % 2

        def cluster(graph, _, *, seed):
            random.seed(seed)
            import igraph
            return igraph.Graph.Erdos_Renyi(graph.shape[0], m=graph.shape[0]).degree()

        def compute_labels(function, directory):
            method = sweep.Method("mine", sweep.Parameters, cluster=function)
            study = sweep.Study(network={"synthetic": {"nodes": 300}}, methods=[{"name": method}])
            return sweep.run(study, directory, backend="local", progress=False).modules().tolist()

        compute_labels(cluster_without_igraph, "a")
        print("igraph" in sys.modules, compute_labels(cluster, "b") == compute_labels(cluster, "c"))
    """
    assert run_python(code).split() == ["False", "True"]
