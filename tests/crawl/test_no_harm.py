"""An audit changes nothing, and says what it did not see."""

import pytest

from linkcheck import UsageError
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import jobs, keys
from linkcheck.store.connection import Store
from tests.crawl.test_audits import reasons, sitemap
from tests.support.sites import Answer, hang, html, links, raw, redirect, status

SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
SCRIPT = Answer("run()", type="text/javascript")


def test_links_that_act_are_left_alone_also_behind_a_redirect(site, client):
    home = links("/p?action=trash&_wpnonce=1", "/go", "/wp-admin/", "/how-to-delete-things", "/posts/2")
    home += '<a href="/x/1">Löschen</a><a href="/x/1"><img src="/bin.png"></a><a href="/x/2" data-confirm="Sure?">×</a>'
    home += '<a href="/posts/1" data-method="delete">×</a>'
    routes = {"/": html(home), "/go": redirect("/posts/3/delete"), "/posts/2": html(links("/posts/1"))}
    host = site(routes | {"/bin.png": Answer("", type="image/png"), "/robots.txt": status(404)}, missing=html())
    found = reasons(client.audit(host.url(), cookie="session=s3cret"), host)
    left = ["/p?action=trash&_wpnonce=1", "/go", "/wp-admin/", "/x/1", "/x/2"]
    assert {path for path, reason in found.items() if reason == "action_link"} == set(left)
    assert set(host.paths) == {"/", "/robots.txt", "/go", "/how-to-delete-things", "/posts/1", "/posts/2", "/bin.png"}
    assert "action_link" not in reasons(client.audit(host.url(), follow_actions=True), host).values()


def test_credentials_by_option_go_to_the_audited_site_alone(site, client):
    other = site(missing=html())
    own = site({"/": html(links(other.url()))})
    secrets = {"header": "X-Token: s3cret1", "cookie": "Cookie: a=s3cret2; b=c", "basic_auth": "me:s3cret3"}
    found = client.audit(own.url(), **secrets)
    sent = own.requests[-1].headers
    assert (sent["x-token"], sent["cookie"], sent["authorization"]) == (
        "s3cret1",
        "a=s3cret2; b=c",
        "Basic bWU6czNjcmV0Mw==",
    )
    assert not {"x-token", "cookie", "authorization"} & other.requests[0].headers.keys()
    assert "s3cret" not in repr([found.status, *found])
    with pytest.raises(UsageError, match="all URLs on one host"):
        client.check_urls([own.url(), other.url()], **secrets)
    with pytest.raises(UsageError, match=r"must be like 'X-Token: abc'$"):
        client.check_urls([own.url()], header="s3cret")


def test_a_stale_cookie_is_noted(site, client):
    host = site(missing=lambda request: html(links("/logout" if "fresh" in request.headers["cookie"] else "/login")))
    assert "offers to sign in" in client.audit(host.url(), cookie="id=stale").status.notices[0]
    assert not client.audit(host.url(), cookie="id=fresh").status.notices


def test_a_site_built_by_scripts_is_incomplete(site, client):
    status_ = client.audit(site({"/": SHELL, "/app.js": SCRIPT}).url()).status
    assert status_.incomplete and "built by scripts" in status_.notices[0]


def test_pages_whose_links_were_not_seen_are_counted(site, client):
    routes = {"/": html(links("/a", "/b", "/c", "/d")), "/a": SHELL, "/b": status(401), "/app.js": SCRIPT}
    status_ = client.audit(site(routes | {"/c": html(), "/d": html()}).url()).status
    assert not status_.incomplete and "2 pages of the site" in status_.notices[0]


@pytest.mark.parametrize("ending", [hang, lambda request: raw(b"")], ids=["times out", "breaks off"])
def test_a_sitemap_that_is_cut_short_is_not_taken_for_whole(site, client, ending):
    def half(request):
        request.send(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n" + listed[:-30].encode())
        return ending

    host = site({"/sitemap.xml": half}, missing=html(links("/")))
    listed = sitemap("urlset", [host.url("/first"), host.url("/second")])
    host.routes["/robots.txt"] = Answer(f"Sitemap: {host.url('/sitemap.xml')}", type="text/plain")
    found = client.audit(host.url(), timeout=2)
    assert (list(reasons(found, host)), found.status.incomplete) == (["/", "/first"], True)
    assert "beyond its first 1 entry" in found.status.notices[0]


def test_a_robots_txt_that_fails_allows_no_crawl_and_says_so(site, client):
    host = site({"/robots.txt": status(500)}, missing=html(links("/a")))
    found = client.audit(host.url())
    assert (reasons(found, host), found.status.incomplete) == ({"/": "ok", "/a": "robots"}, True)
    assert "robots.txt" in found.status.notices[0]


def test_many_audits_at_once_all_finish(site, client):
    hosts = [site({"/": Answer()}) for _ in range(70)]
    submitted = [client.submit(sites=host.url()) for host in hosts]
    assert all(client.wait(job).counts["ok"] == 1 for job in submitted)
    assert all(host.paths == ["/robots.txt", "/"] for host in hosts)


def test_a_job_of_a_later_release_stops_alone(site, client, check, fleet):
    store = Store(fleet.url)
    job, _ = jobs.create(store, "from-a-later-release", JobSpec())
    spec = job.field("spec").replace('"stored_options":{', '"stored_options":{"teleport":true')
    fleet.client.hset(keys.job(job.uid), "spec", spec)
    job.add([jobs.NewUrl.to_fetch("http://a.test/", "http://a.test/", None)])
    job.start()
    assert check(site({"/": Answer()}).url()).verdict == "ok"
    stopped = client.wait(job.name)
    assert (stopped.state, stopped.finished, "teleport" in stopped.notices[0]) == ("cancelled", 0, True)


def test_a_depth_limit_counts_the_shortest_way_whichever_page_answers_first(site, client):
    routes = {
        "/": html(links("/slow", "/quick")),
        "/slow": Answer(html(links("/both")), delay=1),
        "/quick": html(links("/detour")),
        "/detour": html(links("/both")),
        "/both": html(links("/gone")),
    }
    host = site(routes)
    assert reasons(client.audit(host.url(), depth=3), host)["/gone"] == "not_found"


def test_a_site_with_and_without_www_is_one_site(site, client):
    bare = site({"/team": html(links("/gone"))})
    site(name=f"www.{bare.name}", address=bare.address)
    bare.routes["/"] = html(links(bare.url("/team")))
    assert [result.url for result in client.audit(bare.url().replace("//", "//www.")).broken] == [bare.url("/gone")]
