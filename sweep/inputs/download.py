"""Downloading a network once, into the user's cache."""

import io
from pathlib import Path
from typing import Any

from sweep.config.network import Url
from sweep.errors import InputError
from sweep.inputs import files


class _LimitedFile(io.FileIO):
    """A file that refuses to grow past the input limit."""

    shown: Path

    def write(self, data: Any) -> int:
        files.check_limits(self.shown, self.tell() + len(data), 0)
        return super().write(data)


def download_file(url: Url, sha256: str) -> Path:
    """Return the cached file with this checksum, and fetch it first if there is none."""
    import pooch

    def fetch_file(_shown: str, target: str, _pooch: object) -> None:
        with _LimitedFile(target, "w") as file:
            file.shown = Path(url.name)
            pooch.HTTPDownloader(chunk_size=2**20)(url.address, file, None)
        if (found := files.compute_checksum(Path(target))) != sha256:
            raise InputError(
                f"{url} has the checksum {found}, not sha256 = {sha256}. "
                "If the file was changed on purpose, update sha256."
            )

    directory = pooch.os_cache("ppi-sweep") / sha256
    try:
        # pooch logs the URL that it is given, so only fetch_file sees the credentials.
        return Path(pooch.retrieve(str(url), sha256, url.name, directory, downloader=fetch_file))
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"{url} could not be downloaded to {directory} ({_describe_failure(error)}). Check "
            "the address and the connection, or download the file yourself and pass --network FILE."
        ) from None


def _describe_failure(error: Exception) -> str:
    """Describe a failure without its message, which may quote the credentials."""
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP status {response.status_code}"
    return type(error).__name__
