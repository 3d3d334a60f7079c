"""The readers of groups: from the columns that a layout declares, from lines, and from JSON."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from sweep.errors import InputError
from sweep.inputs.files import make_parse_error, read_text
from sweep.inputs.network import format_examples
from sweep.inputs.references.layouts import (
    UNASSIGNED_LABELS,
    Layout,
    find_columns,
    find_excluded_qualifier,
)
from sweep.inputs.references.listing import ListedGroup, Listing, find_species
from sweep.inputs.references.matching import EXACT, Matcher
from sweep.inputs.references.rows import GroupFile, Row
from sweep.inputs.table import Table

_GROUP_LIST = re.compile(r"\[?(?:[A-Z]+:)?\d+(?: ?[,;|] ?(?:[A-Z]+:)?\d+)+\]?|\[\d*\]")


def read_columns(
    file: GroupFile, layout: Layout, species: int | str | None = None, *, merge_ids: bool = False
) -> Listing:
    """Read the groups in layout's columns. With merge_ids, all member columns are read."""
    group, *rivals = next(filter(None, (find_columns(file.header, c) for c in layout.group)))
    members = find_columns(file.header, *layout.members)
    if rivals:
        raise file.make_columns_error("several columns hold groups", [group, *rivals], members[:1])
    title = next(iter(find_columns(file.header, layout.title)), None)
    listing = Listing(layout.format, [], file.matches)
    rows = _filter_rows(file, layout, species, listing)
    if not merge_ids:
        members = [max(members, key=lambda column: _rate_matches(file, rows, [column])[::-1])]
    groups: dict[object, tuple[str, str, list[str]]] = {}
    empty_lines = []
    for row in rows:
        cells = [row.get_cell(column) for column in members]
        if not (labels := _split_labels(row.get_cell(group), layout)):
            listing.dropped_rows["in no group"] += 1
            empty_lines += [row.number] * bool(not row.get_cell(group) and file.find_nodes(*cells))
        for label in labels:
            name = row.get_cell(title) if len(labels) == 1 else ""
            key = label if layout.merge_rows else row.number
            groups.setdefault(key, (label, name or label, []))[2].extend(cells)
    listing.groups = [ListedGroup(i, name, file.split_members(c)) for i, name, c in groups.values()]
    drop_unassigned(listing, layout.unassigned_regex)
    protein = ", ".join(map(file.get_column_name, members))
    listing.columns = {"protein": protein, "group": file.get_column_name(group)}
    if layout.format == "table":
        _warn_about_labels(listing, empty_lines)
    return listing


def _filter_rows(
    file: GroupFile, layout: Layout, species: int | str | None, listing: Listing
) -> list[Row]:
    """Return the rows of the selected species without an excluded qualifier. Count the others."""
    members = find_columns(file.header, *layout.members)
    qualifiers = find_columns(file.header, layout.qualifier)
    species_column = next(iter(find_columns(file.header, layout.species)), None)
    if species is not None and species_column is None:
        raise InputError(f"species needs a column that {file.table.name} lacks. Remove species.")
    by_species, rows = defaultdict(list), []
    for row in file.rows:
        if row.get_cell(0) == layout.end_marker:
            break
        if layout.format != "table" and len(row.cells) > 1 and row.width <= min(members):
            raise file.table.make_error(
                row.number,
                f"the row has {row.width} cells, and {layout.format} has its members in column "
                f"{min(members) + 1}. Correct the row, or download the file again.",
            )
        if qualifiers and (reason := find_excluded_qualifier(row.get_cell(qualifiers[0]))):
            listing.dropped_rows[reason] += 1
        else:
            by_species[row.get_cell(species_column)].append(row)
            rows.append(row)
    if species is not None:
        listing.species = find_species(file.table.name, species, by_species)
    elif layout.select_species and any(by_species):
        listing.species = max(by_species, key=lambda s: _rate_matches(file, by_species[s], members))
    else:
        return rows
    kept = by_species.pop(listing.species)
    listing.dropped_rows.update({f"species {s}": len(other) for s, other in by_species.items()})
    return kept


def _rate_matches(file: GroupFile, rows: list[Row], columns: list[int]) -> tuple[int, int]:
    """Count exact matches, then all: letter case alone tells mouse symbols from human ones."""
    ids = set(file.split_members({row.get_cell(column) for row in rows for column in columns}))
    return sum(file.matches.how.get(i) == EXACT for i in ids), len(file.matches.get_nodes(ids))


def _split_labels(cell: str, layout: Layout) -> list[str]:
    # Unusual spaces and full-width digits would split a group in two.
    label = " ".join(unicodedata.normalize("NFKC", cell).split())
    if layout.group_regex or _GROUP_LIST.fullmatch(label):
        return re.findall(layout.group_regex or r"[\w:]+", label)
    return [re.sub(r"^(\d+)\.0$", r"\1", label)] if label else []


def drop_unassigned(listing: Listing, extra_regex: str = "") -> None:
    """Remove the groups whose id is one of UNASSIGNED_LABELS, or matches extra_regex."""
    regexes = [extra_regex] + [
        regex
        for regex, companion in UNASSIGNED_LABELS.items()
        if any(re.fullmatch(companion, group.id, re.IGNORECASE) for group in listing.groups)
    ]
    is_unassigned = re.compile("|".join(regexes), re.IGNORECASE).fullmatch
    if count := sum(len(group.members) for group in listing.groups if is_unassigned(group.id)):
        listing.dropped_rows["in no group"] += count
    listing.groups = [group for group in listing.groups if not is_unassigned(group.id)]


def _warn_about_labels(listing: Listing, empty_lines: list[int]) -> None:
    keys = {group.id: group.id.casefold().rstrip(".,;:") for group in listing.groups}
    counts = Counter(keys.values())
    if similar := sorted(label for label, key in keys.items() if counts[key] > 1):
        listing.warnings.append(
            f"Groups differ only in case or punctuation: {format_examples(similar)}."
        )
    if empty_lines:
        listing.warnings.append(
            f"The proteins of lines {format_examples(empty_lines)} have an empty cell for a group, "
            "and are in none. If the group above is meant, fill it down."
        )


def read_lines(file: GroupFile, leading_count: int) -> Listing:
    """Read a group from each line, after leading_count cells: a name, then a description."""
    listing = Listing(("lines", "named lines", "gmt")[leading_count], [], file.matches)
    for row in file.rows:
        name = row.get_cell(0).removesuffix(":") if leading_count else ""
        name = name or f"line {row.number}"
        title = row.get_cell(1) if leading_count > 1 else ""
        is_text = re.fullmatch(r"(?!(?i:n/?a|null|none)$)(?!.*://).*[^\W\d].*", title)
        members = file.split_members(row.cells[leading_count:])
        listing.groups.append(ListedGroup(name, title if is_text else name, members))
    first = file.rows[0]
    if len(first.cells) == max(len(r.cells) for r in file.rows) and not file.find_nodes(
        *first.cells
    ):
        listing.warnings.append(
            f"Line {first.number} names no protein of the network. If it is a header with a "
            "group in each column, transpose the file: groups are read from lines."
        )
    drop_unassigned(listing)
    return listing


def read_gmt(file: GroupFile) -> Listing:
    """Read GMT. Its second column holds members if it matches the network as the later ones do."""
    for row in file.rows:  # Enrichr appends a weight to each member
        row.cells[2:] = [re.sub(r",[01]\.\d+$", "", cell) for cell in row.cells[2:]]
    lines = [
        row.number
        for row in file.rows
        if row.get_cell(1) in file.matches.node
        and row.cells[1] not in (row.cells[0], str(len(row.cells) - 2))
    ]
    later = [cell in file.matches.node for row in file.rows for cell in row.cells[2:]]
    is_placeholder = len(file.rows) > 1 and {r.get_cell(1) for r in file.rows} <= {"NA", "na", "0"}
    has_members = lines and 2 * len(lines) * len(later) >= sum(later) * len(file.rows)
    listing = read_lines(file, 1 if has_members and not is_placeholder else 2)
    if lines and listing.format == "gmt" and not is_placeholder:
        listing.warnings.append(
            f"Lines {format_examples(lines)} have a protein in column 2, which is read as GMT's "
            "description. If it is a member, insert a description before it."
        )
    return listing


def read_json(path: Path, matcher: Matcher) -> Listing:
    """Read cdlib's communities, a list of lists of ids, or an object of such lists."""
    try:
        content = json.loads(read_text(path), parse_int=str, parse_float=str)
    except (json.JSONDecodeError, RecursionError) as error:
        raise make_parse_error(path, "JSON", error) from None
    if isinstance(content, dict):
        content = content.get("communities", content)
    if isinstance(content, list):
        content = {str(number): members for number, members in enumerate(content, 1)}
    if not isinstance(content, dict) or not all(
        isinstance(members, list) and all(isinstance(name, str) for name in members)
        for members in content.values()
    ):
        raise InputError(f'{path.name} should hold lists of ids: {{"communities": [["A", "B"]]}}.')
    groups = [ListedGroup(name, name, members) for name, members in content.items()]
    listing = Listing("json", groups, matcher.match_ids(i for g in groups for i in g.members))
    drop_unassigned(listing)
    return listing


def read_pajek_partition(table: Table, matcher: Matcher) -> Listing:
    """Read a .clu file, whose line i after *Vertices is the group of vertex i."""
    rows = [cells for block in table.iterate_rows(0) for cells in block.fields.to_pylist()]
    words = " ".join(cell for cells in rows for cell in cells).lower().partition("*vertices")[2]
    count, *labels = words.split() or [""]
    if count != str(len(labels)) or not all(re.fullmatch(r"-?\d+", label) for label in labels):
        raise InputError(f"{table.name} is no Pajek partition: *Vertices N, then N integers.")
    vertices = defaultdict(list)
    for number, label in enumerate(labels, 1):
        vertices[label].append(str(number))
    matches = matcher.match_ids(map(str, range(1, len(labels) + 1)))
    if len(set(matches.node.values())) < len(matcher.names):
        raise InputError(
            f"{table.name} numbers its vertices from 1 to {count}, but the network's proteins are "
            "not those numbers. Set aliases to a table of each vertex's number and name."
        )
    listing = Listing("pajek", [ListedGroup(i, i, ids) for i, ids in vertices.items()], matches)
    drop_unassigned(listing)
    return listing
