"""Fixtures of the test_documented_* modules.

Those modules use only the names in the docs and notebooks of release 0.1.0, and import no other
test module, so that they hold unchanged through any change of the internals.
"""

import gc
import itertools
import os
from importlib.metadata import entry_points
from pathlib import Path
from unittest import mock

import pytest

import sweep


@pytest.fixture(autouse=True)
def isolate_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def network_file():
    """90 proteins, P00 to P89, and 315 edges with distinct weights."""
    return Path(__file__).with_name("data") / "network.tsv"


@pytest.fixture(scope="session")
def complexes_file(network_file):
    """The 5 planted modules of network_file, of 18 proteins each."""
    return network_file.with_name("complexes.txt")


@pytest.fixture(scope="session")
def cliques():
    """8 cliques of 12 down to 5 proteins, in the order of their module numbers."""
    return [[f"{letter}{i:02}" for i in range(12 - n)] for n, letter in enumerate("ABCDEFGH")]


@pytest.fixture(scope="session")
def clique_file(cliques, tmp_path_factory):
    """The cliques, joined in a ring by 8 edges."""
    edges = [pair for clique in cliques for pair in itertools.combinations(clique, 2)]
    edges += [(cliques[index - 1][0], clique[1]) for index, clique in enumerate(cliques)]
    path = tmp_path_factory.mktemp("network") / "cliques.tsv"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in edges))
    return path


@pytest.fixture(scope="session")
def run_study(network_file, tmp_path_factory):
    """Run a study of the given [[methods]] entries and tables in a new store."""

    def run(*methods, **tables):
        study = sweep.Study(**{"network": {"path": network_file}, "methods": methods} | tables)
        return sweep.run(study, tmp_path_factory.mktemp("store"), backend="local", progress=False)

    return run


@pytest.fixture(scope="session")
def store_directory(network_file, complexes_file, tmp_path_factory):
    """A store that the whole session shares. Tests must not run a study into it."""
    study = sweep.Study(
        network={"path": network_file},
        methods=[{"name": "admsc", "beta": [1.0, 1.4], "k": [3, 5, 7]}, {"name": "newman", "k": 2}],
        references={"planted": {"path": complexes_file}},
        robustness={
            "perturbation": ["remove", "add"],
            "fraction": [0.1, 0.3],
            "replicates": 2,
            "null": True,
        },
    )
    sweep.run(study, directory := tmp_path_factory.mktemp("store"), backend="local")
    return directory


@pytest.fixture(scope="session")
def results(store_directory):
    return sweep.load(store_directory)


@pytest.fixture
def run_command(capsys):
    """Call the `sweep` entry point, check its exit status, and return its `out` and `err`."""
    main = entry_points(group="console_scripts")["sweep"].load()

    def run(*arguments, status=0):
        capsys.readouterr()
        with (
            mock.patch("sys.argv", ["sweep", *map(str, arguments)]),
            mock.patch.dict(os.environ),
            pytest.raises(SystemExit) as raised,
        ):
            raise SystemExit(main())
        output = capsys.readouterr()
        assert (raised.value.code or 0) == status, output.err
        return output

    thresholds = gc.get_threshold()
    yield run
    gc.set_threshold(*thresholds)  # main tunes the garbage collector for its process
