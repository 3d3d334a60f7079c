"""From the rows of a table to edges. Each distinct cell is parsed once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from algorithms.arrays import Floats, Ints32, Mask
from sweep.config.network import NetworkSettings
from sweep.inputs.arrow import to_numpy
from sweep.inputs.columns import Columns, Sample
from sweep.inputs.network import RawEdges, Report
from sweep.inputs.presets import Field, FieldPair, Preset
from sweep.inputs.rows import Rows
from sweep.inputs.species import select_species
from sweep.inputs.weights import WeightParser

MERGED_BATCHES = 16
"""Dictionaries are merged after this many batches, so memory follows the distinct cells."""


class ReadingPlan(NamedTuple):
    """What to take from a table. Without `ids`, the names are the whole cells of `columns`."""

    sample: Sample
    settings: NetworkSettings
    report: Report
    columns: Columns
    preset: Preset | None = None
    ids: FieldPair | None = None
    score: Field | None = None
    """A weight that is part of a cell."""

    def list_exclusions(self) -> list[tuple[str, Field]]:
        """Return the preset's filters that the settings leave on."""
        exclusions = self.preset.exclusions if self.preset else ()
        return [e for e in exclusions if e[0] == "negative" or self.settings.physical is not False]

    def list_text_columns(self) -> set[int]:
        """Return the columns that are kept as text."""
        pairs = *(self.ids or ()), *((self.preset and self.preset.taxon) or ())
        fields = filter(None, [*pairs, self.score, *(field for _, field in self.list_exclusions())])
        found = {column for field in fields for column in field.find_columns(self.sample.names)}
        return found | {self.columns.source, self.columns.target}


class _Coded(NamedTuple):
    """Row i has the value values[codes[i]]."""

    values: list[str]
    codes: Ints32

    def mark_filled_rows(self) -> Mask:
        return np.array(list(map(bool, self.values)), np.bool_)[self.codes]


def extract_edges(plan: ReadingPlan, batches: Iterable[Rows], location: str) -> RawEdges:
    """Return the edges of a table's rows. In messages, location precedes a row's number."""
    cells, weight, lines = _collect_columns(plan, batches, WeightParser(location))
    pa.default_memory_pool().release_unused()  # or Arrow keeps it while the graph is built

    def extract_field(field: Field) -> _Coded:
        result = None
        for column in field.find_columns(plan.sample.names):
            values, codes = (
                list(map(field.extract_value, cells[column].values)),
                cells[column].codes,
            )
            if result:
                codes = np.where(
                    result.mark_filled_rows(), result.codes, codes + len(result.values)
                )
            result = _Coded(result.values + values if result else values, codes)
        return result or _Coded([""], np.zeros_like(lines))

    ends = map(extract_field, plan.ids) if plan.ids else map(cells.__getitem__, plan.columns[:2])
    raw = RawEdges(plan.sample.origin, *_merge_values(*ends), weight, lines, report=plan.report)
    if not (preset := plan.preset):
        return raw
    if preset.format == "string" and weight is not None and _is_in_thousandths(weight):
        weight /= 1000
        plan.report.columns["weight"] += " / 1000"
    keep = np.ones(len(lines), np.bool_)
    for reason, field in plan.list_exclusions():
        plan.report.reject_rows(reason, extract_field(field).mark_filled_rows(), keep)
    if preset.taxon:
        taxa = _merge_values(*map(extract_field, preset.taxon))
        select_species(raw, *taxa, plan.settings.species or preset.species, keep)
    if plan.score:
        scores = extract_field(plan.score)
        raw.weight = np.array([float(score or 0) for score in scores.values])[scores.codes]
        plan.report.reject_rows("missing_weight", ~scores.mark_filled_rows(), keep)
    raw.keep_rows(keep)
    return raw


def _collect_columns(
    plan: ReadingPlan, batches: Iterable[Rows], parser: WeightParser
) -> tuple[dict[int, _Coded], Floats | None, Ints32]:
    """Return the text columns, the weights and the rows' numbers."""
    parts: dict[int, list[pa.DictionaryArray]] = {column: [] for column in plan.list_text_columns()}
    weights, lines = [], []
    for batch in batches:
        lines.append(batch.numbers.astype(np.int32))
        for column, encoded in parts.items():
            encoded.append(batch.get_column(column).dictionary_encode())
            if len(lines) % MERGED_BATCHES == 0:
                encoded[-MERGED_BATCHES:] = _unify_dictionaries(encoded[-MERGED_BATCHES:])
        if plan.columns.weight is not None and not plan.score:
            weights.append(
                parser.parse_weights(batch.get_column(plan.columns.weight), batch.numbers)
            )
    parser.check_ambiguity()
    cells = {}
    for column in list(parts):
        chunks = _unify_dictionaries(parts.pop(column))
        codes = np.concatenate([to_numpy(chunk.indices) for chunk in chunks])
        cells[column] = _Coded(chunks[0].dictionary.to_pylist(), codes)
    return cells, np.concatenate(weights) if weights else None, np.concatenate(lines)


def _unify_dictionaries(chunks: list[pa.DictionaryArray]) -> list[pa.DictionaryArray]:
    return list(pa.chunked_array(chunks).unify_dictionaries().chunks)


def _merge_values(one: _Coded, other: _Coded) -> tuple[list[str], Ints32, Ints32]:
    """Return the distinct values of two columns, and the codes of each among them."""
    index: dict[str, int] = {}
    first, second = (
        np.array([index.setdefault(value, len(index)) for value in values], np.int32)[codes]
        for values, codes in (one, other)
    )
    return list(index), first, second


def _is_in_thousandths(scores: Floats) -> bool:
    """Tell STRING's downloads, in whole numbers to 1000, from its exports, which run to 1."""
    return bool(1 < scores.max(initial=0) <= 1000 and (scores == np.rint(scores)).all())
