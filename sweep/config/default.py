"""The default study, which runs when a study names no method."""

from typing import NamedTuple

from sweep.config.recipes import find_recipe
from sweep.config.robustness import RobustnessSettings
from sweep.config.study import MethodEntry, Study

MAX_FINE_GRID_NODE_COUNT = 10_000
"""ADMSC's time grows as the square of the nodes, so a larger network gets the coarse grid."""


class _Grid(NamedTuple):
    beta: list[float]
    k: list[int]
    """Sparser as k grows, since scores then change slowly and trials cost more."""
    replicates: int


_FINE_GRID = _Grid(
    [1.0, 1.2, 1.4, 1.6, 1.8], [*range(2, 13), 14, 16, 18, 20, 24, 28, 32, 40, 50, 60], 5
)
_COARSE_GRID = _Grid([1.0, 1.4, 1.8], [4, 8, 12, 20, 32], 3)


def add_default_methods(study: Study, node_count: int) -> Study:
    """Add the multiscale recipe, an ADMSC sweep, and a robustness test of each method's best."""
    recipe = Study.read(find_recipe("multiscale"))
    assert recipe.consensus
    grid = _FINE_GRID if node_count <= MAX_FINE_GRID_NODE_COUNT else _COARSE_GRID
    admsc = {
        "name": "admsc",
        "beta": grid.beta,
        "k": [k for k in grid.k if k <= node_count],
        "refine": [False, True],
        "balance": 0.05,
    }
    robustness = RobustnessSettings(fraction=(0.05, 0.2), replicates=grid.replicates, null=True)
    overrides = study.consensus.model_dump(exclude_unset=True) if study.consensus else {}
    update = {
        "methods": (MethodEntry.parse(admsc), *recipe.methods),
        "robustness": study.robustness or robustness,
        "consensus": recipe.consensus.model_copy(update={"methods": ("leiden",)} | overrides),
    }
    return study.model_copy(update=update)
