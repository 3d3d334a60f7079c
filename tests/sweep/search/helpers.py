from tests.sweep.studies import read_plain_table

ADMSC_RANGES = {"name": "admsc", "beta": {"low": 1, "high": 2}, "k": {"low": 2, "high": 20}}
SHC_RANGES = {"name": "shc", "epsilon": {"low": 1e-3, "high": 0.5, "log": True}}


def read_proposals(results):
    table = read_plain_table(results.path / "search")
    return table.sort_by([("method", "ascending"), ("number", "ascending")]).to_pylist()
