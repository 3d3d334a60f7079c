"""Plots are tested through the data of their Matplotlib artists."""

import io

from matplotlib.figure import Figure

INVALID_MATHTEXT = r"$\nonsense{$"
DEFAULT_VARIANT = {"linkage": "complete", "refine": False}


def create_axes():
    return Figure(layout="constrained").subplots()


def get_line_data(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def render_figure(ax):
    """Draw the figure, which raises if a text is parsed as mathtext and is invalid."""
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)


def select_default_variant(results):
    trials = results.top(None).query("linkage == 'complete' and not refine")
    return trials.sort_values(["beta", "k"])
