"""Finding a method by its name. Its module is imported only when a study names it."""

import pkgutil
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

from sweep.errors import InputError, describe_unknown
from sweep.methods.importer import get_importer
from sweep.methods.method import Method

BUILT_IN = {
    "admsc": "sweep.methods.builtin.admsc:ADMSC",
    "betweenness": "sweep.methods.builtin.betweenness:BETWEENNESS",
    "bisection": "sweep.methods.builtin.bisection:BISECTION",
    "leiden": "sweep.methods.builtin.leiden:LEIDEN",
    "mcl": "sweep.methods.builtin.mcl:MCL",
    "newman": "sweep.methods.builtin.newman:NEWMAN",
    "shc": "sweep.methods.builtin.shc:SHC",
}


def find_method(name: Any, directory: Path = Path()) -> Method:
    """Resolve a built-in name, a Method, or `module:object`.

    Args:
        name: The method's name, or the method itself.
        directory: The study file's directory, which is searched first for `module`.

    Returns:
        The method. That of `module:object` comes from the current content of the user's files.

    Raises:
        InputError: If the name is unknown, cannot be imported, or is not that of a Method.
    """
    if isinstance(name, str) and name.lower() in BUILT_IN:
        return cast(Method, pkgutil.resolve_name(BUILT_IN[name.lower()]))
    importer = get_importer(directory)  # also for a Method, to unload other studies' helpers
    if isinstance(name, Method):
        return name
    if not isinstance(name, str) or ":" not in name:
        raise InputError(
            f"{describe_unknown('method', name, BUILT_IN)} Name your own as module:object."
        )
    module_name, _, attribute = name.partition(":")
    try:
        method = attrgetter(attribute)(importer.import_module(module_name))
    except Exception as error:
        raise InputError(
            f"method {name!r} could not be imported: {error!r}. "
            "Its module must be installed, or lie beside the study file."
        ) from error
    if not isinstance(method, Method):
        raise InputError(f"{name} is a {type(method).__name__}. Wrap it in a sweep.Method.")
    return method
