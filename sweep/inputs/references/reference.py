"""A reference as it is scored: the groups of a listing that count, cut to the network."""

import copy
import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from algorithms.groups import Groups, build_groups
from algorithms.metrics.overlap import GroupIndex, index_groups
from sweep.config.reference import ReferenceSettings
from sweep.inputs.references.listing import Listing

MIN_PRESENT = 0.5


@dataclass(frozen=True, eq=False)
class Reference:
    """Known groups of the network's proteins. Row i of groups is ids[i], described by titles[i].

    The checksum is the SHA-256 of the file. The digest covers ids, titles and members alone.
    """

    name: str
    groups: Groups
    ids: list[str] = field(repr=False)
    titles: list[str] = field(repr=False)
    index: GroupIndex = field(repr=False)
    digest: str
    checksum: str
    report: dict[str, Any] = field(repr=False)

    def summary(self) -> dict[str, Any]:
        """Return what was read, matched, kept and dropped, ready for JSON."""
        return {"name": self.name, **copy.deepcopy(self.report)}


def make_reference(
    name: str,
    listing: Listing,
    settings: ReferenceSettings,
    *,
    node_count: int,
    isolated: frozenset[int],
    checksum: str,
    report: dict[str, Any],
) -> Reference:
    """Keep the groups that count, and add the reasons for the others to the report."""
    kept, dropped = _select_groups(listing, settings, isolated)
    groups = build_groups(list(kept.values()), node_count)
    ids = [listing.groups[index].id for index in kept]
    titles = [listing.groups[index].title for index in kept]
    content = json.dumps([node_count, ids, titles, groups.indptr.tolist(), groups.indices.tolist()])
    report = report | {"groups": len(kept), "dropped": dict(dropped)}
    if not kept:
        report["warnings"].append(f"{name} has no group left, so all its scores are 0.")
    elif (large := dropped[_describe_max_size(settings)]) > len(kept):
        report["warnings"].append(f"{large:,} groups are too large. Raise max_size to keep them.")
    digest = hashlib.sha256(content.encode()).hexdigest()
    return Reference(name, groups, ids, titles, index_groups(groups), digest, checksum, report)


def _select_groups(
    listing: Listing, settings: ReferenceSettings, isolated: frozenset[int]
) -> tuple[dict[int, frozenset[int]], Counter[str]]:
    """Return the nodes of each group that counts, by its index, and count the others by reason.

    A complex must be distinct and mostly present. A GO term need be neither: it describes
    whichever of its proteins are there.
    """
    is_complex, matches = listing.annotated_genes is None, listing.matches
    present = MIN_PRESENT * is_complex if settings.min_present is None else settings.min_present
    kept: dict[int, frozenset[int]] = {}
    dropped: Counter[str] = Counter()
    seen = set()
    for index, group in enumerate(listing.groups):
        matched = frozenset(matches.get_nodes(group.members))
        nodes = matched - isolated
        missing = len(set(group.members).difference(matches.node)) if present else 0
        missing += len(matched) - len(nodes)
        if len(nodes) < settings.min_size:
            dropped[f"fewer than {settings.min_size} proteins in the network"] += 1
        elif len(nodes) > settings.max_size:
            dropped[_describe_max_size(settings)] += 1
        elif len(nodes) / (len(nodes) + missing) < present:
            dropped[f"under {present:.0%} of its proteins in the network"] += 1
        elif is_complex and nodes in seen:
            dropped["same proteins as an earlier group"] += 1
        else:
            kept[index] = nodes
            seen.add(nodes)
    return kept, dropped


def _describe_max_size(settings: ReferenceSettings) -> str:
    return f"more than {settings.max_size} proteins in the network"
