"""Which pages an app has, and which of them hold a link."""

import pytest

from tests.crawl.test_audits import reasons
from tests.support.apps import SHELL, app, script, view
from tests.support.sites import Answer, html, links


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
