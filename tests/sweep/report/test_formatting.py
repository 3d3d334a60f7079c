import pytest

from sweep.report.formatting import format_number, format_percent, strip_directories


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No such file: '/home/a b/net.tsv'", "No such file: 'net.tsv'"),
        ("from /usr/lib/x.so and (/opt/y.py)", "from x.so and (y.py)"),
        ("C:\\Users\\me\\net.tsv", "net.tsv"),
    ],
)
def test_strip_directories_keeps_only_the_file_name(text, expected):
    assert strip_directories(text) == expected


def test_strip_directories_keeps_slashes_outside_paths():
    text = "1/2/3 of a / b, https://example.org/a/b </i></b>"
    assert strip_directories(text) == text


def test_format_percent_never_rounds_to_0_or_100():
    fractions = [0, 0.001, 0.054, 0.998, 1]
    assert list(map(format_percent, fractions)) == ["0%", "under 1%", "5%", "over 99%", "100%"]


def test_format_number_handles_integers_negative_zero_and_missing_values():
    values = [1200, 0.12345, -1e-9, None]
    assert list(map(format_number, values)) == ["1,200", "0.123", "0.000", "–"]
