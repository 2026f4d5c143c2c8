"""In each site, a link whose text is `no` is broken, one with `maybe` is skipped, and all the others work."""

import pytest

from tests.disk.trees import audit, reasons, write

SITES = {
    "a site known by its configuration": {
        ".git/HEAD": "",
        "eleventy.config.js": "",
        "_layouts/page.njk": "",
        "README.md": "[no](/guide/kiln/)",
        "src/guide/kiln.md": "## Fire & clay\n## 5. Cool\n## `<lid>`",
        "src/guide/kiln.fr.md": "## Feu",
        "src/guide/wheel.fr.md": "[a](/guide/kiln#feu)",
        "src/guide/wheel.md": """[a](/guide/kiln/) [a](../kiln/) [a](kiln.html#5-cool) [a](/guide/kiln.md) [a](/pot.png)
[a]({filename}kiln.md) [a](~/guide/kiln.md) [maybe](/tags/clay/) [maybe](/other/page.md) [maybe](../made/)
[maybe](kiln.md#5.-cool) [maybe](kiln.md#fire-and-clay) [maybe](kiln.md#less-than-lid-greater-than)
[no](/guide/kiln/#glaze) [no](gone.md) [no](/guide/lost.md) [no](gone.png) [no](www.site.test/page)""",
        "public/pot.png": "",
    },
    "a folder that is published elsewhere": {
        ".git/HEAD": "",
        "docs/a.md": "---\ntitle: Pots\n---\n[a](./b/) [maybe](/product/) [maybe](#pots) [maybe](b#size) [no](b#nope)",
        "docs/b.html.md": "* `size` - How large.",
        "manual/a.md": "[a](b) [a](c) [maybe](/manual/v2/a)",
        "manual/b.md": "[a](a) [maybe](/manual/v2/b) [no](gone.md)",
        "manual/c.md": "",
    },
    "texts that only look like a site's": {
        ".git/HEAD": "",
        "plans/a.md": "---\ntitle: A\n---\n## X & y\n[a](b.md) [no](../src/gone) [no](/plans/gone.png) [no](#x-y)",
        "plans/b.md": "[a](a.md)",
        "notes/a.md": "[no](b) [no](c) [no](d) [no](e) [no](/f)",
        "notes/b.md": "@scaladoc[Pot](com.pots.Pot) @javadoc:[Lid](com.pots.Lid)",
    },
    "jekyll with posts in a category's folder": {
        "_config.yml": "",
        "plans/_posts/2020-01-02-kiln.md": "---\n---\n[a](/pot.png) [no](/gone.png)",
        "pot.png": "",
    },
    "hugo with loose front matter and a script that writes pages": {
        "hugo.toml": 'baseURL = "/"',
        "hack/api.sh": 'mkdir -p "$PWD/content/api/$version"',
        "content/api/_index.md": "[a](/old/) [a](/older/) [maybe](/api/v1/spec/) [no](/api/gone/) [no](/b/v1/spec/)",
        "content/a.md": '\n+++\naliases = ["/old/"]\n+++\nText',
        "content/b.md": '+++ title = "B"\naliases = ["/older/"]\n+++\nText',
    },
    "sphinx with pages that git ignores": {
        "conf.py": "project = 'Pots'",
        ".gitignore": "cli-*.rst",
        "index.rst": ":doc:`maybe <cli-fire>` :doc:`no <gone>`",
    },
    "github": {
        ".git/HEAD": "",
        "README.md": """# Tool [![b](b.svg)](src)
## Clay & glaze
## Notes
## Notes
<h2>In <i>HTML</i></h2>

[a](#tool-) [a](#clay--glaze) [a](#notes-1) [a](#in-html) [a](#NOTES) [no](#clay-glaze) [no](#notes_1)
[maybe](#readme) [a](guide#kiln) [no](guide/#nope) [a](/guide/README.md?raw=true) [no](two.html) [no](Two.md)
[maybe](../../issues) [maybe](http://localhost:8000/) [maybe]({{name}}.md) [maybe](lib/x.md)
[no](mailto:ann.site.test) [no](tel:) [no](https:/site.test)
""",
        ".gitmodules": "[submodule]\n path = lib",
        **dict.fromkeys(["b.svg", "src/a.py", "two.md"], ""),
        "guide/README.md": "## Kiln",
    },
    "mkdocs": {
        "mkdocs.yml": """site_url: https://site.test/pots/
exclude_docs: |
  drafts/
markdown_extensions: [admonition, pymdownx.snippets, {emoji: {index: !!python/name:os.system }}]
plugins: [{redirects: {redirect_maps: {old.md: api.md}}}]
""",
        "README.md": "[a](docs/drafts/a.md)",
        "docs/index.md": """## Clay & glaze
## Notes
## Notes
!!! note "See [no](title.md)"

    === "Tab"

        [no](in-tab.md) [a](#clay-glaze) [a](#notes_1) [no](#notes-1)

Code:

    [code](sample.md)

[a](api/) [a](/pots/api/#fire) [no](/pots/gone/) [maybe](/other/) [no](drafts/a.md) [no](../README.md) [a](old/)
[a](api.md#fire) [no](api.md#nope) [maybe](auto.md#pkg.f)
""",
        "docs/api.md": '--8<-- "parts/gen.md"\n\n<img src="../a.png"> <img alt="no" src="a.png">',
        "docs/auto.md": "::: pkg",
        "docs/a.png": "",
        "docs/drafts/a.md": "[unread](gone.md)",
        "parts/gen.md": '<h4 id="fire">Fire</h4>\n\n[a](index.md)',
    },
    "mkdocs with a README beside its index": {
        "mkdocs.yml": "",
        "docs/index.md": "[no](/kiln.md) [a](/kiln/) [a](README.md)",
        "docs/README.md": "## Clay / glaze\n[a](#clay--glaze) [no](#clay-glaze)",
        "docs/kiln.md": "",
    },
    "mkdocs with links from its root": {
        "mkdocs.yml": "validation: {links: {absolute_links: relative_to_docs}}",
        "docs/index.md": "[a](/kiln.md) [no](/gone.md)",
        "docs/kiln.md": "",
    },
    "zensical": {
        "zensical.toml": "[project]\ndocs_dir = 'text'\nmarkdown_extensions.pymdownx.snippets.base_path = 'parts'",
        "text/index.md": '## Clay / glaze\n--8<-- "a.md"\n\n[a](#clay-glaze) [no](#clay--glaze) [a](#part) [a](kiln/)',
        "text/kiln.md": "",
        "parts/a.md": "## Part",
    },
    "docusaurus": {
        "website/docusaurus.config.js": "export default {baseUrl: '/', presets: [{docs: {path: '../docs'}}]}",
        "website/static/img/a.png": "",
        "website/src/pages/team.tsx": "",
        "website/blog/2024-01-02-hello.md": "[a](/docs/start) [a](/blog/2024/01/02/hello)",
        "docs/01-intro.mdx": """---
slug: /start
---
import Part from './_part.mdx';

## Set up {#setup}
<Tabs>
  <TabItem value="a">
    [no](./gone.mdx) [a](guides/fire) <Link to="/nope">no</Link> <img src={require('@site/static/img/a.png').default} />
  </TabItem>
</Tabs>

{/* [comment](gone.md) */} [a](#setup) [a](#from-part) [a](/team) ![a](/img/a.png) [maybe](/docs/category/guides)
[a](./2-guides/b.md#heat) [no](/docs/guides/b) [no](./2-guides/b.md#Heat)
""",
        "docs/_part.mdx": "## From part\n[a](#setup)",
        "docs/2-guides/b.md": "---\nid: fire\n---\n## Heat",
    },
    "docusaurus with partials": {
        "docusaurus.config.js": "",
        "docs/a.mdx": "import Part from './_part.md';\n\n<Part />\n\n[a](#heat) [no](#cold) [maybe](b.mdx#cold)",
        "docs/b.mdx": "import Part from './_part.md';\nimport Parts from './parts.js';\n\n<Part /> <Parts />",
        "docs/_part.md": "## Heat",
    },
    "jekyll": {
        "_config.yml": "baseurl: /pots\nexclude: [notes]\ncollections: {docs: {output: on, permalink: /manual/:path/}}",
        "_layouts/default.html": '<a id="menu" href="gone.html">unread</a>',
        "_docs/a.md": "---\ntitle: Pots\nredirect_from: /old/\n---\n[maybe](#pots) [maybe](#menu) [no](#x)\n{:#note}",
        "_docs/fr/a.md": "---\n---\n## Feu",
        "_docs/fr/b.md": "---\n---\n[a](../a/#feu)",
        "_posts/2024-01-02-hello.md": "---\n---\n",
        "notes/a.md": "[unread](gone.md)",
        "index.md": """---
---
[a]({{ site.baseurl }}/manual/a/#note) [no]({{ site.baseurl }}/gone/) [a]({{ '/about.html' | relative_url }})
[a]({% link _docs/a.md %}) [no]({% link _docs/b.md %}) [a]({% post_url 2024-01-02-hello %}) [a](old/) [a](about)
[a](2024/01/02/hello.html) [maybe]({{ page.next }}) [maybe](feed.xml) [no](notes/a.md)
{% highlight md %}
[code](sample.md)
{% endhighlight %}
""",
        "about.md": "",
    },
    "hugo": {
        "hugo.toml": "baseURL = 'https://site.test/'",
        "layouts/index.html": '<a href="gone.html">unread</a>',
        "layouts/_markup/render-link.html": "{{ (.Page.GetPage .Destination).RelPermalink }}",
        "content/v1/guide/a.md": "",
        "content/v2/b.md": "[no](../guide/a/) [a](/V1/Guide/A)",
        "static/a.png": "",
        "content/posts/My Pot.md": "+++\naliases = ['/old']\n+++\n## Glaze",
        "content/posts/draft.md": "---\ndraft: true\n---\n[unread](gone)",
        "content/posts/kiln/b.png": "",
        "content/posts/kiln/index.md": """![a](b.png) ![a](/a.png) [a](../my-pot/#glaze) [no](/posts/my-pot/#nope)
[a](/old/) [a](/posts/) [no](/posts/draft/) [maybe](/tags/clay/) [a]({{< ref "kiln" >}})
[no]({{< relref "gone.md" >}})
""",
    },
    "hugo with pages that a layout fills": {
        "hugo.toml": "baseURL = 'https://site.test/'",
        "content/a.md": "[maybe](/stub/#heat) [a](/plain/#heat) [no](/plain/#cold) [maybe](/list/#heat)",
        "content/stub.md": "---\nuntranslated: true\n---\n<!-- Leave it so. -->\n",
        "content/plain.html": "---\ntitle: Plain\n---\n<h2 id=heat>Heat</h2>",
        "content/list.html": "---\ntitle: List\n---\n{{< kilns >}}",
    },
    "hugo with a module of layouts": {
        "hugo.toml": "[[module.imports]]\npath = 'site.test/theme'\nmounts = [{target = 'layouts/content.html'}]",
        "content/a.md": "[no](/gone/)",
    },
    "hugo with a module of pages": {
        "hugo.toml": "[[module.imports]]\npath = 'site.test/manual'\nmounts = [{target = 'content/manual'}]",
        "content/a.md": "[maybe](/manual/)",
    },
    "hugo with shortcodes": {
        "hugo.toml": "baseURL = '/'",
        "content/a.md": "{{% include-html part.html %}} {{< note >}}\n\n[a](#heat) [no](#cold) [maybe](/b/#cold)",
        "content/b.md": "{{< reference-table >}}",
        "content/part.html": "<h2 id=heat>Heat</h2>",
    },
    "hugo in two languages": {
        "hugo.toml": "baseURL = '/'\n[languages.en]\n[languages.fr]",
        "content/docs/a.md": "[a](docs/b/#heat) [a](./docs/b) [no](docs/gone) <a href=docs/b>no</a> [a](/FR/docs/b/)",
        "netlify.toml": "",
        "content/docs/b.md": "## Heat",
        "content/docs/b.fr.md": "[a](/docs/b/#feu) [no](/docs/b/#heat) [maybe](/fr/docs/a/)\n## Feu",
    },
    "hugo without its rule for links": {
        "hugo.toml": "baseURL='/'\nmarkup.goldmark.renderHooks.link.useEmbedded = 'never'\nlanguages={en={}, fr={}}",
        "layouts/all.html": "",
        "content/docs/a.md": "[no](docs/b/)",
        "content/docs/b.md": "",
    },
    "mdbook": {
        "book.toml": "[output.html.redirect]\n'/old.html' = 'two.html'",
        "src/SUMMARY.md": "[a](README.md)\n- [a](two.md)",
        "src/README.md": "[a](two.html#clay) [no](three.html) [no](unlisted.md) [a](old.html) [maybe](../std/x.html)",
        "src/two.md": "## Clay\n[a](index.md) [maybe](print.html)",
        "src/unlisted.md": "[unread](gone.md)",
    },
    "sphinx": {
        "docs/conf.py": "project = 'Pots'\nexclude_patterns = ['old']\nraise SystemExit",
        "docs/index.rst": """.. toctree::
   :maxdepth: 2

   guide/kiln
   no <gone>

:doc:`/guide/kiln` :ref:`firing` :ref:`no <nope>` `a <guide/kiln.html#the-heat>`_ `no <guide/kiln.html#cold>`_
`maybe <genindex.html>`_ :download:`no <data.csv>`
""",
        "docs/guide/kiln.rst": ".. _firing:\n\nThe heat\n========\n\n.. image:: /a.png",
        "docs/myst.md": "{doc}`index` {doc}`no <lost>` [a](firing)\n```{note}\n[no](in-note.md)\n```",
        "docs/old/a.rst": "`unread <gone.html>`_",
        "docs/a.png": "",
    },
    "sphinx with extensions": {
        "conf.py": "extensions = ['digest', 'sphinx.ext.autosummary']",
        "_ext/digest.py": "NAME = 'digest.txt'",
        "index.rst": ".. _firing:\n\n`maybe <digest.txt>`_ `no <other.txt>`_",
        "myst.md": "[a](firing) [maybe](cooling)",
    },
    "a package with a public folder": {
        ".git/HEAD": "",
        "ui/dev.html": '<html><a href="./icons/a.png">a</a> <a href=/icons/a.png>a</a> <a href=icons/b.png>no</a>',
        **dict.fromkeys(["ui/package.json", "ui/public/icons/a.png"], ""),
    },
    "docsify": {
        "docs/index.html": "<script>window.$docsify = {alias: {'/news': 'https://site.test/news.md'}}</script>",
        "docs/README.md": "## 1. Start",
        "docs/guide/a.md": "[a](guide/b) [a](/?id=_1-start) [no](guide/b?id=nope) [no](b) ![a](a.png) [maybe](news)",
        **dict.fromkeys(["docs/guide/b.md", "docs/guide/a.png"], ""),
    },
    "docsify with another home page": {
        "index.html": "<script>window.$docsify = {homepage: 'start.md'}</script>",
        "start.md": "## Clay\n[a](/) [a](/?id=clay) [no](/?id=nope)",
    },
    "carpentries": {
        "config.yaml": "carpentry: swc",
        "episodes/fire.md": "[a](../learners/terms.md#kiln) [a](terms.md) [no](terms.html#oven) [maybe](aio.html)",
        "episodes/fig/a.png": "",
        "learners/terms.md": "[Kiln]{#kiln}\n: ![a](fig/a.png) ![no](fig/b.png) [no](gone.md)",
    },
    "wiki": {
        "Home.md": "[a](Glazes#celadon) [a](kiln-types) [[a|Kiln types]] [[no|Gone]] [no](Lost) [maybe](../issues)",
        "pages/Glazes.md": "## Celadon",
        "Kiln-types.md": "",
    },
}


@pytest.mark.parametrize("name", SITES)
def test_links_mean_what_their_publisher_makes_of_them(name):
    assert_verdicts(SITES[name])


def assert_verdicts(files):
    write(files)
    # A link with a faulty fragment counts for two rows, and the fragment's comes later.
    places = {place: result for result in audit().results() for place in result.referrers}
    wanted = {"no": "broken", "maybe": "skipped"}
    wrong = {
        place.written: result.detail
        for place, result in places.items()
        if result.verdict != wanted.get(place.text, "ok")
    }
    assert wrong == {}
    source = "\n".join(files.values())
    marks = ("[no]", "[[no|", ">no<", "no <", '"no"')
    assert sum(place.text == "no" for place in places) == sum(map(source.count, marks))


def test_a_built_site_within_its_sources_is_served_as_it_is():
    write({"_config.yml": "", "_site/index.html": "<a href=/about.html>", "about.md": ""})
    assert reasons("_site")["_site/about.html"] == "not_found"


def test_no_file_is_included_from_outside_the_tree():
    write({"site/mkdocs.yml": "", "site/docs/a.md": '--8<-- "../secret.md"\n\n[a](#key)', "secret.md": "## Key"})
    assert reasons("site")["site/docs/a.md#key"] == "generated"


def test_the_pages_of_an_unknown_site_are_named():
    write({"a.md": "---\nlayout: page\n---\n", "b.md": ""})
    assert [notice for notice in audit().status().notices if notice.endswith("can only be skipped: a.md.")]


def test_a_malformed_configuration_is_named():
    write({"mkdocs.yml": "a: [", "docs/a.md": ""})
    assert [notice for notice in audit().status().notices if "mkdocs.yml" in notice]
    assert reasons() == {"docs/a.md": "ok"}
