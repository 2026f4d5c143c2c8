"""What the tests in tests/generators/ showed of MkDocs, Zensical, mdBook and Sphinx, without their builds."""

import pytest

from linkcheck.core.documents import slugs
from tests.disk import test_generators

TOC = "markdown_extensions:\n- toc:\n    "
BOOK = """## Élan
## a -- b
## `c--d`
## Own {#mine}
Term
: Meaning

[a](#c--d) [a](#mine) [no](#own) """
SITES = {
    "mkdocs with another separator": {
        "mkdocs.yml": f"use_directory_urls: !ENV [FOLDERS, true]\n{TOC}separator: _",
        "docs/a.md": """## Step 1\n## Step 1\n## Own {#mine}\n<h2>Raw</h2>\n
[a](#step_2) [no](#step-1) [no](#step_1_1) [no](#mine) [a](#own_mine) [no](#raw) [no](#table) [a](../a/)""",
    },
    "mkdocs with Material's extensions": {
        "mkdocs.yml": f"""{TOC}slugify: !!python/object/apply:pymdownx.slugs.slugify {{kwds: {{case: lower}}}}
- attr_list\n- smarty\n- pymdownx.emoji\n- pymdownx.smartsymbols""",
        "docs/a.md": """## :tada: Größe  -- x (c) y\n## `:key:`\n## Own {#mine}\n*A*{#\\_b}
[a](#größe--x--y) [no](#tada-größe--x--y) [a](#key) [a](#mine) [no](#own) [a](#_b)""",
    },
    "mkdocs with an inherited rule": {
        "mkdocs.yml": "INHERIT: base.yml\nmarkdown_extensions: {toc: {permalink: true}}",
        "base.yml": "markdown_extensions:\n  toc:\n    slugify: !!python/name:markdown.extensions.toc.slugify_unicode",
        "docs/a.md": "## Größe\n[a](#größe) [no](#groe)",
    },
    "mkdocs with its own rule and plugin": {
        "mkdocs.yml": f"plugins: [kiln]\n{TOC}slugify: !!python/name:pots.slug",
        "docs/a.md": "## Clay\n[maybe](#clay) [maybe](#x-clay) [maybe](kiln.ramp) [no](gone.md)",
    },
    "myst with anchors down to the second level": {
        "conf.py": "project = 'a'\nmyst_heading_anchors = 2",
        "a.md": "## 2.0 b\n### 3.0 c\n[a](#20-b) [no](#30-c) [a](#c) [maybe](b.md#30-c)",
        "b.md": "---\nmyst: {heading_anchors: 3}\n---\n### 3.0 c",
    },
    "mkdocs in two languages": {
        "mkdocs.yml": "plugins: [{i18n: {languages: [{locale: en, default: true}, {locale: sv}]}}]",
        "docs/a.md": "[a](b.md) [a](/b/) [a](/sv/b/) [no](/b.sv/) [no](b.sv.md)",
        **dict.fromkeys(["docs/b.en.md", "docs/b.sv.md"], ""),
    },
    "zensical": {
        "zensical.toml": "",
        "docs/a.md": '[a](b/) [no](/b.md) [no](../c/b/) <a href="b.md">a</a>',
        "docs/b.md": "",
        "docs/c/d.md": "[a](../b/) [no](../d/)",
    },
    "mkdocs or zensical": {
        "mkdocs.yml": "",
        "requirements.txt": "zensical",
        "docs/a.md": "[a](b.md) [maybe](b/) [no](gone/)",
        "docs/b.md": "",
    },
    "mdbook of either version": {
        "book.toml": "[output.html.redirect]\n'/a.html#old' = 'b.html'",
        "src/SUMMARY.md": "[a](README.md)\n[a](a.md)",
        "src/README.md": "",
        "src/a.md": BOOK
        + """[maybe](#élan) [maybe](#Élan) [maybe](#a--b) [maybe](#term) [maybe](#old)
[no](README.md) [no](README.html) [a](index.md) [no](SUMMARY.md) [maybe](../core/f32.md) [no](../a.md)""",
    },
    "mdbook 0.4": {
        "book.toml": "book.multilingual = false",
        "src/a.md": BOOK + "[no](#élan) [a](#Élan) [a](#a----b) [no](#term)",
    },
    "mdbook 0.5": {
        "book.toml": "output.html.admonitions = true",
        "src/a.md": BOOK + "[a](#élan) [no](#Élan) [a](#a--b) [a](#term)",
    },
    "sphinx": {
        "conf.py": "project = 'Pots'\nhtml_static_path = ['assets']",
        "a.rst": """Größe ``<lid>``\n===============\n\n.. toctree::\n\n   b.md\n
`a <#grosze-lid>`_ `no <data.csv>`_ `a <_static/a.css>`_ `maybe <../b/>`_ :doc:`a <../b>` :doc:`no <a.rst>`""",
        "b.md": "# X & y\n[a](#x-y) [no](#x--y) [a](kiln/heat) [a](project:#kiln/heat)",
        "c.md": "(kiln/heat)=\n# Heat",
        **dict.fromkeys(["data.csv", "assets/a.css"], ""),
    },
    "sphinx with folders and MyST's anchors": {
        "conf.py": "project = 'Pots'\nmyst_heading_anchors = 2",
        ".readthedocs.yaml": "sphinx: {builder: dirhtml}",
        "a.md": "# X & y\n[a](#x--y) [a](../a/#x-y) [maybe](../a/#x--y) [no](a.html)",
    },
}


@pytest.mark.parametrize("name", SITES)
def test_links_mean_what_the_build_makes_of_them(name):
    test_generators.assert_verdicts(SITES[name])


def test_repeated_numbered_headings_are_counted_on_without_searching_from_the_start():
    headings = [f"step_{number}" for number in range(1, 2001)]
    assert list(slugs.numbered(headings * 2, "python-markdown")) == [f"step_{number}" for number in range(1, 4001)]
