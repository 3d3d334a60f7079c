from hypothesis import given
from hypothesis import strategies as st

from algorithms.consensus.hierarchy import build_hierarchy
from algorithms.groups import build_groups


def list_parents_and_depths(sets):
    parents, depths = build_hierarchy(build_groups(sets, 20))
    return [row.nonzero()[0].tolist() for row in parents.toarray()], depths.tolist()


def test_build_hierarchy_links_each_group_to_its_smallest_containers():
    sets = [range(16), range(8), range(4, 12), [4, 5, 6, 19], [0, 1, 18, 19]]
    assert list_parents_and_depths(sets) == ([[], [0], [0], [1, 2], []], [0, 1, 1, 2, 0])


@given(st.lists(st.frozensets(st.integers(0, 11), min_size=2), max_size=12))
def test_build_hierarchy_equals_its_definition(sets):
    containers = [
        {i for i, a in enumerate(sets) if len(a) > len(b) and len(a & b) >= 0.75 * len(b)}
        for b in sets
    ]
    parents, depths = list_parents_and_depths(sets)
    assert parents == [sorted(own.difference(*(containers[i] for i in own))) for own in containers]
    assert depths == [1 + max((depths[i] for i in own), default=-1) for own in parents]
