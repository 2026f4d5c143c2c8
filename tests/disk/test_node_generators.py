"""What tests/generators has learned from the generators that run on Node.js. The marks are those of test_generators."""

import pytest

from linkcheck.repository.js_config import Code, Script
from linkcheck.repository.tree import Tree
from tests.disk.test_generators import assert_verdicts
from tests.disk.trees import plan, write, written

HEADINGS = "## Größe É\n## 1. Go\n## 安装、配置\n## :tada: A &amp; b\n## Named {#own}\n<h2>In a tag</h2>"
STARLIGHT = "import starlight from '@astrojs/starlight'\nexport default {%s}"
SITES = {
    "an early vuepress, with a plugin that includes files": {
        "package.json": '{"devDependencies": {"vuepress": "1.5.3"}}',
        ".vuepress/config.js": "",
        "a.md": "## ガイド\n## Слоты\n!!!include(b.md)!!!\n\n[maybe](#ガイド) [maybe](#сnоты) [no](#нет) [a](#part)",
        "b.md": "## Part",
    },
    "docusaurus with static files that a script makes": {
        "docusaurus.config.js": "",
        ".git/HEAD": "",
        ".gitignore": "/static/api/*",
        "static/old.html": "",
        "docs/a.md": "[maybe](pathname:///api/a.html) [no](pathname:///v2/a.html) [a](pathname:///old.html#lineNumber7)",
    },
    "docusaurus gives a title no anchor": {
        "docusaurus.config.js": "",
        "docs/a.md": "# Kiln\n## Kiln\n[no](#kiln) [a](#kiln-1)",
    },
    "vitepress 1": {
        "package.json": '{"devDependencies": {"vitepress": "^1.6.4"}}',
        ".vitepress/config.ts": "import {more} from './more.js'\nexport default {...more, base: '/pots/'}",
        ".vitepress/more.ts": """export const more = {srcDir: 'text', srcExclude: ['notes/*'],
sidebar: [{base: '/a/', items: []}], rewrites: {'en/:rest*': ':rest*'}}""",
        "text/en/index.md": """[a](a#große-e) [a](/a.md#_1-go) [a](a#安装、配置) [a](a#a-amp-b) [a](a#own) [no](a#named)
[no](a#in-a-tag) [no](a#1-go) [no](/pots/a) [no](/en/a) [no](a/) [no](b) [a](b/) [no](notes/c) [a](/plan.zip)
[no](/beside.zip) <a href="/pots/a">a</a> <a href="/a.html">maybe</a> <a href="b/index.md">no</a> [maybe](/kilns/gas)
![a](/plan.zip) ![maybe](@pictures/a.png)""",
        "text/en/a.md": HEADINGS,
        **dict.fromkeys(["text/b/index.md", "text/notes/c.md", "text/public/plan.zip", "text/beside.zip"], ""),
        "text/kilns/[kind].md": "",
    },
    "vitepress 2": {
        "package.json": '{"devDependencies": {"vitepress": "2.0.0-alpha.21"}}',
        ".vitepress/config.js": "export default {cleanUrls: true}",
        "index.md": '## 1. Go\n[a](#1-Go) [a](index.md#1.%20go) <a href="#1-GO">no</a> [no](#2-Go) [a](b)',
        "b/index.md": "",
    },
    "vitepress of any version": {".vitepress/config.js": "", "index.md": "## Go\n[a](#go) [maybe](#Go) [no](#Stop)"},
    "vitepress with functions": {
        ".vitepress/config.js": "export default {rewrites(id) {}, markdown: {anchor: {slugify}}}",
        "index.md": "## A b\n## C {#own}\n[maybe](#a-b) [maybe](#A_b) [a](#own) [no](#x) [maybe](/b) [no](gone.md)",
    },
    "vitepress with computed folders": {
        ".vitepress/config.js": "export default {srcDir: resolve('text'), vite: {publicDir: resolve('files')}}",
        "text/index.md": "[maybe](/b) ![maybe](/a.png) [no](gone.md)",
    },
    "vitepress beside another app": {
        ".vitepress/config.js": "export default {ignoreDeadLinks: ['/play/']}",
        "index.md": "[maybe](/play/) [no](/gone/)",
    },
    "docusaurus with computed redirects": {
        "docusaurus.config.js": "export default {redirects: [...more]}",
        "docs/a.md": "[maybe](/old) [no](gone.md)",
    },
    "vuepress 2": {
        "package.json": '{"devDependencies": {"vuepress": "2.0.0-rc.33"}}',
        ".vuepress/config.js": "export default {base: '/pots/'}",
        "index.md": """[a](/a.md#1-go) [no](a.md#2-go) [a](/pots/a.html#named-own) [maybe](a.md#own) [maybe](/a.html)
[a](q_a.html) [a](far/) [maybe](q&a.md) [a](b.md) [maybe](b) [no](/gone.md)""",
        "a.md": HEADINGS,
        "q&a.md": "",
        "b.md": "---\npermalink: /far/\n---\nText",
    },
    "vuepress 1": {
        "package.json": '{"devDependencies": {"vuepress": "^1.9.10"}}',
        ".vuepress/config.js": "module.exports = {base: '/pots/'}",
        "index.md": "## A – b\n## A b\n[a](/#a-b) [a](#a-b-2) [no](#a-b-1) [no](/gone/) [maybe](b.md) [a](/far/)",
        "b.md": "---\npermalink: /far/\n---\nText",
    },
    "docusaurus": {
        "docusaurus.config.js": """const last = '1.0';
export default {baseUrl: '/pots/', trailingSlash: true, presets: [['classic', {docs: {
  numberPrefixParser: false, lastVersion: last, exclude: ['notes/**'], versions: {current: {path: 'new'}}}}]],
  plugins: [['@docusaurus/plugin-content-blog', {id: 'news', path: 'news', routeBasePath: 'news'}]]}""",
        "versions.json": '["2.0", "1.0"]',
        "versioned_docs/version-1.0/a.md": "",
        "versioned_docs/version-2.0/b.md": "",
        "docs/01-a.md": """## Named {#own}\n## Noted <!-- #note -->\n## Own {/* #jsx */}
[a](#own) [no](#named) [maybe](#note) [a](#jsx) [a](/docs/new/01-a) [no](/docs/new/a) [a](/docs/a) [a](/docs/2.0/b)
[no](notes/a.md) [no](/gone) [maybe](/docs/a.html) [a](/news/2024/01/02/trips/far) [a](/01-team)""",
        **dict.fromkeys(["docs/notes/a.md", "news/trips/2024-01-02-far/index.md", "src/pages/01-team.md"], ""),
    },
    "docusaurus with a version that a script makes": {
        "docusaurus.config.js": "",
        "versions.json": '["1.0"]',
        "docs/1 - 2nd.md": "[maybe](/docs/a) [no](/gone) [a](/docs/next/2nd)",
    },
    "starlight": {
        "astro.config.mjs": STARLIGHT % "redirects: {'/old': '/'}, locales: {root: {}, sv: {}}",
        "src/content/docs/index.md": """[a](/my-kiln/#a--b) [no](/my-kiln/#a----b) [no](My%20Kiln.md)
[no](/gone/) [a](/old) [maybe](/cli/)
[a](/sv/my-kiln/) [a](/far/) [a](/Team/) [maybe](/shop/jug/) [no](/shop/jug.png) [no](/_part/) ![maybe](~/a.png)""",
        ".git/HEAD": "",
        ".gitignore": "cli.mdx",
        "src/content/docs/My Kiln.md": "## a -- b",
        "src/content/docs/moved.md": "---\nslug: far\n---\n",
        **dict.fromkeys(["src/content/docs/_part.md", "src/pages/Team.astro", "src/pages/shop/[item].astro"], ""),
    },
    "astro with a collection of its own": {
        "astro.config.mjs": "",
        "src/content/blog/a.md": "[maybe](/posts/b/) [maybe](../b/) [maybe](b.md) [no](gone.md) ![no](gone.png)",
        "src/content/blog/b.md": "",
    },
    "hexo": {
        "_config.yml": "source_dir: source\npost_asset_folder: true",
        "source/_posts/Kiln.md": "---\ndate: 2024-01-02\n---\n## What's -- Größe\n![a](a.png) ![no](b.png)",
        "source/_posts/Kiln/a.png": "",
        "source/about.md": """[a](/2024/01/02/Kiln/#What’s-–-Grose) [no](/2024/01/02/Kiln/#whats)
[no](/2024/01/03/Kiln/) [a](/2024/01/02/Kiln/a.png) [no](_posts/Kiln.md) [a](about.html) [maybe](/tags/clay/)""",
        "source/tabs.md": "{% tabs Gas %}\n{% endtabs %}\n[maybe](#gas-1)",
    },
    "docsify 4": {
        "index.html": "<script>$docsify = {}</script><script>load('/npm/docsify@4')</script>",
        "a/b.md": """## It's `<a>` & b {docsify-ignore}\n## Named :id=Own
[a](#it39s-ltagt-amp-b) [no](#its--b) [a](#OWN) [no](#named) [no](a) [a](a/) [maybe](../a/b) [maybe](#/a/b)""",
        "a/README.md": "",
    },
    "docsify 5": {
        "index.html": "<script>$docsify = {}</script><script>load('/npm/docsify@5')</script>",
        "README.md": "## 🚀 It's a & b\n[a](#-its-a--b) [no](#🚀-it39s-a-amp-b)",
    },
    "docsify of any version": {
        "index.html": "<script>$docsify = {}</script>",
        "README.md": "## A & b\n## C\n[maybe](#a--b) [maybe](#a-amp-b) [a](#c) [no](#d)",
    },
}


@pytest.mark.parametrize("name", SITES)
def test_links_mean_what_the_generator_makes_of_them(name):
    assert_verdicts(SITES[name])


def test_a_whole_url_gets_no_second_base():
    links = "[a](https://site.test/pots/index.html) [no](https://site.test/pots/gone)"
    write({".vitepress/config.js": "", "index.md": links})
    assert written("broken", base_url="https://site.test/pots/") == ["https://site.test/pots/gone"]


def test_a_plugin_may_read_a_headings_own_id():
    config = "import ids from 'remark-custom-heading-id'\n" + STARLIGHT % "markdown: {remarkPlugins: [ids]}"
    write({"astro.config.mjs": config, "src/content/docs/a.md": "## Back end {#back}\n[a](#back) [b](#gone)"})
    assert (written("skipped"), written("broken")) == (["#back"], ["#gone"])


def test_fix_writes_nothing_that_rests_on_one_releases_rules():
    text = "## Größe\n## Size\n[a](#gröse) [b](#Size) [c](pathname:///v6/err.html)"
    write({"docusaurus.config.js": "", "docs/a.md": text, "static/v5/err.html": ""})
    (file,) = plan().files
    assert file.new.decode() == text.replace("#Size", "#size")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x = {a: 'it\\'s // {', /* a: 1, */ b: /[}'/]/}", "it's // {"),
        ("x = {b: {a: 'inner'}, 'a': [`b`, {c: false}] as const}", ["b", {"c": False}]),
        ("const a = 'b';\nx = {a}", "b"),
        ("const a = 'b' + c;\nx = {a}", Code("a")),
        ("x = {a: isLive ? '/b/' : '/'}", Code("isLive")),
        ("x = {a(b) {return b}}", Code("a")),
        ("x = {a: require('b')}", Code("b")),
        ("})] {a: '" + "[{(" * 2000, None),
    ],
)
def test_only_literals_are_read_from_a_script(text, value, tmp_path):
    write({"config.js": text})
    assert Script(Tree(), str(tmp_path), str(tmp_path / "config.js")).get("a") == value
