"""Modules as files for other tools. To add a format, add its writer to `WRITERS`."""

import html
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import pandas as pd

from algorithms.graph import list_edges
from sweep.errors import InputError, describe_unknown
from sweep.files import write_tsv
from sweep.frames import convert_to_records
from sweep.results.consensus import list_consensus_members
from sweep.results.modules import build_member_table
from sweep.results.output import validate_output_path, write_output
from sweep.results.selection import resolve_trial_id
from sweep.results.snapshot import Snapshot

_GRAPHML_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_GRAPHML_TYPES = {"i": "int", "f": "double"}
_INVALID_XML_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def export_modules(
    snapshot: Snapshot,
    file: str | Path | TextIO,
    file_format: str,
    trial_id: str | None,
    *,
    consensus: bool,
) -> None:
    """Write a trial's modules, by default the best trial's, or else the consensus.

    Raises:
        InputError: The format, the trial or the consensus does not exist, or file is protected
            or cannot be written.
    """
    if file_format not in WRITERS:
        raise InputError(describe_unknown("format", file_format, WRITERS))
    if consensus and trial_id:
        raise InputError("export either a trial or the consensus.")
    if isinstance(file, str | Path):
        validate_output_path(Path(file), snapshot.manifest, is_report=False)
    if consensus:
        members = _select_consensus_columns(list_consensus_members(snapshot))
    else:
        members = build_member_table(snapshot, resolve_trial_id(snapshot, trial_id))
    WRITERS[file_format](buffer := io.StringIO(), members, snapshot)
    write_output(file, buffer.getvalue())


def _select_consensus_columns(members: pd.DataFrame) -> pd.DataFrame:
    columns = ["protein", "module", "confidence", "support", "cohesiveness", "q_value"]
    parents = members["parents"].map(lambda modules: " ".join(map(str, modules)))
    return members[columns].assign(parents=parents, depth=members["depth"].astype("Int64"))


def _write_member_rows(file: TextIO, members: pd.DataFrame, _: Snapshot) -> None:
    write_tsv(file, [list(members), *(list(row.values()) for row in convert_to_records(members))])


def _write_gmt(file: TextIO, members: pd.DataFrame, _: Snapshot) -> None:
    modules = members[members["module"] >= 0].groupby("module")["protein"]
    write_tsv(file, ([f"module_{n}", f"{len(names)} proteins", *names] for n, names in modules))


def _write_graphml(file: TextIO, members: pd.DataFrame, snapshot: Snapshot) -> None:
    """Write line by line. igraph would type integers as doubles, and an element tree is slow."""
    nodes = _build_node_table(members, snapshot.names)
    file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="{_GRAPHML_NAMESPACE}">\n')
    keys = [("node", c, _GRAPHML_TYPES.get(nodes[c].dtype.kind, "string")) for c in nodes.columns]
    for domain, name, kind in [*keys, ("edge", "weight", "double")]:
        file.write(f'<key id="{name}" for="{domain}" attr.name="{name}" attr.type="{kind}"/>\n')
    file.write('<graph id="modules" edgedefault="undirected">\n')
    for node, row in enumerate(convert_to_records(nodes)):
        data = (f'<data key="{k}">{_escape_xml(v)}</data>' for k, v in row.items() if v is not None)
        file.write(f'<node id="n{node}">{"".join(data)}</node>\n')
    columns = (column.tolist() for column in list_edges(snapshot.graph))
    file.writelines(
        f'<edge source="n{source}" target="n{target}"><data key="weight">{weight}</data></edge>\n'
        for source, target, weight in zip(*columns, strict=True)
    )
    file.write("</graph>\n</graphml>\n")


def _build_node_table(members: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Give each protein the row of its first module, and a list of all if modules overlap."""
    nodes = members.drop_duplicates("protein").set_index("protein").reindex(names)
    nodes["module"] = nodes["module"].fillna(-1).astype(int)
    if members["protein"].duplicated().any():
        nodes["modules"] = members["module"].astype(str).groupby(members["protein"]).agg(" ".join)
    return nodes.rename_axis("name").reset_index()


def _escape_xml(value: object) -> str:
    """Escape a value into ASCII, which survives any encoding of stdout."""
    text = html.escape(_INVALID_XML_CHARACTERS.sub("\ufffd", str(value)))
    return text.encode("ascii", "xmlcharrefreplace").decode()


WRITERS: dict[str, Callable[[TextIO, pd.DataFrame, Snapshot], None]] = {
    "tsv": _write_member_rows,
    "gmt": _write_gmt,
    "graphml": _write_graphml,
}
"""Each takes a table with a row for each protein of each module."""
