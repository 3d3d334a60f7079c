import bz2
import gzip
import hashlib
import io
import lzma
import subprocess
import sys
import zipfile
from compression import zstd

import pytest

from sweep.config.network import NetworkSettings
from sweep.errors import InputError
from sweep.inputs import edgelist, files, load_network

TEXT = b"A B\nB C\n"


def compress_zip(data, names=("net.txt", "__MACOSX/._net.txt")):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


COMPRESSORS = {
    "gz": gzip.compress,
    "XZ": lzma.compress,
    "Bz2": bz2.compress,
    "zst": zstd.compress,
    "zip": compress_zip,
}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_load_network_decompresses_and_rejects_corrupt_archive(read_network, suffix):
    compressed = COMPRESSORS[suffix](TEXT)
    network = read_network(compressed, f"net.txt.{suffix}")
    assert network.digest == read_network(TEXT).digest
    assert network.checksum == hashlib.sha256(compressed).hexdigest()
    assert network.origin == f"net.txt.{suffix}"
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_network(compressed[:-12], f"net.{suffix}")


def test_zip_is_read_without_its_file_of_negative_pairs(read_network):
    archive = compress_zip(TEXT, ["intact_negative.txt", "intact.txt"])
    assert read_network(archive, "intact.zip").digest == read_network(TEXT).digest


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "net.txt", "net.txt is empty"),
        (b"\xef\xbb\xbf \r\n\r\n", "net.txt", "net.txt is empty"),
        (b"# A B\n", "net.txt", "only comments"),
        (b"A B\r\nB \xe9\r\n", "net.txt", r"not UTF-8 text at b'B \\xe9'"),
        ("A B\n".encode("utf-16-le"), "net.txt", "without a byte-order mark"),
        (b"A B\n\0\0", "net.txt", "is binary"),
        (compress_zip(TEXT, ["a.txt", "b.txt"]), "net.zip", "holds a.txt, b.txt"),
        (gzip.compress(b"3 3 1\n1 2 1\n"), "net.DOT.gz", "dot files are not read"),
    ],
    ids=range(8),
)
def test_load_network_rejects_unreadable_file(read_network, content, name, message):
    with pytest.raises(InputError, match=message):
        read_network(content, name)


def test_load_network_rejects_missing_file_and_directory(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: no such file"):
        load_network(NetworkSettings(path=tmp_path / "absent.txt"))
    with pytest.raises(InputError, match="is a directory"):
        load_network(NetworkSettings(), tmp_path)


@pytest.mark.parametrize("suffix", ["txt", *COMPRESSORS])
@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_LINES"])
def test_limits_are_enforced_before_parsing(read_network, monkeypatch, suffix, limit):
    monkeypatch.setattr(files, limit, 1000)
    with pytest.raises(InputError, match="more than the limit"):
        read_network(COMPRESSORS.get(suffix, bytes)(b"A B -1\n" * 1001), f"net.{suffix}")


def test_file_projected_to_exceed_limit_is_measured_before_parsing(read_network, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(files, "MAX_LINES", 30_000)
    assert read_network("A B\n" * 29_000 + f"B {'C' * 200_000}\n").report.rows == 29_001
    monkeypatch.delattr(edgelist, "find_layout")
    with pytest.raises(InputError, match="limit of 30,000 lines"):
        read_network("A B\n" * 60_000)


def test_load_network_rejects_overlong_line(read_network):
    with pytest.raises(InputError, match="line 3 is longer than the limit"):
        read_network(TEXT + b"A" * (files.MAX_LINE_LENGTH + 1))


def test_load_network_imports_neither_pandas_nor_graph_libraries(tmp_path):
    path = tmp_path / "net.csv"
    path.write_text('# note\nsource,target,weight\n"A,1",B,"0,5"\n\nB,C,1\nC,,1\n')
    code = (
        "import sys; from sweep.config.network import NetworkSettings as S;"
        "from sweep.inputs import load_network; load_network(S(path=sys.argv[1]));"
        "print(*{'pandas', 'igraph', 'networkx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == ""


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("4932.protein.physical.links.v12.0.txt.gz", (5925, 176303, 5923, 176302)),
        ("511145.protein.physical.links.v12.0.txt.gz", (3043, 42658, 2979, 42620)),
        ("celegans_biogrid_2.0.17.el", (2790, 4350, 2550, 4216)),
        ("ecoli_hu2009.txt", (1757, 5993, 1673, 5945)),
        ("human_biogrid_3.5.174.el.xz", (23653, 357928, 23636, 357919)),
        ("human_huri.tsv", (8272, 52068, 8149, 52016)),
        ("yeast_biogrid_3.1.77_physical.txt", (5640, 59748, 5640, 59748)),
        ("yeast_collins2007.txt", (1622, 9074, 1004, 8323)),
        ("yeast_dip.txt", (4930, 17201, 4875, 17173)),
        ("yeast_gavin2006_socioaffinities_rescaled.txt", (1855, 7669, 1727, 7534)),
        ("yeast_krogan2006_core.txt", (2708, 7123, 2559, 7031)),
        ("yeast_krogan2006_extended.txt", (3672, 14317, 3642, 14300)),
        ("yeast_mips_ppi.txt", (4546, 12319, 4385, 12234)),
    ],
)
def test_public_networks_have_expected_counts(data, name, counts):
    whole, largest = (
        load_network(NetworkSettings(path=data / "networks" / name, components=choice)).summary()
        for choice in ("all", "largest")
    )
    assert (whole["nodes"], whole["edges"], largest["nodes"], largest["edges"]) == counts
    assert whole["largest_component"] == largest["nodes"]
    assert whole["warnings"] == []
