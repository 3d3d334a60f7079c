import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sweep
from tests.sweep.studies import read_files

STUDY_TEXT = """
network.path = "bar.tsv"
references.known.path = "known.txt"
methods = [{ name = "admsc", k = 2 }]
"""
PROTECTED_PATHS = [
    *("bar.tsv", "link.tsv", "known.txt", "study.toml"),
    *("out/study.json", "out/edges.parquet", "out/trials/new.tsv", "other/nodes.parquet"),
]


@pytest.fixture(autouse=True)
def create_store(barbell_file, change_to_temporary_directory):
    Path("known.txt").write_text("a1 a2 a3\n")
    Path("study.toml").write_text(STUDY_TEXT)
    sweep.run("study.toml", "out", backend="local", progress=False)


@pytest.mark.parametrize("subcommand", ["export", "report"])
def test_output_rejects_inputs_and_store_files(run_command, subcommand):
    Path("link.tsv").symlink_to("bar.tsv")
    shutil.copytree("out", "other")
    before = read_files(".")
    for path in PROTECTED_PATHS:
        status, _, stderr = run_command(subcommand, "out", "-o", path)
        assert status == 2, path
        assert f"error: {path} " in stderr
        assert read_files(".") == before, path


def test_output_rejects_input_that_was_moved(run_command):
    Path("bar.tsv").rename("moved.tsv")
    status, _, stderr = run_command("export", "out", "-o", "moved.tsv")
    assert status == 2
    assert "moved.tsv is an input" in stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_FSIZE")
def test_failed_export_leaves_existing_file_unchanged():
    import resource

    Path("modules.tsv").write_text("old")
    before = read_files(".")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        with pytest.raises(sweep.InputError, match=r"cannot write modules\.tsv"):
            sweep.load("out").export("modules.tsv")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert read_files(".") == before


def test_export_follows_symbolic_link_and_keeps_file_mode():
    Path("modules.tsv").touch(0o600)
    Path("link.tsv").symlink_to("modules.tsv")
    sweep.load("out").export("link.tsv")
    assert Path("modules.tsv").read_text().startswith("protein\tmodule")
    assert Path("modules.tsv").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_export_to_full_device_exits_with_status_two(run_command):
    command = [sys.executable, "-m", "sweep", "export", "out"]
    with Path("/dev/full").open("w") as device:
        process = subprocess.run(command, stdout=device, stderr=subprocess.PIPE, text=True)
    assert (process.returncode, process.stderr.count("\n")) == (2, 1), process.stderr
    assert "No space left" in process.stderr
    assert run_command("export", "out", "-o", "/dev/full")[0] == 2
