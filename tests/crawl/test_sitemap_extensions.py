"""The images, videos and alternates of a sitemap's entries."""

from tests.crawl.test_audits import by_path
from tests.support.sites import Answer, html, links, redirect

NAMESPACES = 'xmlns="urn:s" xmlns:image="urn:i" xmlns:video="urn:v" xmlns:xhtml="urn:x"'


def sitemap(host, entries):
    listed = "".join(f"<url>{more}<loc>{host.url(path)}</loc></url>" for path, more in entries.items())
    return Answer(f"<urlset {NAMESPACES}>{listed}</urlset>", type="application/xml")


def alternates(*urls):
    return "".join(f'<xhtml:link rel="alternate" hreflang="de" href="{url}"/>' for url in urls)


def images(*urls):
    return "".join(f"<image:image><image:loc>\n<![CDATA[{url}]]>\n</image:loc></image:image>" for url in urls)


def test_they_are_checked_as_links_of_the_sitemap_and_are_no_entries(site, client):
    other = site({"/de": redirect("/de/"), "/de/": html(links("/never"))})
    host = site({"/": html('<img src="/gone.png">'), "/a": html(), "/de/a": html(), "/page.png": html()})
    video = "".join(f"<video:{name}_loc>/{name}</video:{name}_loc>" for name in ("thumbnail", "content", "player"))
    media = images(*map(host.url, ["/a.png", "/gone.png", "/page.png"])) + f"<video:video>{video}</video:video>"
    languages = alternates(*map(host.url, ["/a", "/de/a", "/fr/a"]), other.url("/de"), "http://[bad")
    host.routes |= {
        "/a.png": Answer("GIF89a", type="image/gif"),
        "/en.xml": sitemap(host, {"/": media, "/a": languages}),
        "/de.xml": sitemap(host, {"/de/a": languages}),
    }
    audit = client.audit(host.url(), sitemap=[host.url("/en.xml"), host.url("/de.xml")], max_pages=4)
    found = by_path(audit, host)
    assert {path: result.reason for path, result in by_path(audit.broken, host).items()} == {
        **dict.fromkeys(["/gone.png", "/thumbnail", "/content", "/player", "/fr/a"], "not_found"),
        "/page.png": "wrong_type",
        "http://[bad": "invalid_url",
    }
    warned = {path: [notice.code for notice in result.warnings] for path, result in found.items() if result.warnings}
    assert warned == {"/a": ["orphan"], "/de/a": ["orphan"], "/fr/a": ["maybe_moved"]}
    assert found["/fr/a"].suggestion == host.url("/a")
    assert (found["/a.png"].reason, found[other.url("/de")].reason) == ("ok", "redirected")
    assert [(each.url, each.text) for each in found["/gone.png"].referrers] == [
        (host.url(), ""),
        (host.url("/en.xml"), host.url()),
    ]
    assert "/never" not in other.paths
