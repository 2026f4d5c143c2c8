"""docsify builds nothing, so a browser reads its links and follows each of them."""

import re
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from linkcheck.core.documents import slugs
from tests.disk.trees import write
from tests.generators import awkward, programs
from tests.generators.differential import hold_links_against

SITES = {
    "version 4": ("docsify@4.13.1", "lib", ""),
    "version 5": ("docsify@5.1.0", "dist", "homepage: 'plain.md'"),
    "relative paths": ("docsify@5.1.0", "dist", "relativePath: true, alias: {'/old/(.*)': '/folder/$1'}"),
}
HEADINGS = [*awkward.HEADINGS, "Named :id=Own-name", "Quiet <!-- {docsify-ignore} -->", "Loud {docsify-ignore-all}"]
INDEX = """<!doctype html><meta charset=utf-8><div id=app></div>
<script>window.$docsify = {%s}</script>
<script src="/npm/%s/%s/docsify.min.js"></script>"""


@pytest.fixture
def origin(tmp_path):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("name", SITES)
def test_docsify(name, browser, origin):
    package, folder, settings = SITES[name]
    script = programs.from_npm(package) / f"node_modules/docsify/{folder}/docsify.min.js"
    page = browser.new_page()
    page.route("**/npm/**", lambda route: route.fulfill(path=script))
    write({f"docs/{each}.md": "Text\n" for each in [*awkward.FILE_NAMES, "README"]})
    write({".git/HEAD": "", "docs/headings.md": "".join(f"## {each}\n\nText\n\n" for each in HEADINGS)})
    write({"docs/index.html": INDEX % (settings, package, folder)})

    def show(route):
        """The file that the route shows, if any, and its anchors."""
        page.goto("about:blank")
        with page.expect_response(lambda reply: reply.request.resource_type == "xhr") as fetched:
            page.goto(f"{origin}/docs/{route}")
        if not fetched.value.ok:
            return None, []
        page.wait_for_selector("#main p")
        return fetched.value.url, page.eval_on_selector_all("#main [id]", "all => all.map(each => each.id)")

    shown = cache(show)

    def follow(href):
        route = urlsplit(href.removeprefix("#"))
        file, anchors = shown("#" + route.path)
        anchor = parse_qs(route.query).get("id", [""])[0]
        return (file, anchor) if file and anchor in ("", *anchors) else None

    def where_links_lead(targets):
        show("#/folder/probe")
        links = "all => all.map(each => [each.textContent, each.getAttribute('href')])"
        hrefs = dict(page.eval_on_selector_all("#main a", links))
        return {text: follow(hrefs[text]) if hrefs[text].startswith("#") else None for text in targets}

    names = [*awkward.FILE_NAMES, "gone", "folder", "Other Folder", "inner", "old/inner"]
    targets = [quote(each + ending) for each in names for ending in ("", ".md", "/")]
    targets += [
        start + each for start in ("/", "./", "../", "#/") for each in ("plain", "inner.md", "folder/inner", "")
    ]
    anchors = {*shown("#/headings")[1], *slugs.anchors(HEADINGS, slugs.STYLES)}
    anchors = sorted(each for each in anchors if each and not re.search("[=&?#]", each))
    targets += [f"/headings{way}{quote(each)}" for way in (".md#", "?id=") for each in anchors]
    hold_links_against(where_links_lead, Path("docs/folder/probe.md"), "", targets)
