import os
from pathlib import Path

import pytest

from sweep.files import write_atomically


@pytest.mark.skipif(os.name != "posix", reason="only POSIX can sync a directory")
def test_write_atomically_syncs_content_before_rename_and_directory_after(monkeypatch):
    (path := Path("file")).write_bytes(b"old")
    calls = []
    monkeypatch.setattr(os, "fsync", lambda fd: calls.append((os.fstat(fd), path.read_bytes())))
    write_atomically(path, b"newer")
    (file_status, content_before), (directory_status, content_after) = calls
    assert (file_status.st_size, content_before) == (5, b"old")
    assert (directory_status.st_ino, content_after) == (Path().stat().st_ino, b"newer")
