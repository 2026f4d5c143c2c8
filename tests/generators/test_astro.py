import pytest

from tests.generators import awkward, node
from tests.generators.differential import Site, hold_against_its_generator

PACKAGES = ["astro@7.5.3", "@astrojs/starlight@0.43.3"]
CONFIG = """import starlight from '@astrojs/starlight'
export default {%s integrations: [starlight({title: 'Pots', pagefind: false, %s})]}"""
COLLECTIONS = """import {defineCollection} from 'astro:content'
import {docsLoader} from '@astrojs/starlight/loaders'
import {docsSchema} from '@astrojs/starlight/schema'
export const collections = {docs: defineCollection({loader: docsLoader(), schema: docsSchema()})}"""
FRONT = "---\ntitle: Pots\n---\n"
SITES = {
    "defaults": ("/", "redirects: {'/old': '/plain/'},", ""),
    "other settings": (
        "/pots/",
        "base: '/pots', build: {format: 'file'},",
        "locales: {root: {label: 'English', lang: 'en'}, sv: {label: 'Swedish'}}",
    ),
}
PAGES = {
    "src/content/docs/index.md": FRONT,
    "src/content/docs/moved.md": "---\ntitle: Pots\nslug: far/Away\n---\nText",
    "src/content/docs/draft.md": "---\ntitle: Pots\ndraft: true\n---\nText",
    "src/content/docs/_part.md": FRONT,
    "src/content/docs/_folder/a.md": FRONT,
    "src/content/docs/sv/plain.md": f"{FRONT}## Eld",
    "src/content/docs/rich.mdx": f"{FRONT}## a -- b <em>c</em>\n\n<h2>In a tag</h2>",
    "src/content/docs/beside.pdf": "",
    "src/pages/Our Team.astro": "<p>Text</p>",
    "src/pages/shop/index.md": "## Clay",
    "src/content.config.ts": COLLECTIONS,
    "public/plan.pdf": "",
}
TARGETS = [
    *("/plan.pdf", "beside.pdf", "/beside.pdf", "/plain/", "/shop/#clay", "/shop/#gone", "/pots/sv/plain#eld"),
    *("/rich/#a--b-c", "/rich/#a----b-c", "/rich/#in-a-tag", "/pots/sv/headings#plain-words", "/pots/sv/gone"),
]


@pytest.mark.parametrize("name", SITES)
def test_astro(name, monkeypatch):
    monkeypatch.setenv("ASTRO_TELEMETRY_DISABLED", "1")
    base, *settings = SITES[name]
    files = {"package.json": node.manifest(PACKAGES, type="module"), "astro.config.mjs": CONFIG % tuple(settings)}
    build = node.builder(PACKAGES, "astro", "build", "--force")
    site = Site(build, "dist", "src/content/docs/", files | PAGES, TARGETS, base, front=FRONT)
    site.headings = awkward.HEADINGS + node.OWN_IDS
    hold_against_its_generator(site)
