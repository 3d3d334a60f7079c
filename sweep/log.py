"""Showing the package's log messages on stderr, above the progress bar."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_package_logger = logging.getLogger("sweep")


class _ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), file=sys.stderr)


_console_handler = _ConsoleHandler()


@contextmanager
def log_to_console(enabled: bool = True) -> Iterator[None]:
    """Print messages of level INFO and above, unless the caller has set the `sweep` logger's level.

    Args:
        enabled: If false, do nothing.
    """
    if not enabled or _package_logger.level != logging.NOTSET:
        yield
        return
    _package_logger.addHandler(_console_handler)
    _package_logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        _package_logger.removeHandler(_console_handler)
        _package_logger.setLevel(logging.NOTSET)
