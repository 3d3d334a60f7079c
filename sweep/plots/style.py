"""Colours, markers and axes formatting for all plots. Nothing here changes rcParams."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

SERIES_COLORS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
"""Okabe and Ito's colour-blind safe palette, without its yellow, which has too little contrast."""
SERIES_MARKERS = "os^DvPX"
"""One for each colour, so that series are distinguishable in greyscale."""
MUTED_COLOR = "#BBBBBB"
MAX_VECTOR_POINTS = 2000
"""An artist with more points is rasterised, which keeps a PDF or SVG small."""
MAX_INNER_LEGEND_ENTRIES = 4
_DISPLAY_NAMES = {
    "beta": "β",
    "epsilon": "ε",
    "eta": "η",
    "modularity": "Modularity",
    "size_cv": "Size CV",
    "cohesion": "Cohesion",
    "coverage": "Coverage",
    "n_modules": "Number of modules",
    "largest_module": "Size of the largest module",
    "ari": "Adjusted Rand index",
    "nmi": "Normalised mutual information",
    "vi": "Variation of information",
}


def get_display_name(column: str) -> str:
    """Return the symbol or full name of a parameter or score, or else the column name."""
    return _DISPLAY_NAMES.get(column, column)


def get_series_style(index: int) -> dict[str, Any]:
    """Return the `color` and `marker` keywords of the series with this index."""
    index %= len(SERIES_COLORS)
    return {"color": SERIES_COLORS[index], "marker": SERIES_MARKERS[index]}


def get_or_create_axes(ax: Axes | None, height_inches: float = 4.2) -> Axes:
    """Return ax or, if it is None, the axes of a new pyplot figure."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(6.8, height_inches), layout="constrained")
    return ax


def add_lower_panel(ax: Axes) -> Axes:
    """Shrink ax to the top of its area, and return new axes below it that share its x axis."""
    if subplot_spec := ax.get_subplotspec():
        rows = subplot_spec.subgridspec(2, 1, height_ratios=[3, 2])
        ax.set_subplotspec(rows[0])
        panel = ax.figure.add_subplot(rows[1], sharex=ax)
    else:
        left, bottom, width, height = ax.get_position().bounds
        ax.set_position((left, bottom + 0.45 * height, width, 0.55 * height))
        panel = ax.figure.add_axes((left, bottom, width, 0.4 * height), sharex=ax)
    ax.tick_params(labelbottom=False)
    return panel


def make_integer_locator() -> MaxNLocator:
    """Return a locator of integer ticks, in steps of 1, 2 or 5 times a power of 10."""
    return MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10])


def add_legend(ax: Axes, *, outside: bool = False, inner_location: str = "best") -> None:
    """Add a legend of the labelled artists, with mathtext disabled.

    Args:
        ax: The axes.
        outside: Put it to the right of the axes, even if it has few entries.
        inner_location: Matplotlib's `loc` for a legend inside the axes.
    """
    handles, texts = ax.get_legend_handles_labels()
    options: dict[str, Any] = {"loc": inner_location}
    if outside or len(texts) > MAX_INNER_LEGEND_ENTRIES:
        options = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        texts = [wrap_text(text, 26) for text in texts]
    for text in ax.legend(handles, texts, fontsize="small", **options).get_texts():
        text.set_parse_math(False)


def label_rows(ax: Axes, names: list[str]) -> None:
    """Label y = 0, 1, ... with names, from top to bottom, with mathtext disabled."""
    ax.set_yticks(range(len(names)), names, parse_math=False, fontsize="small")
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def wrap_text(text: str, width: int) -> str:
    """Wrap text to at most three lines of width characters, with no break around " = "."""
    lines = textwrap.wrap(text.replace(" = ", "\0=\0"), width, max_lines=3, placeholder="…")
    return "\n".join(lines).replace("\0", " ")


def label_axes(ax: Axes, title: str, x_label: str, y_label: str) -> Axes:
    """Set the title and axis labels, hide the top and right spines, and return ax.

    Mathtext is disabled, because the texts may contain user-supplied names with "$".
    """
    title = "\n".join(wrap_text(line, 70) for line in title.splitlines())
    ax.set_title(title, loc="left", fontsize="medium", parse_math=False)
    ax.set_xlabel(x_label, parse_math=False)
    ax.set_ylabel(y_label, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
