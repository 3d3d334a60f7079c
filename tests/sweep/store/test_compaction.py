from collections import Counter
from pathlib import Path

from sweep.store import tables
from tests.sweep.fault_injection import read_trial_rows
from tests.sweep.studies import STRIPES, read_all_labels, run_study

MAX_PART_COUNT = 3


def count_parts(table_name):
    return len(list(Path("out", table_name).iterdir()))


def test_finish_study_merges_small_parts_and_keeps_each_trial_once(monkeypatch):
    monkeypatch.setattr(tables, "MAX_SMALL_PARTS", MAX_PART_COUNT)
    stripe_counts = range(1, 2 * MAX_PART_COUNT)
    for count in stripe_counts:
        run_study({"name": STRIPES, "stripes": count})
        assert count_parts("trials") <= MAX_PART_COUNT
    results, rows = run_study({"name": "admsc", "k": 2}), read_trial_rows("out")
    assert count_parts("labels") <= MAX_PART_COUNT
    assert Counter(row["stripes"] for row in rows) == Counter([*stripe_counts, None])
    assert sorted(read_all_labels(results)) == [row["trial_id"] for row in rows]
