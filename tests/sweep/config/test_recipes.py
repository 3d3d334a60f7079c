import tomllib

import pytest

import sweep
from sweep.config.network import NetworkSettings
from sweep.inputs import load_network
from sweep.methods.registry import find_method
from sweep.search.space import ParameterSpace
from tests.sweep.studies import CONFIGS_DIRECTORY, SMALL_NETWORK, get_run_counts


@pytest.mark.parametrize("path", sorted(CONFIGS_DIRECTORY.glob("*.toml")), ids=lambda p: p.name)
def test_recipe_is_valid_and_varies_exactly_its_lists_and_ranges(path):
    study = sweep.Study.read(path)
    tables = tomllib.loads(path.read_text()).get("methods", [])
    for entry, table in zip(study.methods, tables, strict=True):
        space = ParameterSpace.from_entry(find_method(entry.name), entry.model_extra, study.search)
        expected = {name for name, setting in table.items() if isinstance(setting, list | dict)}
        assert {name for name, axis in space.axes.items() if len(axis) > 1} == expected


@pytest.mark.parametrize(("recipe", "proposal_count"), [("search-beta", 20), ("fa-shc", 60)])
def test_search_recipe_spends_its_budget_without_failures(recipe, proposal_count):
    graph = load_network(NetworkSettings.parse(SMALL_NETWORK)).graph
    path = CONFIGS_DIRECTORY / f"{recipe}.toml"
    results = sweep.run(path, network=graph, backend="local", progress=False)
    assert (len(results.search), get_run_counts(results)[2]) == (proposal_count, 0)


def test_init_prints_each_recipe_and_suggests_nearest_name(run_command):
    for path in CONFIGS_DIRECTORY.iterdir():
        assert run_command("init", path.stem) == (0, path.read_text(), "")
    assert "Did you mean 'balanced'" in run_command("init", "balance")[2]
