"""Measure time and memory of `sweep inspect` on generated STRING files as large as the human one.

python benchmarks/reading.py [ROWS]
"""

import gzip
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from harness import measure_command, print_table
from pyarrow import csv

PROTEIN_COUNT = 20_000
CHUNK_ROWS = 500_000
CHANNELS = "neighborhood fusion cooccurence coexpression experimental database textmining"


def write_links(file, row_count, channels):
    """Write random pairs in both directions, as STRING does."""
    random = np.random.default_rng(0)
    ids = pa.array([f"9606.ENSP{protein:011}" for protein in range(PROTEIN_COUNT)])
    names = ["protein1", "protein2", *channels, "combined_score"]
    options = csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    file.write(" ".join(names).encode() + b"\n")
    for start in range(0, row_count // 2, CHUNK_ROWS):
        size = min(CHUNK_ROWS, row_count // 2 - start)
        endpoints = [ids.take(random.integers(PROTEIN_COUNT, size=size)) for _ in range(2)]
        scores = [random.integers(1000, size=size) * (random.random(size) < 0.3) for _ in channels]
        scores.append(random.integers(150, 1000, size))
        for pair in (endpoints, endpoints[::-1]):
            csv.write_csv(pa.table([*pair, *scores], names), file, options)


def main(row_count=14_000_000):
    rows = []
    for name in ("links.txt", "links.txt.gz", "links.detailed.txt.gz"):
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, name)
            with gzip.open(path, "wb", 1) if name.endswith(".gz") else path.open("wb") as file:
                write_links(file, row_count, CHANNELS.split() if "detailed" in name else [])
            usage = measure_command(sys.executable, "-m", "sweep", "inspect", path)
            rows.append({"file": name, "stored MB": path.stat().st_size / 1e6, **usage._asdict()})
    print_table(rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
