"""Connecting to Ray: a private one that stays on this machine, or a cluster that is running.

By default Ray listens on every interface and asks cloud metadata addresses where it runs. These
settings prevent both. They depend on side effects inside Ray, so a test pins them.
"""

import logging
import os
import secrets
import signal
import site
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sweep.errors import InputError
from sweep.execution.ray_backend import ray_compat
from sweep.execution.ray_backend.watchdog import run_watchdog

_COMMON_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # else `uv run` makes Ray build a new environment
}
PRIVATE_RAY_ENVIRONMENT = _COMMON_ENVIRONMENT | {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # binds to loopback, on Linux too
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),  # Ray reads it once in the life of a process
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_MAX_TEMP_PATH_BYTES = 24
"""Ray's sockets live below its temporary directory, and a socket's path is limited to 107 bytes."""
CONNECT_TIMEOUT_SECONDS = 5
_HTTP2_PREFACE, _HTTP2_SETTINGS = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x04"


def is_ray_running() -> bool:
    """Return whether the caller has started Ray, without importing it."""
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


def get_running_ray_address() -> str | None:
    """Return HOST:PORT of the GCS of the caller's Ray, or None if the caller has started none."""
    return sys.modules["ray"].get_runtime_context().gcs_address if is_ray_running() else None


def disconnect_if_gcs_is_dead(address: str) -> None:
    """Shut down the caller's Ray if its GCS is dead, or Ray would exit this process after 60 s."""
    try:
        check_address(address)
    except InputError:
        sys.modules["ray"].shutdown()


@contextmanager
def start_private_ray(
    cpu_count: int,
    import_directories: Sequence[str] = (),
    on_server_exit: Callable[[str], None] = lambda name: None,
) -> Iterator[None]:
    """Run Ray on loopback, and leave no process, file or setting behind.

    Args:
        cpu_count: The number of CPUs that its one node offers.
        import_directories: Added to each worker's `sys.path`.
        on_server_exit: Called in a thread with "raylet" or "gcs_server" when that process exits.
    """
    parent = tempfile.gettempdir()
    parent = parent if len(os.fsencode(parent)) <= _MAX_TEMP_PATH_BYTES else "/tmp"
    with (
        tempfile.TemporaryDirectory(
            prefix="ray", dir=parent, ignore_cleanup_errors=True
        ) as directory,
        _configure_ray(PRIVATE_RAY_ENVIRONMENT, ENABLE_RAY_CLUSTER=False),
        run_watchdog(directory, on_server_exit),  # only now, as it imports Ray
        _shut_down_on_exit(),
    ):
        # With this file in its home directory, Ray does not ask which cloud it is on.
        Path(directory, "ray_bootstrap_config.yaml").write_text("{}")
        runtime_env = {"env_vars": {"HOME": str(Path.home())}}
        with _override_environment({"HOME": directory, "PYTHONUSERBASE": site.getuserbase()}):
            _initialize_ray(
                "local",
                import_directories,
                runtime_env,
                num_cpus=cpu_count,
                num_gpus=0,
                _temp_dir=directory,
            )
        yield


@contextmanager
def join_ray(
    address: str, import_directories: Sequence[str], runtime_env: dict[str, Any] | None
) -> Iterator[None]:
    """Connect to a cluster, with the token that the environment gives, and leave it running.

    Args:
        address: HOST:PORT of its GCS.
        import_directories: Added to each worker's `sys.path`.
        runtime_env: The workers' runtime environment.

    Raises:
        InputError: If Ray refuses the connection.
    """
    # By default Ray tries 20 times, even at the port of another service.
    with _configure_ray(_COMMON_ENVIRONMENT, NUM_REDIS_GET_RETRIES=1), _shut_down_on_exit():
        try:
            _initialize_ray(address, import_directories, runtime_env)
        except Exception as error:
            raise InputError(
                f"cannot join Ray at {address}: {str(error).strip()}\nRun this on a node of the "
                "cluster, with its versions of Ray and Python, and its token in RAY_AUTH_TOKEN."
            ) from None
        yield


def check_address(address: str, timeout: float = CONNECT_TIMEOUT_SECONDS) -> None:
    """Raise InputError at once if no Ray listens at address. Ray would keep trying for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if not parts.hostname or not parts.port or parts.path:
            raise ValueError(address)
        connection = socket.create_connection((parts.hostname, parts.port), timeout)
    except ValueError:
        raise InputError(f"address {address!r} should be HOST:PORT, of Ray's head node.") from None
    except OSError as error:
        raise InputError(f"cannot reach Ray at {address}: {error}. Check that it is up.") from None
    with connection:
        uses_tls = os.environ.get("RAY_USE_TLS", "").lower() in ("1", "true")
        if not uses_tls and not _is_http2_server(connection):
            raise InputError(
                f"{address} does not answer as Ray does. Use the port of `ray start --head`, "
                "6379 by default, not the dashboard's."
            )


def _is_http2_server(connection: socket.socket) -> bool:
    """Ray uses gRPC, whose first frame has the type SETTINGS in its fourth byte."""
    try:
        connection.sendall(_HTTP2_PREFACE)
        return connection.recv(4)[3:] == _HTTP2_SETTINGS
    except OSError:
        return False


@contextmanager
def _configure_ray(environment: Mapping[str, str], **constants: Any) -> Iterator[None]:
    with (
        _override_environment(environment),
        ray_compat.override_constants(RAY_ENABLE_UV_RUN_RUNTIME_ENV=False, **constants),
    ):
        yield


@contextmanager
def _override_environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set `variables`, then restore the whole environment, to which Ray adds its own."""
    original = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - original.keys():
            del os.environ[name]
        os.environ.update(original)


@contextmanager
def _shut_down_on_exit() -> Iterator[None]:
    import ray

    try:
        yield
    finally:
        ray.shutdown()


def _initialize_ray(
    address: str,
    import_directories: Sequence[str],
    runtime_env: dict[str, Any] | None,
    **options: Any,
) -> None:
    import ray

    with ExitStack() as stack:
        # Ray's own handler prints a native stack trace.
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        ray.init(
            address,
            job_config=ray_compat.make_job_config(import_directories),
            runtime_env=runtime_env,
            include_dashboard=False,
            logging_level=logging.ERROR,
            log_to_driver=False,
            **options,
        )
