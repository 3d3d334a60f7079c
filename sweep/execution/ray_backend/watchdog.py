"""A watchdog process that kills a private Ray's agents and workers when its driver dies.

"Driver" has Ray's meaning here: the process that called `ray.init`, which in a run is the proxy.

Ray's servers get sessions of their own, so that a signal to the driver's group cannot end them
while the driver waits for their answer. Linux still kills them when the driver dies, but their
agents then spend a minute trying to report that. So do the workers under a subreaper such as
`systemd --user`. This file therefore also runs as a process, which waits for the driver's end of
a pipe to close, and kills the raylet's session.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

KILL_WAIT_SECONDS = 0.5
"""For the killed processes to stop writing to the directory."""


@contextmanager
def run_watchdog(directory: str, on_server_exit: Callable[[str], None]) -> Iterator[None]:
    """Run the watchdog for the Ray that the block starts.

    Args:
        directory: Ray's temporary directory.
        on_server_exit: Called in a thread with "raylet" or "gcs_server" when that process exits.
    """
    if sys.platform != "linux":  # elsewhere Ray relies on sharing the driver's group
        yield
        return
    # Deferred, because the package may not be importable when this file runs as a script.
    from sweep.execution.ray_backend.ray_compat import override_popen

    command, null = [sys.executable, "-P", __file__, directory], subprocess.DEVNULL
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=null, stderr=null, text=True, process_group=0
    )

    def report_exit(server: subprocess.Popen[Any], name: str) -> None:
        server.wait()
        on_server_exit(name)

    def start_server(command: list[str], **options: Any) -> subprocess.Popen[Any]:
        server = subprocess.Popen(command, start_new_session=True, **options)
        name = Path(command[0]).name
        if name == "raylet":  # the parent of the agents and the workers
            print(server.pid, file=process.stdin, flush=True)
        if name in ("raylet", "gcs_server"):
            threading.Thread(target=report_exit, args=(server, name), daemon=True).start()
        return server

    with process, override_popen(start_server):
        try:
            yield
        finally:
            process.kill()


def _clean_up_after_driver(directory: str) -> None:
    session_ids = set(map(int, sys.stdin.read().split()))
    for pid in psutil.pids():  # each worker has its own process group
        with suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) in session_ids:
                os.kill(pid, signal.SIGKILL)
    time.sleep(KILL_WAIT_SECONDS)
    shutil.rmtree(directory, ignore_errors=True)


if __name__ == "__main__":
    _clean_up_after_driver(sys.argv[1])
