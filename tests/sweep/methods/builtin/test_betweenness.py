import re

import pytest

from sweep.errors import InputError
from sweep.methods.builtin.betweenness import BETWEENNESS
from tests.graphs import load_yeast, make_grid, make_path, make_scale_free, make_union


def test_check_accepts_graph_without_edges():
    assert BETWEENNESS.check(make_union(make_path(1), make_path(1)), k=None, samples=None) is None


@pytest.mark.parametrize("samples", [None, 5999])
def test_check_rejects_long_run_and_suggests_valid_samples(samples):
    graph = make_scale_free(6000, links=8)
    with pytest.raises(InputError, match=r"about \d+ hours") as error:
        BETWEENNESS.check(graph, k=None, samples=samples)
    *_, feasible, forced = map(int, re.findall(r"samples = (\d+)", str(error.value)))
    assert (feasible, forced) == (256, 6000)
    BETWEENNESS.check(graph, k=None, samples=feasible)
    BETWEENNESS.check(graph, k=None, samples=forced)


def test_check_suggests_other_methods_if_sampling_is_too_slow():
    with pytest.raises(InputError, match="leiden or newman"):
        BETWEENNESS.check(make_grid(500, 500), k=None, samples=32)


def test_check_rejects_exact_method_on_yeast(data):
    with pytest.raises(InputError, match=r"samples = 256 .* samples = 4875"):
        BETWEENNESS.check(load_yeast(data), k=None, samples=None)
