"""The perturbed and null versions of a network, each a pure function of its description."""

from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any, NamedTuple, Self

import numpy as np

from algorithms import perturbation
from algorithms.arrays import Graph
from algorithms.graph import keep_largest_component
from sweep.config.robustness import Noise

GRAPH_CACHE_SIZE = 8
"""The number of built variants that a worker keeps."""
GRAPH_VERSIONS = {"add": "1", "remove": "1", "replace": "1", "rewire": "1", "null_graph": "1"}
"""Raise a step's version when the graph that it builds from a seed changes."""


class GraphVariant(NamedTuple):
    """A graph to cluster. The defaults are the network itself. The fields are store columns."""

    perturbation: str = "none"
    fraction: float | None = None
    replicate: int | None = None
    null_graph: int | None = None
    components: str | None = None
    """With "largest", the nodes that the change disconnects lose their edges."""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """Return the variant that a stored trial clustered."""
        return cls(*(row[name] for name in cls._fields))

    @property
    def unperturbed(self) -> GraphVariant:
        """The graph of the twin: the network, or the null graph that this one perturbs."""
        if self.null_graph is None:
            return ORIGINAL_GRAPH
        return GraphVariant(null_graph=self.null_graph, components=self.components)

    @property
    def step_versions(self) -> dict[str, str]:
        """The version of each step that builds this graph."""
        steps = self.perturbation, None if self.null_graph is None else "null_graph"
        return {step: GRAPH_VERSIONS[step] for step in steps if step in GRAPH_VERSIONS}

    def build_graph(self, graph: Graph, study_seed: int) -> tuple[Graph, float | None]:
        """Return this variant of the network's graph, and the fraction of edges that it changed."""
        if self.null_graph is not None:
            graph = perturbation.build_null_graph(graph, _create_rng(study_seed, self.null_graph))
        return self.perturb_graph(graph, study_seed)

    def perturb_graph(self, graph: Graph, study_seed: int) -> tuple[Graph, float | None]:
        """Do as `build_graph`, from a graph that is the null graph already if there is one."""
        achieved_fraction = None
        if self.fraction is not None:
            rng = _create_rng(
                study_seed, self.perturbation, self.fraction, self.replicate, self.null_graph
            )
            graph, achieved_fraction = perturbation.PERTURBATIONS[self.perturbation](
                graph, self.fraction, rng
            )
        if self.components == "largest":
            graph = keep_largest_component(graph)
        return graph, achieved_fraction


ORIGINAL_GRAPH = GraphVariant()


def iterate_perturbed_variants(
    noise: Noise, components: str, *, null: bool = False
) -> Iterator[GraphVariant]:
    """Yield the perturbed copies of the network or, with null, of each replicate's null graph."""
    for replicate in range(noise.replicates):
        null_graph = replicate if null else None
        for name in dict.fromkeys(noise.perturbation):
            for fraction in dict.fromkeys(map(abs, noise.fraction)):
                yield GraphVariant(name, fraction, replicate, null_graph, components)


def _create_rng(*key: object) -> np.random.Generator:
    return np.random.default_rng(list(blake2b(repr(key).encode(), digest_size=16).digest()))
