"""The manual's reference agrees with the code, and its links lead somewhere."""

import re

import pytest
from cogapp import Cog
from manual_examples import ROOT

DOCS = ROOT / "docs"
PAGES = sorted(DOCS.glob("*.md"))


def links_of(page):
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())


def test_the_generated_tables_are_up_to_date():
    options = ["--check", "--diff", "-P", "-I", str(DOCS), "-p", "from generators import *"]
    assert Cog().main(["cog", *options, *map(str, PAGES)]) == 0, "Run `make docs`, and commit the pages."


def test_the_manual_lists_every_part_of_a_users_file(monkeypatch):
    monkeypatch.syspath_prepend(DOCS)
    from generators.schemas import BY_WORD, models

    calls = " ".join(re.findall(r"\[\[\[cog (.*)\]\]\]", "".join(page.read_text() for page in PAGES)))
    words = {model: word for word, model in BY_WORD.items()}
    names = [words.get(model, name) for name, model in models().items()]
    assert [name for name in names if f'"{name}"' not in calls] == []


def test_the_index_leads_to_every_page():
    linked = {name for name, _ in links_of(DOCS / "index.md")}
    assert [page.name for page in PAGES if page.name not in linked] == ["index.md"]


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page):
    for name, anchor in links_of(page):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert anchor in anchors, (name, anchor)
