"""A hash of a user's code, so that a changed method is never answered with old results."""

import inspect
import sys
from collections import deque
from hashlib import blake2b
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from sweep.methods.dependencies import SCALAR_TYPES, Dependency, walk_dependencies
from sweep.methods.method import Method
from sweep.methods.origin import PROJECT_PACKAGES, get_package_name, is_user_namespace


def get_method_version(method: Method) -> str:
    """Return the method's declared version, or else the fingerprint of its code."""
    return method.version or compute_fingerprint(
        method.cluster, method.prepare, method.parameters, method.largest
    )


def compute_fingerprint(cluster: Any, prepare: Any, *settings: Any) -> str:
    """Hash a method's code as it is in memory, with the helpers and data that it uses.

    Args:
        cluster: The method's `cluster` function. If it is installed, its package counts as the
            user's code, because the files may have been upgraded since they were imported.
        prepare: The method's `prepare` function, or None.
        *settings: Whatever else decides the method's labels.

    Returns:
        32 hexadecimal digits, which are the same in every process.
    """
    packages = [_find_installed_package(function) for function in (cluster, prepare)]
    own_package = None if packages[0] in PROJECT_PACKAGES else packages[0]
    root = cluster, prepare, settings, [_read_package(name) for name in packages if name]
    # An import adds a submodule to its package, so all imports must precede the hashing.
    deque(walk_dependencies(root, own_package), maxlen=0)
    digest = blake2b(digest_size=16)
    for dependency in walk_dependencies(root, own_package):
        content = _encode_dependency(dependency)
        digest.update(len(content).to_bytes(8) + content)
    return digest.hexdigest()


def _encode_dependency(dependency: Dependency) -> bytes:
    value, child_count, first_index = dependency
    if first_index is not None:
        return f"@{first_index}".encode()
    if type(value) is bytes:
        return b"bytes " + value
    if type(value) is int:
        return hex(value).encode()  # repr limits the number of digits
    if type(value) in SCALAR_TYPES:
        return repr(value).encode()
    if type(value) is np.ndarray and not child_count:
        return f"array {joblib.hash(value)}".encode()
    return f"{type(value).__name__} {child_count}".encode()


def _find_installed_package(function: Any) -> str | None:
    function = getattr(function, "func", function)  # a functools.partial
    module = inspect.getmodule(function)
    if module is None or is_user_namespace(getattr(function, "__globals__", vars(module))):
        return None
    return None if is_user_namespace(vars(module)) else get_package_name(module.__name__)


def _read_package(name: str) -> list[bytes]:
    package = sys.modules[name]
    directories = getattr(package, "__path__", ())
    files = sorted(file for directory in directories for file in Path(directory).rglob("*.py"))
    if not files and (file := getattr(package, "__file__", None)):
        files = [Path(file)]
    return [file.read_bytes() for file in files]
