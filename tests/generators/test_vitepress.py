import pytest

from tests.generators import awkward, node
from tests.generators.differential import Site, hold_against_its_generator

MOVED = """base: '/pots/', srcDir: 'text', cleanUrls: true, srcExclude: ['**/notes/*.md'],
rewrites: {'en/:rest*': ':rest*', 'packages/:name/src/:page(.*)': ':name/:page', 'one.md': 'first/one.md'},"""
OWN_RULE = "markdown: {anchor: {slugify: text => text.toUpperCase().replace(/[^A-Z]+/g, '.')}},"
SITES = {
    "defaults": ("1.6.4", "", 0.02),
    "pages that move": ("1.6.4", MOVED, 0.02),
    "version 2": ("2.0.0-alpha.21", "", 0.02),
    "a rule of its own for anchors": ("1.6.4", OWN_RULE, 0.75),
}
PAGES = {
    "index.md": "# Home",
    "en/kiln.md": "## Heat",
    "packages/clay/src/a/b.md": "Text",
    "one.md": "Text",
    "notes/a.md": "Text",
    "whole.md": "<!--@include: ./parts/a.md-->\n\n<!-- @include: @/parts/b.md -->\n\n<h2>In a tag</h2>\n",
    "parts/a.md": "## Part A",
    "parts/b.md": "## Part B <Badge text='new' />",
    "public/plan.pdf": "",
    "beside.pdf": "",
}
TARGETS = [
    *("/plan.pdf", "plan.pdf", "beside.pdf", "/public/plan.pdf", "/kiln", "/kiln.md#heat", "/en/kiln", "/clay/a/b"),
    *("whole#part-a", "whole#part-b", "whole#part-c", "whole#in-a-tag", "/folder", "/gone", "/first/one.md"),
    *("headings#Plain-Words", "headings.md#1.%20First%20step", "/headings#configuración", "#Gone", "headings#named-1"),
]


@pytest.mark.parametrize("name", SITES)
def test_vitepress(name):
    version, settings, most_skipped = SITES[name]
    packages = [f"vitepress@{version}"]
    content, base = ("docs/text/", "/pots/") if settings == MOVED else ("docs/", "/")
    files = {
        "package.json": node.manifest(packages, type="module"),
        "docs/.vitepress/config.js": f"export default {{ignoreDeadLinks: true, {settings}}}",
        **{content + path: text for path, text in PAGES.items()},
    }
    build = node.builder(packages, "vitepress", "build", "docs")
    site = Site(build, "docs/.vitepress/dist", content, files, TARGETS, base, most_skipped=most_skipped)
    site.headings = awkward.HEADINGS + node.OWN_IDS
    hold_against_its_generator(site)
