"""Debian's Jekyll, with and without the plugins that GitHub Pages switches on."""

from functools import partial

import pytest

from tests.generators import programs
from tests.generators.differential import Site, hold_against_its_generator
from tests.support import needs

PLUGINS = [f"jekyll-{name}" for name in ("redirect-from", "relative-links", "optional-front-matter", "readme-index")]


def page(matter=""):
    return f"---\n{matter}\n---\nText\n"


FILES = {
    "_layouts/default.html": "<html><body>{{ content }}</body></html>",
    "index.md": page(),
    "bare.md": "Text",
    "CONTRIBUTING.md": "Text",
    "lone/README.md": "Text",
    "folder/README.md": "Text",
    "placed.md": page("permalink: /Some/Place/\nredirect_from: [/old/, /older, oldest.html]"),
    "filed.md": page("permalink: /some/file"),
    "withheld.md": page("published: false"),
    "private/a.md": page(),
    "scoped/a.md": page(),
    "scoped/deeper/b.md": page(),
    "_posts/2020-01-02-Hello, World.md": page(),
    "_posts/2020-1-3-sorted.md": page("categories: News Pots\nslug: Other_name"),
    "_posts/2020-01-04-late.md": page("date: 2020-02-05 23:30:00 -0800\ncategory: Two Words"),
    "_posts/2999-01-01-early.md": page(),
    "_posts/undated.md": page(),
    "plans/_posts/2020-01-05-kiln.md": page(),
    "_docs/Set Up.md": page(),
    "_docs/part/index.md": page(),
    "_docs/bare.md": "Text",
    "_tips/Dry_it.md": page(),
    "_people/ann.md": page(),
    "named.md": page() + "\n## Named {#own}\n\n## `--flag` -- x\n\nText\n{: #note}\n",
    **dict.fromkeys(["pot.png", "private/b.png", "_docs/c.png", "_people/d.png", "_hidden/e.png"], ""),
}
COMMON = """exclude: [private]
future: false
collections: {docs: {output: true}, tips: {output: true, permalink: '/:collection/:name/'}, people: {}}
defaults:
  - {scope: {path: scoped/deeper}, values: {permalink: '/deep/:basename/'}}
  - {scope: {path: scoped}, values: {permalink: '/s/:path/:basename:output_ext'}}
  - {scope: {path: ''}, values: {layout: default}}
"""
TARGETS = [
    *("/plain/", "/plain.md", "/pot.png"),
    *("pot.png", "private/b.png", "_docs/c.png", "docs/c.png", "people/d.png", "_hidden/e.png", "people/ann.html"),
    *("2021/01/05/kiln.html", "2020/01/05/kiln.html", "2999/01/01/early.html", "docs/bare.md", "docs/bare.html"),
    *(f"named.md#{name}" for name in ("own", "named", "--flag--x", "flag--x", "note")),
    *("{% link _docs/Set Up.md %}", "{% link pot.png %}", "{% post_url 2020-01-04-late %}"),
    *("{{ '/Some/Place/' | relative_url }}", "{{ site.baseurl }}/old/", "{{ site.baseurl }}/gone/"),
]
WORKFLOW = "steps: [{run: bundle exec jekyll build}, {uses: actions/deploy-pages@v4}]"
SETTINGS = {
    "GitHub Pages": "",
    "pretty": "permalink: pretty\nbaseurl: /pots\ntimezone: America/Los_Angeles\nkramdown: {input: kramdown}",
    "no plugins": "permalink: /:slugified_categories/:short_year/:i_month/:slug",
}


@pytest.mark.parametrize("settings", SETTINGS)
def test_jekyll(settings):
    needs.program("jekyll", package=" ".join(["jekyll", *(f"ruby-{name}" for name in PLUGINS)]))
    build = partial(
        programs.run, "/usr", "env", "TZ=UTC", "LANG=C.UTF-8", "JEKYLL_NO_BUNDLER_REQUIRE=1", "jekyll", "build"
    )
    is_alone = settings == "no plugins"
    files = {"_config.yml": f"plugins: {PLUGINS[:1] if is_alone else PLUGINS}\n{COMMON}{SETTINGS[settings]}", **FILES}
    files |= {"Gemfile": "gem 'jekyll'", ".github/workflows/pages.yml": WORKFLOW} if is_alone else {}
    base = "/pots/" if settings == "pretty" else "/"
    site = Site(build, "_site", "", files, TARGETS, base, front="---\n---\n")
    hold_against_its_generator(site)
