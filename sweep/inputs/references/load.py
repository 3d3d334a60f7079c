"""From a file of groups to references, or to another tool's modules."""

import re
from itertools import dropwhile
from pathlib import Path
from typing import Any

import numpy as np

from algorithms.groups import Groups, build_groups
from sweep.config.reference import Format, ReferenceSettings
from sweep.errors import InputError
from sweep.inputs.files import compute_checksum, get_format_suffix
from sweep.inputs.network import format_examples
from sweep.inputs.references import detection, reader
from sweep.inputs.references.annotations import read_annotations
from sweep.inputs.references.layouts import NAMED_TABLE, Layout, find_layout
from sweep.inputs.references.listing import Listing
from sweep.inputs.references.matching import CANONICAL, Matcher
from sweep.inputs.references.reference import Reference, make_reference
from sweep.inputs.references.rows import GroupFile
from sweep.inputs.table import Line, Table

MODULE_KEY_PREFIX = "module_"

_FORMATS_WITHOUT_COLUMNS = ("lines", "gmt", "json", "pajek")
_FORMATS_BY_SUFFIX: dict[str, Format] = {".gaf": "gaf", ".gmt": "gmt", ".json": "json"}
_FORMATS_BY_START: dict[str, Format] = {
    r'\{\s*[^:,]*:\s*[\[{"]|\[\s*[\[{]': "json",
    r"(\*partition.*\n)?\*vertices": "pajek",
}


def load_references(
    name: str,
    settings: ReferenceSettings,
    names: list[str],
    aliases: Path | None = None,
    isolated: frozenset[int] = frozenset(),
) -> list[Reference]:
    """Read a reference for a network with these names. GO gives name_bp, name_cc and name_mf.

    The aliases are the network's, and serve if the reference has none of its own. The isolated
    nodes, which have no edge, count as absent from the network.
    """
    path, matcher = settings.path, Matcher(names, settings.aliases or aliases)
    listings, checksum = _read_listings(settings, matcher), compute_checksum(path)
    references = [
        make_reference(
            f"{name}_{listing.aspect}" if listing.aspect else name,
            listing,
            settings,
            node_count=len(names),
            isolated=isolated,
            checksum=checksum,
            report=_build_report(path, listing, matcher),
        )
        for listing in listings
    ]
    if not any(reference.ids for reference in references):
        counts = [r.report[key] for r in references for key in ("dropped", "dropped_rows")]
        reasons = "; ".join(f"{why}: {n:,}" for dropped in counts for why, n in dropped.items())
        raise InputError(
            f"{path.name}, read as {listings[0].format}, leaves no group to score ({reasons}). "
            "Check the file, or change format, min_size, max_size or min_present."
        )
    return references


def load_modules(
    path: Path, names: list[str], aliases: Path | None = None, **settings: Any
) -> tuple[Groups, dict[str, Any]]:
    """Read any tool's modules, of every size and cut to the network, and a summary for JSON.

    The settings are `columns` and `format`, as for a reference.
    """
    matcher = Matcher(names, aliases)
    try:
        parsed = ReferenceSettings.parse({"path": path, **settings})
    except InputError as error:
        raise InputError(f"{MODULE_KEY_PREFIX}{error}") from None
    (listing,) = _read_listings(parsed, matcher, MODULE_KEY_PREFIX)
    # A tool that clustered both P04637 and P04637-2 took them for different nodes.
    variants = {i for i in listing.collect_ids() if listing.matches.how.get(i) == CANONICAL}
    named_nodes = listing.matches.get_nodes(listing.collect_ids() - variants)
    for name in variants:
        if listing.matches.node[name] in named_nodes:
            del listing.matches.node[name]
    report = _build_report(path, listing, matcher)
    cut = [listing.matches.get_nodes(group.members) for group in listing.groups]
    modules = build_groups([nodes for nodes in cut if nodes], len(names))
    if missed := report["proteins"] - report["matched"]:
        examples = ", ".join(report["unmatched_examples"])
        report["warnings"].append(
            f"Ids that are not in the network are left out: {missed:,}, such as {examples}."
        )
    empty = len(cut) - modules.shape[0]
    return modules, report | {
        "groups": modules.shape[0],
        "dropped": {"no protein in the network": empty} if empty else {},
        "overlapping_proteins": int(np.count_nonzero(np.bincount(modules.indices) > 1)),
    }


def _read_listings(
    settings: ReferenceSettings, matcher: Matcher, key_prefix: str = ""
) -> list[Listing]:
    """Read a reference, or with MODULE_KEY_PREFIX a file of modules."""
    path = settings.path
    format_name = settings.format or _FORMATS_BY_SUFFIX.get(get_format_suffix(path))
    layout, header = Layout("json", (), ()), None
    if format_name != "json":  # whose only line may be too long for a table
        table, layout, header = _open_table(path, format_name)
    if layout.evidence and key_prefix:
        raise InputError(f"{path.name} holds GO annotations. Give it as a reference instead.")
    _reject_unused_keys(settings, layout)
    if layout.evidence:
        return read_annotations(table, layout, settings, matcher)
    if layout.format == "json":
        return [reader.read_json(path, matcher)]
    if layout.format == "pajek":
        return [reader.read_pajek_partition(table, matcher)]
    file = GroupFile(table, matcher, layout.member_regex, key_prefix)
    if header:
        file.apply_header(header, layout.members)
    elif layout.row_regex:  # titles may precede the first row
        file.rows = [*dropwhile(lambda row: not layout.matches_row(row.cells), file.rows)]
    if settings.columns:
        layout = detection.select_columns(file, layout, settings.columns)
    if layout is NAMED_TABLE:
        listing = detection.read_undeclared(file, is_table=format_name == "table")
    elif layout.group:
        listing = reader.read_columns(file, layout, settings.species)
    else:
        listing = reader.read_gmt(file) if layout.format == "gmt" else reader.read_lines(file, 0)
    names = set(matcher.names)
    if lines := [c.number for c in table.comments if re.split(r"[\s,;]", c.text)[0] in names]:
        listing.warnings.append(
            f"Lines {format_examples(lines)} start with a protein, but its first character "
            "makes them comments. Rename it, or put it later in the line."
        )
    return [listing]


def _open_table(path: Path, format_name: Format | None) -> tuple[Table, Layout, Line | None]:
    """Return a file's table, its declared layout or else NAMED_TABLE, and that layout's header."""
    tables = [Table(path)]
    start = "\n".join(line.text for line in tables[0].head)
    if re.search(r"^(\[Term\]|format-version:)", start, re.MULTILINE):
        raise InputError(
            f"{path.name} is an ontology. Set ontology to it, and path to the annotations (GAF)."
        )
    # Titles, or spaces in cells, can outnumber the tabs. Empty cells must keep their columns.
    if tables[0].delimiter != "\t":
        tabbed = Table(path, find_delimiter=lambda lines: "\t")
        tables[:0] = [tabbed] * any(len(line.fields) > 1 for line in tabbed.head)
    for regex, name in _FORMATS_BY_START.items():
        format_name = format_name or (name if re.match(regex, start, re.IGNORECASE) else None)
    if format_name in _FORMATS_WITHOUT_COLUMNS:
        return tables[0 if format_name == "gmt" else -1], Layout(format_name, (), ()), None
    for table in tables:
        if found := find_layout(table, format_name):
            return table, *found
    if format_name not in (None, "table"):
        raise InputError(
            f"{path.name}: no header or row has the columns of {format_name}. "
            "Give the file as downloaded, or change format or the file's suffix."
        )
    return tables[-1], NAMED_TABLE, None


def _reject_unused_keys(settings: ReferenceSettings, layout: Layout) -> None:
    """Raise InputError for a key that is set, and that layout would ignore."""
    is_used = dict.fromkeys(["ontology", "exclude_evidence"], bool(layout.evidence))
    is_used["species"] = layout.species is not None
    is_used["columns"] = bool(layout.group) and not layout.evidence
    for key in settings.model_dump(include={*is_used}, exclude_defaults=True):
        if not is_used[key]:
            raise InputError(
                f"{key} needs another format: {settings.path.name} is read as {layout.format}, "
                f"which has no use for it. Remove {key}, or check path and format."
            )


def _build_report(path: Path, listing: Listing, matcher: Matcher) -> dict[str, Any]:
    matching = matcher.summarize_matches(path.name, listing.collect_ids(), listing.matches)
    return {
        "origin": path.name,
        "format": listing.format,
        "columns": listing.columns,
        "species": listing.species,
        **matching,
        "dropped_rows": dict(listing.dropped_rows),
        "warnings": matching["warnings"] + listing.warnings,
    }
