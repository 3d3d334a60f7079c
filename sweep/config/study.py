"""A study: one network, and the methods and parameters to try on it."""

import re
import tomllib
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    field_serializer,
    model_validator,
)

from sweep.config.consensus import ConsensusSettings
from sweep.config.model import Model
from sweep.config.network import NetworkSettings
from sweep.config.reference import ReferenceSettings
from sweep.config.robustness import RobustnessSettings
from sweep.config.search import SearchSettings
from sweep.errors import InputError


def _validate_column_prefix(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise InputError(
            f"{name!r} is not a valid column prefix. Use a letter, then letters, digits and _."
        )
    return name


ColumnPrefix = Annotated[str, AfterValidator(_validate_column_prefix)]


class Range(Model):
    """The values of a parameter from `low` to `high`, inclusive.

    Search ids hash this model's repr, so its name and its fields must not change.
    """

    low: float
    high: float
    step: PositiveFloat | None = None
    log: bool = False

    @model_validator(mode="after")
    def _validate_range(self) -> Self:
        if self.low > self.high:
            raise InputError(f"low = {self.low:g} is above high = {self.high:g}. Swap them.")
        if self.log and self.low <= 0:
            raise InputError(f"log = true needs low > 0, but low = {self.low:g}. Raise low.")
        if self.log and self.step:
            raise InputError("log = true takes no step. Remove one of them, or list the values.")
        return self

    def count_values(self) -> int:
        """Return the number of values. The range must have a step."""
        low, high, step = map(_convert_to_decimal, (self.low, self.high, self.step))
        return int((high - low) / step) + 1

    def get_value(self, index: int) -> float:
        """Return low + index·step in decimal arithmetic: 1.4, never 1.4000000000000001."""
        return float(_convert_to_decimal(self.low) + index * _convert_to_decimal(self.step))


def _convert_to_decimal(number: float | None) -> Decimal:
    return Decimal(repr(number))


class MethodEntry(Model):
    """A method, and for each parameter a value, a list or a range."""

    model_config = ConfigDict(extra="allow")

    name: Any
    """A built-in method's name, `module:object`, or a `sweep.Method`."""

    @field_serializer("name", when_used="json")
    def _serialize_name(self, name: Any) -> str:
        return str(getattr(name, "name", name))


class Limits(Model):
    """The [limits] table. No limit changes a trial's labels."""

    trial_seconds: PositiveFloat | None = None
    """The timeout of one trial, and of one shared step."""
    memory_gb: PositiveFloat | None = None
    """The memory for all workers of one machine. None is the machine's free memory."""


class ScoreSettings(Model):
    """The [scores] table."""

    rho: float = Field(default=0.5, ge=0, le=1)


class Study(Model):
    """The settings that determine a run's results. The fields are the study file's keys."""

    seed: int = Field(default=0, ge=0, lt=2**63)
    network: NetworkSettings = Field(default_factory=NetworkSettings)
    references: dict[ColumnPrefix, ReferenceSettings] = Field(default_factory=dict)
    methods: tuple[MethodEntry, ...] = ()
    search: SearchSettings = Field(default_factory=SearchSettings)
    scores: ScoreSettings = Field(default_factory=ScoreSettings)
    robustness: RobustnessSettings | None = None
    consensus: ConsensusSettings | None = None
    limits: Limits = Field(default_factory=Limits)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a study file.

        Args:
            path: A TOML file. Relative paths in it are resolved against its directory.

        Returns:
            The validated study.

        Raises:
            InputError: The file is unreadable, is not UTF-8 TOML, or has an invalid key or value.
        """
        try:
            return cls.parse(tomllib.loads(path.read_text("utf-8-sig")), directory=path.parent)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path} is not valid TOML: {error}.") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def with_network(self, network: Path) -> Self:
        """Return a copy of this study with `network.path` replaced.

        Args:
            network: A file or a URL.

        Raises:
            InputError: network is a URL that is malformed, or the study has no `network.sha256`.
        """
        settings = NetworkSettings.parse(dict(self.network) | {"path": network})
        return self.model_copy(update={"network": settings})

    def with_references(self, files: Iterable[Path]) -> Self:
        """Return a copy of this study with more references, each named after its file's stem.

        Args:
            files: Reference files. An OBO file is the ontology of the file before it.

        Raises:
            InputError: The first file is an ontology, or two references would share a name.
        """
        tables: dict[str, dict[str, Path]] = {}
        for path in files:
            if ".obo" in map(str.lower, path.suffixes):
                if not tables:
                    raise InputError(f"{path.name} is an ontology. Give it after its GAF file.")
                tables[next(reversed(tables))]["ontology"] = path
                continue
            name = re.sub("[^a-z0-9]+", "_", path.name.lower().partition(".")[0]).strip("_")
            name = name if name[:1].isalpha() else f"r{name}"
            if name in tables or name in self.references:
                raise InputError(f"two references would be named {name!r}. Rename {path.name}.")
            tables[name] = {"path": path}
        added = {name: ReferenceSettings.parse(table) for name, table in tables.items()}
        return self.model_copy(update={"references": self.references | added})
