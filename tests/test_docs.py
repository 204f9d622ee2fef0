"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in examples(page):
        exec(compile(block, page.name, "exec", dont_inherit=True), names)


def test_each_extension_takes_under_25_lines():
    blocks = examples(ROOT / "docs" / "extending.md")
    assert len(blocks) >= 4 and max(len(block.splitlines()) for block in blocks) < 25


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted((ROOT / "results").glob("**/README.md"))], ids=lambda page: page.name
)
def test_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_gallery_copies_the_studies_tables():
    results = ROOT / "results"
    made = [each.read_text(encoding="utf-8") for each in results.glob("*/tables/published.md")]
    gallery = (results / "README.md").read_text(encoding="utf-8")
    copies = re.findall(r"^\| Quantity .*\n(?:\|.*\n)+", gallery, re.M)
    assert copies
    assert [copy for copy in copies if not any(copy in table for table in made)] == []
