from functools import partial

import pytest

from tests.generators import awkward, programs
from tests.generators.differential import Site, hold_against_its_generator

SETTINGS = {
    "defaults": "",  # the book may be meant for 0.4, so anchors on which the versions differ are skipped
    "settings of 0.5": "admonitions = true\n",
    "plain Markdown": "smart-punctuation = false\ndefinition-lists = false\n",
}
FEATURES = """## Own id {#mine}
## With a class {.wide}
## `a--b` in code
<h2>In HTML</h2>

A `term` *here*
: Its meaning[^note]

[^note]: Text

{{#include ../part.md}}
"""
ANCHORS = "mine own-id own-id-mine with-a-class a--b-in-code ab-in-code in-html a-term-here footnote-note included"


@pytest.mark.parametrize("settings", SETTINGS)
def test_mdbook(settings):
    build = partial(programs.run, programs.from_conda("mdbook=0.5.2"), "mdbook", "build")
    chapters = ["README", "headings", "probe", "features", "lower/readme", *awkward.FILE_NAMES]
    files = {
        "book.toml": f"[output.html]\n{SETTINGS[settings]}[output.html.redirect]\n'/old/page.html' = '../plain.html'",
        "src/SUMMARY.md": "".join(f"- [Chapter](<{name}.md>)\n" for name in chapters),
        "src/features.md": FEATURES,
        "part.md": "## Included",
        **dict.fromkeys(["src/README.md", "src/lower/readme.md", "src/unlisted.md", "src/data.csv"], "Text"),
    }
    targets = ["index.md", "lower/index.md", "old/page.md", "data.csv", "../part.md", "folder", "deep/"]
    targets += [f"features.md#{name}" for name in ANCHORS.split()]
    # A book may be anywhere on its host, so links from / that find nothing are skipped.
    hold_against_its_generator(Site(build, "book", "src/", files, targets, most_skipped=0.17))
