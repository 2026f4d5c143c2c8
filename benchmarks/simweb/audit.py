"""One site to audit from its home page: `size` pages, a shared menu, planted faults and traps."""

from __future__ import annotations

from . import pages
from .model import Reply, Request, Truth, World, redirect
from .sites import Site, fixed

IMAGE = fixed(Reply(200, b"\x89PNG\r\n\x1a\n", content_type="image/png"))


def page(site: Site, path: str, markup: str, kind: str = "page") -> str:
    return site.add("alive", kind, lambda request: Reply(200, pages.article(site.host.name, path, extra=markup)), path)


def links(*targets: str) -> str:
    return "".join(f'<a href="{target}">link</a>' for target in targets)


def build(world: World, size: int) -> None:
    site = Site(world, name="audit.sim", latency=0.005)
    world.start = [site.host.url("/")]
    paths = [f"/{world.word(2)}/{world.word()}-{world.word()}.html" for _ in range(size)]
    menu = links(*paths[:100], site.add("dead", "dead link in every page's menu"))
    others = [Site(world, latency=0.1) for _ in range(max(1, size // 10))]
    for other in others:
        other.article = fixed(Reply(200, pages.article(other.host.name, "/", extra=links("/not-ours-to-crawl"))))
    for n, path in enumerate(paths):
        other = world.rng.choice(others)
        outside = (
            other.add("dead", "external 404") if n % 9 == 0 else other.add("alive", "external page", other.article)
        )
        dead = [site.add("dead", "internal 404")] if n % 25 == 0 else []
        page(site, path, menu + links(*paths[5 * n + 1 : 5 * n + 6], other.host.url(outside), *dead))
    page(site, "/", menu + links(*_extraction(site), *_traps(site), *_fragments(site)))
    _sitemap(site)


def _extraction(site: Site) -> list[str]:
    def expect(truth: Truth, kind: str, *paths: str) -> None:
        for path in paths:
            site.add(truth, kind, IMAGE if truth == "alive" else None, path)

    expect("alive", "base href", "/en/guide.png")
    expect("alive", "srcset", "/i/w_80,h_60/a.png")
    expect("dead", "srcset", "/i/b.png")
    expect("dead", "url() in a style sheet", "/css/gone.png", "/css/gone.css")
    expect("alive", "entities in href", "/s?a=1&b=2&copy=3")
    expect("dead", "script, frame, video", "/app.js", "/embed", "/clip.mp4", "/poster.jpg")
    expect("alive", "relative link after a redirect", "/new/pic.png")
    sheet = b'@import "gone.css"; /* url(old.png) */ p{background:url("gone.png")}'
    site.add("alive", "style sheet", fixed(Reply(200, sheet, content_type="text/css")), "/css/s.css")
    site.route(fixed(Reply(200, pages.article(site.host.name, "/new/", extra='<img src="pic.png">'))), "/new/")
    based = pages.article(site.host.name, "/x/base", extra='<img src="guide.png">').replace(
        b"<title>", b'<base href="/en/"><title>'
    )
    return [
        site.add("alive", "page", fixed(Reply(200, based)), "/x/base"),
        site.add("alive", "redirect", fixed(redirect("/new/")), "/old/place"),
        page(site, "/x/images", '<img srcset="/i/w_80,h_60/a.png 1x, data:image/png;base64,AAAA 2x, /i/b.png 3x,">'),
        page(site, "/x/styles", '<link rel="stylesheet" href="/css/s.css"><a href="/s?a=1&amp;b=2&copy=3">s</a>'),
        page(
            site,
            "/x/embeds",
            '<script src="/app.js"></script><iframe src="/embed"></iframe><video src="/clip.mp4" poster="/poster.jpg"></video>',
        ),
        page(
            site,
            "/x/not-links",
            '<link rel="preconnect" href="https://fonts.nowhere.sim"><!-- <a href="/old"> --><code>https://sample.nowhere.sim/</code>'
            '<form method="post" action="/send"></form>'
            + links("mailto:?subject=Hi", "tel:+15550100", "javascript:void(0)", "#"),
        ),
    ]


def _traps(site: Site) -> list[str]:
    not_found = site.missing

    def endless(request: Request) -> Reply:
        if request.target.startswith("/deep/"):
            onward = links("more/")
        elif request.target.startswith("/calendar?month=") and request.target[16:].isdigit():
            onward = links(f"/calendar?month={int(request.target[16:]) + 1}")
        else:
            return not_found(request)
        return Reply(200, pages.article(site.host.name, request.target, extra=onward))

    site.missing = endless
    return ["/deep/", "/calendar?month=1"]


def _fragments(site: Site) -> list[str]:
    target = page(site, "/x/anchors", '<h2 id="here">Here</h2>')
    site.world.link(site.host, f"{target}#elsewhere", "dead", "fragment named after its page was fetched")
    late = pages.article(site.host.name, "/x/late", extra=links(f"{target}#here", f"{target}#elsewhere"))
    return [target, site.add("alive", "page", fixed(Reply(200, late, delay=2)), "/x/late")]


def _sitemap(site: Site) -> None:
    orphan = page(
        site,
        "/x/orphan",
        links(site.add("dead", "404 on a page that only the sitemap lists")),
        "page that only the sitemap lists",
    )
    xml = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>{site.host.url(orphan)}</loc></url></urlset>'
    site.route(fixed(Reply(200, xml.encode(), content_type="application/xml")), "/map.xml")
    site.route(
        fixed(Reply(200, f"User-agent: *\nSitemap: {site.host.url('/map.xml')}\n".encode(), content_type="text/plain")),
        "/robots.txt",
    )
