"""Pages that move or go: in an audited site, and on other sites with `suggest_moved`."""

import random
from pathlib import Path

import pytest

from linkcheck.core.crawling import sitemaps
from linkcheck.core.model.errors import UsageError
from linkcheck.core.moves.search import Lost
from linkcheck.core.moves.shortlist import Shortlist
from tests.support.sites import Answer, html, links, redirect, status

SYLLABLES = ["ka", "lo", "mer", "din", "sa", "tor", "vi", "nel", "ru", "pas", "gen", "bo"]


def article(subject, body=""):
    """A page with a title and a text of its own."""
    chance = random.Random(subject)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(120)]
    title = subject.replace("-", " ").capitalize()
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1><p>{' '.join(words)}.</p>{body}</main>"


def sitemap(*urls):
    return Answer(f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>", type="text/xml")


def text(content):
    return Answer(content, type="text/plain")


def audit(client, served, **options):
    job = client.submit(sites=[served.url()], **options)
    client.wait(job)
    return job, {result.url.removeprefix(served.url("")): result for result in client.results(job)}


def codes(result):
    return [notice.code for notice in result.warnings]


def test_an_audit_finds_its_moved_pages_and_does_not_forget_the_gone_ones(client, site):
    pages = {f"/{name}": article(name) for name in ("firing-a-kiln", "mixing-glazes", "buying-clay", "old-prices")}
    pages |= {"/redirected": article("wedging-clay"), "/unlinked": article("opening-hours")}
    served = site({"/": html(links(*pages)), **pages})
    audit(client, served)

    moved = {"/p/1": pages["/firing-a-kiln"], "/p/2": pages["/mixing-glazes"], "/p/3": pages["/redirected"]}
    served.routes = {"/": html(links("/firing-a-kiln", "/buying-clay", *moved)), "/redirected": redirect("/p/3", 301)}
    served.routes |= moved | {"/unlinked": article("opening-hours", links("/never-asked"))}
    served.requests.clear()
    _, found = audit(client, served)
    assert sorted(served.paths) == sorted(["/", "/robots.txt", *pages, *moved, "/p/3"])
    assert {
        path: (each.reason, each.suggestion, codes(each)) for path, each in found.items() if each.reason != "ok"
    } == {
        "/firing-a-kiln": ("not_found", served.url("/p/1"), ["moved"]),
        "/buying-clay": ("not_found", None, []),
        "/mixing-glazes": ("former_page", served.url("/p/2"), ["moved"]),
        "/old-prices": ("former_page", None, []),
    }
    assert found.keys().isdisjoint(["/redirected", "/unlinked"])

    served.routes["/"] = html(links(*moved))
    job, found = audit(client, served)
    done = client.status(job)
    assert not done.failing and len(client.diff(None, job).fixed) == 2
    assert [notice[:46] for notice in done.notices] == ["4 pages that earlier audits saw are gone: http"]
    client.redirects(job, "map.csv")
    rows = Path("map.csv").read_text().splitlines()[1:]
    assert rows == [
        f"{served.url('/firing-a-kiln')},{served.url('/p/1')},301",
        f"{served.url('/mixing-glazes')},{served.url('/p/2')},301",
    ]

    served.requests.clear()
    job, found = audit(client, served, max_pages=1)
    assert pages.keys().isdisjoint(served.paths)
    with pytest.raises(UsageError, match="only part of the site"):
        client.redirects(job, "map.csv")


def test_pages_that_were_seen_with_a_login_are_not_shown_to_others(client, site):
    def members(page, otherwise):
        return lambda request: page if "cookie" in request.headers else otherwise

    served = site({"/": members(html(links("/pay-rises")), html(links("/open"))), "/open": article("open")})
    served.routes["/pay-rises"] = article("pay-rises")
    audit(client, served, cookie="session=1")
    del served.routes["/pay-rises"]
    served.routes["/"] = html(links("/open"))
    assert "/pay-rises" not in audit(client, served)[1]
    assert audit(client, served, cookie="session=1")[1]["/pay-rises"].reason == "former_page"


def test_another_sites_page_is_searched_for_on_request_and_confirmed(client, site):
    names = ["firing-a-kiln", "mixing-glazes", "buying-clay", "wedging-clay", "trimming-a-foot"]
    served, bystander = site({f"/blog/{name}": article(name) for name in names}), site()
    listed = [served.url(path) for path in served.routes]
    client.check_urls(listed)
    served.routes = {
        "/robots.txt": text("User-agent: *\nDisallow: /closed/\nSitemap: /index.xml"),
        "/index.xml": text(f"<sitemapindex><sitemap><loc>{served.url('/pages.xml')}</loc></sitemap></sitemapindex>"),
        "/guides/firing-a-kiln": article("firing-a-kiln"),
        "/guides/mixing-glazes": article("hiring-a-van"),
        "/guides/buying-clay": status(404),
        "/guides/trimming-a-foot": html("<p>Sorry, this page was not found.</p>").replace(
            "A walk by the river", "Not found"
        ),
        "/closed/wedging-clay": article("wedging-clay"),
    }
    served.routes["/pages.xml"] = sitemap(*map(served.url, list(served.routes)[2:]), bystander.url("/buying-clay"))
    served.requests.clear()
    assert [each.suggestion for each in client.check_urls(listed)] == [None] * 5 and len(served.paths) == 5
    found = client.check_urls(listed, suggest_moved=True)
    assert [each.suggestion for each in found] == [served.url("/guides/firing-a-kiln"), *[None] * 4]
    assert codes(found[0]) == ["moved"] and found[0].reason == "not_found"
    assert "/closed/wedging-clay" not in served.paths and not bystander.requests


@pytest.mark.parametrize("answer", [status(403), Answer()], ids=["refuses", "answers any path"])
def test_a_search_ends_soon_and_without_a_guess_on_a_site_that_shows_nothing(client, site, answer):
    dead = [f"/blog/story-number-{number}" for number in range(8)]
    served = site(dict.fromkeys(dead, status(404)), any_path=answer)
    served.routes["/sitemap.xml"] = sitemap(*(served.url(f"/{each}{path}") for path in dead for each in "abcdefghij"))
    served.routes["/robots.txt"] = status(404)
    job = client.submit(urls=[*map(served.url, dead)], suggest_moved=True)
    client.wait(job)
    assert {each.suggestion for each in client.results(job)} == {None}
    assert len(served.paths) <= 8 + 3 + 10 + 3 * 8
    assert answer.status == 200 or "may have missed some" in " ".join(client.status(job).notices)


def test_fix_writes_only_the_sure_successors(run, site, fleet):
    served = site({"/blog/firing-a-kiln": article("firing-a-kiln"), "/guides/mixing-glazes": article("notes")})
    served.routes["/sitemap.xml"] = sitemap(served.url("/guides/firing-a-kiln"), served.url("/guides/mixing-glazes"))
    served.routes["/guides/firing-a-kiln"] = served.routes.pop("/blog/firing-a-kiln")
    written = "[Firing a kiln]({})\n[here]({})\n"
    Path("a.md").write_text(written.format(served.url("/blog/firing-a-kiln"), served.url("/blog/mixing-glazes")))
    ended = run("fix", "a.md", "--allow-private", "--write", "--suggest-moved", "--redis", fleet.url, "--workers", "0")
    assert Path("a.md").read_text() == written.format(
        served.url("/guides/firing-a-kiln"), served.url("/blog/mixing-glazes")
    )
    assert f"It may have moved to {served.url('/guides/mixing-glazes')}" in ended.stderr


def test_a_search_fetches_nothing_that_a_crawl_would_leave_alone(client, site):
    served = site({"/docs/firing-a-kiln": article("firing-a-kiln")})
    client.check_urls([link := served.url("/docs/firing-a-kiln")], cookie="session=1")
    acting = '<a href="/items/7/x">Delete</a> <a data-method="delete" href="/posts/9">Bin</a>'
    served.routes = {"/": html(acting + links("/logout", "/one", "/two")), "/one": redirect("/closed/")}
    served.routes |= {
        "/robots.txt": text("User-agent: *\nDisallow: /closed/"),
        "/two": redirect("/me?theme=dark&lang=fr"),
    }
    client.check_urls([link], cookie="session=1", suggest_moved=True)
    tried = {path for path in served.paths if not path.startswith("/docs/")}
    assert tried == {"/robots.txt", "/", "/sitemap.xml", "/one", "/two"}


def test_a_host_that_many_sites_lead_to_is_not_searched_for_each(client, site):
    shared = site({"/": html()})
    old = [site({"/": redirect(shared.url())}, tls=True) for _ in range(5)]
    client.check_urls([each.url("/a-page") for each in old], suggest_moved=True)
    assert shared.paths.count("/") == shared.paths.count("/sitemap.xml") == 3


def test_gone_pages_are_found_behind_redirects_and_beside_odd_links_and_no_action_is_repeated(client, site):
    served = site({"/kiln": redirect("/kiln/", 301), "/kiln/": article("firing-a-kiln"), "/items/7/x": article("done")})
    served.routes["/"] = html(links("/kiln") + '<a href="/items/7/x">Delete</a>')
    audit(client, served, include_action="/items/")
    served.routes |= {"/": html(links("/kiln", "/p/1", "/a,http://b.test/")), "/p/1": served.routes.pop("/kiln/")}
    _, found = audit(client, served)
    assert found["/kiln/"].suggestion == found["/kiln"].suggestion == served.url("/p/1")
    assert served.paths.count("/items/7/x") == 1


def test_a_page_that_names_another_as_canonical_is_remembered_too(client, site):
    page = article("firing-a-kiln", '<link rel="canonical" href="https://publisher.test/browse/kilns">')
    served = site({"/": html(links("/kiln")), "/kiln": page})
    audit(client, served, internal_only=True)
    served.routes = {"/": html(links("/p/1")), "/p/1": page}
    assert audit(client, served, internal_only=True)[1]["/kiln"].suggestion == served.url("/p/1")


def test_a_huge_sitemap_is_cut_down_to_the_likely_addresses():
    listed = [f"https://a.test/news/story-{number}" for number in range(6000)] + ["https://a.test/new/Firing_Kilns"]
    kept = Shortlist([Lost("https://a.test/news/firing-a-kiln")]).of(listed)
    assert (len(kept), kept[0]) == (5010, listed[-1])
    for body in ("\n".join(listed), sitemap(*listed).body):
        entries, fault = sitemaps.from_body(body.encode(), most=10)
        assert (len(entries), fault) == (10, "it has too many entries")
