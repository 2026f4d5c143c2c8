"""Which pages an app has, and which of them hold a link."""

import pytest

from tests.crawl.test_audits import reasons
from tests.support.apps import SHELL, app, script, view
from tests.support.sites import Answer, html, links, status


def referrers(audit, host):
    def short(url):
        return url.removeprefix(host.url(""))

    return {short(result.url): sorted(short(each.url) for each in result.referrers) for result in audit}


@pytest.mark.parametrize("in_advance", ["", view("Welcome", links("walk"))], ids=["shell", "front page"])
def test_the_page_that_any_path_gets_gives_no_links(site, rendering, in_advance):
    host = app(site, {"/": view("Welcome", links("/walk", "/old/swim", "#/dive")), "/walk": view("A walk")})
    views = host.missing
    stored = Answer(SHELL.replace("></div>", f">{in_advance}</div><img src=logo.png>"), headers={"ETag": '"1"'})
    host.missing = host.made_up = lambda request: views if "/view/" in request.path else stored
    host.routes["/logo.png"] = Answer("GIF89a", type="image/gif")
    audit = rendering.audit(host.url(), render="always")
    assert reasons(audit.broken, host) == {"/old/swim": "soft_404", "/#/dive": "soft_404"}
    found = referrers(audit, host)
    assert found.keys() == {"/", "/walk", "/old/swim", "/#/dive", "/app.js", "/logo.png"}
    assert found["/logo.png"] == ["/", "/walk"]


def test_a_real_page_gives_the_links_that_its_scripts_remove_or_that_it_has_though_they_fail(site, rendering):
    removes = html(links("/older") + "<script>document.querySelector('a').remove()</script>")
    host = site({"/": html(links("/news", "/blank")), "/news": removes, "/blank": SHELL + links("/terms")})
    host.routes["/app.js"] = script("")
    assert reasons(rendering.audit(host.url(), render="always").broken, host).keys() == {"/older", "/terms"}


def test_the_empty_route_and_anchors_in_a_query_are_no_pages_of_their_own(site, rendering):
    def section(route, name):
        return f'<h2 id="{name}"><a href="#{route}?at={name}">{name}</a></h2>'

    views = {
        "/": view("Home", section("/", "café") + links("#/walk?at=mill", "#/walk?at=weir", "#/?at=no", "#/swim")),
        "/walk": view("A walk", section("/walk", "mill") + links("#/", "#/?at=café", "#/walk?page=2")),
        "/walk?page=2": view("The way back"),
    }
    host = app(site, views, first="location.hash ||= '/';")
    audit = rendering.audit(host.url("/#/"))
    assert reasons(audit, host) == {
        **dict.fromkeys(["/", "/app.js", "/#/walk", "/#/walk?page=2"], "ok"),
        **dict.fromkeys(["/#no", "/#/walk#weir"], "missing_fragment"),
        "/#/swim": "soft_404",
    }
    assert [[each.written for each in result.referrers] for result in audit if result.url.endswith("weir")] == [
        ["#/walk?at=weir"]
    ]
    found = referrers(audit, host)
    assert (found["/"], found["/#/walk"], found["/#/swim"]) == (["/", "/#/walk"], ["/", "/#/walk"], ["/"])
    assert all(result.referrer_count == len(result.referrers) for result in audit)


def test_an_id_in_a_routes_query_may_name_a_page(site, rendering):
    orders = '<h2 id="4"><a href="#/order?id=4">Order 4</a></h2>' + links("#/order?id=5")
    host = app(site, {"/": view("Home", orders), "/order?id=4": view("Order 4")})
    found = reasons(rendering.audit(host.url()), host)
    assert (found["/#/order?id=4"], found["/#/order?id=5"]) == ("ok", "soft_404")


def test_a_data_file_that_is_answered_with_the_app_itself_is_missing(site, rendering):
    reads = """
    fetch(`${location.hash.slice(1) || "/home"}.md`).then(async (reply) => {
      root.innerHTML = reply.ok ? await reply.text() : "<h1>Page not found</h1>";
    });
    """
    files = {"/app.js": script(reads), "/home.md": view("Home", links("#/swim")), "/robots.txt": status(404)}
    host = site(files, any_path=SHELL)
    audit = rendering.audit(host.url())
    assert reasons(audit.broken, host) == {"/#/swim": "soft_404"}
    assert referrers(audit, host)["/app.js"] == ["/"]


def test_a_rendered_page_keeps_its_import_map(site, rendering):
    host = site({"/": SHELL + '<script type="importmap">{"imports": {"chart": "/chart.js"}}</script>'})
    host.routes["/app.js"] = script(f"root.innerHTML = '{view('Home')}'")
    assert referrers(rendering.audit(host.url()).broken, host) == {"/chart.js": ["/"]}
