"""Trees are generated twice from one seed: with faults planted, and as they should be once fixed."""

import json
import os
import random
from html import escape
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.disk.trees import fix, plan, write, written

FOLDERS = ["", "docs", "docs/deep", "my notes"]
WORDS = ["celadon", "tenmoku", "porcelain", "stoneware", "earthenware", "terracotta", "majolica", "biscuit", "crackle"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]
# For each format: the ways to write a link, and a way to show one as code.
FORMATS = {
    ".md": (["[é]({})", "[a](<{}> 'title')", '<a href="{}">a</a>', "[r{n}]\n\n[r{n}]: {}"], "```\n[a]({})\n```"),
    ".mdx": (["[a]({})", '<div>\n    <a href="{}">é</a>\n</div>'], "`[a]({})`"),
    ".rst": (["`é <{}>`__", ".. _name{n}: {}"], "Code::\n\n   `a <{}>`_"),
    ".html": (['<a href="{}">é</a>', "<a title=é href='{}'>a</a>"], "<pre>" + escape('<a href="') + "{}</pre>"),
    ".ipynb": (["é [a]({})"], "`[a]({})`"),
}


def link_and_mend(chance, source, pages):
    """A target as it is written, and as it should be written."""
    word, page = chance.choice(list(pages.items()))

    def to(path):
        return quote(os.path.relpath(path, os.path.dirname(source) or "."))

    anchor = f"#firing-{word}"
    other = chance.choice([each for each in pages.values() if each != page])
    return chance.choice(
        [
            (to(page) + anchor,) * 2,
            (to(f"was/{word}.md") + anchor, to(page) + anchor),
            (to(page) + f"#Firing_{word}", to(page) + anchor),
            (to(page) + anchor[:10] + anchor[11:], to(page) + anchor),
            (to(other) + anchor, to(page) + anchor),
            (f"htps://site.test/{word}", f"https://site.test/{word}"),
            (to(f"lost-{word}.md"),) * 2,
            (to("was/twin.md"),) * 2,
            (to(page) + "#nothing-like-it",) * 2,
        ]
    )


def trees(seed):
    chance = random.Random(seed)
    pages = {word: os.path.join(chance.choice(FOLDERS), f"{word}.md") for word in chance.sample(WORDS, 4)}
    fixed = {page: f"# Firing {word}\n".encode() for word, page in pages.items()} | {"a/twin.md": b"", "b/twin.md": b""}
    faulty, mended = dict(fixed), dict(fixed)
    for ending in (".md", ".md", ".rst", ".html", ".ipynb", ".mdx"):
        source = os.path.join(chance.choice(FOLDERS), f"source{len(faulty)}{ending}")
        spellings, as_code = FORMATS[ending]
        blocks = []
        for n in range(6):
            old, new = link_and_mend(chance, source, pages)
            # A moved section is sought only among pages of the same publisher, and HTML and MDX have others.
            has_other_page = old.partition("#")[0] != new.partition("#")[0] and "was/" not in old and "htps" not in old
            new = old if has_other_page and ending in (".html", ".mdx") else new
            spelling = chance.choice(spellings)
            blocks += [(spelling.format(old, n=n), spelling.format(new, n=n)), (as_code.format(old),) * 2]
        line_end, encoding = chance.choice(["\n", "\r\n"]), chance.choice(ENCODINGS)
        for tree, texts in zip((faulty, mended), zip(*blocks, strict=True), strict=True):
            text = "\n\n".join(texts)
            if ending == ".ipynb":
                text = json.dumps({"cells": [{"cell_type": "markdown", "source": text.splitlines(True)}]}, indent=1)
            tree[source] = text.replace("\n", line_end).encode(encoding)
    return faulty, mended


@pytest.mark.parametrize("seed", range(25))
def test_what_can_be_fixed_is_fixed_and_nothing_else_changes(seed):
    faulty, mended = trees(seed)
    write(faulty)
    before = written("broken")
    fix()
    assert {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()} == mended != faulty
    assert set(written("broken")) < set(before)
    assert plan().files == []
