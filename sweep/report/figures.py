"""The report's figures, as embedded images."""

import base64
import io
from typing import NamedTuple

from matplotlib.figure import Figure

from sweep.errors import InputError
from sweep.plots import Plots
from sweep.results.snapshot import Snapshot

_FIGURE_SIZE_INCHES = 6.8, 4.8
_FIGURE_DPI = 150
_CAPTIONS = {
    "methods": "Each method at its best parameters.",
    "pareto": "The trials that no other beats in one score without losing in another.",
    "robustness": "Agreement with the unperturbed modules as edges are perturbed.",
    "sizes": "The sizes of the best partition's modules.",
    "adjacency": "The network, ordered by the best partition. Modules are blocks on the diagonal.",
    "enrichment": "The reference groups that the best partition's modules are most enriched for.",
    "search": "The progress of the search.",
    "landscape": "The score at each β and k.",
    "against_k": "Modularity and the spread of module sizes against k.",
    "against_beta": "The best score at each β.",
    "eigenvalues": "The smallest eigenvalues. A gap suggests a natural number of modules.",
    "diffusion_map": "The first two dimensions that ADMSC clusters, with its best trial's modules.",
}
"""By method of `Plots`, in the order of the report."""


class EmbeddedFigure(NamedTuple):
    """A plot as PNG, whose size, unlike that of SVG, does not grow with the number of trials."""

    plot_name: str
    caption: str
    png_base64: str


def draw_figures(snapshot: Snapshot) -> list[EmbeddedFigure]:
    """Draw each plot in `_CAPTIONS`, skipping those that the study has no data for."""
    plots, figures = Plots(snapshot), []
    for name, caption in _CAPTIONS.items():
        figure = Figure(_FIGURE_SIZE_INCHES, _FIGURE_DPI, layout="constrained")
        try:
            getattr(plots, name)(ax=figure.add_subplot())
        except InputError:
            continue
        figure.savefig(png := io.BytesIO(), format="png")
        figures.append(EmbeddedFigure(name, caption, base64.b64encode(png.getvalue()).decode()))
    return figures
