"""An ontology in OBO format: its terms, and the is_a and part_of links between them.

fastobo and obonet parse every tag, and take 8 times as long on the Gene Ontology.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from sweep.errors import InputError
from sweep.inputs.files import read_text

# Starting at a line feed, and not at ^, lets the search skip from line to line.
_TAG = re.compile(
    r"\n[ \t]*(\[|id:|name:|namespace:|alt_id:|is_a:|is_obsolete:|replaced_by:"
    r"|relationship:[ \t]*(?:part_of|BFO:0000050)\b)[ \t]*([^\s!]+)(.*)"
)


@dataclass(slots=True, eq=False)
class Term:
    """A term, with the ids of those that it is a kind or a part of."""

    id: str = ""
    name: str = ""
    namespace: str = ""
    obsolete: bool = False
    parents: list[str] = field(default_factory=list)
    replacements: list[str] = field(default_factory=list)


def read_ontology(path: Path) -> dict[str, Term]:
    """Return the terms by id and alt_id. An obsolete id gives its only replaced_by term, if any."""
    terms: dict[str, Term] = {}
    term = None
    for tag, word, rest in _TAG.findall("\n" + read_text(path)):
        if tag == "[":
            term = Term() if word.startswith("Term]") else None
        elif term is None:
            continue
        elif tag == "name:":
            term.name = (word + rest).strip()
        elif tag == "id:":
            term.id, terms[word] = word, term
        elif tag == "alt_id:":
            terms.setdefault(word, term)
        elif tag == "namespace:":
            term.namespace = word
        elif tag == "is_obsolete:":
            term.obsolete = word == "true"
        else:
            (term.replacements if tag == "replaced_by:" else term.parents).append(word)
    if not terms:
        raise InputError(
            f"{path.name} has no [Term] with an id. Give the ontology in OBO format, "
            "such as go-basic.obo."
        )
    return {term_id: _follow_replacements(term, terms) for term_id, term in terms.items()}


def _follow_replacements(term: Term, terms: dict[str, Term]) -> Term:
    visited = set()
    while term.obsolete and len(term.replacements) == 1 and term not in visited:
        visited.add(term)
        term = terms.get(term.replacements[0], term)
    return term


def collect_ancestors(term: Term, terms: dict[str, Term]) -> set[Term]:
    """Return a term and all its ancestors in its own namespace."""
    found, stack = {term}, [term]
    while stack:
        for parent in map(terms.get, stack.pop().parents):
            if parent and parent not in found and parent.namespace == term.namespace:
                found.add(parent)
                stack.append(parent)
    return found
