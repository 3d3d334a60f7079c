"""Access to igraph, which is imported on first use because that takes most of a second."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

_GENERATOR_LOCK = threading.RLock()


@contextmanager
def lock_generator() -> Iterator[None]:
    """Give this thread exclusive use of igraph's generator, and set it to the `random` module.

    igraph has one Python generator for the process. A thread uses it only after importing igraph
    first or setting a generator, and otherwise uses an unseeded one in C. This does not import
    igraph: while the lock is held, no other thread does, so a first import is this thread's.
    """
    with _GENERATOR_LOCK:
        _reset_generator()
        try:
            yield
        finally:
            _reset_generator()


def _reset_generator() -> None:
    """Restore the default, because igraph cannot report which generator it had."""
    if "igraph" in sys.modules:
        import_igraph().set_random_number_generator(random)


def import_igraph() -> Any:
    """Return the igraph module. The first import sets the generator, so it takes the lock."""
    with nullcontext() if "igraph" in sys.modules else _GENERATOR_LOCK:
        import igraph

    return igraph
