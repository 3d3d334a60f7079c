"""Groups as a file lists them, before they are cut to the network."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from sweep.errors import InputError, describe_unknown
from sweep.inputs.references.matching import Matches

MAX_CELLS = 20_000_000


class ListedGroup(NamedTuple):
    """One group, with the ids of its members."""

    id: str
    title: str
    members: Collection[str]


@dataclass
class Listing:
    """The groups of a file, or of one GO aspect of it, and what its reader has to report."""

    format: str
    groups: list[ListedGroup]
    matches: Matches
    aspect: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    species: str | None = None
    dropped_rows: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    annotated_genes: set[str] | None = None
    """For GO annotations, all genes of the file. None for other groups."""

    def collect_ids(self) -> set[str]:
        """Return the distinct ids whose matching is reported."""
        return self.annotated_genes or {name for group in self.groups for name in group.members}


def check_size(origin: str, cell_count: int) -> None:
    """Raise InputError if cell_count is above MAX_CELLS."""
    if cell_count > MAX_CELLS:
        raise InputError(
            f"{origin} holds more than the limit of {MAX_CELLS:,} cells. "
            "Filter it first, for instance to one species."
        )


def normalize_species(species: int | str) -> str:
    """Return a species without case and prefix. Of "taxon:1|taxon:2", the first is the gene's."""
    return str(species).lower().partition("|")[0].rpartition(":")[2]


def find_species(origin: str, requested: int | str, known: Collection[str]) -> str:
    """Return the requested species as the file spells it. Raises InputError if it has none."""
    for species in known:
        if normalize_species(species) == normalize_species(requested):
            return species
    raise InputError(f"{origin}: {describe_unknown('species', requested, known)}")
