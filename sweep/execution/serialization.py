"""Serialising a worker for another machine, which has the package but none of the user's files."""

import inspect
import io
import pkgutil
import sys
import threading
import zlib
from annotationlib import ForwardRef
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, fields
from functools import _lru_cache_wrapper, lru_cache
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path
from pickle import PicklingError
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any, TypeAliasType

import cloudpickle

import algorithms
from sweep import errors
from sweep.execution.readonly import replace_undefined_annotations
from sweep.execution.worker import Worker
from sweep.methods.dependencies import ImportedHelper, walk_dependencies
from sweep.methods.fingerprint import compute_fingerprint
from sweep.methods.origin import find_library_name, is_user_namespace

_LOCK_FACTORIES = {type(factory()): factory for factory in (threading.Lock, threading.RLock)}


def serialize_worker(worker: Worker) -> bytes:
    """Pickle the arguments of a worker, except its graph. The user's own code goes by value.

    Unpickling also registers that code in `sys.modules`, so it is for a dedicated process.

    Raises:
        InputError: If the code refers to an object that cannot be pickled, or if the methods
            import different modules of the same name.
    """
    payload = _Payload([getattr(worker, field.name) for field in fields(worker)[1:]], {}, {})
    for dependency in walk_dependencies(dict(worker.methods)):
        payload.add_dependency(dependency.value)
    with ExitStack() as stack:
        for name in payload.definitions.keys() & sys.modules.keys():
            if is_user_namespace(vars(module := sys.modules[name])) and module.__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            _Pickler(stream := io.BytesIO()).dump(payload)
        except (NameError, PicklingError, RecursionError, TypeError, ValueError) as error:
            raise errors.InputError(
                f"the methods {', '.join(worker.methods)} cannot be sent to Ray's workers: "
                f"{error}. Create that object inside a function, or use the local backend."
            ) from error
    return stream.getvalue()


@dataclass
class _Payload:
    """Unpickles as `arguments`."""

    arguments: list[Any]
    helpers: dict[str, ModuleType]
    """The modules that functions import when they run."""
    definitions: dict[str, dict[str, Any]]
    """The user's classes and functions by module, which a prepared value may refer to by name."""

    def add_dependency(self, value: Any) -> None:
        if isinstance(value, ImportedHelper):
            first = self.helpers.setdefault(value.name, value.module)
            if first is not value.module and _has_different_code(first, value.module):
                raise errors.InputError(
                    f"the methods import two different modules named {value.name!r}. "
                    "Rename one, or name every method as module:object."
                )
        elif isinstance(value, type | FunctionType) and not find_library_name(value):
            module = sys.modules.get(value.__module__)
            if value.__module__ and (module is None or is_user_namespace(vars(module))):
                self.definitions.setdefault(value.__module__, {})[value.__qualname__] = value

    def __reduce__(self) -> tuple[Any, ...]:
        return _register_modules, (self.arguments, self.helpers, self.definitions)


def _has_different_code(first: ModuleType, second: ModuleType) -> bool:
    return compute_fingerprint(None, None, first) != compute_fingerprint(None, None, second)


def _register_modules(
    arguments: list[Any],
    helpers: Mapping[str, ModuleType],
    definitions: Mapping[str, Mapping[str, Any]],
) -> list[Any]:
    sys.modules.update(helpers)
    for module_name in definitions.keys() - helpers.keys() - {"__main__"}:
        for name in accumulate(module_name.split("."), "{}.{}".format):
            module = sys.modules.setdefault(name, ModuleType(name))
        vars(module).update(definitions[module_name])
    return arguments


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Handles what cloudpickle would import on the worker, copy wrongly or reject."""

    def reducer_override(self, value: Any) -> Any:
        match value:
            case ModuleType() if is_user_namespace(vars(value)):
                # As state, the members may refer back to the module.
                excluded = ("__builtins__", "__loader__", "__spec__", "__annotate__")
                members = {n: member for n, member in vars(value).items() if n not in excluded}
                return ModuleType, (value.__name__,), members
            case MethodType() | BuiltinMethodType() if name := find_library_name(value):
                return pkgutil.resolve_name, (":".join(name),)  # a copy of random.seed is inert
            case _lru_cache_wrapper() if not find_library_name(value):
                return _make_cached_function, (value.__wrapped__, value.cache_parameters())
            case ForwardRef():  # a deferred annotation of a class, which holds its namespace
                return ForwardRef, (value.__forward_arg__,)
            case TypeAliasType() if not find_library_name(value):
                return TypeAliasType, (value.__name__, value.__value__)
            case FunctionType() if not find_library_name(value):
                replace_undefined_annotations(value)
        if factory := _LOCK_FACTORIES.get(type(value)):
            return factory, ()
        return super().reducer_override(value)


def _make_cached_function(function: Callable[..., Any], parameters: Mapping[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def get_code_versions() -> dict[str, str]:
    """Describe the code that decides results. Two commits can share a version number."""
    checksum = 0
    for module in algorithms, errors:
        for file in sorted(Path(inspect.getfile(module)).parent.rglob("*.py")):
            checksum = zlib.crc32(file.read_bytes(), checksum)
    libraries = {name: version(name) for name in ("igraph", "numba", "numpy", "scipy")}
    return libraries | {"ppi-sweep": f"{version('ppi-sweep')} (source {checksum:08x})"}
