"""Matrix Market, through SciPy."""

import io
import re
from pathlib import Path

from scipy import sparse

from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs import files
from sweep.inputs.graphfiles.attributes import check_node_count
from sweep.inputs.network import RawEdges, Report
from sweep.inputs.objects import convert_weights

_INTEGER = r"[-+]?\d+(\.0*)?"
_REAL = r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)"


def read_matrix_market(path: Path, settings: NetworkSettings) -> RawEdges:
    """Read an adjacency matrix. Nodes are named by their row numbers, from 1."""
    from scipy.io import mminfo, mmread

    try:
        text = files.read_text(path).strip()
        data = f"{text}\n".encode()
        size, width, entry_count, layout, kind, symmetry = mminfo(io.BytesIO(data))
        check_node_count(path, size)
        is_supported = kind != "complex" and symmetry != "skew-symmetric"
        if size != width or not is_supported or entry_count > len(data) + size:
            raise ValueError(
                f"it states {entry_count:,} {kind} entries in {size:,} by {width:,}, {symmetry}"
            )
        _validate_entries(text, layout, kind)
        matrix = sparse.coo_array(mmread(io.BytesIO(data), spmatrix=False))
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise files.make_parse_error(path, "a real, square Matrix Market matrix", error) from None
    # SciPy mirrors a symmetric matrix, and those entries are not duplicates to report.
    is_listed = (matrix.row >= matrix.col) | (symmetry == "general")
    names = [str(node + 1) for node in range(size)]
    report = Report("mtx", columns={"source": "row", "target": "column"})
    raw = RawEdges(path.name, names, matrix.row[is_listed], matrix.col[is_listed], report=report)
    if kind != "pattern" and settings.weighted is not False:
        raw.weight = convert_weights(raw, matrix.data[is_listed])
        report.columns["weight"] = "entry"
    return raw


def _validate_entries(text: str, layout: str, kind: str) -> None:
    """Refuse values of which SciPy reads only a prefix: "0,5", or "0.5" in an integer matrix."""
    value = _INTEGER if kind.endswith("integer") else _REAL
    line = rf"\d+ +\d+( +{value})?" if layout == "coordinate" else rf"\d+ +\d+|{value}"
    if invalid := re.search(rf"(?aim)^(?! *+(%|({line})? *$)).+", text.replace("\t", " ")):
        raise ValueError(f"{invalid[0][:40]!r} is not a valid {kind} entry")
