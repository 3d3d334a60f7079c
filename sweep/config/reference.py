"""A [references.NAME] table: known groups of proteins that modules are scored against."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from sweep.config.model import FilePath, Model, is_column_list

type Format = Literal[
    "lines",
    "gmt",
    "table",
    "json",
    "pajek",
    "corum",
    "complexportal",
    "reactome",
    "gaf",
    "gpad",
    "gene2go",
    "clusterprofiler",
    "wgcna",
    "mcode",
    "clustermaker",
    "gephi",
    "hidef",
    "infomap",
]


class ReferenceSettings(Model):
    """A reference's files, and the filters that select the groups to score against."""

    path: FilePath
    ontology: FilePath | None = None
    aliases: FilePath | None = None
    format: Format | None = None
    columns: tuple[int | str, int | str] | None = None
    species: int | str | None = None
    exclude_evidence: tuple[str, ...] = ("IEA", "IPI", "ND", "RCA")
    min_size: int = Field(default=3, ge=1)
    max_size: int = Field(default=100, ge=1)
    min_present: float | None = Field(default=None, ge=0, le=1)

    @field_validator("columns", mode="before")
    @classmethod
    def _validate_columns(cls, columns: Any) -> Any:
        if columns is not None and not is_column_list(columns, 2):
            raise ValueError(
                f"{columns!r} should list the group and the members: two different columns, "
                'by name or by number from 1, such as ["complex", 3].'
            )
        return columns

    @field_validator("exclude_evidence")
    @classmethod
    def _validate_evidence_codes(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        if not all(code.isalpha() and len(code) in (2, 3) for code in codes):
            raise ValueError(f'{list(codes)} should list evidence codes, such as ["IEA", "ND"].')
        return tuple(sorted({code.upper() for code in codes}))

    @model_validator(mode="after")
    def _validate_size_range(self) -> Self:
        if self.min_size > self.max_size:
            raise ValueError(
                f"min_size = {self.min_size} is above max_size = {self.max_size}. Change one."
            )
        return self
