"""A parser for reports, and names that a report must escape."""

from html.parser import HTMLParser
from pathlib import Path

import sweep

SCRIPT_TAG = "<script>alert(1)</script>"
IMAGE_TAG = "<img src=x onerror=alert(1)>"
UNSAFE_NAMES = [SCRIPT_TAG, "=1+1", "{{7*7}}", "$\\frac$", "\"'&amp;"]


def raise_error_with_path(graph, _):
    raise OSError(f"{SCRIPT_TAG} in '{Path.cwd() / 'my files' / 'secret.txt'}'")


FAILING_METHOD = sweep.Method(
    "failing", sweep.Parameters, cluster=raise_error_with_path, version="1"
)


class ParsedReport(HTMLParser):
    """A report's source, its tags with their attributes, and the text of each section by id."""

    def __init__(self, path):
        super().__init__()
        self.html, self.tags = path.read_text("utf-8"), []
        self._chunks, self._section_id = {}, None
        self.feed(self.html)
        self.sections = {name: " ".join("".join(c).split()) for name, c in self._chunks.items()}

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        if tag in ("section", "script"):
            self._section_id = dict(attrs).get("id")

    def handle_data(self, data):
        if self._section_id:
            self._chunks.setdefault(self._section_id, []).append(data)

    def find_tags(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]
