import pytest

from tests.generators import awkward, node
from tests.generators.differential import Site, hold_against_its_generator

PACKAGES = ["hexo@8.1.2", "hexo-renderer-marked@7.0.1"]
SITES = {
    "defaults": ("/", "source_dir: source"),
    "other settings": (
        "/pots/",
        "url: https://built.test/pots\npermalink: news/:year/:i_month/:name.html\npost_asset_folder: true\n"
        "new_post_name: :year-:month-:day-:title.md\nskip_render: raw/**\nmarked: {modifyAnchors: 1}",
    ),
}
PAGES = {
    "themes/landscape/layout/index.njk": "<html><body>{{ page.content | safe }}</body></html>",
    "themes/landscape/source/theme.pdf": "",
    "source/_posts/Hello Kiln.md": "---\ndate: 2024-01-02 10:00:00\n---\n## Heat",
    "source/_posts/Hello Kiln/plan.pdf": "",
    "source/_posts/2023-04-05-dated.md": "---\ndate: 2023-04-05\n---\nText",
    "source/_posts/trips/far.md": "date: 2024/2/3\n---\nText",
    "source/_posts/moved.md": "---\ndate: 2024-01-02\npermalink: far/away/\n---\nText",
    "source/_posts/unpublished.md": "---\ndate: 2024-01-02\npublished: false\n---\nText",
    "source/_drafts/draft.md": "Text",
    "source/page.md": "---\npermalink: other/place/\n---\nText",
    "source/raw/a.md": "Text",
    "source/beside.pdf": "",
}
TARGETS = [
    *("beside.pdf", "/theme.pdf", "/gone.pdf", "/2024/01/02/Hello%20Kiln/#Heat", "/2024/01/02/unpublished/"),
    *("/2024/01/03/Hello%20Kiln/", "/pots/news/2024/1/Hello%20Kiln/plan.pdf", "/2024/01/02/Hello%20Kiln/plan.pdf"),
]


@pytest.mark.parametrize("name", SITES)
def test_hexo(name):
    base, settings = SITES[name]
    files = {"package.json": node.manifest(PACKAGES, hexo={"version": "8.1.2"}), "_config.yml": settings, **PAGES}
    build = node.builder(PACKAGES, "hexo", "generate", "--force")
    site = Site(build, "public", "source/", files, TARGETS, base)
    site.headings = awkward.HEADINGS + node.OWN_IDS
    hold_against_its_generator(site)
