"""The kernel cache, on a copy of the package that new processes import."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import algorithms

HELPER_SOURCE = """
from algorithms.jit import step

@step
def get_offset():
    return {offset}
"""
KERNEL_SOURCE = """
from algorithms.jit import kernel
from algorithms.offset import get_offset
from algorithms.simd import WIDE_LANE_COUNT

@kernel
def add_offset(number):
    return number + get_offset()

@kernel
def get_width():
    return WIDE_LANE_COUNT
"""
PRINT_SUM = """
from algorithms.example import add_offset
print(add_offset(10), len(add_offset.stats.cache_hits))
"""
SIMULATE_HOST = """
from llvmlite import binding
features = binding.get_host_cpu_features()
features["avx512f"] = {has_avx512}
binding.get_host_cpu_features = lambda: features
"""
DENY_WRITES = """
import tempfile
create_file = tempfile.TemporaryFile
def create_file_if_writable(dir):
    if {denied!r} in dir:
        raise PermissionError(dir)
    return create_file(dir=dir)
tempfile.TemporaryFile = create_file_if_writable
"""
"""Numba probes a directory with a temporary file. File modes would not stop root."""


@pytest.fixture
def package(tmp_path, monkeypatch):
    directory = tmp_path / "install" / "algorithms"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(algorithms.__file__).parent, directory, ignore=ignore)
    (directory / "example.py").write_text(KERNEL_SOURCE)
    write_helper(directory, offset=1)
    monkeypatch.chdir(directory.parent)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user_cache"))
    for name in "NUMBA_CACHE_DIR", "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES":
        monkeypatch.delenv(name, raising=False)
    return directory


def write_helper(package, offset):
    (package / "offset.py").write_text(HELPER_SOURCE.format(offset=offset))


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, text=True).split()


def test_kernel_is_recompiled_only_after_its_helper_changes(package):
    assert run_python(PRINT_SUM) == ["11", "0"]
    assert run_python(PRINT_SUM) == ["11", "1"]
    write_helper(package, offset=2)
    assert run_python(PRINT_SUM) == ["12", "0"]
    assert len(list(package.glob("__pycache__/*.nbc"))) == 1


def test_kernel_is_not_cached_if_the_package_changes_during_the_process(package):
    upgrade = f"open('algorithms/offset.py', 'w').write({HELPER_SOURCE.format(offset=2)!r})"
    assert run_python(f"import algorithms.jit\n{upgrade}\n{PRINT_SUM}") == ["12", "0"]
    write_helper(package, offset=1)
    assert run_python(PRINT_SUM) == ["11", "0"]


def test_kernel_cache_keeps_the_entries_of_concurrent_writers(package):
    """One signature is saved while the other's writer is between reading and writing an index."""
    code = """
from numba.core.caching import IndexDataCacheFile
from algorithms.example import add_offset
save_index = IndexDataCacheFile._save_index
def save_index_late(self, overloads):
    IndexDataCacheFile._save_index = save_index
    add_offset(0.5)
    save_index(self, overloads)
IndexDataCacheFile._save_index = save_index_late
"""
    run_python(code + PRINT_SUM)
    assert run_python(f"{PRINT_SUM}print(add_offset(0.5), len(add_offset.stats.cache_hits))") == [
        *("11", "1"),
        *("1.5", "2"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is for Linux")
def test_read_only_install_uses_the_user_cache(package, tmp_path):
    assert run_python(DENY_WRITES.format(denied=str(package)) + PRINT_SUM) == ["11", "0"]
    assert list(tmp_path.rglob("*.nbc")) == list(tmp_path.glob("user_cache/**/*.nbc")) != []


@pytest.mark.usefixtures("package")
def test_kernel_runs_without_a_writable_cache_directory():
    assert run_python(DENY_WRITES.format(denied="") + PRINT_SUM) == ["11", "0"]


@pytest.mark.usefixtures("package")
def test_vector_width_matches_a_cache_from_another_host():
    code = "from algorithms.example import WIDE_LANE_COUNT, get_width\n"
    code += "print(WIDE_LANE_COUNT, get_width())"
    for has_avx512 in True, False:
        simulation = SIMULATE_HOST.format(has_avx512=has_avx512)
        assert run_python(simulation + code, NUMBA_CPU_NAME="generic") == ["16", "16"]


@pytest.mark.usefixtures("package")
def test_vector_width_follows_the_target_features():
    code = (
        SIMULATE_HOST.format(has_avx512=False)
        + "from algorithms.simd import WIDE_LANE_COUNT\nprint(WIDE_LANE_COUNT)"
    )
    assert run_python(code, NUMBA_CPU_FEATURES="+avx2,+avx512f") == ["64"]
