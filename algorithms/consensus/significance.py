"""q-values from the modules of a network against those of its null graphs.

A module's E-value is the number of modules of its size class, with at least its statistic, that one
null graph is expected to give. The false discovery rate at a threshold is an E-value over the
number of modules that pass.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.arrays import Floats, Ints, Ints32

SIZE_CLASS_STARTS = (4, 5, 7, 11, 21, 51, 101, 201)
"""The classes are: up to 3, 4, 5-6, 7-10, 11-20, 21-50, 51-100, 101-200, and above 200."""
TAIL_COUNT = 10
"""The largest null statistics of a class, to which an exponential tail is fitted."""


class Evidence(NamedTuple):
    """The selected modules of one graph."""

    sizes: Ints32
    statistics: Floats
    novelty: Floats


def compute_q_values(target: Evidence, nulls: Sequence[Evidence]) -> Floats:
    """Return the least false discovery rate at which each of target's modules is kept.

    It is the larger of two estimates: within the module's size class, and over all classes. The
    first keeps a class of strong modules from admitting false ones to another. The second keeps a
    network without structure from having one chance of a false module for each class. A module
    counts as a discovery by its novelty, since variants of one module are not independent.

    Args:
        target: The network's modules.
        nulls: Those of each null graph. There must be at least one.
    """
    null_sizes, null_statistics, _ = map(np.concatenate, zip(*nulls, strict=True))
    classes, null_classes = (np.digitize(s, SIZE_CLASS_STARTS) for s in (target.sizes, null_sizes))
    e_values, q_values = np.zeros((2, len(classes)))
    present_classes = np.unique(classes)
    for size_class in present_classes:
        rows = classes == size_class
        sample = _select_null_sample(null_statistics, np.abs(null_classes - size_class))
        e_values[rows] = _count_exceedances(target.statistics[rows], sample) / len(nulls)
        q_values[rows] = _convert_to_q_values(e_values[rows], target.novelty[rows])
    pooled = _convert_to_q_values(len(present_classes) * e_values, target.novelty)
    return np.maximum(q_values, pooled).clip(max=1)


def _select_null_sample(statistics: Floats, class_distances: Ints) -> Floats:
    """Return the sorted statistics of a class, with the nearest classes' if it has too few."""
    max_distance = np.sort(class_distances)[: TAIL_COUNT + 1].max(initial=0)
    sample = np.sort(statistics[class_distances <= max_distance])
    return np.pad(sample, (max(TAIL_COUNT + 1 - len(sample), 0), 0))


def _count_exceedances(values: Floats, sample: Floats) -> Floats:
    """Return the expected number of a new sample's items at or above each value.

    Counting alone would give 0 just above the largest item. So the excesses of the top TAIL_COUNT
    items are taken as exponential. Integrating out their unknown mean gives a Lomax tail.
    """
    threshold = sample[-TAIL_COUNT - 1]
    total_excess = (sample[-TAIL_COUNT:] - threshold).sum()
    counts = (len(sample) - np.searchsorted(sample, values)).astype(np.float64)
    in_tail = values > threshold
    if not total_excess:  # without a spread there is no tail to fit
        return np.maximum(counts, 1)
    ratio = total_excess / (total_excess + values[in_tail] - threshold)
    counts[in_tail] = np.maximum(counts[in_tail], (TAIL_COUNT + 1) * ratio**TAIL_COUNT)
    return counts


def _convert_to_q_values(e_values: Floats, weights: Floats) -> Floats:
    """Return the minimum, over each item's E and all larger, of E / the weight at or below E."""
    order = e_values.argsort(kind="stable")
    rates = e_values[order] / weights[order].cumsum()
    q_values = np.empty_like(rates)
    q_values[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return q_values
