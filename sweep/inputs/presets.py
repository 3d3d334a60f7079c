"""The tables that databases and tools write, each declared by its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sweep.inputs.vocabulary import normalize_name


class Field(NamedTuple):
    """Where a value is: in the first of some columns whose cell holds a match of a pattern.

    Attributes:
        columns: Patterns for normalised column names, separated by spaces.
        pattern: The value is the last group of its match. Without one it is the whole cell.
    """

    columns: str
    pattern: str | None = None

    def find_columns(self, names: Sequence[str]) -> list[int]:
        """Return the indices of those of its columns that a header has."""
        normalized = list(enumerate(map(normalize_name, names)))
        return [
            i for own in self.columns.split() for i, name in normalized if re.fullmatch(own, name)
        ]

    def extract_value(self, cell: str) -> str:
        """Return the value in a cell, which is empty if there is none."""
        if self.pattern is None:
            return cell
        match = re.search(self.pattern, cell.replace('"', ""))
        return match[match.lastindex or 0] if match else ""


type FieldPair = tuple[Field, Field]


def _make_pair(columns: str, pattern: str | None = None) -> FieldPair:
    """Return the field of each protein of a row. In columns, @ stands for A or 1, and B or 2."""
    return Field(columns.replace("@", "[a1]"), pattern), Field(
        columns.replace("@", "[b2]"), pattern
    )


@dataclass(frozen=True)
class Preset:
    """A table's layout. It is recognised by its mark and by the columns of any kind of id.

    Attributes:
        format: Its name in settings and reports.
        mark: With a pattern, the first row must match it too.
        ids: The first kind that a file has is the default.
        weight: With a pattern it may be absent from rows, and is read only on request. "named"
            takes it from the allow-list of names.
        exclusions: Rows in which a field has a value are dropped, for a reason. `physical = false`
            keeps all but the negative ones.
        end_mark: The first cell of a row that starts another table in the same file.
        row_pattern: Recognises a row, joined by tabs, of a file that has no header.
        column_names: Of such a file, by index.
    """

    format: str
    mark: Field
    ids: dict[str, FieldPair]
    weight: Field | Literal["named"] | None = None
    taxon: FieldPair | None = None
    species: Literal["main", "all"] = "all"
    exclusions: tuple[tuple[str, Field], ...] = ()
    end_mark: str | None = None
    row_pattern: str | None = None
    column_names: dict[int, str] = field(default_factory=dict)

    def list_id_kinds(self, names: Sequence[str]) -> list[str]:
        """Return the kinds of id that a header has for both proteins."""
        return [kind for kind, pair in self.ids.items() if all(f.find_columns(names) for f in pair)]


def _name_pairs(names: dict[int, str]) -> dict[int, str]:
    return {i + side: f"{name} {'AB'[side]}" for i, name in names.items() for side in (0, 1)}


_CELL = r"[^\t]*\t"
_STRING_ID = "protein@ node@stringid node@externalid stringid@"
_ENTREZ = "entrez gene/locuslink:"
_BIOGRID_PAIRS = {
    1: "Entrez Gene",
    3: "BioGRID ID",
    5: "Systematic Name",
    7: "Official Symbol",
    15: "Organism",
}
_GENETIC = "genetic|phenotyp|synthetic|dosage|suppress|epista|enhanc|aggravat|alleviat|diverging"
_NON_PROTEIN_ID = "(?i)^(chebi|chembl|pubchem|drugbank|rnacentral|mirbase|complex portal)"
_NON_PROTEIN_TYPE = r"molecule|acid|[dr]na\b|complex|bioactive|saccharide|poly adenine|\(gene\)"

PRESETS = (
    Preset(
        "string",
        mark=Field("combinedscore stringida"),
        ids={
            "symbol": _make_pair("node@ preferredname@"),
            "string": _make_pair(_STRING_ID),
            "systematic": _make_pair(_STRING_ID, r"^(?:\d+\.)?(.+)"),
        },
        weight=Field("combinedscore score"),
        taxon=_make_pair(_STRING_ID, r"^(\d+)\."),
        row_pattern=r"(\d+\.\d*[^\d\t][^\t]*\t){2}(\d{1,4}\t)*\d{2,4}",
        column_names={0: "protein1", 1: "protein2", -1: "combined_score"},
    ),
    Preset(
        "biogrid",
        mark=Field("experimentalsystemtype biogridinteractionid"),
        ids={
            "symbol": _make_pair("officialsymbolinteractor@"),
            "systematic": _make_pair("systematicnameinteractor@"),
            "entrez": _make_pair("entrezgeneinteractor@"),
            "uniprot": _make_pair(
                "swissprotaccessionsinteractor@ tremblaccessionsinteractor@", r"^\w+"
            ),
            "biogrid": _make_pair("biogrididinteractor@"),
        },
        taxon=_make_pair("organism(id)?interactor@", r"^\d+"),
        species="main",
        exclusions=(
            ("genetic", Field("experimentalsystemtype", "(?i)genetic")),
            ("colocalization", Field("experimentalsystem", "(?i)co-?locali")),
            ("not_protein", Field("experimentalsystem", "-RNA$")),
        ),
        row_pattern=rf"\d+\t({_CELL}){{11}}(physical|genetic)\t({_CELL}){{2}}\d+\t\d+\t.*",
        column_names={
            **_name_pairs({i: f"{name} Interactor" for i, name in _BIOGRID_PAIRS.items()}),
            **{11: "Experimental System", 12: "Experimental System Type"},
            **{23: "SWISS-PROT Accessions Interactor A", 24: "TREMBL Accessions Interactor A"},
            **{26: "SWISS-PROT Accessions Interactor B", 27: "TREMBL Accessions Interactor B"},
        },
    ),
    Preset(
        "mitab",
        mark=Field("mitabtype"),
        ids={
            # Other databases keep their prefix, or biogrid:7 would become Entrez gene 7.
            "primary": _make_pair("id@", f"^(?:uniprotkb:|{_ENTREZ})?([^|(]+)"),
            "uniprot": _make_pair(
                "id@ altid@", r"uniprot(?:kb|/swiss-prot):([A-Z]\d[A-Z\d]{3}\d[\w-]*)"
            ),
            "entrez": _make_pair("id@ altid@", rf"{_ENTREZ}(\d+)(?:\||$)"),
            "symbol": _make_pair(
                "alias@ altid@",
                rf":([^|]+)\(gene name\)|{_ENTREZ}(?!\d+(?:\||$))([^|]+)(?<!synonym\))(?:\||$)",
            ),
        },
        weight=Field("confidence", r"intact-miscore:(\d*\.?\d+(?:[eE]-?\d+)?)"),
        taxon=_make_pair("taxid@", r"taxid:(-?\d+)"),
        exclusions=(
            ("negative", Field("negative", "(?i)true")),
            ("genetic", Field("mitabtype", _GENETIC)),
            ("genetic", Field("method", "genetic interference")),
            ("colocalization", Field("mitabtype", "colocali")),
            ("not_protein", Field("id[ab]", _NON_PROTEIN_ID)),
            ("not_protein", Field("type[ab]", _NON_PROTEIN_TYPE)),
        ),
        # MITAB fixes the order of its columns. Its header is optional, and varies.
        row_pattern=rf"(?=.*\t(taxid|psi-mi):)({_CELL}){{9}}((taxid:[^\t]*|-|)\t){{2}}({_CELL}){{3}}.*",
        column_names={
            **_name_pairs({0: "ID", 2: "Alt. ID", 4: "Alias", 9: "Taxid", 20: "Type"}),
            **{6: "Method", 11: "MITAB type", 14: "Confidence", 35: "Negative"},
        },
    ),
    Preset(
        "bioplex",
        mark=Field("pni pnointeraction"),
        ids={
            "symbol": _make_pair("symbol@"),
            "entrez": _make_pair("gene@"),
            "uniprot": _make_pair("uniprot@", "^(?!UNKNOWN$).+"),
        },
        weight=Field("pint pinteraction"),
    ),
    Preset(
        "hippie",
        mark=Field("hippiescore"),
        ids={"uniprot": _make_pair("entryname@ entrez@"), "entrez": _make_pair("entrez@")},
        weight=Field("hippiescore"),
        row_pattern=rf"({_CELL}[\d,]*\t){{2}}[\d.,]+\t(experiments|pmids|sources|species):.*",
        column_names=dict(
            enumerate(["Entry name A", "Entrez A", "Entry name B", "Entrez B", "HIPPIE score"])
        ),
    ),
    Preset(
        "saint",
        mark=Field("saintscore avgp"),
        ids={
            "symbol": (Field("bait"), Field("preygene")),
            "primary": (Field("bait"), Field("prey")),
        },
        weight=Field("saintscore avgp"),
    ),
    Preset(
        "pathwaycommons",
        mark=Field("interactiontype", "^[a-z]+(-[a-z]+)+$"),
        ids={"symbol": _make_pair("participant@")},
        exclusions=(
            ("not_protein", Field("participant[ab]", _NON_PROTEIN_ID)),
            ("indirect", Field("interactiontype", "^(?!interacts-with|in-complex-with).")),
        ),
        end_mark="PARTICIPANT",
    ),
    Preset(
        "cytoscape",
        mark=Field("sharedname name", r"^\S.* \([^()]+\) \S"),
        ids={
            "primary": (
                Field("sharedname name", r"^(.+?) \([^()]+\) \S"),
                Field("sharedname name", r"^.+? \([^()]+\) (.+)"),
            )
        },
        weight="named",
    ),
)


def name_headerless_columns(row: Sequence[str], format: str | None = None) -> list[str] | None:
    """Return the column names of the download without a header that a row is from, if any."""
    for preset in PRESETS:
        is_match = preset.row_pattern and re.fullmatch(preset.row_pattern, "\t".join(row))
        if is_match or format == preset.format == "mitab":
            names = preset.column_names
            return [names.get(i, names.get(i - len(row), "")) for i in range(len(row))]
    return None


def find_preset(
    names: Sequence[str], row: Sequence[str] = (), format: str | None = None
) -> Preset | None:
    """Return the preset that fits a header and its first row. A requested one needs no mark."""
    for preset in PRESETS:
        columns = preset.mark.find_columns(names)
        if preset.mark.pattern:
            columns = [c for c in columns if c < len(row) and preset.mark.extract_value(row[c])]
        if (preset.format == format if format else columns) and preset.list_id_kinds(names):
            return preset
    return None
