"""Whether code is the user's own (a script, a notebook, a loose file) or an installed library's."""

import re
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec
from operator import attrgetter
from pathlib import Path
from types import BuiltinMethodType, MethodType
from typing import Any

PROJECT_PACKAGES = ("algorithms", "sweep")

_STDLIB_DIRECTORY = Path(sysconfig.get_path("stdlib"))
_IMMUTABLE_TYPE_FLAG = 1 << 8


def get_package_name(module_name: object) -> str:
    """Return the top-level name of a dotted module name."""
    return str(module_name).partition(".")[0]


def is_user_spec(spec: ModuleSpec) -> bool:
    """Return whether the module that `spec` would import is the user's."""
    paths = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return bool(paths) and not any(_is_installed(str(path), spec.name) for path in paths)


def is_user_namespace(namespace: Mapping[str, Any]) -> bool:
    """Return whether the globals of a module or a function are the user's."""
    name = str(namespace.get("__name__"))
    package = get_package_name(name)
    if name == "__main__":
        return True
    if file := namespace.get("__file__"):
        return not _is_installed(str(file), name)
    if package != name and package in sys.modules:  # such as a submodule of an extension
        return is_user_namespace(vars(sys.modules[package]))
    if spec := namespace.get("__spec__"):
        return is_user_spec(spec)
    return package not in sys.stdlib_module_names


def find_library_name(value: Any) -> tuple[str, str] | None:
    """Return the module and the name under which a library exports a definition or a method.

    A method is exported if it is bound to a library's own instance, as `random.seed` is.
    """
    if isinstance(value, type) and value.__flags__ & _IMMUTABLE_TYPE_FLAG:
        return value.__module__, value.__qualname__
    if isinstance(value, MethodType | BuiltinMethodType):
        module_name, name = type(value.__self__).__module__, getattr(value, "__name__", "")
    else:
        module_name, name = value.__module__, getattr(value, "__qualname__", value.__name__)
    module = sys.modules.get(module_name)
    with suppress(AttributeError):
        if module and not is_user_namespace(vars(module)) and attrgetter(name)(module) == value:
            return module_name, name
    return None


@cache
def _is_installed(path: str, module_name: str) -> bool:
    package, file = get_package_name(module_name), Path(path)
    search_directories = file.parents[: module_name.count(".") + 2]
    return (
        package in PROJECT_PACKAGES
        or file.is_relative_to(_STDLIB_DIRECTORY)
        or not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
        or any(package in _list_recorded_packages(parent) for parent in search_directories)
    )


@cache
def _list_recorded_packages(directory: Path) -> set[str]:
    """List the packages that `pip install --target` has put in a directory."""
    records = (file.read_text("utf-8") for file in directory.glob("*.dist-info/RECORD"))
    return {name for record in records for name in re.findall(r"^\w+", record, re.MULTILINE)}
