"""Reading a table as a network: one edge a row, or an adjacency matrix."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from algorithms.arrays import Mask
from sweep.config.network import NetworkSettings
from sweep.errors import InputError, describe_unknown
from sweep.inputs import presets, vocabulary
from sweep.inputs.arrow import make_strings, match_pattern, to_numpy
from sweep.inputs.columns import (
    Columns,
    Sample,
    choose_columns,
    find_weight_column,
    list_weight_names,
    locate_column,
)
from sweep.inputs.extraction import ReadingPlan, extract_edges
from sweep.inputs.layout import Layout, find_layout, has_title_words
from sweep.inputs.matrix import read_matrix
from sweep.inputs.names import normalize_names
from sweep.inputs.network import RawEdges, Report
from sweep.inputs.presets import Preset
from sweep.inputs.rows import DELIMITER_NAMES, Rows
from sweep.inputs.table import FORMATS_BY_SUFFIX, Table, quote_excerpt

MAJORITY = 0.9
"""The share of rows that decides whether a column holds numbers."""
MIN_DISTINCT_NUMBERS = 20
"""With fewer rows, a numeric column of a real network may have no repeat."""

_COMMENT_OUT = "start the line with # if it is not an edge"


def read_table_network(source: Path | Any, settings: NetworkSettings) -> RawEdges:
    """Read a delimited text file, a sheet, a Parquet file or a DataFrame."""
    table = _open_table(source, settings)
    report = Report(table.format or "edgelist", sheet=table.sheet)
    report.delimiter = None if table.has_header else DELIMITER_NAMES[table.delimiter]
    if not settings.columns and (raw := read_matrix(table, settings, report)):
        return raw
    layout = find_layout(table, settings.columns or ())
    if not layout.body:
        raise InputError(f"{table.name} has a header but no edges. Check that it is whole.")
    plan = _plan_reading(_build_sample(table, layout, settings), settings, report)
    raw = extract_edges(plan, _iterate_validated_rows(table, layout, plan), table.location)
    if not plan.preset:
        _check_skipped_lines(table, layout, plan.columns, raw)
        _warn_if_header_like(layout, plan.columns, raw)
    normalize_names(raw)
    if not (plan.preset or settings.columns):
        _check_endpoints(plan, raw)
    headers = [layout.header] if layout.header else []
    report.skipped_lines = table.describe_skipped_lines(title=layout.titles, header=headers)
    return raw


def _open_table(source: Path | Any, settings: NetworkSettings) -> Table:
    """Open a table. NetworkX ends each line with a dictionary, which its weight then replaces."""
    table = Table(source, format=settings.format, sheet=settings.sheet)
    if table.format or not (
        dictionary := re.search(r"\{'.*\}$", "\n".join(line.text for line in table.head), re.M)
    ):
        return table
    key = next(iter(list_weight_names(re.findall(r"'([^']*)':", dictionary[0]))), None)
    value = rf"(?:.*?'{re.escape(key)}': (?:np\.\w+\()?'?([^,')}}]*))?" if key else "()"
    return Table(source, rewrite=(rf"(?m)\{{{value}.*\}}[ ]*$", r"\1"))


def _build_sample(table: Table, layout: Layout, settings: NetworkSettings) -> Sample:
    width = max(len(line.fields) for line in layout.body) if settings.columns else 0
    columns = range(max(width, layout.width))
    names = [layout.header.get_field(column) if layout.header else "" for column in columns]
    values = [[line.get_field(column) for line in layout.body] for column in columns]
    return Sample(table.name, names, values)


def _plan_reading(sample: Sample, settings: NetworkSettings, report: Report) -> ReadingPlan:
    """Recognise a database's table, and choose the columns."""
    requested = None if settings.format in FORMATS_BY_SUFFIX.values() else settings.format
    row = [values[0] for values in sample.values]
    preset = presets.find_preset(sample.names, row, requested)
    if not preset and (names := presets.name_headerless_columns(row, requested)):
        if (preset := presets.find_preset(names, row, requested)) and (
            preset.format == "mitab" or not any(sample.names)
        ):
            sample = replace(sample, names=names)
        else:
            preset = None
    if preset:
        report.format = preset.format
    elif requested not in (None, "edgelist"):
        raise InputError(
            f"{sample.origin} has no header with the columns of format = {requested!r}. "
            "Restore the header of the download, or remove format."
        )
    elif not (requested or settings.columns) and {"taxid:", "psi-mi"} <= {c[:6] for c in row}:
        raise sample.make_error("it looks like MITAB with columns added, moved or removed", 0, 1)
    if preset and not settings.columns:
        plan = _plan_preset_reading(preset, sample, settings, report)
    else:
        plan = ReadingPlan(
            sample, settings, report, choose_columns(sample, settings, report), preset
        )
    roles = plan.columns._asdict().items()
    report.columns = {
        role: sample.get_label(column) for role, column in roles if column is not None
    }
    return plan


def _plan_preset_reading(
    preset: Preset, sample: Sample, settings: NetworkSettings, report: Report
) -> ReadingPlan:
    ends = {
        kind: [field.find_columns(sample.names)[0] for field in preset.ids[kind]]
        for kind in preset.list_id_kinds(sample.names)
    }
    kinds = list(ends)
    if preset.format == "saint":  # its baits have whichever kind of name the user gave them
        kinds.sort(key=lambda kind: not sample.count_shared_names(*ends[kind]))
    report.ids = settings.ids or kinds[0]
    if report.ids not in kinds:
        raise InputError(f"{sample.origin}: {describe_unknown('ids', report.ids, kinds)}")
    (source, target), weight, score = ends[report.ids], None, None
    if settings.channel:
        weight = locate_column(sample, settings.channel)
    elif preset.weight and settings.weighted is not False:
        if preset.weight == "named":
            weight = find_weight_column(sample, source, target, report)
        elif not preset.weight.pattern or settings.weighted or settings.min_weight is not None:
            weight = next(iter(preset.weight.find_columns(sample.names)), None)
            score = preset.weight if preset.weight.pattern and weight is not None else None
    columns = Columns(source, target, weight)
    return ReadingPlan(sample, settings, report, columns, preset, preset.ids[report.ids], score)


def _iterate_validated_rows(table: Table, layout: Layout, plan: ReadingPlan) -> Iterator[Rows]:
    """Yield the rows, without the copies of the header that joining files leaves behind."""
    end_mark = plan.preset and plan.preset.end_mark
    for rows in table.iterate_rows(layout.body[0].number):
        if layout.header and not table.has_header:
            is_header = np.ones(len(rows.numbers), np.bool_)
            for column in (column for column in plan.columns if column is not None):
                is_header[is_header] = _mark_equal_cells(
                    rows.select_rows(is_header), column, layout.header.get_field(column)
                )
            plan.report.record_drop("repeated_header", is_header.sum())
            rows = rows.select_rows(~is_header)
        ends = np.flatnonzero(_mark_equal_cells(rows, 0, end_mark) if end_mark else False)
        rows = rows.select_rows(slice(ends[0])) if len(ends) else rows
        _check_widths(table, rows, plan, None if plan.settings.columns else layout.width)
        yield rows
        if len(ends):
            return


def _mark_equal_cells(rows: Rows, column: int, value: str) -> Mask:
    return to_numpy(pc.equal(rows.get_column(column), make_strings([value])[0]))


def _check_widths(table: Table, rows: Rows, plan: ReadingPlan, width: int | None) -> None:
    """Refuse rows that lack an end, and rows whose extra fields may have shifted the others."""
    separator, taken = (
        DELIMITER_NAMES[table.delimiter],
        [c + 1 for c in plan.columns if c is not None],
    )
    invalid = rows.select_rows(rows.widths <= max(plan.list_text_columns()))
    fault = f"too few columns. Write them all, separated by {separator} as in the other rows"
    if not len(invalid.numbers) and width == max(taken) and not table.has_header:
        invalid = rows.select_rows(rows.widths > width)
        invalid = invalid.select_rows(match_pattern(invalid.get_column(width), "^[^#]"))
        fault = (
            f"more than the {width} columns of the other rows. Quote values that hold {separator}, "
            f"set columns = {taken} to ignore the rest"
        )
    for line in invalid.select_rows(slice(1)).list_lines(table.delimiter):
        raise table.make_error(
            line.number, f"{quote_excerpt(line.text)} has {fault}, or {_COMMENT_OUT}."
        )


def _check_endpoints(plan: ReadingPlan, raw: RawEdges) -> None:
    """Refuse a table with measurements, or with a row number, where one protein should be."""
    is_numeric = np.array(list(map(vocabulary.is_number, raw.names)), np.bool_)
    is_measurement = is_numeric & [bool(re.search(r"^-|\d[.,]\d", name)) for name in raw.names]
    sides = (
        (plan.columns.source, raw.source, raw.target),
        (plan.columns.target, raw.target, raw.source),
    )
    for column, own, other in sides:
        if len(own) < 3 or is_numeric[own].mean() < MAJORITY:
            continue
        is_distinct = len(own) >= MIN_DISTINCT_NUMBERS and np.bincount(own).max() == 1
        is_unshared = is_distinct and 10 * np.isin(own, other).sum() < len(own)
        if (
            is_unshared
            or is_numeric[other].mean() < 1 - MAJORITY
            or 2 * is_measurement[own].sum() > len(own)
        ):
            raise plan.sample.make_error(
                f"{plan.sample.get_label(column)} holds numbers such as {raw.names[own[-1]]} "
                "and no proteins, as in a matrix or a list of scores",
                *plan.columns[:2],
            )


def _check_skipped_lines(table: Table, layout: Layout, columns: Columns, raw: RawEdges) -> None:
    """Test what the first rows suggested about the top lines against the whole file."""
    names = set(raw.names) - {""}
    for line in layout.guessed:
        recurring = names.intersection(map(line.get_field, columns[:2]))
        if recurring and not has_title_words(line):
            raise table.make_error(
                line.number,
                f"{quote_excerpt(line.text)} looks like a header or a title, but "
                f"{min(recurring)!r} is a protein further down. Move the line to the end, "
                f"or {_COMMENT_OUT}.",
            )


def _warn_if_header_like(layout: Layout, columns: Columns, raw: RawEdges) -> None:
    """Warn of a first edge that may be a header: in column words, or in words that never recur."""
    if layout.header or raw.weight is not None:
        return
    first = layout.body[0]
    ends = list(map(first.get_field, columns[:2]))
    is_header_like = all(map(vocabulary.is_endpoint_name, ends))
    if not is_header_like and any(
        re.search(r"^\D*[^\W\d]{3}", e) and not e.isupper() for e in ends
    ):
        pair = [raw.source[0], raw.target[0]]
        is_header_like = not (np.isin(raw.source[1:], pair) | np.isin(raw.target[1:], pair)).any()
    if is_header_like:
        raw.report.warnings.append(
            f"Line {first.number}, {quote_excerpt(first.text)}, could be a header but was read "
            f"as an edge: {_COMMENT_OUT}."
        )
