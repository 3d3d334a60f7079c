"""Counting and choosing the species of a database's rows."""

import numpy as np
from numpy.typing import NDArray

from algorithms.arrays import Mask
from sweep.errors import InputError
from sweep.inputs.network import RawEdges, format_examples
from sweep.inputs.vocabulary import MISSING_NAMES


def select_species(
    raw: RawEdges,
    taxa: list[str],
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    requested: int | str,
    keep: Mask,
) -> None:
    """Report the rows of each taxon, and clear from keep those with a protein of another.

    first and second index the taxa of each row's proteins. "main" is the taxon with the most rows.
    """
    rows = np.bincount(first, minlength=len(taxa))
    rows += np.bincount(second[first != second], minlength=len(taxa))
    ranked = sorted(zip(taxa, rows.tolist(), strict=True), key=lambda item: (-item[1], item[0]))
    seen = raw.report.species = {taxon: count for taxon, count in ranked if taxon}
    if requested == "all" or (requested == "main" and not seen):
        if len(seen) > 1:
            _warn_of_shared_names(raw, first, second, keep)
        return
    taxon = next(iter(seen)) if requested == "main" else str(requested)
    if taxon not in seen:
        raise InputError(
            f"{raw.origin} has no row of species = {requested}. "
            f"Give one of its taxon ids: {format_examples(list(seen)) or 'it has none'}."
        )
    raw.report.species_kept = taxon
    inside, other_inside = first == taxa.index(taxon), second == taxa.index(taxon)
    raw.report.reject_rows("cross_species", inside != other_inside, keep)
    raw.report.reject_rows("other_species", ~inside, keep)


def _warn_of_shared_names(
    raw: RawEdges, first: NDArray[np.int32], second: NDArray[np.int32], keep: Mask
) -> None:
    nodes = np.concatenate([raw.source[keep], raw.target[keep]])
    taxa = np.concatenate([first[keep], second[keep]])
    one_taxon = np.zeros(len(raw.names), np.int32)
    one_taxon[nodes] = taxa
    shared = {raw.names[node] for node in np.unique(nodes[one_taxon[nodes] != taxa])}
    if shared := shared - MISSING_NAMES:
        raw.report.warnings.append(
            f"Proteins of different species share a name, and become one node: "
            f"{format_examples(sorted(shared))}. Set species, or choose other ids."
        )
