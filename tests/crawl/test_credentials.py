"""Credentials go to their origin alone, and a crawl that has them changes nothing."""

from pathlib import Path

import pytest

from linkcheck import UsageError
from linkcheck.core.options import logins
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.host_rules import login_for
from linkcheck.core.urls import Location
from tests.crawl.test_audits import reasons, sitemap
from tests.support.apps import app
from tests.support.sites import Answer, html, links, redirect, status

SECRETS = {"cookie": "id=s3cret", "basic_auth": "me:s3cret", "header": "X-Token: s3cret"}
TABLE = {"cookies": {"id": "s3cret"}}
ORIGINS = ["https://a.org", "http://a.org", "https://a.org:9000", "http://a.org:9000", "https://www.a.org"]


def secrets_seen(host):
    asked = host.requests + host.probes
    return [each.path for each in asked if {"cookie", "authorization", "x-token"} & each.headers.keys()]


@pytest.mark.parametrize(
    ("given", "starts", "listed", "trusted"),
    [
        (SECRETS, ["https://a.org/"], [], ["https://a.org", "https://www.a.org"]),
        (SECRETS, ["http://a.org/"], [], ["https://a.org", "http://a.org", "https://www.a.org"]),
        (SECRETS, ["http://a.org:9000/"], [], ["http://a.org:9000"]),
        ({}, ["https://me:s3cret@a.org:9000/"], [], ["https://a.org:9000"]),
        (SECRETS, [], ["http://a.org/1", "a.org/2", "https://a.org:9000/3"], ["https://a.org"]),
        (SECRETS, [], ["http://a.org:9000/1"], ["http://a.org:9000"]),
        ({"hosts": {"a.org": TABLE}}, ["https://b.org/"], [], ["https://a.org"]),
        ({"hosts": {"a.org": TABLE}}, [], ["http://a.org/1"], ["https://a.org"]),
        ({"hosts": {"a.org": TABLE}}, ["http://a.org:9000/"], [], ["https://a.org", "http://a.org:9000"]),
        ({"hosts": {"*.a.org": TABLE}}, [], [], ["https://www.a.org"]),
        ({"hosts": {"HTTP://a.org:80/": TABLE}}, [], [], ["http://a.org"]),
    ],
)
def test_the_origins_that_get_credentials(given, starts, listed, trusted):
    bound = logins.bind(Options().updated(given), starts, listed)
    stored = Options().updated(bound.for_job())
    assert [origin for origin in ORIGINS if login_for(stored.hosts, Location(origin)).has_secrets] == trusted
    assert logins.bind(stored, starts, listed).hosts == stored.hosts


@pytest.mark.parametrize(
    ("hosts", "complaint"),
    [({"https://a.org/app": TABLE}, "without a path"), ({"https://a.org": {"rate": 1}}, "whole")],
)
def test_an_origins_table_that_would_mislead_is_refused(hosts, complaint):
    with pytest.raises(UsageError, match=complaint):
        Options().updated({"hosts": hosts})


@pytest.mark.parametrize("has_tls", [False, True])
def test_links_redirects_and_probes_take_none_to_another_scheme_or_port(site, client, has_tls):
    vague = Answer("<title>Acme</title><p>Have a look around, and come back soon.</p>")
    other = site({"/closed": status(401)}, any_path=vague, tls=has_tls or None, name=f"origins-{has_tls:d}.test")
    routes = {
        "/": html(links(other.url("/old"), other.url("/closed"), "/away")),
        "/away": redirect(other.url("/landing"), Set_Cookie="id=renewed"),
    }
    own = site(routes, tls=True, name=other.name, address=other.address)
    found = client.audit(own.url(), **SECRETS)
    assert {"/old", "/closed", "/landing"} <= set(other.paths) and other.probes
    assert (secrets_seen(other), secrets_seen(own)) == ([], own.paths + [each.path for each in own.probes])
    assert f'[hosts."{other.url("")}"]' in " ".join(found.status.notices)


def test_the_browser_takes_none_to_another_port(site, rendering):
    other = site(missing=Answer("{}", type="application/json"))
    asks = f"document.cookie = 'id=renewed'; fetch('{other.url('/told')}', {{credentials: 'include'}}).catch(() => 0);"
    own = app(site, first=asks + "fetch('/bills/9/pay').catch(() => 0);", name=other.name, address=other.address)
    rendering.audit(own.url("/walk"), **SECRETS)
    assert (other.paths, secrets_seen(other)) == (["/told"], [])
    assert "/view/walk" in secrets_seen(own) and "/bills/9/pay" not in own.paths


def test_the_pool_gets_no_request_whose_credentials_it_could_read(site, check, proxy):
    host, pool = site(missing=status(403)), proxy()
    assert check(host.url("/a"), proxies=[pool.line()], **SECRETS).reason == "forbidden"
    assert not pool.users
    check(host.url("/b"), proxies=[pool.line()])
    assert pool.users


ACTING = ["/bills/9/pay", "/users/3/promote", "/inbox?key=9d41c07be2&set=seen", "/user/settings", "/c/4?style=split"]
READING = ["/questions/812/why-does-my-glaze-crawl", "/orders/4", "/search?q=clay&page=2", "/products/31/reviews"]


def office(site):
    home = html(links(*ACTING, *READING, "/go") + '<img src="/users/3/mugshot">')
    routes = {"/": home, "/go": redirect("/orders/4/ship"), "/users/3/mugshot": Answer("", type="image/png")}
    return site(routes | {"/robots.txt": status(404)}, missing=html())


def test_a_signed_in_crawl_follows_only_what_is_known_to_read(site, client):
    host = office(site)
    found = reasons(client.audit(host.url(), cookie="id=1"), host)
    assert {path for path, reason in found.items() if reason == "action_link"} == {*ACTING, "/go"}
    assert set(host.paths) == {"/", "/robots.txt", "/go", "/users/3/mugshot", *READING}
    assert "action_link" not in reasons(client.audit(host.url()), host).values()


@pytest.mark.parametrize(
    ("given", "fetched"),
    [
        ({"include_action": "/bills/"}, ["/bills/9/pay"]),
        ({"include": "/user/settings"}, ["/user/settings"]),
        ({"include": ["/bills/", "."]}, []),
    ],
)
def test_what_the_user_includes_by_name_is_fetched(site, client, given, fetched):
    host = office(site)
    client.audit(host.url(), cookie="id=1", **given)
    assert [path for path in ACTING if path in host.paths] == fetched


def test_urls_that_were_found_decide_nothing_in_a_recheck_or_a_fix(site, client, run, fleet):
    other = site()
    listed = site({"/": html(links(other.url("/dead")))}).url()
    client.recheck(client.check_urls([listed], depth=1, hosts={other.name: TABLE}).job)
    Path("a.md").write_text(f"<{other.url('/dead')}>")
    Path("own.toml").write_text(f'hosts."{other.name}".cookies.id = "s3cret"')
    run("fix", "a.md", "--config", "own.toml", "--redis", fleet.url, "--workers", 0)
    assert (other.paths, secrets_seen(other)) == (["/dead"] * 3, [])


def test_only_its_own_sitemap_vouches_for_a_page(site, client):
    host, stranger = office(site), site()
    stranger.routes["/map.xml"] = sitemap("urlset", [host.url("/users/7/promote")])
    host.routes["/map.xml"] = sitemap("urlset", [host.url("/events/7/raku")])
    client.audit(host.url(), cookie="id=1", sitemap=[each.url("/map.xml") for each in (host, stranger)])
    assert "/events/7/raku" in host.paths and "/users/7/promote" not in host.paths


def test_a_redirect_down_to_plain_http_gets_none_even_where_that_origin_has_a_table(site, check):
    plain = site(missing=Answer())
    secure = site(missing=redirect(plain.url("/led")), tls=True)
    for url in (secure.url("/a"), plain.url("/listed")):
        check(url, hosts={plain.url(""): TABLE})
    _, probe_for_listed = plain.probes
    assert (plain.paths, secrets_seen(plain)) == (["/led", "/listed"], ["/listed", probe_for_listed.path])


def test_an_include_does_not_unlock_a_token_whose_key_has_no_word(site, client):
    host = site({"/": html(links("/app/x?1=9d41c07be2"))}, missing=html())
    client.audit(host.url(), cookie="id=1", include="/app/")
    assert "/app/x?1=9d41c07be2" not in host.paths
