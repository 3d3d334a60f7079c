"""Parameter sweeps for finding modules in protein-protein interaction networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sweep.api import cluster, estimate, run, score
    from sweep.config.study import Study
    from sweep.errors import InputError, SweepWarning
    from sweep.facade import Results, load
    from sweep.methods.method import Method
    from sweep.methods.parameters import Parameters
    from sweep.search.firefly import FireflySampler

__all__ = [
    "FireflySampler",
    "InputError",
    "Method",
    "Parameters",
    "Results",
    "Study",
    "SweepWarning",
    "cluster",
    "estimate",
    "load",
    "run",
    "score",
]

_MODULES = {
    "FireflySampler": "search.firefly",
    "InputError": "errors",
    "Method": "methods.method",
    "Parameters": "methods.parameters",
    "Results": "facade",
    "Study": "config.study",
    "SweepWarning": "errors",
    "cluster": "api",
    "estimate": "api",
    "load": "facade",
    "run": "api",
    "score": "api",
}


def __getattr__(name: str) -> Any:
    # Names load on first use, so that the command starts without the scientific libraries.
    if name not in _MODULES:
        raise AttributeError(f"module 'sweep' has no attribute {name!r}")
    return getattr(import_module(f"sweep.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
