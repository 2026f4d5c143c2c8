from functools import partial

import pytest

from tests.generators import programs
from tests.generators.differential import Site, hold_against_its_generator

PACKAGES = ("mkdocs==1.6.1", "mkdocs-material==9.8.3", "mkdocs-redirects==1.2.3", "mkdocs-static-i18n==1.3.1")
MATERIAL = """theme: {name: material}
site_url: https://pots.test/manual/
exclude_docs: drafts/
validation: {links: {absolute_links: relative_to_docs}}
plugins: [search, {redirects: {redirect_maps: {old.md: plain.md}}}]
markdown_extensions:
  - admonition
  - attr_list
  - footnotes
  - md_in_html
  - smarty
  - pymdownx.smartsymbols
  - pymdownx.snippets
  - pymdownx.tabbed: {alternate_style: true}
  - pymdownx.emoji:
      emoji_index: !!python/name:material.extensions.emoji.twemoji
      emoji_generator: !!python/name:material.extensions.emoji.to_svg
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify
        kwds: {case: lower}
"""
TOC = "markdown_extensions:\n  - toc:\n      "
SETTINGS = {
    "defaults": "",
    "Material": MATERIAL,
    "another separator, and no folders": f"use_directory_urls: !ENV [FOLDERS, false]\n{TOC}separator: _\n",
    "Unicode": f"{TOC}slugify: !!python/name:markdown.extensions.toc.slugify_unicode\n",
    "upper case": f"{TOC}slugify: !!python/object/apply:pymdownx.slugs.slugify {{}}\n      separator: .\n",
    "translations": "plugins: [{i18n: {languages: [{locale: en, name: E, default: true}, {locale: sv, name: S}]}}]",
}
FEATURES = """## Own id {#mine}
## With a class {.wide}
## Pots (c) us --> you
## `:tada:` and `a--b`
## Step 1
## Step 1
#Tight

<h2>In HTML</h2>
"""
ANCHORS = """mine own-id own-id-mine with-a-class with-a-class-wide pots--us--you pots-c-us-you
tada-and-a--b tada-and-a-b step-1_1 step_2 step_1_1 tight in-html"""
PAGES = {"docs/features.md": FEATURES, "docs/index.md": "Text", "docs/drafts/a.md": "Text", "docs/data.csv": ""}
TARGETS = ["data.csv", "../data.csv", "old.md", "/plain.md", *(f"features.md#{name}" for name in ANCHORS.split())]


@pytest.mark.parametrize("settings", SETTINGS)
def test_mkdocs(settings):
    build = partial(programs.run, programs.from_pypi(*PACKAGES), "mkdocs", "build")
    files = {"mkdocs.yml": f"site_name: Pots\n{SETTINGS[settings]}", **PAGES}
    if settings == "translations":
        files["docs/plain.sv.md"] = "Text"
    most_skipped = 0.08 if settings == "translations" else 0.01  # the copies of untranslated pages are skipped
    base = "/manual/" if settings == "Material" else "/"
    hold_against_its_generator(Site(build, "site", "docs/", files, TARGETS, base, most_skipped=most_skipped))
