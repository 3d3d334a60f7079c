import datetime
import io
import sys

import openpyxl
import pandas as pd
import pytest

from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs import files, frames, load_network

EDGES = [("007", "x&y", 0.5), ("NA", "x&y", 2.0), ("NA", "beta COP", 0.25)]
EXPECTED = {f"{one} {other}": weight for one, other, weight in EDGES}


def make_workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


WRITERS = [
    ("parquet", lambda path: pd.DataFrame(EDGES, [7, 3, 9], ["x", "y", "z"]).to_parquet(path)),
    ("xlsx", lambda path: path.write_bytes(make_workbook(edges=[["Table S1"], [], *EDGES]))),
]


@pytest.mark.parametrize(("suffix", "write"), WRITERS)
def test_load_network_reads_files_written_by_other_libraries(
    read_network, get_edge_weights, tmp_path, monkeypatch, suffix, write
):
    monkeypatch.setattr(frames, "BATCH_ROWS", 2)
    write(path := tmp_path / f"net.{suffix}")
    network = read_network(path.read_bytes(), path.name)
    assert get_edge_weights(network) == EXPECTED
    assert network.checksum == files.compute_checksum(path)
    assert (
        get_edge_weights(read_network(path.read_bytes(), "net.dat", format=network.report.format))
        == EXPECTED
    )
    with pytest.raises(InputError, match=f"cut.{suffix}"):
        read_network(path.read_bytes()[:40], f"cut.{suffix}")


@pytest.mark.parametrize(
    "text",
    [
        "A pp B C\nZ\nB pd C\n",
        "Z\nA\tbinds to\tB\t\tC\nB\tpd\tC\t\n",
        "Yeast network\nsource interaction target\nA pp B\nA pp C\n# note\nB pp C\nZ",
    ],
)
def test_sif_gives_edges_and_isolated_nodes(read_network, get_edge_weights, text):
    network = read_network(text, "net.sif")
    assert (list(get_edge_weights(network)), network.names) == (["A B", "A C", "B C"], list("ABCZ"))


def test_sheet_is_selected_by_name_or_number(read_network, get_edge_weights):
    rows = [["bait", "prey"], [7.0, "A;B"], [datetime.date(2020, 3, 1), "A;B"], [8, None]]
    data = make_workbook(notes=[["Read me"]], edges=rows)
    for sheet in ("edges", 3):
        network = read_network(data, "net.xlsx", sheet=sheet)
        assert "7 A;B" in get_edge_weights(network)
        assert (network.report.sheet, network.report.dropped) == ("edges", {"missing_name": 1})
        assert "look like dates" in network.report.warnings[0]
    for sheet in (None, "edge", 4):
        with pytest.raises(InputError, match=r"'notes', 'edges'\. Set sheet"):
            read_network(data, "net.xlsx", sheet=sheet)


def test_xlsx_error_names_missing_extra(read_network, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=r"ppi-sweep\[excel\]"):
        read_network(b"", "net.xlsx")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("net.sif", "A pp B\nB C\n", "line 2: 'B C' is neither"),
        ("net.sif", "A\tpp\tB\nB pp C\n", "line 2: 'B pp C' is neither"),
        ("net.sif", "A pp B 0.9\n", "has a weight"),
        ("net.sif", "A\nB\n", "no edges"),
    ],
)
def test_load_network_rejects_malformed_graph_file(read_network, name, text, message):
    with pytest.raises(InputError, match=message):
        read_network(text, name)


@pytest.mark.parametrize(("suffix", "write"), WRITERS)
def test_limits_apply_to_every_format(tmp_path, monkeypatch, suffix, write):
    write(path := tmp_path / f"net.{suffix}")
    monkeypatch.setattr(files, "MAX_WHOLE_BYTES", 50)
    monkeypatch.setattr(files, "MAX_LINES", 2)
    with pytest.raises(InputError, match="more than the limit"):
        load_network(NetworkSettings(path=path))


UNFILTERED = {"physical": False, "species": "all"}


@pytest.mark.parametrize(
    ("name", "settings", "counts"),
    [
        ("BIOGRID-ORGANISM-Rattus_norvegicus-3.1.92.mitab", {}, (1411, 1569, 1089)),
        ("BIOGRID-ORGANISM-Rattus_norvegicus-3.1.92.mitab", UNFILTERED, (1449, 1630, 1126)),
        ("biogrid_sample.tab2.txt", {}, (78, 49, 14)),
        ("biogrid_sample.tab3.txt", {}, (6, 3, 2)),
        ("biogrid_sample.tab3.txt", UNFILTERED, (99, 50, 3)),
        ("bioplex_sample.tsv", {}, (5, 3, 3)),
        ("galFiltered.csv", {}, (331, 361, 249)),
        ("galFiltered.sif", {}, (330, 358, 248)),
        ("intact_10075675.mitab27.txt", {}, (3, 2, 3)),
        ("string_interactions_short.tsv", {}, (354, 4297, 354)),
        ("string_interactions_v12.tsv", {}, (24, 48, 24)),
    ],
)
def test_public_files_have_expected_counts(data, name, settings, counts):
    summary = load_network(NetworkSettings(path=data / "formats" / name, **settings)).summary()
    assert (summary["nodes"], summary["edges"], summary["largest_component"]) == counts
    assert summary["rows"] == summary["edges"] + sum(summary["dropped"].values())


def test_public_workbook_has_expected_rows_and_columns(data):
    path = data / "formats" / "Hein2015_interactions.xlsx"
    report = load_network(NetworkSettings(path=path, sheet=2)).report
    assert (report.rows, report.columns) == (31944, {"source": "bait.IDs", "target": "prey.IDs"})
