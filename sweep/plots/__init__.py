"""The figures of a study. Importing this package imports Matplotlib."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate

from matplotlib.axes import Axes

from sweep.plots.comparison import plot_methods, plot_pareto_front, plot_robustness, plot_search
from sweep.plots.parameters import plot_against_beta, plot_against_k, plot_landscape
from sweep.plots.partition import plot_adjacency, plot_enrichment, plot_module_sizes
from sweep.plots.spectrum import plot_degrees, plot_diffusion_map, plot_eigenvalues
from sweep.results.snapshot import Snapshot


def _make_method[**P](
    function: Callable[Concatenate[Snapshot, P], Axes],
) -> Callable[Concatenate[Plots, P], Axes]:
    """Wrap a plot function as a method that passes the snapshot, with the same docstring."""

    @wraps(function)
    def call_function(plots: Plots, /, *args: P.args, **kwargs: P.kwargs) -> Axes:
        return function(plots.snapshot, *args, **kwargs)

    return call_function


class Plots:
    """`results.plot`. Each method draws on `ax`, or on a new pyplot figure, and returns the axes.

    If the study has no data for a plot, its method raises InputError before it draws anything.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    landscape = _make_method(plot_landscape)
    against_k = _make_method(plot_against_k)
    against_beta = _make_method(plot_against_beta)
    degrees = _make_method(plot_degrees)
    eigenvalues = _make_method(plot_eigenvalues)
    diffusion_map = _make_method(plot_diffusion_map)
    sizes = _make_method(plot_module_sizes)
    adjacency = _make_method(plot_adjacency)
    enrichment = _make_method(plot_enrichment)
    robustness = _make_method(plot_robustness)
    methods = _make_method(plot_methods)
    search = _make_method(plot_search)
    pareto = _make_method(plot_pareto_front)
