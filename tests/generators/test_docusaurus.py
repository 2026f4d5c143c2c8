import pytest

from tests.generators import awkward, node
from tests.generators.differential import Site, hold_against_its_generator

PACKAGES = [
    *(f"@docusaurus/{name}@3.10.2" for name in ("core", "preset-classic", "plugin-client-redirects", "faster")),
    *("react@19", "react-dom@19"),
]
CONFIG = """export default {
  title: 'Pots', url: 'https://built.test', onBrokenLinks: 'ignore', onBrokenAnchors: 'ignore',
  future: {faster: true, v4: {removeLegacyPostBuildHeadAttribute: true}},
  markdown: {hooks: {onBrokenMarkdownLinks: 'ignore'}, %s},
  presets: [['classic', {docs: {%s}}]],
  %s
}"""
REDIRECTS = "plugins: [['@docusaurus/plugin-client-redirects', {redirects: [{from: '/old', to: '/docs/plain'}]}]]"
SITES = {
    "defaults": ("/", "", "", f"baseUrl: '/', {REDIRECTS}"),
    "other settings": (
        "/pots/",
        "format: 'detect', anchors: {maintainCase: true}",
        "routeBasePath: '/', numberPrefixParser: false, exclude: ['notes/**'],"
        "lastVersion: 'current', versions: {'1.0': {path: 'first'}}",
        "baseUrl: '/pots/', trailingSlash: true",
    ),
    "versions": ("/", "", "lastVersion: '1.0'", "baseUrl: '/', trailingSlash: false"),
}
PAGES = {
    "docs/by-id.md": "---\nid: named\n---\nText",
    "docs/02-part/by-slug.md": "---\nslug: ../beside\n---\nText",
    "docs/02-part/03-kept.md": "---\nparse_number_prefixes: false\n---\nText",
    "docs/02-part/1 - 2nd.md": "Text",
    "docs/draft.md": "---\ndraft: true\n---\nText",
    "docs/titled.md": "# Kiln\n\n## Kiln\n\n# Glaze {#own}\n\n# Clay",
    "docs/notes/a.md": "Text",
    "docs/whole.mdx": "import Part from './_part.md';\n\n<Part />\n\n## Own {/* #in-jsx */}\n\n<h2>In a tag</h2>",
    "docs/_part.md": "## Part",
    "blog/2024-01-02-hello.md": "Text",
    "blog/trips/2024-02-03-far/index.md": "Text",
    "blog/trips/trips.md": "---\ndate: 2024-01-01\n---\nText",
    "src/pages/01-team.md": "Text",
    "src/pages/shop/README.md": "Text",
    "src/pages/moved.md": "---\nslug: /elsewhere\n---\nText",
    "static/plan.pdf": "",
}
VERSIONS = {
    "versions.json": '["2.0", "1.0"]',
    **{f"versioned_docs/version-{number}/kiln.md": "Text" for number in ("1.0", "2.0")},
}
TARGETS = [
    *("/gone", "/docs/plain", "/plain", "/team", "/shop", "/moved", "/blog/trips", "/docs/1.0/kiln"),
    *("whole.mdx#part", "whole.mdx#in-jsx", "whole.mdx#own", "whole.mdx#in-a-tag", "@site/docs/plain.md"),
    *("headings.md#own", "headings.md#noted", "headings.md#noted-", "pathname:///plan.pdf"),
    *("titled.md#kiln", "titled.md#kiln-1", "titled.md#own", "titled.md#clay"),
]


@pytest.mark.parametrize("name", SITES)
def test_docusaurus(name):
    base, *settings = SITES[name]
    files = {
        "package.json": node.manifest(PACKAGES),
        "docusaurus.config.js": CONFIG % tuple(settings),
        **PAGES,
        **(VERSIONS if name != "defaults" else {}),
    }
    site = Site(node.builder(PACKAGES, "docusaurus", "build", "--no-minify"), "build", "docs/", files, base=base)
    site.headings = [*awkward.HEADINGS, *node.OWN_IDS, "Noted <!-- #own -->"]
    # With trailingSlash, a slash is added even to a file's name, and hosts differ on that.
    site.targets = TARGETS if base != "/" else [*TARGETS, "/plan.pdf"]
    hold_against_its_generator(site)
