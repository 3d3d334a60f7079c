import pytest

from algorithms.graph import list_edges
from sweep.config.network import NetworkSettings
from sweep.inputs import load_network
from tests.sweep.studies import BARBELL_LINES


@pytest.fixture(scope="session")
def read_network(tmp_path_factory):
    """Load a network from the text or bytes of a file."""
    directory = tmp_path_factory.mktemp("networks")

    def read_network(content, name="net.txt", **settings):
        path = directory / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_network(NetworkSettings(path=path, **settings))

    return read_network


@pytest.fixture(scope="session")
def get_edge_weights():
    """Return a network's edges as {"A B": weight}."""

    def get_edge_weights(network):
        names = network.names
        return {
            f"{names[i]} {names[j]}": w for i, j, w in zip(*list_edges(network.graph), strict=True)
        }

    return get_edge_weights


@pytest.fixture(scope="session")
def barbell_lines():
    """The lines of two 4-cliques joined by a1-b1, which comes last."""
    return [line.replace("\t", " ") for line in BARBELL_LINES]
