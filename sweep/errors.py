"""The errors that a user can fix, and the wording that their messages share."""

import difflib
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; the command exits with status 2."""


class ClusterError(InputError):
    """One of Ray's servers died during a run, which has stored its finished trials."""


class SweepWarning(UserWarning):
    """An input looks wrong, or a result is incomplete."""


def warn(message: str) -> None:
    """Issue a SweepWarning, attributed to the line that called this package."""
    warnings.warn(message, SweepWarning, skip_file_prefixes=(f"{Path(__file__).parent}{os.sep}",))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run, which has stored what was finished."""

    def __init__(self, store: object, signal: int) -> None:
        super().__init__(f"Stopped. Finished trials are in {store}; run the same again to resume.")
        self.signal = signal


@contextmanager
def prefix_errors(prefix: str) -> Iterator[None]:
    """Start the message of an InputError with the file, method or key that it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}: {error}") from None


def describe_unknown(kind: str, name: object, known_names: Iterable[str]) -> str:
    """Return the message for an unknown name, with the nearest known one and all the choices."""
    choices = sorted(known_names)
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices) or 'none'}."
