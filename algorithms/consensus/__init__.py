"""A ranked hierarchy of modules with q-values, from the partitions of many trials.

`select_modules` runs the same steps on a network and on each of its null graphs: `candidates`,
their `support` and `statistics`, and `selection`. `build_consensus` then compares the results, by
`significance`, and arranges the kept modules in a `hierarchy`.
"""

from algorithms.consensus.pipeline import (
    Consensus,
    Criteria,
    Selection,
    build_consensus,
    select_modules,
)
from algorithms.consensus.significance import Evidence
from algorithms.consensus.support import Replicates

__all__ = [
    "Consensus",
    "Criteria",
    "Evidence",
    "Replicates",
    "Selection",
    "build_consensus",
    "select_modules",
]
