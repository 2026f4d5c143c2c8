from functools import partial

import pytest

from tests.generators import awkward, programs
from tests.generators.differential import Site, hold_against_its_generator

CONF = """project = 'Pots'
exclude_patterns = ['old']
html_static_path = ['assets']
html_extra_path = ['extra']
"""
FILES = {
    "docs/index.rst": "Pots\n====\n",
    "docs/labels.rst": ".. _My_Label:\n\nLabelled\n========\n\nAn _`inline target`.\n",
    "docs/old/page.rst": "Old\n===\n",
    **dict.fromkeys(["docs/data.csv", "docs/assets/a.css", "docs/extra/b.txt"], "Text"),
}
TARGETS = ["data.csv", "_static/a.css", "assets/a.css", "b.txt", "old/page.html", "labels.html#My_Label"]
TARGETS += ["labels.html#my-label", "labels.html#inline-target"]
# These two are markup in reStructuredText: a field, and a link to a named target.
HEADINGS = [each for each in awkward.HEADINGS if each not in (":tada: Party", "_lead and trail_")]
RST = {"headings": HEADINGS, "suffix": ".rst", "front": "Title\n=====\n\n", "heading": "{}\n" + "-" * 60}


def building(builder):
    folder = programs.from_pypi("sphinx==9.0.4", "myst-parser==5.2.1")
    return partial(programs.run, folder, "sphinx-build", "-q", "-b", builder, "docs", "out")


@pytest.mark.parametrize("builder", ["html", "dirhtml"])
def test_restructuredtext(builder):
    files = {"docs/conf.py": CONF, ".readthedocs.yaml": f"sphinx: {{builder: {builder}}}", **FILES}
    link = "`{text} <{target}>`__"
    hold_against_its_generator(
        Site(building(builder), "out", "docs/", files, TARGETS, link=link, most_skipped=0.14, **RST)
    )


def test_names_of_documents():
    targets = ["../plain", "/folder/inner", "../../folder/index", "folder", "folder/"]
    files = {"docs/conf.py": CONF, **FILES}
    site = Site(
        building("html"), "out", "docs/", files, targets, link=":doc:`{text} <{target}>`", most_skipped=0.14, **RST
    )
    hold_against_its_generator(site)


@pytest.mark.parametrize("anchors", [0, 3])
def test_myst(anchors):
    conf = f"{CONF}extensions = ['myst_parser']\nmyst_heading_anchors = {anchors}\n"
    files = {"docs/conf.py": conf, "docs/marked.md": "(kiln/heat)=\n# Marked\n", **FILES}
    files["docs/deep.md"] = "# One\n## Two\n### 3.0 c\n#### 4.0 d\n#### 5.0 e\n## 5.0 e\n"
    targets = [
        *TARGETS,
        "kiln/heat",
        "my_label",
        "#my_label",
        "labels.rst",
        "labels.rst#my_label",
        "plain.md#my_label",
        "labels",
        "project:marked.md",
        "no-label",
        *("deep.md#30-c", "deep.md#40-d", "deep.md#d", "deep.md#50-e", "deep.md#50-e-1"),
    ]
    hold_against_its_generator(
        Site(building("html"), "out", "docs/", files, targets, front="# Title\n\n", most_skipped=0.14)
    )
