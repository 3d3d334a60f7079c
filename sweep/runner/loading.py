"""Loading a study's network and references, with their summaries logged and warnings issued."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from sweep.config.study import Study
from sweep.errors import InputError, warn
from sweep.inputs import Network, load_network
from sweep.inputs.references import load_references
from sweep.scores import Scorer

logger = logging.getLogger(__name__)


def load_study_network(study: Study, source: Any) -> Network:
    """Load source, a graph object, or for None the study's own network. Raises InputError."""
    network = load_network(study.network, source)
    summary = network.summary()
    logger.info(f"{network.origin}: {summary['nodes']:,} proteins, {summary['edges']:,} edges.")
    _log_dropped_counts(summary)
    for message in summary["warnings"]:
        warn(message)
    return network


def load_scorer(study: Study, network: Network) -> Scorer:
    """Load the study's references, matched to network, into a scorer. Raises InputError."""
    isolated = frozenset(np.flatnonzero(np.diff(network.graph.indptr) == 0).tolist())
    aliases = study.network.aliases
    references = [
        reference
        for name, settings in study.references.items()
        for reference in load_references(name, settings, network.names, aliases, isolated)
    ]
    names = [reference.name for reference in references]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two references give the columns {name}_*. Rename one.")
    log_group_summaries({reference.name: reference.summary() for reference in references})
    return Scorer(study.scores.rho, tuple(references))


def log_group_summaries(summaries: Mapping[str, Mapping[str, Any]]) -> None:
    """Log how much of each reference, or file of modules, matched, and issue their warnings."""
    for name, summary in summaries.items():
        matched_count, id_count = summary["matched"], summary["proteins"]
        logger.info(
            f"{name}: {summary['groups']:,} groups; {matched_count:,} of {id_count:,} ids matched "
            f"({matched_count / max(id_count, 1):.0%})."
        )
        _log_dropped_counts(summary)
    # The aspects of one GAF file share their warnings.
    for message in dict.fromkeys(m for summary in summaries.values() for m in summary["warnings"]):
        warn(message)


def _log_dropped_counts(summary: Mapping[str, Any]) -> None:
    counts = [f"{reason.replace('_', ' ')}: {n:,}" for reason, n in summary["dropped"].items() if n]
    if counts:
        logger.info(f"Dropped: {'; '.join(counts)}.")
