"""Finding the network's protein for each id of a file. An id that could mean two means none."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sweep.errors import InputError
from sweep.inputs.network import format_examples
from sweep.inputs.references.aliases import (
    make_canonical_key,
    make_loose_key,
    read_aliases,
    translate_ids,
)

EXACT, LOOSE, CANONICAL, ALIAS = "exact", "case or prefix", "isoform or version", "alias"
EXAMPLE_COUNT = 5
MIN_MATCHED_SHARE = 0.05
WARNING_MATCHED_SHARE = 0.5


@dataclass
class Matches:
    """The node of each matched id and how it was found, and the ids that fit several nodes."""

    node: dict[str, int] = field(default_factory=dict)
    how: dict[str, str] = field(default_factory=dict)
    ambiguous: set[str] = field(default_factory=set)

    def record_match(self, name: str, nodes: Collection[int], how: str) -> None:
        """Record the nodes that an id fits."""
        if len(nodes) == 1:
            (self.node[name],), self.how[name] = nodes, how
        elif nodes:
            self.ambiguous.add(name)

    def get_nodes(self, ids: Iterable[str]) -> set[int]:
        """Return the nodes of those ids that have one."""
        return {self.node[name] for name in ids if name in self.node}


class Matcher:
    """Matches ids as they are, else by loose key, else by canonical key, else through aliases."""

    def __init__(self, names: list[str], aliases: Path | None) -> None:
        self.names, self._aliases = names, aliases
        self._exact = {name: [node] for node, name in enumerate(names)}
        self._loose: dict[str, list[int]] = defaultdict(list)
        self._canonical: dict[str, list[int]] = defaultdict(list)
        for node, name in enumerate(names):
            self._loose[make_loose_key(name)].append(node)
            self._canonical[make_canonical_key(name)].append(node)
        # Of P04637 and P04637-2, the canonical key means the first.
        self._canonical |= {key: self._loose[key] for key in self._canonical if key in self._loose}

    def match_ids(self, ids: Iterable[str]) -> Matches:
        """Match all ids of a file at once, since each call reads the aliases."""
        matches, unmatched = Matches(), set()
        for name in set(ids):
            if nodes := self._exact.get(name):
                matches.record_match(name, nodes, EXACT)
            elif nodes := self._loose.get(make_loose_key(name)):
                matches.record_match(name, nodes, LOOSE)
            elif nodes := self._canonical.get(make_canonical_key(name)):
                matches.record_match(name, nodes, CANONICAL)
            else:
                unmatched.add(name)
        if not self._aliases:
            return matches
        pairs = read_aliases(self._aliases, {*map(make_canonical_key, unmatched), *self._canonical})
        spellings = {name for pair in pairs for name in pair} | unmatched
        for make_key, index in (make_loose_key, self._loose), (make_canonical_key, self._canonical):
            keys = {name: make_key(name) for name in spellings}
            key_pairs = [(keys[first], keys[second]) for first, second in pairs]
            found = translate_ids(key_pairs, {keys[name] for name in unmatched}, index.keys())
            for name in unmatched:
                if len(targets := found.get(keys[name], ())) > 1:
                    matches.ambiguous.add(name)
                elif targets:
                    matches.record_match(name, index[min(targets)], ALIAS)
            unmatched -= matches.ambiguous | matches.node.keys()
        return matches

    def summarize_matches(
        self, origin: str, ids: Collection[str], matches: Matches
    ) -> dict[str, Any]:
        """Report how a file's ids matched, and refuse if almost none did.

        Either side may be far larger than the other, so the better of the two shares decides.
        """
        if not ids:
            raise InputError(f"{origin} puts no protein in a group. Check that it is whole.")
        missed = sorted(name for name in ids if name not in matches.node)
        share = 1 - len(missed) / len(ids)
        covered = len(matches.get_nodes(ids)) / max(len(self.names), 1)
        fix = "Check the species and the aliases" if self._aliases else "Set aliases to an id map"
        problem = (
            f"only {len(ids) - len(missed):,} of its {len(ids):,} ids match the network. It has "
            f"{_format_sample(missed)}; the network has {_format_sample(self.names)}. {fix}."
        )
        if max(share, covered) < MIN_MATCHED_SHARE:
            raise InputError(f"{origin}: {problem}")
        warnings = [f"{origin}: {problem}"] * (max(share, covered) < WARNING_MATCHED_SHARE)
        if ambiguous := [name for name in missed if name in matches.ambiguous]:
            warnings.append(
                f"Some ids fit several proteins, and are left out: {format_examples(ambiguous)}."
            )
        return {
            "proteins": len(ids),
            "matched": len(ids) - len(missed),
            "share_matched": share,
            "share_of_network": covered,
            "matched_by": dict(Counter(sorted(matches.how[i] for i in ids if i in matches.node))),
            "unmatched_examples": missed[:EXAMPLE_COUNT],
            "warnings": warnings,
        }


def _format_sample(ids: list[str]) -> str:
    """Quote a few ids from all over a sorted list, whose first ones are often untypical."""
    return ", ".join(map(repr, ids[:: max(1, len(ids) // EXAMPLE_COUNT)][:EXAMPLE_COUNT]))
