import numpy as np
import pytest
from scipy.spatial.distance import cdist

from algorithms.clustering import shc
from tests.sweep.studies import run_study


def test_ladder_raises_epsilon_from_neighbour_distances_until_one_module_remains():
    entry = {"name": "shc", "epsilon": {"low": 1e-9, "high": 9}}
    results = run_study(entry, search={"sampler": "ladder", "trials": 9999, "batch": 1})
    ((_, points),) = shc.embed_graph(results.graph, eta=0.5, dimensions=3).iter_points(3)
    distances, trials = np.sort(cdist(points, points))[:, 1:], results.trials
    start = distances[:, :3].mean()
    step = distances[:, :4].mean() - start
    assert trials["epsilon"].tolist() == pytest.approx(start + step * np.arange(len(trials)))
    assert (trials["n_modules"] == 1).tolist() == [False] * (len(trials) - 1) + [True]
