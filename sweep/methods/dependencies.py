"""A traversal of all that a user's code depends on: its bytecode, helpers, classes and data.

It reads objects in memory and no source files, so it describes the code that runs. It stops at
what a library exports. Its order is the same in every process.
"""

import copyreg
import dis
import sys
from annotationlib import Format, get_annotations
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec, resolve_name
from itertools import accumulate
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    NoneType,
)
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from sweep.methods.importer import StudyImporter
from sweep.methods.origin import (
    find_library_name,
    get_package_name,
    is_user_namespace,
    is_user_spec,
)

SCALAR_TYPES = {NoneType, bool, int, float, complex, str, bytes}

_GLOBAL_LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_CODE_ATTRIBUTES = (
    *("co_code", "co_consts", "co_names", "co_exceptiontable", "co_flags"),
    *("co_argcount", "co_posonlyargcount", "co_kwonlyargcount"),
    *("co_varnames", "co_cellvars", "co_freevars"),
)
"""All that decides what a code object does, which excludes its file and its line numbers."""


class LibraryExport(NamedTuple):
    """A library's module, class or function. `name` omits the module that defines it."""

    package: str
    name: str


class ImportedHelper(NamedTuple):
    """A module of the user's that an import statement inside a function resolves to."""

    name: str
    module: ModuleType


class Dependency(NamedTuple):
    """One step of the traversal, which is in preorder."""

    value: Any
    child_count: int = 0
    first_index: int | None = None
    """For an object that was visited before, its index among the distinct objects."""


def walk_dependencies(root: Any, own_package: str | None = None) -> Iterator[Dependency]:
    """Yield `root` and all that it depends on, and import the helpers that its functions import.

    Args:
        root: Any object.
        own_package: An installed package to traverse as if it were the user's code.
    """
    return _Walker(own_package).walk_object(root)


def uses_package(root: Any, package: str) -> bool:
    """Return whether the user's code under `root` refers to a library, or imports it."""
    values = (dependency.value for dependency in walk_dependencies(root))
    return any(isinstance(value, LibraryExport) and value.package == package for value in values)


class _Walker(NamedTuple):
    own_package: str | None
    is_sort_key: bool = False
    """Whether to skip the objects in nested sets, which could lead back to the sorted set."""

    def walk_object(self, root: Any) -> Iterator[Dependency]:
        # The values are kept so that no id is reused.
        stack, visited = [root], dict[int, tuple[int, Any]]()
        while stack:
            value = stack.pop()
            if type(value) in SCALAR_TYPES:
                yield Dependency(value)
            elif id(value) in visited:
                yield Dependency(value, first_index=visited[id(value)][0])
            else:
                # Whether equal constants are one object is up to the compiler.
                if not isinstance(value, tuple | frozenset | slice | CodeType):
                    visited[id(value)] = len(visited), value
                children = self._list_children(value)
                yield Dependency(value, len(children))
                stack += reversed(children)

    def _list_children(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple, LibraryExport, ImportedHelper):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return [part for item in list(value.items()) for part in item]
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return []
        match value:
            case set() | frozenset():
                return [type(value), *self._sort_elements(value)]
            case CodeType():
                return [getattr(value, name) for name in _CODE_ATTRIBUTES]
            case ModuleType() if self._is_traversed(vars(value)):
                return _list_members(vars(value))
            case ModuleType():
                return [LibraryExport(get_package_name(value.__name__), value.__name__)]
            case FunctionType() if self._is_traversed(value.__globals__):
                return [value.__code__, *_list_state(value), *self._list_globals(value)]
            case type() | FunctionType() | MethodType() | BuiltinMethodType() if (
                export := self._find_export(value)
            ):
                return [export]
            case FunctionType():  # made by a library's decorator or factory
                return [value.__code__.co_qualname, *_list_state(value)]
            case type():
                return [value.__name__, *value.__bases__, *_list_class_members(value)]
            case MethodType():
                return [value.__func__, value.__self__]
            case staticmethod() | classmethod():
                return [value.__func__]
            case property():
                return [value.fget, value.fset]
        return _reduce_instance(value)

    def _is_traversed(self, namespace: Mapping[str, Any]) -> bool:
        package = get_package_name(namespace.get("__name__"))
        return package == self.own_package or is_user_namespace(namespace)

    def _find_export(self, value: Any) -> LibraryExport | None:
        if (found := find_library_name(value)) is None:
            return None
        package = get_package_name(found[0])
        return None if package == self.own_package else LibraryExport(package, found[1])

    def _sort_elements(self, elements: set[Any] | frozenset[Any]) -> list[Any]:
        """Order a set, whose own order depends on the process's hash seed."""
        scalars = sorted((item for item in elements if type(item) in SCALAR_TYPES), key=repr)
        if self.is_sort_key:
            return scalars

        def get_sort_key(element: Any) -> list[str]:
            dependencies = self._replace(is_sort_key=True).walk_object(element)
            return [repr(d.value) for d in dependencies if type(d.value) in SCALAR_TYPES]

        objects = (item for item in elements if type(item) not in SCALAR_TYPES)
        return scalars + sorted(objects, key=get_sort_key)

    def _list_globals(self, function: FunctionType) -> Iterator[Any]:
        """Yield the globals that a function reads, and what its import statements resolve to."""
        namespace, instructions = (
            function.__globals__,
            list(_iterate_instructions(function.__code__)),
        )
        names = {step.argval for step in instructions if step.opname in _GLOBAL_LOADS}
        if names & {"globals", "eval"}:
            yield _list_members(namespace)
        yield from ((name, namespace[name]) for name in sorted(names & namespace.keys()))
        for index, step in enumerate(instructions):
            if step.opname == "IMPORT_NAME":
                level, fromlist = (operand.argval for operand in instructions[index - 2 : index])
                yield self._resolve_import(function, "." * level + step.argval, fromlist or ())

    def _resolve_import(self, function: Any, name: str, fromlist: tuple[str, ...]) -> list[Any]:
        import_function = function.__builtins__["__import__"]
        try:
            name = resolve_name(name, function.__globals__.get("__package__"))
            package = get_package_name(name)
            if package != self.own_package and not _is_user_import(import_function, package):
                return [LibraryExport(package, name)]  # not imported, which can take seconds
            import_function(name, fromlist=fromlist)
            parents = accumulate(name.split("."), "{}.{}".format)
            helpers = [
                ImportedHelper(n, import_function(n, fromlist=["__name__"])) for n in parents
            ]
        except Exception as error:  # the function handles it, or its trial fails with it
            return [type(error)]
        members = (getattr(helpers[-1].module, member, None) for member in fromlist)
        return helpers + [
            ImportedHelper(member.__name__, member)
            for member in members
            if isinstance(member, ModuleType) and member.__name__.startswith(f"{name}.")
        ]


def _is_user_import(import_function: Any, package: str) -> bool:
    importer = getattr(import_function, "__self__", None)
    if isinstance(importer, StudyImporter) and importer.is_user_package(package):
        return True
    if module := sys.modules.get(package):
        return is_user_namespace(vars(module))
    return (spec := find_spec(package)) is not None and is_user_spec(spec)


def _iterate_instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_instructions(constant)


def _list_state(function: FunctionType) -> list[Any]:
    state = [function.__defaults__, function.__kwdefaults__, vars(function)]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable is not assigned yet
            state.append(cell.cell_contents)
    return state


def _list_members(namespace: Mapping[str, Any]) -> list[Any]:
    """List the members of a module or a class, without annotations and the interpreter's data."""
    return [
        (name, member)
        for name, member in sorted(namespace.items())
        if not name.startswith("__annotate")
        and (not name.startswith("__") or callable(member) or isinstance(member, classmethod))
    ]


def _list_class_members(cls: type) -> list[Any]:
    members = _list_members(vars(cls))
    if issubclass(cls, BaseModel):
        # Inherited fields are left to the base class, so a new common parameter changes no id.
        own_names = get_annotations(cls, format=Format.STRING)
        members += [
            (name, field.default, field.default_factory, field.metadata)
            for name, field in cls.model_fields.items()
            if name in own_names
        ]
        private = cls.__private_attributes__.items()
        members += [(name, item.default, item.default_factory) for name, item in private]
    return members


def _reduce_instance(value: Any) -> list[Any]:
    """List what pickle would store of an object, or its attributes if it cannot be pickled."""
    cls, attributes = type(value), getattr(value, "__dict__", {})
    if get_package_name(cls.__module__) == "numba" and "__wrapped__" in attributes:
        # Its pickle has a random id, and its signatures grow with use unless they were declared.
        signatures = None if attributes.get("_can_compile", True) else str(value.signatures)
        return [cls, value.__wrapped__, attributes.get("targetoptions"), signatures]
    try:
        reducer = copyreg.dispatch_table.get(cls)
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # such as a lock or an open file
        return [cls, dict(attributes)]
    if isinstance(reduced, str):  # a global, such as a ufunc or a function under functools.cache
        return [cls, reduced, attributes.get("__wrapped__")]
    parts = [list(part) if isinstance(part, Iterator) else part for part in reduced]
    if len(parts) > 2 and type(state := parts[2]) is dict:
        # Whether a cached property has been read yet changes no result.
        cached = {n for n in state if isinstance(getattr(cls, str(n), None), cached_property)}
        parts[2] = {name: item for name, item in state.items() if name not in cached}
    return parts
