"""What the real generators were seen to do in tests/generators/. Links are marked as in test_generators.py."""

from pathlib import Path

import pytest

from tests.disk import test_generators
from tests.disk.trees import fix, write


def page(matter="", text="Text"):
    return f"---\n{matter}\n---\n{text}"


def hugo(settings, links, pages, further=None):
    files = {"hugo.toml": f"baseURL = '/'\n{settings}", "layouts/all.html": "", "content/_index.md": links}
    return files | {f"content/{name}": text for name, text in pages.items()} | (further or {})


HELD_BACK = {
    "future.md": page("date: 2999-01-01"),
    "expired.md": "+++\nexpiryDate = 2001-01-01T10:00:00Z\n+++\nText",
    "never.md": page("build: {render: never}", "[no](/gone/)"),
    "part/_index.md": page("cascade: {target: {path: /part/b*}, draft: true}"),
    **dict.fromkeys(["part/a.md", "part/b.md"], "Text"),
}
HEADINGS = "## Größe & é\n## a -- b `--c`\n## ???\n## Named {#own}"
SITES = {
    "text after a relref": hugo(
        "",
        '[a]({{< relref "pots" >}}a.png) [no]({{< relref "pots" >}}b.png) [no]({{< relref "lids" >}}a.png)',
        {"pots/_index.md": "Text", "pots/a.png": "", "pots/b.md": '![a]({{< relref "." >}}a.png)'},
    ),
    "raw text in jekyll is no template": {
        "_config.yml": "",
        "a.html": page("", '{% raw %}<a href="#gone">no</a> {{ x }}{% endraw %}'),
    },
    "a fragment on a folder in jekyll": {
        "_config.yml": "",
        "a.md": "[a](pots/) [no](pots/#clay)",
        "pots/b.md": "# Clay",
    },
    "a fragment on a section in hugo": {
        "hugo.toml": "baseURL = '/'",
        "content/a.md": "[a](/pots/) [maybe](/pots/#clay)",
        "content/pots/b.md": "# Clay",
    },
    "a fragment on a folder of an unknown generator": {"a.mdx": "[a](pots/) [maybe](pots/#clay)", "pots/b.md": ""},
    "hugo's names": hugo(
        "",
        """[a](/whats-new/) [no](/what's-new/) [a](/qa/) [a](/café/) [a](/a---b/) [a](/my-own-slug/) [no](qa.md)
[a](/parcel/Pot.png) [no](/kit/Pot.png) [no](/kit/notes/) [a](/deep/) [no](/deep/er/) [no](/pictures/)
[maybe](/a.css)""",
        dict.fromkeys(["What's new.md", "Q&A.md", "café.md", "a - b.md", "kit/Pot.png", "kit/notes.md"], "")
        | {"s.md": page("slug: My Own, Slug"), "kit/index.md": page("slug: parcel")}
        | dict.fromkeys(["deep/er/a.md", "pictures/a.png"], ""),
        {"assets/a.css": ""},
    ),
    "hugo's settings for addresses": hugo(
        "removePathAccents = true\ndisablePathToLower = true\nuglyURLs = true\nignoreFiles = ['old', '(']",
        "[a](/Cafe.html) [no](/Café.html) [no](/cafe.html) [no](/Cafe/) [no](/old.html)",
        {"Café.md": "", "old.md": ""},
    ),
    "hugo's permalinks": hugo(
        "[permalinks]\nposts = '/:year/:month/:title/'\npage.notes = '/n/:sections[1:]/:filename'\nlog = '/:yearday/x'",
        "[a](/2020/03/qa-time/) [no](/posts/a/) [no](/2020/04/qa-time/) [a](/n/sub/b/) [maybe](/64/x/)",
        {"posts/a.md": page("title: Q&A time\ndate: 2020-03-04"), "notes/sub/_index.md": "", "notes/sub/b.md": ""},
    ),
    "hugo's unpublished pages": hugo(
        "", "[no](/future/) [no](/expired/) [no](/never/) [a](/part/a/) [no](/part/b/)", HELD_BACK
    ),
    "hugo built with options": hugo(
        "buildExpired = true",
        "[a](/future/) [a](/expired/) [no](/part/b/)",
        HELD_BACK,
        {"netlify.toml": "build.command = 'hugo -DF'", ".github/workflows/a.yml": "run: hugo --buildFuture"},
    ),
    "hugo's anchors": hugo(
        "", f"{HEADINGS}\n[a](#größe--é) [a](#a--b---c) [maybe](#a----b---c) [a](#heading) [a](#own) [no](#named)", {}
    ),
    "hugo's ASCII anchors": hugo(
        "markup.goldmark.parser.autoHeadingIDType = 'github-ascii'", f"{HEADINGS}\n[a](#groe--e) [no](#größe--é)", {}
    ),
    "hugo's Blackfriday anchors": hugo(
        "",
        f"{HEADINGS}\n[a](#größe-é) [no](#größe--é)",
        {},
        {"config/production/markup.yaml": "goldmark: {parser: {autoIDType: blackfriday}}"},
    ),
    "hugo with a theme that is not here": hugo("theme = 'clay'", "[maybe](a.md) [no](gone.md) [a](a/)", {"a.md": ""}),
    "hugo with a taxonomy's permalink, and HTML in a bundle": hugo(
        "permalinks.tags = '/topic/:slug/'",
        "[maybe](/topic/clay/) [maybe](/kit/chart.html) [no](/kit/gone.html)",
        {"kit/index.md": "", "kit/chart.html": "<p>"},
    ),
    "hugo in a folder of its host": hugo(
        "", "[a](/pots/a/) [maybe](/a/)", {"a.md": ""}, {"hugo.toml": "baseURL = 'https://site.test/pots/'"}
    ),
    "jekyll's posts": {
        "_config.yml": "timezone: America/Los_Angeles\nfuture: false\ncollections: [people]\nexclude: [private]",
        "index.md": page(
            text="""[a](/news/2020/01/02/Hello,-World.html) [no](/2020/01/02/Hello,-World.html) [no](/people/ann.html)
[a](/2020/02/05/late.html) [maybe](/2020/02/06/late.html) [no](/2999/01/01/early.html) [no](private/a.png)"""
        ),
        "_posts/2020-01-02-Hello, World.md": page("category: News", "[no](../index.md)"),
        "_posts/2020-01-04-late.md": page("date: 2020-02-06 01:30:00 +0000"),
        **dict.fromkeys(["_posts/2999-01-01-early.md", "_people/ann.md", "private/a.png"], page()),
    },
    "jekyll's anchors": {
        "_config.yml": "",
        "a.md": page(text="## 1. A -- b\n## X\n## X\n## X 1\n[a](#1-a--b) [no](#a----b) [a](#x-1) [no](#x-1-1)"),
    },
    "jekyll without GitHub's plugins": {
        "_config.yml": "",
        "Gemfile": "gem 'jekyll'",
        "a.md": page(text="[a](b.html) [maybe](b.md) [maybe](bare.html) [a](bare.md) [no](gone.md)"),
        "b.md": page(),
        "bare.md": "",
    },
    "jekyll built by a workflow, with kramdown's own anchors": {
        "_config.yml": "kramdown: {input: kramdown}",
        "Gemfile": "gem 'jekyll'",
        ".github/workflows/a.yml": "steps: [{run: jekyll build}, {uses: actions/deploy-pages}]",
        "a.md": page(text="## 1. <b>É</b>t\n[a](#bbt) [no](#1-ét) [no](b.md)"),
        "b.md": page(),
    },
    "quarto": {
        "_quarto.yml": "project: {type: website, render: ['*.qmd', '!old/']}",
        "index.qmd": """## 1. A -- b.c
[a](#a-b.c) [no](#1-a----bc) [a](docs/a.qmd) [a](docs/new.html) [no](docs/a.html) [a](former/) [no](old/b.html)
[no](draft.qmd) [maybe](list.qmd#clay)""",
        "docs/a.qmd": page("output-file: new\naliases: [/former/]"),
        "old/b.qmd": "",
        "draft.qmd": page("draft: true"),
        "list.qmd": page("listing: default"),
    },
    "a quarto book": {
        "_quarto.yml": "project: {type: book}\nbook: {chapters: [index.qmd, a.qmd]}",
        "index.qmd": "[a](a.html) [no](b.html)",
        **dict.fromkeys(["a.qmd", "b.qmd"], ""),
    },
}


@pytest.mark.parametrize("name", SITES)
def test_links_mean_what_the_generator_makes_of_them(name):
    test_generators.assert_verdicts(SITES[name])


@pytest.mark.parametrize(("settings", "target"), [("", "c.qmd"), ("filters: [options.lua]", "b.qmd")])
def test_a_fix_leads_to_another_page_only_if_no_plugin_may_write_the_section(settings, target):
    write({"_quarto.yml": settings, "a.qmd": "[a](b.qmd#celadon)", "b.qmd": "## Kilns", "c.qmd": "## Celadon"})
    fix()
    assert Path("a.qmd").read_text() == f"[a]({target}#celadon)"
