"""What a study ran, for the report: its parameter values, failed trials and references."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from sweep.frames import Record
from sweep.report.formatting import format_list, format_parameter
from sweep.report.summary import build_trial_records
from sweep.results.snapshot import Snapshot

_MAX_LISTED_VALUES = 5
"""A numeric parameter with more values is described by their count and range."""
_GO_ASPECT_NAMES = {"bp": "GO process", "cc": "GO component", "mf": "GO function"}


def describe_parameter_values(snapshot: Snapshot) -> dict[str, dict[str, str]]:
    """Return the values in the study's trials as text, by method and then by parameter."""
    descriptions = {}
    for method, trials in snapshot.current.groupby("method"):
        refined = trials[trials["refine"]]
        columns = {name: trials[name] for name in snapshot.parameters}
        columns["balance"] = refined["balance"]
        if refined.empty:
            del columns["refine"]
        descriptions[str(method)] = {
            name: _describe_values(values)
            for name, values in columns.items()
            if values.notna().any()
        }
    return descriptions


def _describe_values(column: pd.Series[Any]) -> str:
    values = sorted(column.dropna().drop_duplicates().tolist())
    if len(values) > _MAX_LISTED_VALUES and not isinstance(values[0], str):
        low, high = format_parameter(values[0]), format_parameter(values[-1])
        text = f"at {len(values):,} values from {low} to {high}"
    else:
        text = f"= {format_list(map(format_parameter, values))}"
    return f"{text}, and unset" if column.hasnans else text


def summarize_failures(snapshot: Snapshot) -> list[Record]:
    """Return one failed trial for each method and error, with their `count`, highest first."""
    failed, keys = snapshot.current[snapshot.current["status"] == "failed"], ["method", "error"]
    failed = failed.assign(count=failed.groupby(keys)["trial_id"].transform("size"))
    examples = failed.drop_duplicates(keys).sort_values("count", ascending=False, kind="stable")
    return build_trial_records(examples, snapshot.parameters)


def name_references(references: Mapping[str, Record]) -> dict[str, str]:
    """Map each reference's key to its display name: its GO aspect if unique, or else the key."""
    names = {
        key: _GO_ASPECT_NAMES[key[-2:]] if reference["format"] == "gaf" else key
        for key, reference in references.items()
    }
    counts = Counter(names.values())
    return {key: name if counts[name] == 1 else key for key, name in names.items()}
