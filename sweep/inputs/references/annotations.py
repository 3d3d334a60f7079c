"""Gene Ontology annotations (GAF, GPAD, gene2go) as a listing for each aspect."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sweep.config.reference import ReferenceSettings
from sweep.errors import InputError
from sweep.inputs.network import format_examples
from sweep.inputs.references.layouts import Layout, find_excluded_qualifier
from sweep.inputs.references.listing import (
    ListedGroup,
    Listing,
    check_size,
    find_species,
    normalize_species,
)
from sweep.inputs.references.matching import Matcher, Matches
from sweep.inputs.references.obo import Term, collect_ancestors, read_ontology
from sweep.inputs.table import Table

ASPECTS = {"P": "bp", "C": "cc", "F": "mf"}
NAMESPACES = {"biological_process": "bp", "cellular_component": "cc", "molecular_function": "mf"}

_ECO_NUMBERS = (
    "EXP 269,IDA 314,IPI 353,IMP 315,IGI 316,IEP 270,HTP 6056,HDA 7005,HMP 7001,HGI 7003,HEP 7007,"
    "IBA 318,IBD 319,IKR 320,IRD 321,ISS 250 31,ISO 266,ISA 247,ISM 255,IGC 317 354,RCA 245,"
    "TAS 304,NAS 303,IC 305,ND 307,IEA 501 249 256 265 313 363 7322 7669"
)
EVIDENCE_CODES = {
    f"ECO:{number:0>7}": code
    for code, *numbers in map(str.split, _ECO_NUMBERS.split(","))
    for number in numbers
}


class Annotation(NamedTuple):
    """The cells of a row, with normalised evidence and species. Those that it lacks are empty."""

    gene: str
    term: str
    evidence: str
    species: str
    title: str
    aspect: str
    symbol: str
    synonyms: str
    qualifier: str
    negation: str


def read_annotations(
    table: Table, layout: Layout, settings: ReferenceSettings, matcher: Matcher
) -> list[Listing]:
    """Give each term the genes that are annotated with it, or with a term under it.

    Without an ontology, which only gene2go may lack, all terms are in one listing.
    """
    if settings.ontology is None and layout.title is None:
        raise InputError(
            f"{table.name} holds GO annotations, which need the ontology that relates their terms. "
            'Set ontology = "go-basic.obo" beside its path, or add --reference go-basic.obo.'
        )
    rows, taxa = Counter[Annotation](), Counter[str]()
    species = None if settings.species is None else normalize_species(settings.species)
    for row in _iterate_annotations(table, layout):
        taxa[row.species] += 1
        if species in (None, row.species):
            rows[row] += 1
            check_size(table.name, len(rows))
    if species is not None:
        find_species(table.name, species, taxa)
    if settings.ontology:
        terms, aspects = read_ontology(settings.ontology), list[str | None](ASPECTS.values())
    else:
        terms, aspects = {row.term: Term(row.term, row.title) for row in rows}, [None]
    # Genes whose annotations are all dropped still claim their own names from others' synonyms.
    matches, labels = _match_genes({row.gene: row for row in rows}, matcher)
    listings = {a: Listing(layout.format, [], matches, a, species=species) for a in aspects}
    direct: dict[str | None, dict[Term, set[str]]] = {a: defaultdict(set) for a in aspects}
    for row, count in rows.items():
        term = terms.get(row.term)
        aspect = (term and NAMESPACES.get(term.namespace)) or ASPECTS.get(row.aspect)
        if aspect not in listings:
            term, aspect = None, aspects[0]
        if reason := _find_drop_reason(row, term, settings.exclude_evidence):
            listings[aspect].dropped_rows[reason] += count
        else:
            direct[aspect][terms[row.term]].add(labels[row.gene])
    warnings = []
    if unknown := sorted({row.term for row in rows} - terms.keys()):
        warnings.append(
            f"The ontology lacks the terms {format_examples(unknown)}, so their annotations are "
            "dropped. Use an ontology as recent as the annotations."
        )
    if species is None and len(taxa) > 1:
        warnings.append(f"The taxa {format_examples([*taxa])} are pooled. Set species to keep one.")
    if unknown := sorted({row.evidence for row in rows if row.evidence.startswith("ECO:")}):
        warnings.append(
            f"exclude_evidence has no GO code for {format_examples(unknown)}, so keeps it."
        )
    for aspect, listing in listings.items():
        listing.groups = _propagate_annotations(direct[aspect], terms)
        listing.annotated_genes, listing.warnings = set(labels.values()), warnings
        listing.dropped_rows += Counter({"other species": taxa.total() - rows.total()})
    return list(listings.values())


def _iterate_annotations(table: Table, layout: Layout) -> Iterator[Annotation]:
    indices = [*layout.members, *layout.group]
    indices += [getattr(layout, name) for name in (*Annotation._fields[2:], "properties")]
    # Titles and headers name no term. A line that does is an annotation, even if it is malformed.
    first = next((line.number for line in table.head if re.search(r"\bGO:\d", line.text)), 1)
    is_term, get_species = re.compile(r"[A-Za-z]+:\S").match, cache(normalize_species)
    for rows in table.iterate_rows(first):
        empty = [""] * len(rows.numbers)
        columns = [empty if i is None else rows.get_column(int(i)).to_pylist() for i in indices]
        for line, gene, term, code, taxon, *rest, notes in zip(rows.numbers, *columns, strict=True):
            gene = "".join(re.findall(layout.member_regex, gene)) if layout.member_regex else gene
            stated = notes and re.search(r"go_evidence=(\w+)", notes)
            code = stated[1] if stated else EVIDENCE_CODES.get(code) or code.upper()
            row = Annotation(gene, term, code, get_species(taxon), *rest)
            if not (
                gene and code and is_term(term) and (row.aspect in ASPECTS or not layout.aspect)
            ):
                raise table.make_error(
                    line,
                    f"the row is no annotation: as {layout.format} it has the id {gene!r}, term "
                    f"{term!r}, evidence {code!r}, aspect {row.aspect!r}. Correct or remove it.",
                )
            yield row


def _find_drop_reason(row: Annotation, term: Term | None, excluded: tuple[str, ...]) -> str | None:
    if reason := find_excluded_qualifier(f"{row.negation}|{row.qualifier}"):
        return reason
    if row.evidence in excluded:
        return f"evidence {row.evidence}"
    if term is None:
        return "term not in the ontology"
    return "obsolete term" if term.obsolete else None


def _match_genes(genes: dict[str, Annotation], matcher: Matcher) -> tuple[Matches, dict[str, str]]:
    """Match genes by id, symbol and synonyms, and return that with the label of each gene.

    Of id, symbol and first synonym, the kind that matches most goes first; the other synonyms go
    last. A protein that one kind has matched is closed to the later ones, because a gene's
    synonym is often the proper name of another.
    """
    labels = {gene: f"{row.symbol} ({gene})" if row.symbol else gene for gene, row in genes.items()}
    kinds: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for gene, row in genes.items():
        first, *others = map(str.strip, row.synonyms.split("|"))
        spellings = {"id": [gene], "symbol": [row.symbol], "first synonym": [first]}
        for kind, ids in (spellings | {"other synonym": others}).items():
            kinds[kind][labels[gene]] = ids
    found = matcher.match_ids(
        i for kind in kinds.values() for ids in kind.values() for i in ids if i
    )
    fits = {k: {gene: found.get_nodes(ids) for gene, ids in kinds[k].items()} for k in kinds}
    matches = Matches()
    for kind in sorted(
        fits, key=lambda k: (k == "other synonym", -sum(map(bool, fits[k].values())))
    ):
        taken = set(matches.node.values())
        for gene, nodes in fits[kind].items():
            if gene not in matches.node:
                matches.record_match(gene, nodes - taken, kind)
    return matches, labels


def _propagate_annotations(
    direct: dict[Term, set[str]], terms: dict[str, Term]
) -> list[ListedGroup]:
    genes: dict[Term, set[str]] = defaultdict(set)
    for term, annotated in direct.items():
        for ancestor in collect_ancestors(term, terms):
            genes[ancestor] |= annotated
    ordered = sorted(genes, key=lambda term: term.id)
    return [ListedGroup(term.id, term.name or term.id, genes[term]) for term in ordered]
