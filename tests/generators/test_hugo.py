from functools import partial

import pytest

from tests.generators import programs
from tests.generators.differential import Site, hold_against_its_generator


def page(matter=""):
    return f"---\n{matter}\n---\nText\n"


PAGES = {
    "_index.md": page(),
    "slugged.md": page("slug: My Own, Slug\naliases: [/old/, /Older.html, beside]"),
    "placed.md": page("url: /Some/Place"),
    "filed.md": page("url: some/file.html"),
    "draft.md": page("draft: true"),
    "expired.md": page("expiryDate: 2001-01-01"),
    "future.md": page("date: 2999-01-01"),
    "announced.md": "+++\ndate = 2999-01-01\npublishDate = 2001-01-01T10:00:00+02:00\n+++\nText",
    "json.md": '{\n"slug": "from-json"\n}\nText',
    "never.md": page("build: {render: never}"),
    "only-linked.md": page("build: {render: link}"),
    "headless/index.md": page("headless: true"),
    "hidden/_index.md": page("cascade: {build: {render: never}}"),
    "hidden/inner.md": page(),
    "partly/_index.md": page("cascade: [{target: {path: /partly/b*}, draft: true}]"),
    "partly/a.md": page(),
    "partly/b.md": page(),
    "unfinished/_index.md": page("draft: true"),
    "unfinished/inner.md": page(),
    "bundle/index.md": page("slug: parcel"),
    "posts/_index.md": page("title: All Posts"),
    "posts/first.md": page("title: Q&A - What's Été?\ndate: 2020-03-04T23:30:00-08:00"),
    "posts/2021-05-06-second.md": page("title: Second\nslug: two\ndate: 2021-05-06"),
    "notes/Sub Part/_index.md": page("title: Sub"),
    "notes/Sub Part/loose/a - b.md": page("title: Loose"),
    "notes/kiln/index.md": page("title: Kiln"),
    "Dash - Apart/Wide  - gap.md": page(),
    "terms.md": "Kiln\n: An oven\n\n## Named {#own}\n\n## `--flag` -- x\n\n## _Slanted_\n",
}
PICTURES = ["top.png", "bundle/Pot A.png", "bundle/in/b.png", "Other Folder/c.png", "notes/Sub Part/loose/D.png"]
FILES = {
    "layouts/all.html": "<html><body>{{ .Content }}</body></html>",
    "static/Logo.png": "",
    **{f"content/{name}": text for name, text in PAGES.items()},
    **{f"content/{name}": "" for name in PICTURES},
}
TARGETS = [
    *(f"<{start}{name}>" for start in ("", "../", "/") for name in PICTURES),
    *("/parcel/Pot%20A.png", "/parcel/in/b.png", "/other-folder/c.png", "/notes/sub-part/loose/D.png"),
    *("/Logo.png", "/logo.png", "/deep/", "/deep/er/", "/hidden/", "/unfinished/", "/headless/", "/notes/"),
    *(f"/terms/#{name}" for name in ("kiln", "own", "named", "--flag--x", "flag--x", "slanted")),
    *(f'{{{{< relref "{name}" >}}}}' for name in ("inner.md#x", "Two Words", "/bundle", "deep/er/page.md", "never")),
]
SETTINGS = {
    "defaults": "",
    "no accents": """removePathAccents = true
buildFuture = true
ignoreFiles = ['snake_case\\.md$']
markup.goldmark.extensions.typographer.disable = true
markup.goldmark.parser = {autoHeadingIDType = 'github-ascii', autoDefinitionTermID = true}
permalinks = {posts = '/:year/:month/:day/:title/', notes = '/n/:sections[1:]/:contentbasename'}""",
    "ugly": """uglyURLs = true
disablePathToLower = true
buildDrafts = true
markup.goldmark.parser.autoIDType = 'blackfriday'
[permalinks]
page = {posts = '/blog/:slug', notes = '/:sections/x/:slugorcontentbasename'}
section.posts = '/blog/'""",
    "link hook": """markup.goldmark.renderHooks.link.useEmbedded = 'always'
frontmatter.date = [':filename', ':default']
permalinks = [{target = {kind = 'page', path = '/posts/**'}, pattern = '/:section/:year/:slug/'}]""",
    "languages": "[languages.en]\nweight = 1\n[languages.fr]\nweight = 2",
    "languages in folders": """defaultContentLanguageInSubdir = true
markup.goldmark.renderHooks.link.useEmbedded = 'never'
languages = {en = {contentDir = 'content'}, fr = {contentDir = 'french'}}
[[module.mounts]]
source = 'content'
target = 'content'
[[module.mounts]]
source = 'french'
target = 'content'
sites.matrix.languages = ['fr']
[[module.mounts]]
source = 'content/folder'
target = 'content/folder'
sites.matrix.languages = ['fr']
[[module.mounts]]
source = 'manual'
target = 'content/guide'""",
}
TRANSLATED = {"content/plain.fr.md": page("aliases: [ancien]"), "content/folder/seul.fr.md": page()}
FURTHER = {
    "languages": TRANSLATED,
    "languages in folders": {"french/plain.md": page(), "french/rayon/seul.md": page(), "manual/fire.md": page()},
}


@pytest.mark.parametrize("settings", SETTINGS)
def test_hugo(settings):
    build = partial(programs.run, programs.from_conda("hugo=0.162.1"), "hugo")
    base = "/pots/" if settings == "no accents" else "/"
    config = f"baseURL = '{base}'\nrefLinksErrorLevel = 'warning'\nrefLinksNotFoundURL = '/gone'\n{SETTINGS[settings]}"
    files = {"hugo.toml": config, **FILES, **FURTHER.get(settings, {})}
    targets = [*TARGETS, "/fr/plain/", "/fr/slugged/", "/en/plain/", "/seul/"]
    hold_against_its_generator(Site(build, "public", "content/", files, targets, base))
