"""The declared layouts of databases' and tools' files, and their recognition."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from sweep.config.reference import Format
from sweep.inputs.table import Line, Table

HEADER_ROW_COUNT = 20

type Column = int | str | None
"""An index from 0, or a regex for normalised column names. None if a layout has no such column."""


class Layout(NamedTuple):
    """The columns of a file of groups, and the syntax of their cells."""

    format: Format
    group: tuple[Column, ...]  # alternatives: the first that exists is read
    members: tuple[Column, ...]  # alternatives: the best match to the network is read
    title: Column = None
    row_regex: str = ""  # recognises a file without a header, by a row's tab-joined cells
    marker: Column = None  # a further column that the header must have
    member_regex: str = ""  # finds the ids in a cell; by default it splits at the usual separators
    group_regex: str = ""  # finds the group ids in a cell
    unassigned_regex: str = ""  # matches the labels that mean no group, beside UNASSIGNED_LABELS
    end_marker: str | None = None  # the first cell of a line that ends the groups
    merge_rows: bool = True  # whether rows with the same group id are one group
    species: Column = None
    select_species: bool = False  # whether the default is the best match to the network, or all
    qualifier: Column = None  # rows with one of EXCLUDED_QUALIFIERS here are dropped
    evidence: int | None = None  # makes the rows GO annotations, which may have the columns below
    negation: int | None = None
    aspect: int | None = None
    symbol: int | None = None
    synonyms: int | None = None
    properties: int | None = None

    def matches_row(self, cells: list[str]) -> bool:
        """Tell whether the layout has a row_regex that cells match."""
        return bool(self.row_regex and re.match(self.row_regex, "\t".join(cells)))


_CELL = r"(?:[^\t]*\t)"
_GPAD_END = rf"GO:\d+\t{_CELL}ECO:"
_REACTOME_END = r"(R-[A-Z]{3}-|REACT_)[\d.]+\thttps?:"
_CYTOSCAPE_NAMES = ("name", "sharedname", "displayname", "queryterm", "stringdbcanonicalname")

# fmt: off
LAYOUTS = (
    Layout("gaf", (4,), (1,), row_regex=rf"{_CELL}{{4}}[A-Za-z]+:\S+\t{_CELL}{{3}}[PCF](\t|$)",
           symbol=2, qualifier=3, evidence=6, aspect=8, synonyms=10, species=12),
    Layout("gpad", (3,), (0,), row_regex=rf"\S+:\S+\t(NOT)?\t{_CELL}{_GPAD_END}",  # version 2
           member_regex="(?<=:).+", negation=1, qualifier=2, evidence=5, properties=11),
    Layout("gpad", (3,), (1,), row_regex=rf"{_CELL}{{3}}{_GPAD_END}",
           qualifier=2, evidence=5, properties=11),
    Layout("gene2go", (2,), (1,), title=5, row_regex=r"\d+\t\d+\tGO:\d+\t([A-Z]{2,3}|-)\t",
           species=0, evidence=3, qualifier=4),
    Layout("reactome", (1,), (0,), title=3, row_regex=_CELL + _REACTOME_END,
           member_regex=".+", species=5, select_species=True),
    Layout("reactome", (3,), (0,), title=5, row_regex=_CELL * 3 + _REACTOME_END,  # with entities
           member_regex=".+", species=7, select_species=True),
    Layout("corum", ("complexid", "complexname"), ("subunits(uniprotids?|entrezids?|genenames?)",),
           title="complexname", member_regex=r"(?<![^;,(\s])(?!None\b)\w[^;,()\s]*",
           merge_rows=False, species="organism", select_species=True),
    # Only the expanded list has the members of a complex that is part of another.
    Layout("complexportal", ("complexac",), ("expandedparticipantlist", "identifiersandstoich.*"),
           title="recommendedname", merge_rows=False, species="taxonomyidentifier",
           member_regex=r"(?<![^|,\[\s])(?!CHEBI:|CPX-|EBI-|URS\w{10})\w+"),
    Layout("clusterprofiler", ("id",), ("geneid", "coreenrichment"), title="description",
           marker="generatio|bgratio|setsize|padjust", member_regex=r"[^/\s]+"),
    Layout("wgcna", ("nodeattr.*",), ("nodename", "altname"),
           member_regex=".+", unassigned_regex="grey"),
    Layout("mcode", (r"mcodeclusters?\d*",), _CYTOSCAPE_NAMES,
           member_regex=".+", group_regex=r"(?:Cluster )?\d+"),
    Layout("mcode", ("cluster",), ("nodeids",), marker="scoredensitynodes"),
    Layout("clustermaker", (r"__\w+clusters?",), _CYTOSCAPE_NAMES, member_regex=".+"),
    Layout("gephi", ("modularityclass",), ("label", "name", "id"), member_regex=".+"),
    Layout("hidef", (0,), (2,), row_regex=r"Cluster\d+-\d+\t\d+\t[^\t]+(\t[\d.]+)?$",
           member_regex=r"\S+", unassigned_regex="Cluster0-0"),  # the root, which has all nodes
    Layout("infomap", (0,), (2,), row_regex=r"\d+(:\d+)+\t[\d.e+-]+\t",
           member_regex=".+", group_regex=r"^\d+(?=:)", end_marker="*Links"),
    Layout("infomap", ("module", "cluster"), ("node(id)?",), marker="flow", member_regex=".+"),
)
# fmt: on

_GROUP_WORDS = (
    "module|cluster|complex|community|communities|partition|membership",
    "group|pathway|geneset|set|gs",
    "term|goterm|go",
    "class|category|label|(?:merged|dynamic)?colou?r",
)
_MEMBER_WORDS = "gene|prot|orf|symbol|name|node|vertex|member|subunit|component|participant|bait"
_MEMBER_WORDS += "|prey|locus|accession|entrez|ensembl|identifier|interactor|molecule|target|item"

NAMED_TABLE = Layout(
    "table",
    tuple(
        f"(?:protein)?({words})(?:e?s)?(id|name|number|no|ac|labels?|colou?rs?)?"
        for words in _GROUP_WORDS
    ),
    (f"(?!unnamed)(.*({_MEMBER_WORDS}).*|.*ids?)",),
    qualifier="qualifiers?",
)
"""Any other table whose header names a column of groups, as CYC2008's and CEMiTool's do."""

UNASSIGNED_LABELS = {
    r"'?-1([.,]0+)?|n/?a|nan|<na>|#n/a|null|none|[-?.]|unassigned|unclustered|noise": ".*",
    r"not\.correlated": ".*",  # CEMiTool
    "(me)?gr[ae]y": "(me)?(turquoise|blue|brown|yellow|green|red|black|pink|magenta)",  # WGCNA
}
"""A label that matches a key means no group, if some label of the file matches the value."""

EXCLUDED_QUALIFIERS = {
    "NOT": re.compile(r"(?<![^|\s])NOT(?![^|\s_])", re.IGNORECASE),
    "colocalizes_with": re.compile("colocalizes.with|RO:0002325", re.IGNORECASE),
}


def find_layout(table: Table, format_name: Format | None) -> tuple[Layout, Line | None] | None:
    """Return the first of LAYOUTS that table has, and its header. format_name limits the search."""
    layouts = (layout for layout in LAYOUTS if format_name in (None, layout.format))
    for layout, line in product(layouts, list_opening_lines(table)):
        required = layout.group, layout.members, [layout.marker or 0]
        if layout.matches_row(line.fields):
            return layout, None
        if not layout.row_regex and all(find_columns(line.fields, *c) for c in required):
            return layout, line
    return None


def list_opening_lines(table: Table) -> list[Line]:
    """Return the lines that may be a header: the first rows, and the comments among them."""
    rows = table.head[:HEADER_ROW_COUNT]
    comments = [line for line in table.comments if line.number < rows[-1].number]
    return sorted([*map(table.uncomment_line, comments), *rows])


def find_columns(names: Sequence[str], *columns: Column) -> list[int]:
    """Return the indices that columns select from a header's names, in the order of columns."""
    indices = []
    for column in columns:
        if isinstance(column, int):
            indices.append(column)
        elif column:
            indices += [i for i, n in enumerate(names) if re.fullmatch(column, normalize_name(n))]
    return indices


def normalize_name(name: str) -> str:
    """Return a column name without case and punctuation, except clusterMaker2's leading __."""
    return "__" * name.startswith("__") + re.sub(r"[\W_]+", "", name.lower())


@lru_cache
def find_excluded_qualifier(text: str) -> str | None:
    """Return the key of EXCLUDED_QUALIFIERS that text has, if any."""
    return next((name for name, regex in EXCLUDED_QUALIFIERS.items() if regex.search(text)), None)
