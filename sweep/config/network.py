"""The [network] table: the source of the network, and the filters applied to it."""

import re
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    PlainSerializer,
    SerializationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from sweep.config.model import FilePath, Model, is_column_list

Format = Literal[
    "edgelist",
    "string",
    "biogrid",
    "mitab",
    "bioplex",
    "hippie",
    "saint",
    "pathwaycommons",
    "cytoscape",
    "sif",
    "xlsx",
    "parquet",
    "graphml",
    "gml",
    "pajek",
    "mtx",
    "xgmml",
    "gexf",
    "cx",
    "cyjs",
]


class Url:
    """A download URL. It is printed and stored without user, password and query, often secret.

    Attributes:
        address: The complete URL.
        name: A safe file name, from the last segment of the URL's path.

    Raises:
        ValueError: The URL is malformed, or is neither HTTPS nor HTTP on loopback.
    """

    def __init__(self, address: str) -> None:
        try:
            parts = urlsplit(address)
            is_loopback = parts.hostname in ("localhost", "127.0.0.1", "::1")
            has_allowed_scheme = parts.scheme == "https" or (parts.scheme == "http" and is_loopback)
            is_valid = has_allowed_scheme and parts.hostname and parts.port != 0
        except ValueError:  # its message may quote a password
            is_valid = False
        if not is_valid:
            raise ValueError("expected a file, or a well-formed URL that starts with https://.")
        self.address = address
        self.name = re.sub(r"[^\w.-]", "_", PurePosixPath(parts.path).name).strip(".") or "network"
        self._redacted = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def __repr__(self) -> str:
        return self._redacted

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Url) and self.address == other.address

    def __hash__(self) -> int:
        return hash(self.address)


def _parse_source(value: Any, parse_path: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(value, Url):
        return value
    # Path, through which a command-line argument passes, collapses "//" to one slash.
    match = re.fullmatch(r"(\w\w+):/+(.*)", str(value), re.DOTALL)
    return Url(f"{match[1]}://{match[2]}") if match else parse_path(value)


def _serialize_source(source: Path | Url, info: SerializationInfo) -> Any:
    return str(source) if info.mode_is_json() else source


if TYPE_CHECKING:
    Source = Path | Url
else:
    Source = Annotated[FilePath, WrapValidator(_parse_source), PlainSerializer(_serialize_source)]


class SyntheticSettings(Model):
    """A generated scale-free network with planted modules."""

    nodes: int = Field(default=1000, ge=10, le=1_000_000)
    modules: int = Field(default=20, ge=1)
    mixing: float = Field(default=0.2, ge=0, le=1)
    mean_degree: float = Field(default=8.0, ge=2, le=100)
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _validate_node_count(self) -> Self:
        if self.nodes < self.modules * (self.mean_degree + 1):
            raise ValueError(
                f"{self.nodes} nodes are too few for {self.modules} modules with a mean degree of "
                f"{self.mean_degree:g}. Raise nodes, or lower modules or mean_degree."
            )
        return self


class NetworkSettings(Model):
    """A network's source and filters. `path` takes precedence over `synthetic`."""

    path: Source | None = None
    sha256: str | None = None
    format: Format | None = None
    sheet: int | str | None = None
    ids: str | None = None
    species: int | str | None = None
    physical: bool | None = None
    channel: str | None = None
    aliases: FilePath | None = None
    """A map of protein identifiers, for matching references. It does not rename nodes."""
    components: Literal["all", "largest"] = "all"
    columns: tuple[int | str, ...] | None = None
    weighted: bool | None = None
    min_weight: float | None = Field(default=None, ge=0)
    synthetic: SyntheticSettings | None = None

    @field_validator("columns", mode="before")
    @classmethod
    def _validate_columns(cls, columns: Any) -> Any:
        if columns is not None and not is_column_list(columns, 2, 3):
            raise ValueError(
                f"{columns!r} should list the source, the target and optionally the weight: "
                "different columns, by name or by number from 1, such as [1, 2, 4]."
            )
        return columns

    @field_validator("sha256")
    @classmethod
    def _validate_sha256(cls, sha256: str | None) -> str | None:
        if sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", sha256):
            raise ValueError(f"{sha256!r} should be the 64 hexadecimal digits of a SHA-256.")
        return sha256 and sha256.lower()

    @field_validator("species")
    @classmethod
    def _validate_species(cls, species: int | str | None) -> int | str | None:
        if species is not None and not re.fullmatch(r"[1-9]\d*|main|all", str(species)):
            raise ValueError(f'{species!r} should be a taxon id such as 9606, "main" or "all".')
        return species

    @model_validator(mode="after")
    def _reject_conflicting_keys(self) -> Self:
        if isinstance(self.path, Url) and not self.sha256:
            raise ValueError(f"{self.path} needs sha256, the checksum of the file. Add it.")
        for key in ("min_weight", "channel"):
            if self.weighted is False and getattr(self, key) is not None:
                raise ValueError(
                    f"{key} needs the weights that weighted = false ignores. Remove one of the two."
                )
        if self.columns and (self.ids or self.channel):
            raise ValueError(
                "columns cannot be combined with ids or channel, which also select columns. "
                "Remove one of them."
            )
        return self
