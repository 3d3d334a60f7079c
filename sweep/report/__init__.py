"""A study as one HTML file. The Python modules compute the values; the templates hold the text."""

from sweep.report.page import write_report

__all__ = ["write_report"]
