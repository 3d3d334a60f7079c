"""Every use of Ray's private modules. A test fails if a new release of Ray removes one.

Ray is imported inside the functions, because it reads its environment variables on import.
"""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any


def override_constants(**constants: Any) -> AbstractContextManager[None]:
    """Override constants that Ray read from the environment when it was first imported."""
    from ray._private import ray_constants

    return _patch_attributes(ray_constants, **constants)


def override_popen(popen: Callable[..., subprocess.Popen[Any]]) -> AbstractContextManager[None]:
    """Replace the `Popen` with which Ray starts its servers."""
    from ray._private import services

    return _patch_attributes(services, ConsolePopen=popen)


def make_job_config(import_directories: Sequence[str]) -> Any:
    """Return a `JobConfig` that adds `import_directories` to each worker's `sys.path`."""
    from ray.job_config import JobConfig

    return JobConfig(_py_driver_sys_path=list(import_directories))


def get_free_cpu_counts() -> dict[str, int]:
    """Return the number of unreserved CPUs of each live node, by node id."""
    from ray._private.state import available_resources_per_node

    available = available_resources_per_node()  # type: ignore[no-untyped-call]
    return {node_id: int(resources.get("CPU", 0)) for node_id, resources in available.items()}


def get_join_environment() -> dict[str, str]:
    """Return the environment variables with which another process joins this process's Ray.

    `os.environ` may no longer hold the values that Ray was started with.
    """
    from ray._private import ray_constants
    from ray._private.authentication.authentication_utils import is_token_auth_enabled
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

    environment = {
        "RAY_OVERRIDE_JOB_RUNTIME_ENV": "1",  # `get_runtime_env` includes that of `ray job submit`
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": str(int(ray_constants.ENABLE_RAY_CLUSTER)),
    }
    if not is_token_auth_enabled():
        return environment | {"RAY_AUTH_MODE": "disabled"}
    token = AuthenticationTokenLoader.instance().get_raw_token()
    return environment | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token}


def get_runtime_env() -> dict[str, Any]:
    """Return this process's runtime environment, in a form that `ray.init` accepts again."""
    import ray

    runtime_env = dict(ray.get_runtime_context().runtime_env)
    # Ray has moved the hook into `env_vars`, and refuses to have it in both.
    runtime_env.pop("worker_process_setup_hook", None)
    return runtime_env


@contextmanager
def _patch_attributes(target: object, **attributes: Any) -> Iterator[None]:
    with ExitStack() as stack:
        for name, value in attributes.items():
            stack.callback(setattr, target, name, getattr(target, name))
            setattr(target, name, value)
        yield
