from algorithms.labels import renumber_modules


def test_renumber_modules_sorts_by_decreasing_size_then_first_member():
    labels = renumber_modules([7, -3, 2, 9, 9, 2, -1, 5, 5, 5])
    assert labels.tolist() == [3, -1, 1, 2, 2, 1, -1, 0, 0, 0]
