"""The proxy process: it is connected to Ray, and serves the calls of a `proxy.RayProxy`.

A request is (request id, method, arguments, options, released keys). A reply is (request id,
pickled result or exception). A reply without a request id says why the process is about to exit.
"""

import os
import pickle
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from sweep.errors import InputError
from sweep.execution.ray_backend import ray_compat
from sweep.execution.ray_backend.connection import check_address, join_ray, start_private_ray
from sweep.execution.ray_backend.proxy import ActorCallError, ArgumentLostError, Handle

PROBE_INTERVAL_SECONDS = 1.0
PROBE_TIMEOUT_SECONDS = 20.0
"""For a server that is frozen, or whose machine is gone. A dead one is refused at once."""
_DEATH_DESCRIPTIONS = {
    "gcs_server": "its GCS died or stopped answering",
    "raylet": "the raylet of this node, or one of its agents, died or stopped answering",
}


def serve_requests(request_fd: int, reply_fd: int) -> None:
    """Serve requests until the driver closes its end of the pipe, or dies."""
    requests = Connection(request_fd, writable=False)
    server = RayServer(Connection(reply_fd, readable=False))
    with closing(server), suppress(EOFError, OSError):
        while True:
            server.dispatch_request(*requests.recv())


class RayServer:
    """Owns a run's Ray objects and actors. Ray is first imported by `connect_to_ray`."""

    def __init__(self, replies: Connection) -> None:
        self._replies, self._reply_lock = replies, threading.Lock()
        self._values: dict[int, Any] = {}
        self._stack, self._is_closing = ExitStack(), threading.Event()

    def dispatch_request(
        self,
        request_id: int,
        method: str,
        arguments: Sequence[Any],
        options: dict[str, Any],
        released_keys: Sequence[int],
    ) -> None:
        """Call a method, and reply with its result, or that of its future once it is done."""
        try:
            for key in released_keys:
                self._values.pop(key, None)
            values = [self._values[a.key] if isinstance(a, Handle) else a for a in arguments]
            result = getattr(self, method)(*values, **options)
        except InputError as error:
            self._send_reply(request_id, error)
        except Exception as error:
            self._abort_process(f"{method} raised {type(error).__name__}: {str(error).strip()}")
        else:
            if isinstance(result, Future):
                result.add_done_callback(partial(self._forward_result, request_id))
            else:
                self._send_reply(request_id, pickle.dumps(result))

    def connect_to_ray(
        self,
        import_directories: Sequence[str],
        address: str | None = None,
        cpu_count: int = 1,
        runtime_env: dict[str, Any] | None = None,
    ) -> None:
        """Join the cluster at `address`, or else start a private Ray with `cpu_count` CPUs."""
        if address:
            self._monitor_server("gcs_server", address)
            self._stack.enter_context(join_ray(address, import_directories, runtime_env))
        else:
            self._stack.enter_context(
                start_private_ray(cpu_count, import_directories, self._report_death)
            )
        import ray

        from sweep.execution.ray_backend.actor import WorkerActor

        context = ray.get_runtime_context()
        if not address:
            self._monitor_server("gcs_server", context.gcs_address)
        node = next(n for n in self.list_nodes() if n["NodeID"] == context.get_node_id())
        host, port = node["NodeManagerAddress"], node["NodeManagerPort"]
        self._monitor_server("raylet", f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        self._actor_class: Any = ray.remote(num_cpus=1)(WorkerActor)

    def list_nodes(self) -> Any:
        """Return `ray.nodes()`."""
        import ray

        return ray.nodes()  # type: ignore[no-untyped-call]

    def get_free_cpu_counts(self) -> dict[str, int]:
        """Return the number of unreserved CPUs of each live node, by node id."""
        return ray_compat.get_free_cpu_counts()

    def put_value(self, payload: bytes, buffers: list[bytes], *, key: int) -> None:
        """Put a pickled value in the object store, and keep its reference under `key`."""
        import ray

        self._values[key] = ray.put(_PickledValue(payload, buffers))

    def start_actor(self, *arguments: Any, node_id: str, key: int) -> None:
        """Start a `WorkerActor` on a node, and keep it under `key`."""
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        strategy = NodeAffinitySchedulingStrategy(node_id, soft=False)
        actor_class = self._actor_class.options(scheduling_strategy=strategy)
        self._values[key] = actor_class.remote(*arguments)

    def call_actor(self, actor: Any, method: str, *arguments: Any, key: int | None = None) -> Any:
        """Return the future of an actor's call. With `key`, keep a second result under it."""
        remote_method = getattr(actor, method)
        if key is None:
            return remote_method.remote(*arguments).future()
        result, self._values[key] = remote_method.options(num_returns=2).remote(*arguments)
        return result.future()

    def kill_actor(self, actor: Any) -> None:
        """Kill an actor, which may be dead already."""
        import ray

        ray.kill(actor)

    def close(self) -> None:
        """Disconnect from Ray, and stop it if it is private."""
        self._is_closing.set()
        self._stack.close()

    def _monitor_server(self, name: str, address: str) -> None:
        """Abort when a server dies. Ray takes 15 s to notice a dead raylet, and 60 s a dead GCS."""

        def probe_until_closing() -> None:
            while not self._is_closing.wait(PROBE_INTERVAL_SECONDS):
                try:
                    check_address(address, PROBE_TIMEOUT_SECONDS)
                except InputError:
                    self._report_death(name)

        threading.Thread(target=probe_until_closing, daemon=True).start()

    def _report_death(self, name: str) -> None:
        if not self._is_closing.is_set():
            self._abort_process(_DEATH_DESCRIPTIONS[name])

    def _forward_result(self, request_id: int, future: Future[bytes]) -> None:
        error = future.exception()
        self._send_reply(request_id, _convert_error(error) if error else future.result())

    def _send_reply(self, request_id: int | None, reply: bytes | str | Exception) -> None:
        with self._reply_lock, suppress(BrokenPipeError):
            self._replies.send((request_id, reply))

    def _abort_process(self, failure: str) -> None:
        self._send_reply(None, failure)
        os._exit(1)  # `ray.shutdown` would wait for the dead server; the watchdog cleans up


class _PickledValue:
    """Unpickles as the value that the driver pickled, with its buffers out of band."""

    def __init__(self, payload: bytes, buffers: list[bytes]) -> None:
        self._payload, self._buffers = payload, buffers

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_value, (self._payload, *map(pickle.PickleBuffer, self._buffers))


def _load_value(payload: bytes, *buffers: Any) -> Any:
    return pickle.loads(payload, buffers=buffers)


def _convert_error(error: BaseException) -> ActorCallError:
    """Convert one of Ray's multi-line errors to one line that unpickles without Ray."""
    from ray.exceptions import ObjectLostError, OutOfMemoryError, RayError, RayTaskError

    if isinstance(getattr(error, "cause", error), ObjectLostError):
        return ArgumentLostError("an object that it needs was lost")
    has_traceback = isinstance(error, RayTaskError) or getattr(error, "actor_init_failed", False)
    if has_traceback or not isinstance(error, RayError):
        return ActorCallError(str(error).strip().rpartition("\n")[2] or repr(error))
    is_memory = isinstance(error, OutOfMemoryError) or "low on memory" in str(error)
    return ActorCallError(
        f"its worker {'ran out of memory' if is_memory else 'crashed or was killed'}"
    )
