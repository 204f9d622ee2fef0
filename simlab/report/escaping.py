"""Keeping users' text as text, in each format that a report uses."""

import re

from simlab.core.text import one_line


def markdown(text: object) -> str:
    """For GitHub's Markdown, in a table cell or a line of its own."""
    escaped = re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", one_line(text))
    return re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", escaped)  # which would start a list


def spreadsheet(text: object) -> str:
    """For a CSV cell: an apostrophe goes before what a spreadsheet would run as a formula."""
    line = one_line(text)
    is_number = re.fullmatch(r"[-+]?(\d+\.?\d*(e[-+]?\d+)?|inf)", line)
    return "'" + line if line.startswith(("=", "+", "-", "@")) and not is_number else line
