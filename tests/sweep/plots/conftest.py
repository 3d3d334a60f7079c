import warnings
from itertools import combinations

import pytest

from tests.sweep.plots.helpers import INVALID_MATHTEXT, create_axes
from tests.sweep.studies import STRIPES, run_study


@pytest.fixture(autouse=True)
def _raise_user_warnings():
    """Matplotlib reports a collapsed layout or a missing glyph only as a UserWarning."""
    with warnings.catch_warnings(action="error", category=UserWarning):
        yield


@pytest.fixture
def ax():
    return create_axes()


@pytest.fixture(scope="session")
def grid_results(tmp_path_factory):
    """Several methods and variants, with perturbed, null and failed trials."""
    variants = {"linkage": ["complete", "kmeans"], "refine": [False, True]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BROKEN_STRIPES", "3")
        return run_study(
            {"name": "admsc", "beta": [1.0, 1.4, 1.8], "k": range(2, 9), **variants},
            {"name": "leiden"},
            {"name": STRIPES, "stripes": [2, 3]},
            robustness={
                "perturbation": ["replace", "remove"],
                "fraction": [0.1, 0.3],
                "replicates": 3,
                "null": True,
            },
            out=tmp_path_factory.mktemp("grid"),
        )


@pytest.fixture(scope="session")
def search_results(tmp_path_factory):
    """A constrained random search on a ring of cliques, which are also the reference groups."""
    directory = tmp_path_factory.mktemp("search")
    cliques = [[f"c{c}p{i}" for i in range(5 + c)] for c in range(5)]
    edges = [pair for clique in cliques for pair in combinations(clique, 2)]
    edges += [(cliques[c - 1][0], cliques[c][1]) for c in range(5)]
    (directory / "ring.tsv").write_text("\n".join(map("\t".join, edges)))
    lines = ["\t".join([f"{INVALID_MATHTEXT}{c}", "", *clique]) for c, clique in enumerate(cliques)]
    (directory / "known.gmt").write_text("\n".join(lines))
    (directory / "partial.gmt").write_text("\t".join(["id", "x" * 50, *cliques[4][:-1]]))
    return run_study(
        {"name": "admsc", "beta": {"low": 1, "high": 2}, "k": {"low": 2, "high": 12}},
        network=directory / "ring.tsv",
        references={name: {"path": directory / f"{name}.gmt"} for name in ("known", "partial")},
        search={"sampler": "random", "trials": 25, "constraints": {"n_modules": {"min": 7}}},
        out=directory / "out",
    )
