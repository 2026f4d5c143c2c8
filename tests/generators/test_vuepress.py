import pytest

from tests.generators import awkward, node
from tests.generators.differential import Site, hold_against_its_generator

PACKAGES = [
    *("vuepress@2.0.0-rc.33", "@vuepress/bundler-vite@2.0.0-rc.33"),
    *("@vuepress/theme-default@2.0.0-rc.144", "sass-embedded@1"),
]
CONFIG = """import {viteBundler} from '@vuepress/bundler-vite'
import {defaultTheme} from '@vuepress/theme-default'
export default {bundler: viteBundler({viteOptions: {ssr: {noExternal: true}}}),
 theme: defaultTheme({themePlugins: {git: false}}), %s}"""
SITES = {
    "defaults": (PACKAGES, "/", CONFIG % ""),
    "below a path": (PACKAGES, "/pots/", CONFIG % "base: '/pots/', pagePatterns: ['**/*.md', '!notes/*.md']"),
    "version 1": (["vuepress@1.9.10"], "/pots/", "module.exports = {base: '/pots/'}"),
}
PAGES = {
    "README.md": "# Home",
    "moved.md": "---\npermalink: /far/away.html\n---\n## Heat",
    "notes/a.md": "Text",
    "_lead.md": "Text",
    ".vuepress/public/plan.pdf": "",
    "beside.pdf": "",
}
TARGETS = [
    *("/plan.pdf", "plan.pdf", "beside.pdf", "/folder", "/gone", "/plain.md", "/plain.html", "/far/away.html#heat"),
    *("headings.md#Plain-Words", "headings.md#1-first-step", "headings#1-first-step", "folder/README.md"),
]


@pytest.mark.parametrize("name", SITES)
def test_vuepress(name, monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "--openssl-legacy-provider")  # for the webpack of version 1
    packages, base, config = SITES[name]
    files = {
        "package.json": node.manifest(packages, type="module" if "export " in config else "commonjs"),
        "docs/.vuepress/config.js": config,
        **{f"docs/{path}": text for path, text in PAGES.items()},
    }
    build = node.builder(packages, "vuepress", "build", "docs")
    site = Site(build, "docs/.vuepress/dist", "docs/", files, TARGETS, base)
    site.headings = awkward.HEADINGS + node.OWN_IDS
    hold_against_its_generator(site)
