"""The driver's side of the proxy, a child process that makes all calls to Ray.

When the local raylet or the GCS dies, Ray's native code calls `_Exit(1)` in every connected
process, from any thread and as soon as 0.1 s later. Nothing can catch that, so the process that
writes the store never owns a Ray object or actor. `proxy_server` is the child's side.
"""

import itertools
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import cloudpickle

from sweep.errors import ClusterError
from sweep.execution.ray_backend import ray_compat
from sweep.execution.ray_backend.connection import (
    check_address,
    disconnect_if_gcs_is_dead,
    get_running_ray_address,
)

SHUTDOWN_TIMEOUT_SECONDS = 10
BOOTSTRAP = (
    "import sys; sys.path[:] = sys.argv[3:];"
    "from sweep.execution.ray_backend.proxy_server import serve_requests;"
    "serve_requests(*map(int, sys.argv[1:3]))"
)


class ActorCallError(Exception):
    """A call to an actor failed. The message says why, in one line."""


class ArgumentLostError(ActorCallError):
    """The actor is alive, but an object that the call needs is lost."""


class Handle:
    """Names an object or an actor in the proxy, which keeps it for as long as this is alive."""

    def __init__(self, key: int) -> None:
        self.key = key


class RayProxy:
    """Starts the proxy, and sends it calls to the methods of `proxy_server.RayServer`.

    Once the proxy has ended, every pending and later call fails with `ClusterError`.
    """

    def __init__(self, environment: Mapping[str, str]) -> None:
        """Start the process, with `environment` added to this one's."""
        child_requests, self._requests = Pipe(duplex=False)
        self._replies, child_replies = Pipe(duplex=False)
        with child_requests, child_replies:
            descriptors = child_requests.fileno(), child_replies.fileno()
            self._process = subprocess.Popen(
                [sys.executable, "-c", BOOTSTRAP, *map(str, (*descriptors, *sys.path))],
                env=os.environ | environment,
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,  # Ray prints a page there about each dead worker
                process_group=0,  # Ctrl-C is for the driver alone
            )
        self._keys = itertools.count()
        self._released_keys: deque[int] = deque()
        self._pending: dict[int, Future[Any]] = {}
        self.failure: str | None = None
        """Why the proxy ended, once it has."""
        self._lock = threading.Lock()
        """Guards `failure`, so that no call becomes pending after the others were failed."""
        self._is_connected = False
        self._reader = threading.Thread(target=self._read_replies, name="sweep-ray", daemon=True)
        self._reader.start()

    def connect_to_ray(self, **options: Any) -> None:
        """Start or join Ray, and wait for it. `options` go to `RayServer.connect_to_ray`."""
        self.send_request(
            "connect_to_ray", import_directories=_get_script_directories(), **options
        ).result()
        self._is_connected = True

    def send_request(self, method: str, *arguments: Any, **options: Any) -> Future[Any]:
        """Call a method in the proxy, where each `Handle` in `arguments` is its value."""
        future: Future[Any] = Future()
        with self._lock:
            if self.failure:
                future.set_exception(_make_cluster_error(self.failure))
                return future
            self._pending[request_id := next(self._keys)] = future
        released = [self._released_keys.popleft() for _ in range(len(self._released_keys))]
        with suppress(BrokenPipeError):  # the reader thread fails the future
            self._requests.send((request_id, method, arguments, options, released))
        return future

    def create_handle(self) -> Handle:
        """Return a new handle, whose `key` tells a call where to keep its value."""
        handle = Handle(next(self._keys))
        # A finalizer may run in the middle of a send, so the next call carries the key.
        weakref.finalize(handle, self._released_keys.append, handle.key)
        return handle

    def put_value(self, value: Any) -> Handle:
        """Copy a value to Ray's object store, where actors read its arrays without a copy."""
        buffers: list[pickle.PickleBuffer] = []
        payload = cloudpickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        handle, contents = self.create_handle(), [buffer.raw().tobytes() for buffer in buffers]
        self.send_request("put_value", payload, contents, key=handle.key).result()
        return handle

    def close(self) -> None:
        """End the proxy, which stops a private Ray and leaves any other running."""
        self._requests.close()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(SHUTDOWN_TIMEOUT_SECONDS if self._is_connected else 0)
        finally:
            self._process.kill()
            self._process.wait()
            self._reader.join()

    def _read_replies(self) -> None:
        try:
            with self._replies:
                failure = self._resolve_futures()
        except EOFError, OSError:
            failure = (
                f"the process connected to it exited with status {self._process.wait()}, as it "
                "does when the raylet of this node or one of its agents dies"
            )
        except Exception as error:  # else the pending futures would never be resolved
            failure = f"reading a reply raised {error!r}"
        with self._lock:
            self.failure = failure
        for future in self._pending.values():
            future.set_exception(_make_cluster_error(failure))

    def _resolve_futures(self) -> str:
        """Resolve each reply's future until the proxy reports a failure, and return its text."""
        while True:
            request_id, reply = self._replies.recv()
            if request_id is None:
                return str(reply)
            if isinstance(reply, Exception):
                self._pending[request_id].set_exception(reply)
            else:
                self._pending[request_id].set_result(pickle.loads(reply))
            del self._pending[request_id]


@contextmanager
def open_proxy(address: str | None, cpu_count: int) -> Iterator[RayProxy]:
    """Connect a proxy to the cluster at `address`, else the caller's Ray, else a private Ray.

    Args:
        address: HOST:PORT of a cluster's GCS.
        cpu_count: The number of CPUs of a private Ray.

    Raises:
        InputError: If Ray cannot be started or joined.
    """
    environment, runtime_env = {}, None
    if callers_address := None if address else get_running_ray_address():
        check_address(address := callers_address)
        environment, runtime_env = ray_compat.get_join_environment(), ray_compat.get_runtime_env()
    proxy = RayProxy(environment)
    try:
        proxy.connect_to_ray(address=address, cpu_count=cpu_count, runtime_env=runtime_env)
        yield proxy
    finally:
        failure = proxy.failure
        proxy.close()
        if callers_address and failure:
            disconnect_if_gcs_is_dead(callers_address)


def _make_cluster_error(failure: str) -> ClusterError:
    return ClusterError(
        f"Ray failed: {failure}.\nFinished trials are stored. Check for a lack of memory, restart "
        "Ray if you started it, and run the same again to resume."
    )


def _get_script_directories() -> list[str]:
    """Return the main script's directory, which Ray would have added to a worker's `sys.path`."""
    script = getattr(sys.modules["__main__"], "__file__", None)
    directory = script and str(Path(script).resolve().parent)
    return [directory] if directory and directory in sys.path else []
