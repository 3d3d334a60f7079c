"""A method of negligible cost, so that a study of it measures the framework's overhead."""

import sweep


class ModuloParameters(sweep.Parameters):
    offset: int = 0
    modulus: int = 2


def compute_labels(graph, _, *, offset, modulus):
    return (graph.indptr[1:] + offset) % modulus


MODULO = sweep.Method("modulo", ModuloParameters, cluster=compute_labels, version="1")
