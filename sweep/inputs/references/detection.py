"""Finding a file's header and columns. An ambiguous file raises an error that suggests columns."""

import re
from collections import Counter
from itertools import takewhile

from sweep.errors import InputError, describe_unknown
from sweep.inputs.references.layouts import (
    NAMED_TABLE,
    Layout,
    find_columns,
    list_opening_lines,
    normalize_name,
)
from sweep.inputs.references.listing import Listing
from sweep.inputs.references.reader import read_columns, read_lines
from sweep.inputs.references.rows import GroupFile, Row
from sweep.inputs.table import Line

MAX_MISS_PROBABILITY = 0.01
"""A leading column holds names if members would all miss the network less often than this."""

_FRACTION = re.compile(r"[-+]?(\d*\.0*[1-9]\d*|0,\d\d+|[\d.,]+e-\d+)", re.IGNORECASE)


def select_columns(file: GroupFile, layout: Layout, columns: tuple[int | str, ...]) -> Layout:
    """Return layout with the columns [group, members] that the user set. Raises InputError."""
    names = [normalize_name(column) for column in columns if isinstance(column, str)]
    if names and not file.header:
        lines = list_opening_lines(file.table)
        header = max(
            lines, key=lambda line: (len(find_columns(line.fields, *names)), len(line.fields))
        )
        file.apply_header(header, names[-1:])
    elif not file.header:
        _apply_unknown_header(file)
    numbers, indices = range(1, max(row.width for row in file.rows) + 1), []
    for column in columns:
        if isinstance(column, int):
            found = [column - 1] * (column in numbers)
        else:
            found = [i for i, name in enumerate(file.header) if name == column]
            found = found or find_columns(file.header, normalize_name(column))
        if len(found) != 1:
            known = file.header if isinstance(column, str) else map(str, numbers)
            problem = describe_unknown("column", column, filter(None, known))
            problem = f"several columns are named {column!r}. Use a number." if found else problem
            raise InputError(f"{file.table.name}: {problem}")
        indices += found
    return layout._replace(group=(indices[0],), members=(indices[1],))


def read_undeclared(file: GroupFile, *, is_table: bool) -> Listing:
    """Read a table by its header's words or by its content, or else a group from each line."""
    if header := _find_named_header(file):
        file.apply_header(header, NAMED_TABLE.members)
        return _read_named_table(file)
    rows = [row for row in file.rows if file.find_nodes(*row.cells)]
    if not rows:
        return read_lines(file, 0)
    width = max(len(row.cells) for row in rows)
    hits = Counter(i for row in rows for i, cell in enumerate(row.cells) if file.find_nodes(cell))
    best = max(hits, key=lambda column: file.count_nodes(rows, column))
    other_cell_count = sum(bool(cell) for row in rows for cell in row.cells) - hits[best]
    other_nodes = (file.find_nodes(*r.cells) - file.find_nodes(r.get_cell(best)) for r in rows)
    has_one_id_column = sum(map(len, other_nodes)) < 0.1 * other_cell_count
    is_rectangular = len(rows) > 2 and all(len(row.cells) == width for row in rows)
    repeat_count = max(_count_repeats(rows, 0), _count_repeats(rows, 1))
    if (has_one_id_column and (width == 2 or is_rectangular or repeat_count)) or is_table:
        _apply_unknown_header(file)
        return _read_unnamed_table(file, rows, best)
    has_pairs = len(hits) == 2 and sum(len(row.cells) > 1 for row in rows) > 0.8 * len(rows)
    # If the proteins are numbers, a column of group numbers matches them too.
    has_group_numbers = is_rectangular and any(
        all(row.cells[i].isdigit() for row in rows) and _count_repeats(rows, i) > len(rows) / 2
        for i in range(width)
    )
    if has_group_numbers or (has_pairs and repeat_count > len(rows) / 4):
        groups = sorted(range(width), key=lambda column: -_count_repeats(rows, column))
        problem = "it is unclear which column holds groups (a network's edges are no groups)"
        raise file.make_columns_error(problem, groups, [best])
    return read_lines(file, _count_leading_cells(file, rows))


def _find_named_header(file: GroupFile) -> Line | None:
    """Return the last line above the data that names a column of groups, if the rows fit it."""
    comments, headers = {line.number for line in file.table.comments}, []
    for line in list_opening_lines(file.table):
        is_row, groups = line.number not in comments, find_columns(line.fields, *NAMED_TABLE.group)
        node_count = is_row and len(file.matches.get_nodes(line.fields))
        has_members = {*find_columns(line.fields, *NAMED_TABLE.members)} - {*groups}
        is_plausible = node_count < 2 if has_members else is_row and not node_count
        # SET is a column word, and also a gene.
        has_group = groups and line.fields[groups[0]] not in file.matches.node
        if has_group and is_plausible and len(line.fields) > 1:
            headers.append((is_row, line))
        elif node_count:
            break
    if not headers:
        return None
    # The title "Protein complexes" looks like a header, but does not fit the rows under it.
    header = max(headers)[1]
    rows = [row for row in file.rows if row.number > header.number and file.find_nodes(*row.cells)]
    names = file.align_header(header.fields, rows, NAMED_TABLE.members)
    group = find_columns(names, *NAMED_TABLE.group)[0]
    wider = [row for row in rows if len(row.cells) > len(names)]
    labels = (row.get_cell(group) for row in rows if not row.get_cell(group).isdigit())
    is_misfit = (
        len(wider) > len(rows) / 2
        or sum(row.get_cell(group) == names[group] for row in rows) > len(rows) / 2  # "Cluster 2"
        or any(len(file.find_nodes(*row.cells)) > 1 for row in wider)
        or (rows and not any(file.count_nodes(rows, i) for i in range(len(names)) if i != group))
        or (names != header.fields and len(file.find_nodes(*labels)) > len(rows) / 2)
    )
    return None if is_misfit else header


def _apply_unknown_header(file: GroupFile) -> None:
    """Take for a header the first full-width row above all proteins whose cells never recur."""
    width = Counter(len(row.cells) for row in file.rows).most_common(1)[0][0]
    counts = Counter(cell for row in file.rows for cell in row.cells if cell)
    for index, row in enumerate(takewhile(lambda r: not file.find_nodes(*r.cells), file.rows[:-1])):
        if width - len(row.cells) in (0, 1) and all(counts[cell] < 2 for cell in row.cells):
            file.header = [""] * (width - len(row.cells)) + row.cells
            file.rows = file.rows[index + 1 :]
            return


def _read_named_table(file: GroupFile) -> Listing:
    """Read the group column with the most specific name, and the ids that match best."""
    rows, names = file.rows, [normalize_name(name) for name in file.header]
    regex = next(str(regex) for regex in NAMED_TABLE.group if find_columns(names, regex))
    # Ids go before names, which may repeat. A "membership" of 0.93 is no group.
    groups = sorted(find_columns(names, regex), key=lambda i: names[i].endswith("name"))
    groups = [i for i in groups if not any(re.match(r"0\.\d\d", r.get_cell(i)) for r in rows)]
    counts = {i: file.count_nodes(rows, i) for i in range(len(names)) if i not in groups}
    named = [i for i in find_columns(names, *NAMED_TABLE.members) if i in counts]
    members = [i for i in named if counts[i]] or [i for i in counts if counts[i]] or named or [0]
    best = max(members, key=lambda column: counts.get(column, 0))
    is_weak_name = regex == NAMED_TABLE.group[-1] and len(names) > 2
    if not groups or (is_weak_name and not _count_repeats(rows, groups[0])):
        return _read_unnamed_table(file, rows, best)  # "Label" may hold the proteins' labels
    labels = {tuple(row.get_cell(column) for column in groups) for row in rows}
    if len(labels) > len({label[0] for label in labels}):
        raise file.make_columns_error("several columns hold groups", groups, [best])
    # "subunit 1" and "subunit 2" hold different members, and "ORF" and "name" the same ones.
    stems = [re.sub(r"bait|prey|\d+$|[ab]$", "", name) for name in names]
    differing = [column for column in members if _has_other_nodes(file, column, best)]
    if rivals := [i for i in differing if stems[i] != stems[best] and 2 * counts[i] > counts[best]]:
        raise file.make_columns_error("several columns hold proteins", groups[:1], [best, *rivals])
    members = sorted([best, *(column for column in differing if stems[column] == stems[best])])
    title = re.sub(f"^{regex}$", r"\1(name|term|description)", names[groups[0]])
    layout = NAMED_TABLE._replace(group=(groups[0],), members=tuple(members), title=title)
    return read_columns(file, layout, merge_ids=True)


def _has_other_nodes(file: GroupFile, column: int, best: int) -> bool:
    """Tell whether column names other proteins than best does, in most rows where both match."""
    get_node = file.matches.node.get
    pairs = [(get_node(row.get_cell(column)), get_node(row.get_cell(best))) for row in file.rows]
    differs = [first != second for first, second in pairs if None not in (first, second)]
    return sum(differs) > len(differs) / 2


def _read_unnamed_table(file: GroupFile, rows: list[Row], members: int) -> Listing:
    """Read a table with one column of proteins, if only one other column can be their groups."""
    others = [column for column in range(max(len(r.cells) for r in rows)) if column != members]
    groups = [i for i in others if not any(_FRACTION.fullmatch(r.get_cell(i)) for r in rows)]
    has_lists = sum(len(file.find_nodes(row.get_cell(members))) > 1 for row in rows) > len(rows) / 2
    is_inferred = len(others) > 1 and not has_lists
    if file.header and not has_lists and len(rows) > 2:  # lengths or counts rarely repeat
        groups = [column for column in groups if _count_repeats(rows, column)]
    if is_inferred:
        groups = [i for i in groups if 0 < _count_repeats(rows, i) < len(rows) - 1]
        groups = [i for i in groups if any(r.get_cell(i) != r.get_cell(members) for r in rows)]
    elif len(others) > 1:  # each row is a group, which the first column names
        groups = [i for i in others[:1] if not _count_repeats(rows, i)]
    if len(groups) != 1 or (is_inferred and not file.header):
        problem = "it is unclear which column holds groups"
        raise file.make_columns_error(problem, groups or others, [members])
    listing = read_columns(file, NAMED_TABLE._replace(group=(groups[0],), members=(members,)))
    if is_inferred:
        listing.warnings.append(
            f"{file.table.name}: the groups are read from the only column whose values repeat. "
            f"To confirm that, add {file.format_columns(groups[0], members)}"
        )
    return listing


def _count_repeats(rows: list[Row], column: int) -> int:
    return len(rows) - len({row.get_cell(column) for row in rows})


def _count_leading_cells(file: GroupFile, rows: list[Row]) -> int:
    """Count the cells before the members of a line: a name, and perhaps a description."""
    cells = [cell for row in rows for cell in row.cells]
    miss_rate = sum(cell not in file.matches.node for cell in cells) / len(cells)
    is_significant = miss_rate ** len(rows) < MAX_MISS_PROBABILITY
    names = [row.get_cell(0) for row in rows]
    # Aliases can make a protein of a running number, by taking it for an Entrez id.
    is_numbered = all(map(str.isdigit, names)) and not any(r.get_cell(1).isdigit() for r in rows)
    # A name such as "RPD3 complex" holds a protein, but most do not.
    is_unmatched = not file.matches.get_nodes(names) and file.count_nodes(rows, 0) < len(rows) / 2
    has_colons = all(name.endswith(":") for name in names)
    if not (has_colons or (is_numbered and len(rows) > 1) or (is_unmatched and is_significant)):
        return 0
    return 2 if is_significant and not file.count_nodes(rows, 1) else 1
