import gzip
import json
import time

import pytest

from linkcheck.store import jobs, keys
from linkcheck.store.connection import Store
from tests.support.sites import Answer, html, in_turn, links, redirect, status

IMAGE = Answer("png", type="image/png")


def by_path(found, host):
    return {result.url.removeprefix(host.url("")): result for result in found}


def reasons(found, host):
    return {path: result.reason for path, result in by_path(found, host).items()}


def sitemap(kind, urls):
    entry = {"urlset": "url", "sitemapindex": "sitemap"}[kind]
    return f"<{kind}>{''.join(f'<{entry}><loc>{url}</loc></{entry}>' for url in urls)}</{kind}>"


def test_every_target_is_fetched_once_and_other_sites_are_not_crawled(site, client):
    other = site({"/x": html(links("/never"))})
    css = Answer('@import "b.css"; a{background:url(../i.png)}', type="text/css")
    home = html(
        links("/a", "/a#top", other.url("/x"), "mailto:a@b.test", "http://[bad", "file:///etc/passwd", "/logout")
        + '<img src="file:///home/ann/a.png">'
    )
    host = site(
        {
            "/": home,
            "/a": html('<link rel=stylesheet href="/s/a.css">' + links("/", "/gone")),
            "/s/a.css": css,
            "/i.png": IMAGE,
        }
    )
    assert reasons(client.audit(host.url()), host) == {
        **dict.fromkeys(["/", "/a", "/s/a.css", "/i.png", other.url("/x")], "ok"),
        **dict.fromkeys(["/gone", "/s/b.css"], "not_found"),
        **dict.fromkeys(["mailto:a@b.test", "file:///etc/passwd"], "unsupported_scheme"),
        "file:///home/ann/a.png": "local_path",
        "http://[bad": "invalid_url",
        "/logout": "sign_out",
    }
    assert sorted(host.paths) == ["/", "/a", "/gone", "/i.png", "/robots.txt", "/s/a.css", "/s/b.css"]
    assert other.paths == ["/x"]


def test_a_link_in_every_menu_is_one_finding_and_is_stored_once(site, client, fleet):
    menu = links("/gone", *(f"/{number}" for number in range(60)))
    host = site({"/gone": status(404)}, missing=html(menu))
    found = client.audit(host.url())
    (broken,) = found.broken
    assert (broken.referrer_count, len(broken.referrers)) == (61, 20)
    assert (broken.referrers[0].text, broken.referrers[0].element, broken.referrers[0].line) == ("to /gone", "a", 4)
    assert len(client.results(found.job, all_referrers=True)[broken.url].referrers) == 61
    runs = fleet.client.hvals(keys.job(jobs.find(Store(fleet.url), found.job).uid, "runs"))
    assert sum(run.count(b'/gone","to') for run in runs) == 1


@pytest.mark.parametrize("late", ["/target", "/referrer"])
def test_fragments_give_the_same_result_in_any_order(site, client, late):
    pages = {
        "/": html(links("/target", "/referrer")),
        "/target": html('<p id="install">'),
        "/referrer": html(links("/target#instal", "/target#install", "/gone#x")),
    }
    host = site(pages | {late: Answer(pages[late], delay=1)})
    found = by_path(client.audit(host.url()).broken, host)
    assert sorted(found) == ["/gone", "/target#instal"]
    assert found["/target#instal"].suggestion == host.url("/target#install")
    assert [place.url for place in found["/target#instal"].referrers] == [host.url("/referrer")]


def test_the_scope_is_the_folder_found_after_the_start_urls_redirects(site, client):
    new = site({"/docs/": html(links("a", "/blog/")), "/docs/a": html(links("b")), "/blog/": html(links("never"))})
    found = client.audit(site({"/manual": redirect(new.url("/docs/"))}).url("/manual"))
    assert [result.url for result in found.broken] == [new.url("/docs/b")]
    assert "/blog/" in new.paths and "/blog/never" not in new.paths


def test_depth_page_limit_include_and_internal_only(site, client):
    other = site()
    host = site({"/": html(links("/a", other.url())), "/a": html(links("/b")), "/b": html(links("/c")), "/c": html()})

    def reached(**options):
        found = client.audit(host.url(), internal_only=True, **options)
        return [path for path, reason in reasons(found, host).items() if reason == "ok"], found.status.notices

    assert reached() == (["/", "/a", "/b", "/c"], [])
    assert reached(depth=1) == (["/", "/a"], [])
    assert reached(include="/a$") == (["/", "/a", "/b"], [])
    assert reached(max_pages=2) == (["/", "/a", "/b"], ["The crawl was cut short at its limit of 2 pages."])
    assert not other.requests


def test_a_link_to_the_site_by_its_other_scheme_is_checked_and_stops_nothing(site, client):
    host = site()
    by_https = host.url("/a").replace("http:", "https:")
    host.routes["/"] = html(links(by_https))
    found = client.audit(host.url())
    assert (found[by_https].verdict, found.status.notices, found.status.incomplete) == ("unreachable", [], False)


def test_several_start_urls(site, client):
    hosts = [site({"/": html(links("/a")), "/a": html(links("/gone"))}) for _ in range(2)]
    assert {result.url for result in client.audit([host.url() for host in hosts]).broken} == {
        host.url("/gone") for host in hosts
    }


def test_a_list_with_depth_checks_the_links_on_its_pages(site, client):
    host = site({"/a": html(links("/b", "/gone")), "/b": html(links("/never"))})
    assert reasons(client.check_urls([host.url("/a")], depth=1), host) == {"/a": "ok", "/b": "ok", "/gone": "not_found"}


def test_robots_txt_and_its_crawl_delay_are_obeyed_unless_switched_off(site, client):
    robots = Answer("User-agent: *\nDisallow: /private\nCrawl-delay: 1", type="text/plain")
    host = site({"/robots.txt": robots, "/": html(links("/private", "/a", "/b"))}, missing=html())
    started = time.monotonic()
    assert reasons(client.audit(host.url()), host)["/private"] == "robots"
    assert "/private" not in host.paths and host.requests[-1].at - started >= 2
    assert reasons(client.audit(host.url(), robots=False), host)["/private"] == "ok"


def test_sitemaps_seed_the_crawl_and_show_orphans(site, client):
    host = site({"/": html(links("/linked")), "/linked": html(), "/orphan": html(links("/gone"))})
    listed = sitemap("urlset", [*map(host.url, ["/", "/linked", "/orphan", "/stale"]), "http://elsewhere.test/"])
    host.routes |= {
        "/robots.txt": Answer(f"Sitemap: {host.url('/index.xml')}", type="text/plain"),
        "/index.xml": Answer(
            sitemap("sitemapindex", [host.url("/a.xml.gz"), host.url("/index.xml"), host.url("/lost.xml")])
        ),
        "/a.xml.gz": Answer(gzip.compress(listed.encode()), type="application/gzip"),
    }
    audit = client.audit(host.url())
    found = by_path(audit, host)
    assert {path: [notice.code for notice in result.warnings] for path, result in found.items() if result.warnings} == {
        "/orphan": ["orphan"]
    }
    assert sorted(by_path(audit.broken, host)) == ["/gone", "/stale"]
    assert found["/stale"].referrers[0].url == host.url("/a.xml.gz")
    assert ["lost.xml could not be read" in notice for notice in audit.status.notices] == [True]


def test_traps_are_cut_and_named_but_a_large_honest_section_is_not(site, client):
    def endless(request):
        number = int("".join(filter(str.isdigit, request.path)) or 0)
        onward = {
            "cal": [f"/cal?month={number + 1}"],
            "dee": ["more/"],
            "ses": [f"/ses?PHPSESSID={time.time_ns()}"],
            "fac": [f"{request.path}&{name}={number % 7}" for name in "ab"],
            "lis": [f"/list/{number + 1}"] * (number < 11) + [f"/product/{5 * number + n}" for n in range(5)],
            "pro": [f"/product/{(number + 1) % 60}"],
        }
        return html(links(*onward[request.path[1:4]]))

    start = html(links("/cal?month=1", "/deep/", "/ses", "/fac?x=1", "/list/0"))
    host = site({"/": start, "/robots.txt": status(404)}, missing=endless)
    found = client.audit(host.url(), pattern_budget=5)
    paths = reasons(found, host)
    assert all(paths[f"/product/{number}"] == "ok" for number in range(60))
    assert {path[1:4] for path, reason in paths.items() if reason == "crawl_trap"} == {"cal", "dee", "ses", "fac"}
    assert any("likely traps" in notice for notice in found.status.notices)


def test_a_short_pages_links_count_once_it_proves_real(site, client):
    host = site({"/": html(links("/a/short")), "/a/short": links("/gone")})
    assert [result.url for result in client.audit(host.url()).broken] == [host.url("/gone")]


def test_a_page_over_the_size_limit_is_read_up_to_it(site, client):
    host = site(
        {"/": html(links("/early", "/#late") + " " * 300_000 + '<p id="late">' + links("/late")), "/early": html()}
    )
    found = by_path(client.audit(host.url(), max_page_size="100kB"), host)
    assert (list(found), [notice.code for notice in found["/"].warnings]) == (["/", "/early"], ["page_truncated"])


def test_a_start_page_that_can_not_be_read_is_said_loudly(site, run):
    done = run("audit", site(missing=status(403, cf_mitigated="challenge")).url())
    assert (done.returncode, "Nothing was crawled from the start page" in done.stdout) == (3, True)


def test_a_start_urls_password_is_used_and_reported_nowhere(site, client):
    host = site(missing=lambda request: html(links("/a")) if "authorization" in request.headers else status(401))
    found = client.audit(host.url().replace("//", "//me:s3cret@"))
    assert found.status.counts["ok"] == 2 and "s3cret" not in repr([found.status, *found])


def test_a_start_page_whose_links_lie_past_the_size_limit_is_incomplete(site, client):
    web = site({"/": html("<!--" + "x" * 9000 + "-->" + links("/gone"))})
    status = client.audit(web.url(), max_page_size=5000).status
    assert status.incomplete and "--max-page-size" in status.notices[0]


def test_links_found_on_a_listed_page_do_not_repeat_its_password(site, client):
    listed = site({"/": html(links("/gone"))}).url().replace("://", "://me:secret@")
    found = client.check_urls([listed], depth=1)
    assert len(found) == 2 and "secret" not in json.dumps(found[1].to_dict())


def test_an_outage_makes_no_old_fault_new_and_a_shallower_run_fixes_none(site, client):
    web = site({"/": in_turn(html(links("/gone")), status(404), html(links("/gone")))})
    first, _, third = (client.audit(web.url()).job for _ in range(3))
    changes = client.diff(None, third)
    assert (changes.old, changes.counts) == (first, {"newly_broken": 0, "fixed": 0, "still_broken": 1})
    assert not client.diff(None, client.audit(web.url(), depth=0).job).fixed
