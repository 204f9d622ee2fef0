"""Tables and text in a notebook."""

from collections.abc import Iterable
from html import escape

_IGNORED = "tex2jax_ignore mathjax_ignore"


def html_table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Text stays text, also for a notebook's MathJax."""

    def line(tag: str, cells: Iterable[str]) -> str:
        inner = (f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(inner)}</tr>"

    head = line("th", headings)
    body = "".join(line("td", row) for row in rows)
    return f'<table class="{_IGNORED}"><thead>{head}</thead><tbody>{body}</tbody></table>'


def html_paragraph(text: str) -> str:
    return f'<p class="{_IGNORED}">{escape(text)}</p>'
