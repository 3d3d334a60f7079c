import pytest

from sweep.config.reference import ReferenceSettings
from sweep.inputs.references import load_modules, load_references

NAMES = list("ABCDEFGH")


def _format_groups(groups, names):
    return ["".join(names[at] for at in row.nonzero()[0]) for row in groups.toarray()]


@pytest.fixture(scope="session")
def write_file(tmp_path_factory):
    directory = tmp_path_factory.mktemp("references")

    def write_file(text, name="groups.txt"):
        (directory / name).write_bytes(text.encode())
        return directory / name

    return write_file


@pytest.fixture(scope="session")
def read_references(write_file):
    """Load the references in a text, for a network of A to H."""

    def read_references(text, name="groups.txt", names=NAMES, **settings):
        settings = ReferenceSettings(path=write_file(text, name), **settings)
        return load_references("r", settings, names, None)

    return read_references


@pytest.fixture(scope="session")
def format_groups():
    """Return each group of a reference as its joined names."""
    return lambda reference, names=NAMES: _format_groups(reference.groups, names)


@pytest.fixture(scope="session")
def read_modules(write_file):
    """Load the modules in a text, each as its joined names, and their summary."""

    def read_modules(text, name="modules.txt", names=NAMES, aliases=None, **settings):
        groups, summary = load_modules(write_file(text, name), names, aliases, **settings)
        return _format_groups(groups, names), summary

    return read_modules
