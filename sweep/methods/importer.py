"""Importing the user's modules for a study, from the current content of their files.

`sys.modules` has one module for each name and never reloads it. Each study directory therefore has
an importer with its own modules, which is replaced when one of their files changes. The modules get
the importer's `__import__`, so an import inside a function resolves in the same way at any time.
"""

import builtins
import importlib
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from sweep.methods.origin import PROJECT_PACKAGES, get_package_name, is_user_spec

_RESERVED_PACKAGES = {"__main__", *PROJECT_PACKAGES, *sys.stdlib_module_names}
_LOCK = threading.RLock()
_importers: dict[Path, StudyImporter] = {}


class _SourceLoader(SourceFileLoader):
    """Compiles the source every time: a .pyc file misses an edit with equal mtime and size."""

    def __init__(self, name: str, path: str, module_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self.source, self._builtins = Path(path).read_bytes(), module_builtins

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.source, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


class StudyImporter:
    """The user's modules, as the studies of one directory see them."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._builtins = vars(builtins) | {"__import__": self._import_name}
        self._specs: dict[str, ModuleSpec] = {}
        self._modules: dict[str, ModuleType] = {}
        self._locations: dict[str, object] = {}
        """Where each top-level name was found. None for a library or a missing module."""
        self._import_results: dict[tuple[Any, ...], ModuleType] = {}
        self._active_packages: set[str] = set()

    def import_module(self, name: str) -> ModuleType:
        """Import a module by its absolute name."""
        return self._import_name(name, fromlist=["__name__"])

    def is_user_package(self, package: str) -> bool:
        """Return whether this importer, and not Python's own, imports a top-level name."""
        return package in self._modules or self.find_spec(package) is not None

    def is_current(self) -> bool:
        """Return whether each name still resolves to the same file, with the same content."""
        try:
            locations = {n: _get_location(self._search_package(n)) for n in self._locations}
            return (
                locations == self._locations
                and all(module.__spec__ is self._specs[n] for n, module in self._modules.items())
                and all(
                    Path(spec.loader.path).read_bytes() == spec.loader.source
                    for spec in self._specs.values()
                    if isinstance(spec.loader, _SourceLoader)
                )
            )
        except OSError:
            return False

    def unregister_modules(self) -> None:
        """Remove this importer's modules from `sys.modules`. Its functions keep working."""
        for name, module in self._modules.items():
            if sys.modules.get(name) is module:
                del sys.modules[name]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find one of the user's modules, as an entry of `sys.meta_path`."""
        if path is None:
            spec = self._search_package(name)
            self._locations[name] = _get_location(spec)
        else:
            is_user_submodule = self._locations.get(get_package_name(name))
            spec = PathFinder.find_spec(name, path) if is_user_submodule else None
        if spec is None:
            return None
        if spec.origin and spec.origin.endswith(".py"):
            spec.loader = _SourceLoader(name, spec.origin, self._builtins)
        if spec.submodule_search_locations:  # a namespace package would search sys.path again
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        self._specs[name] = spec
        return spec

    def _search_package(self, package: str) -> ModuleSpec | None:
        """Search the study's directory, and then for an uninstalled module where Python does."""
        if package in _RESERVED_PACKAGES:
            return None
        local_spec = PathFinder.find_spec(package, [str(self._directory)])
        if local_spec and local_spec.has_location:
            return local_spec
        finders = [
            finder
            for finder in sys.meta_path
            if hasattr(finder, "find_spec") and not isinstance(finder, StudyImporter)
        ]
        spec = next(filter(None, (finder.find_spec(package, None) for finder in finders)), None)
        if spec is None or (local_spec and not spec.has_location and is_user_spec(spec)):
            return local_spec  # a directory without __init__.py has the lowest priority
        return spec if is_user_spec(spec) and not _has_extension_module(spec) else None

    def _import_name(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if level:
            name = resolve_name("." * level + name, (globals or {}).get("__package__"))
        key, package = (name, *(fromlist or ())), get_package_name(name)
        if module := self._import_results.get(key):
            return module
        with _LOCK:
            if package in self._active_packages:
                return builtins.__import__(name, fromlist=fromlist or ())
            if self.is_user_package(package):
                with self._activate_package(package):
                    module = builtins.__import__(name, fromlist=fromlist or ())
        module = module or builtins.__import__(name, fromlist=fromlist or ())
        self._import_results[key] = module
        return module

    @contextmanager
    def _activate_package(self, package: str) -> Iterator[None]:
        """Make Python's import system resolve `package` to this importer's modules.

        Afterwards the modules stay in `sys.modules`, where pickle and Numba look for them, except
        under the names that the caller has imported itself.
        """
        shadowed = {n: sys.modules.pop(n) for n in _select_package(sys.modules, package)}
        sys.modules.update(_select_package(self._modules, package))
        self._active_packages.add(package)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._active_packages.remove(package)
            for name, spec in self._specs.items():
                if getattr(sys.modules.get(name), "__spec__", None) is spec:
                    self._modules[name] = sys.modules[name]
            if shadowed and shadowed.get(package) is not self._modules.get(package):
                for name in _select_package(sys.modules, package):
                    del sys.modules[name]
                sys.modules.update(shadowed)


def get_importer(directory: Path) -> StudyImporter:
    """Return the importer for the current files of a study's directory.

    The modules of every other importer are removed from `sys.modules`.
    """
    directory = directory.absolute()
    importlib.invalidate_caches()
    with _LOCK:
        previous_importers = list(_importers.values())
        if directory not in _importers or not _importers[directory].is_current():
            _importers[directory] = StudyImporter(directory)
        for importer in previous_importers:
            if importer is not _importers[directory]:
                importer.unregister_modules()
        return _importers[directory]


def _select_package(modules: Mapping[str, ModuleType], package: str) -> dict[str, ModuleType]:
    return {n: module for n, module in list(modules.items()) if get_package_name(n) == package}


def _get_location(spec: ModuleSpec | None) -> object:
    return spec and (spec.origin or list(spec.submodule_search_locations or ()))


def _has_extension_module(spec: ModuleSpec) -> bool:
    """Detect a library that was built in place, which cannot be imported twice in a process."""
    directories = (spec.has_location and spec.submodule_search_locations) or ()
    return any(any(Path(path).rglob(f"*{EXTENSION_SUFFIXES[-1]}")) for path in directories)
