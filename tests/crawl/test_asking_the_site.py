"""Sites that answer any path, and what one made-up URL shows of their pages."""

import threading

import pytest

from linkcheck import Client
from tests.crawl.test_false_comfort import reasons
from tests.support.apps import SHELL
from tests.support.processes import PATIENCE, until
from tests.support.sites import MADE_UP, Answer, html, links, redirect, status

HOME = html(title="Pottery by the river")
STORY = html(title="How we built it")


def test_one_probe_clears_all_the_pages_of_a_host_with_true_404s(site, client):
    host = site({f"/{folder}/page": STORY for folder in "abcdef"})
    assert reasons(client, host, *host.routes) == ["ok"] * 6
    assert len(host.probes) == 1


def test_the_probe_for_a_short_first_page_clears_the_others_too(site, client):
    host = site({"/a/note": "<title>Note</title><p>Back at five.", "/b/page": STORY, "/c/page": STORY})
    assert reasons(client, host, *host.routes, host_concurrency=1) == ["ok"] * 3
    assert len(host.probes) == 1


def test_a_page_whose_worker_has_gone_before_the_probes_answer_is_fetched_again(site, own_redis, spawn):
    probed, replaced = threading.Event(), threading.Event()

    def any_path(request):
        if MADE_UP.search(request.path):
            probed.set()
            replaced.wait(PATIENCE)
        return HOME

    host = site(any_path=any_path)
    with Client(own_redis.url, workers=0) as client:
        job = client.submit([host.url("/prices")])
        first = spawn("resume", job, "--redis", own_redis.url)
        assert probed.wait(PATIENCE)
        first.kill()  # its worker process then hands the probe back
        until(lambda: not client.nodes())
        replaced.set()
        spawn("worker", "--redis", own_redis.url, "--workers", 1)
        assert [result.reason for result in client.stream(job)] == ["soft_404"]
    assert host.paths.count("/prices") == 2


def test_pages_that_overflow_the_memory_for_waiting_are_fetched_only_once(site, client):
    large, all_probed = HOME + f"<!--{'x' * 900_000}-->", threading.Barrier(30)

    def any_path(request):
        if MADE_UP.search(request.path):
            all_probed.wait(PATIENCE)
            return STORY
        return large

    hosts = [site(any_path=any_path) for _ in range(all_probed.parties)]
    job = client.submit([host.url("/prices") for host in hosts])
    assert {result.reason for result in client.stream(job)} == {"ok"}
    assert {host.paths.count("/prices") for host in hosts} == {1}


def test_a_page_that_bears_its_links_name_needs_none(site, check):
    host = site({"/blog/how-we-built-it": STORY})
    assert (check(host.url("/blog/how-we-built-it")).reason, host.probes) == ("ok", [])


@pytest.mark.parametrize("head", ["", '<link rel="canonical" href="/">', '<link rel="canonical" href="{}">'])
def test_a_long_page_that_any_path_gets(site, client, head):
    host = site({"/blog/story": STORY}, any_path=lambda request: head.format(request.path) + HOME)
    paths = ["/blog/lost-story", "/shop/4711/blue-mug", "/prices", "/shop/mugs", "/blog/story", "/", "/?from=mail"]
    assert reasons(client, host, *paths) == ["soft_404"] * 4 + ["ok"] * 3


def test_a_section_that_answers_any_path_below_it(site, client):
    host = site(any_path=lambda request: HOME if request.path.startswith("/blog/") else status(404))
    paths = ["/blog/lost-story", "/blog/", "/blog/index.html", "/blog/all", "/blog/page/1"]
    assert reasons(client, host, *paths) == ["soft_404"] + ["ok"] * 4


def test_an_id_without_digits_whose_slug_is_ignored(site, client):
    host = site(any_path=lambda request: STORY if request.path.startswith("/p/kqzvbt/") else status(404))
    assert reasons(client, host, "/p/kqzvbt/old-mill") == ["ok"]


def test_a_stored_page_of_an_app_that_any_path_gets_needs_a_browser(site, client):
    stored = {"ETag": '"1"'}
    app = site(any_path=Answer(f'<div id="app">{HOME}</div><script src="/app.js"></script>', headers=stored))
    plain = site(any_path=Answer(f'{HOME}<script src="/menu.js"></script>', headers=stored))
    assert [reasons(client, host, "/guide/faq") for host in (app, plain)] == [["needs_browser"], ["soft_404"]]


def test_no_probe_goes_where_robots_txt_or_the_user_forbids(site, client):
    rules = Answer("User-agent: *\nAllow: /$\nAllow: /a/page$\nDisallow: /", type="text/plain")
    host = site({"/": html(links("/a/page")), "/a/page": STORY, "/robots.txt": rules})
    assert not client.audit(host.url(), sitemaps=False).broken
    assert reasons(client, host, "/a/page", exclude=["/a/(?!page)"]) == ["ok"] and not host.probes


def test_a_large_host_is_asked_in_each_section(site, client):
    pages = {f"/a/story-{number}": STORY for number in range(60)}
    host = site(pages, any_path=lambda request: HOME if request.path.startswith("/b/") else status(404))
    assert reasons(client, host, *pages, "/b/lost-story") == ["ok"] * 60 + ["soft_404"]
    assert len(host.probes) <= 4  # one for each section, and one more where two workers share the host


def test_articles_that_all_redirect_to_one_place(site, client):
    buyer = site({"/": HOME, "/magazine/": HOME})
    paper = site({"/news/": HOME}, any_path=redirect("/news/"))
    for host in (paper, site(any_path=redirect(buyer.url())), site(any_path=redirect(buyer.url("/magazine/")))):
        assert reasons(client, host, "/news/2019/new-clay-pit", "/") == ["soft_404", "redirected"]
    assert reasons(client, paper, "/news", "/news/index.html") == ["redirected"] * 2


def test_one_page_that_has_moved_to_a_front_page_of_its_own(site, client):
    own_host, own_domain = site({"/": HOME}, name="timer.moves.test"), site({"/": HOME})
    moves = {
        "/projects/kiln-clock": redirect(own_host.url()),
        "/projects/glaze-book": redirect(own_domain.url()),
        "/projects/go-client": redirect("/go-sdk/"),
        "/projects/our-team": redirect("/#team"),
        "/object?id=404": redirect("/objects/404"),
    }
    host = site(moves | {"/": HOME, "/go-sdk/": STORY, "/objects/404": "<h1>A jug</h1>"}, name="www.moves.test")
    assert reasons(client, host, *moves) == ["redirected"] * 5


def test_a_short_link_to_a_page_that_its_site_lacks(site, client):
    blog = site({"/blog/story": STORY}, any_path=HOME)
    short = site({"/x1": redirect(blog.url("/blog/lost-story")), "/x2": redirect(blog.url("/blog/story"))})
    assert reasons(client, short, "/x1", "/x2") == ["soft_404", "redirected"]


def test_a_gate_that_will_lead_back_to_the_link_is_no_proof_of_death(site, client):
    def answer(request):
        return "<h1>Which shop?</h1>" if request.path.startswith("/pick") else redirect(f"/pick?to={request.path}")

    assert reasons(client, site(any_path=answer), "/mugs/blue-mug") == ["forbidden"]


def test_a_shell_that_any_path_gets_needs_a_browser_and_no_proxy(site, client, proxy):
    host, pool = site(any_path=SHELL), proxy()
    deep, home = client.check_urls([host.url("/a/b#c"), host.url()], proxies=[pool.line()])
    assert (deep.verdict, deep.reason, "--render" in deep.detail, pool.users) == ("blocked", "needs_browser", True, [])
    assert (home.reason, [notice.code for notice in home.warnings]) == ("ok", ["script_only"])


@pytest.mark.parametrize(
    ("own", "any_path", "reason"),
    [
        (SHELL, status(404), "ok"),
        (SHELL, status(403), "ok"),
        (SHELL + '<meta property="og:title" content="Salt firing">', SHELL, "ok"),
        (SHELL, status(500), "needs_browser"),
    ],
)
def test_a_shell_is_ok_only_if_the_site_shows_that_it_has_the_path(site, client, own, any_path, reason):
    assert reasons(client, site({"/posts/7": own}, any_path=any_path), "/posts/7") == [reason]


def test_an_app_in_one_folder_of_a_site_with_true_404s(site, client):
    host = site(
        {"/a/page": STORY}, missing=SHELL, any_path=lambda request: SHELL if "/app/" in request.path else status(404)
    )
    for paths in (["/a/page", "/app/", "/app/orders"], ["/app/orders", "/app/", "/a/page"]):
        found = dict(zip(paths, reasons(client, host, *paths, host_concurrency=1), strict=True))
        assert found == {"/a/page": "ok", "/app/": "ok", "/app/orders": "needs_browser"}


def test_a_probe_that_fails_costs_the_page_and_its_host_nothing(site, client, proxy):
    pool = proxy()
    for answer in (status(500), status(403), status(403, cf_mitigated="challenge")):
        host = site({f"/{folder}/page": STORY for folder in "abc"}, any_path=answer)
        assert reasons(client, host, *host.routes, proxies=[pool.line()]) == ["ok"] * 3
        assert len(host.probes) <= 3
    assert not pool.users


def test_an_audit_takes_no_links_from_a_page_that_any_path_gets(site, client):
    front = html(links("blog/lost-story", "/blog/story"), title="Pottery by the river")
    host = site({"/blog/story": html(links("/gone")), "/gone": status(404), "/robots.txt": Answer("")}, any_path=front)
    found = client.audit(host.url(), sitemaps=False)
    assert {result.url for result in found.broken} == {host.url("/blog/lost-story"), host.url("/gone")}
