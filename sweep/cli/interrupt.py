"""How a command ends when a signal or the loss of Ray stops it."""

import os
import re
import shlex
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tqdm import tqdm

from sweep.cli.forced_exit import force_exit_on_second_signal
from sweep.errors import ClusterError, Interrupted

_URL = re.compile(r"(\w\w+:/+)(?:[^/?#]*@)?([^?#]*).*", re.DOTALL)
"""The groups omit user, password, query and fragment. `Path` leaves a URL with one slash."""


def format_resume_command(arguments: Sequence[str]) -> str:
    """Return the command line that resumes a run, without the credentials of any URL.

    Args:
        arguments: The arguments of `sweep`, without the program name.

    Returns:
        The indented command, followed by a note if anything was removed from it.
    """
    redacted = [_URL.sub(r"\1\2", argument) for argument in arguments]
    command = f"    sweep {shlex.join(redacted)}"
    if redacted == list(arguments):
        return command
    return f"{command}\nCredentials (a URL's user, password or query) were removed. Add them again."


@contextmanager
def exit_on_interrupt(*, resumable: bool) -> Iterator[None]:
    """Exit the process with status 128 + the signal number if a signal stops the block.

    Args:
        resumable: Whether the block writes to a store, so that the resume command is printed.

    Raises:
        ClusterError: If the block raises it. The resume command is appended to its message.
    """
    # tqdm's default lock is a named semaphore, which is reported as leaked after `os._exit`.
    tqdm.set_lock(threading.RLock())
    summary, resume = "Stopped.", ""
    if resumable:
        summary += " Committed trials are kept; run the same again to resume."
        resume = f"\n{format_resume_command(sys.argv[1:])}"
    with force_exit_on_second_signal(f"\n{summary}{resume}\n"):
        try:
            yield
        except ClusterError as error:
            raise ClusterError(f"{error}{resume}") from None
        except Interrupted as interrupt:
            _exit_now(f"{interrupt}{resume}", interrupt.signal)
        except KeyboardInterrupt:
            _exit_now(f"{summary}{resume}", signal.SIGINT)


def _exit_now(message: str, signal_number: int) -> None:
    try:
        print(message, file=sys.stderr, flush=True)
    finally:  # Ctrl-C may have closed a pipe on stderr
        os._exit(128 + signal_number)  # a normal exit would join the worker threads
