"""Small cases, one host each, of the kinds that users of other link checkers have reported."""

from __future__ import annotations

import gzip

from . import pages
from .model import Reply, Request, Truth, World, redirect
from .sites import Handler, Site, at_first, fixed

PAGE = pages.article("quirk.sim", "/")


def case(world: World, truth: Truth, kind: str, handler: Handler | Reply | None, path: str = "", **traits) -> Site:
    site = Site(world, **traits)
    site.add(truth, kind, fixed(handler) if isinstance(handler, Reply) else handler, path)
    return site


def typed(world: World, truth: Truth, kind: str, url: str, name: str = "", served_at: str = "/") -> None:
    """A link whose spelling in the list differs from the host and target that a browser would use."""
    if name:
        Site(world, name=name, tls="valid" if url.lower().startswith("https") else "none").route(
            fixed(Reply(200, PAGE)), served_at
        )
    world.links[url] = (truth, kind)


def anchor(world: World, truth: Truth, kind: str, fragment: str, markup: str) -> None:
    site = Site(world)
    path = site.route(fixed(Reply(200, pages.article(site.host.name, "/", extra=markup))))
    world.link(site.host, f"{path}#{fragment}", truth, kind)


def raw(data: bytes) -> Reply:
    return Reply(body=data, act="raw")


def build(world: World, size: int) -> None:
    _walls(world)
    _protocol(world)
    _spellings(world)
    _fragments(world)
    _false_comfort(world)


def _walls(world: World) -> None:
    case(world, "walled", "challenge sent as 429", Reply(429, b"", [("cf-mitigated", "challenge")]))
    case(world, "walled", "challenge sent as 202", Reply(202, b"", [("x-amzn-waf-action", "challenge")]))
    case(world, "walled", "status 999", Reply(999))
    case(world, "walled", "plain 403", Reply(403, b"<h1>Forbidden</h1>"))
    case(world, "walled", "Retry-After of a day", Reply(429, b"", [("Retry-After", "86400")]))
    case(
        world,
        "alive",
        "bot vendor present, not blocking",
        Reply(200, PAGE, [("x-datadome", "protected"), ("Server", "cloudflare")]),
    )


def _protocol(world: World) -> None:
    def wants_html(request: Request) -> Reply:
        return Reply(200, PAGE) if "text/html" in request.headers.get("accept", "") else Reply(404, b"{}")

    case(world, "alive", "404 unless HTML is accepted", wants_html)
    case(
        world,
        "alive",
        "HEAD is reset",
        lambda request: Reply(act="reset") if request.method == "HEAD" else Reply(200, PAGE),
    )
    case(world, "dead", "HEAD says 200, GET says 404", lambda request: Reply(200 if request.method == "HEAD" else 404))
    case(world, "alive", "20 KB header line", Reply(200, PAGE, [("Content-Security-Policy", "a.sim " * 3400)]))
    case(
        world,
        "alive",
        "header line without a colon",
        raw(b"HTTP/1.1 200 OK\r\nstray words\r\nContent-Length: 2\r\n\r\nhi"),
    )
    case(
        world, "alive", "body shorter than announced", raw(b"HTTP/1.1 200 OK\r\nContent-Length: 900000\r\n\r\n" + PAGE)
    )
    case(world, "alive", "says gzip, is not", Reply(200, PAGE, [("Content-Encoding", "gzip")]))
    case(
        world,
        "alive",
        "body that inflates to 300 MB",
        Reply(200, gzip.compress(PAGE + b" " * 300_000_000), [("Content-Encoding", "gzip")]),
    )
    case(world, "alive", "endless stream", Reply(content_type="audio/mpeg", act="endless"))
    case(world, "alive", "page that drips for ever", Reply(200, PAGE, act="drip"))
    case(world, "alive", "204", Reply(204, content_type=None))
    case(
        world,
        "alive",
        "Retry-After in an odd form",
        at_first(Reply(429, b"", [("Retry-After", "1m30s")]), 1, fixed(Reply(200, PAGE))),
    )
    site = case(world, "alive", "two links redirect to one page", redirect("/end", 303))
    site.add("alive", "two links redirect to one page", fixed(redirect("/end", 308)))
    site.route(site.article, "/end")
    site = case(world, "alive", "raw UTF-8 in Location", redirect("/crème"))
    site.route(site.article, "/cr%C3%A8me")
    case(world, "alive", "index page redirects to the root", redirect("/"), "/index.html")
    site = case(world, "alive", "robots.txt never answers", Reply(200, PAGE))
    site.route(fixed(Reply(act="hang")), "/robots.txt")


def _spellings(world: World) -> None:
    for path in ["/set_%28maths%29", "/Talk:Main", "/C%2B%2B", "/a//b", "/q?z=1&a=2&flag", "/long/" + "x" * 3000]:
        case(world, "alive", "must be sent as written", Reply(200, PAGE), path)
    typed(world, "alive", "Unicode host", "https://möbel.sim/", "xn--mbel-5qa.sim")
    typed(world, "alive", "underscore in host", "http://my_notes.pages.sim/", "my_notes.pages.sim")
    typed(world, "alive", "upper-case scheme and host", "HTTPS://LOUD.SIM/Quiet", "loud.sim", "/Quiet")
    typed(world, "alive", "Unicode path", "https://paths.sim/über", "paths.sim", "/%C3%BCber")
    typed(world, "dead", "placeholder host", "http://[your-server]/status")
    typed(world, "dead", "port out of range", "http://ports.sim:99999/")


def _fragments(world: World) -> None:
    anchor(world, "alive", "fragment present", "setup", '<h2 id="setup">Setup</h2>')
    anchor(world, "dead", "fragment missing", "setup", '<h2 id="install">Install</h2>')
    anchor(world, "alive", "#top", "top", "")
    anchor(world, "alive", "prefixed heading id", "usage", '<a id="user-content-usage"></a>')
    anchor(world, "alive", "text fragment", "setup:~:text=Setup", '<h2 id="setup">Setup</h2>')
    anchor(world, "alive", "hash route", "/rooms/7", "")
    anchor(
        world, "alive", "fragment 400 KB down the page", "end", "<p>filler words</p>" * 21000 + '<p id="end">End</p>'
    )
    site = Site(world)
    site.route(fixed(Reply(200, b"%PDF-1.4\n%\xe2\xe3\xcf\xd3", content_type="application/pdf")), "/m.pdf")
    world.link(site.host, "/m.pdf#page=3", "alive", "fragment on a PDF")


def _false_comfort(world: World) -> None:
    case(world, "dead", "meta refresh to a 404", Reply(200, b'<meta http-equiv="REFRESH" content="0; URL=/nowhere">'))
    case(
        world,
        "alive",
        "meta refresh that only reloads",
        Reply(200, PAGE.replace(b"<title>", b'<meta http-equiv="refresh" content="180"><title>')),
    )
    site = case(world, "dead", "parked by script", None)
    site.gate = fixed(
        Reply(200, b'<html><script>window.onload=function(){window.location.href="/lander"}</script></html>')
    )
    site = case(world, "alive", "home page of a site that shows it for every path", Reply(200, PAGE), "/")
    site.missing = fixed(Reply(200, PAGE))
    site = case(world, "walled", "redirect to sign-in", None)
    site.missing = fixed(redirect("/login", 302))
    site.route(
        fixed(Reply(200, pages.frame(site.host.name, "Sign in", '<form><input type="password"></form>'))), "/login"
    )
