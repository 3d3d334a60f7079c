"""The progress bar of a run, on stderr."""

import sys
from typing import Never

from tqdm import tqdm

TERMINAL_UPDATE_SECONDS = 0.2
LOG_FILE_UPDATE_SECONDS = 30


def create_progress_bar(total: int, *, enabled: bool) -> tqdm[Never]:
    """Return a bar over total trials, with the rate and the remaining time."""
    is_interactive = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        total=total,
        unit=" trials",
        mininterval=TERMINAL_UPDATE_SECONDS if is_interactive else LOG_FILE_UPDATE_SECONDS,
        maxinterval=LOG_FILE_UPDATE_SECONDS,
        smoothing=0.05,
        disable=not enabled,
    )
