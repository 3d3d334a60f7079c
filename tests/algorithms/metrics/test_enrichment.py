import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control, hypergeom

from algorithms.groups import build_groups
from algorithms.metrics.enrichment import compute_enrichment
from algorithms.metrics.overlap import index_groups

set_lists = st.lists(st.sets(st.integers(0, 19), min_size=1), min_size=1, max_size=6)


def run_enrichment(modules, groups, node_count=20):
    return compute_enrichment(
        build_groups(modules, node_count), index_groups(build_groups(groups, node_count))
    )


def test_enrichment_gives_expected_values_for_module_inside_group():
    result = run_enrichment([range(4)], [range(5), range(10, 15)])
    assert (result.group.tolist(), result.overlap.tolist(), result.fold.tolist()) == ([0], [4], [4])
    assert result.p == pytest.approx([5 / 4845])
    assert result.fdr == pytest.approx([10 / 4845])


@given(set_lists, set_lists)
def test_enrichment_p_and_fdr_match_scipy(modules, groups):
    shared = np.array([[len(m & g) for g in groups] for m in modules])
    p = hypergeom.sf(shared - 1, 20, [len(g) for g in groups], [[len(m)] for m in modules])
    fdr = false_discovery_control(p.clip(0, 1), axis=None).reshape(p.shape)
    result = run_enrichment(modules, groups)
    index = result.module, result.group
    assert len(result.p) == np.count_nonzero(shared)
    assert result.p == pytest.approx(p[index])
    assert result.fdr == pytest.approx(fdr[index])
    rows = list(zip(result.module, result.p, strict=True))
    assert rows == sorted(rows)


def test_enrichment_keeps_relative_precision_of_tiny_p():
    result = run_enrichment([range(150)], [range(70, 170)], 20_000)
    assert result.p == pytest.approx([hypergeom.sf(79, 20_000, 100, 150)], rel=1e-8, abs=0)


def test_enrichment_without_modules_is_empty():
    assert len(run_enrichment([], [range(3)]).fdr) == 0
