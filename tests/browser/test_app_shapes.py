"""Apps that load their code, data and cookies in other ways than the plainest."""

import json

from tests.support.apps import SHELL, app, script, view
from tests.support.sites import Answer, html, links, raw, redirect, status

GONE = "<h1>Page not found</h1>"
MODULE_SHELL = '<!doctype html><title>App</title><div id="root"></div><script type="module" src="{}"></script>'


def codes(result):
    return [each.code for each in result.warnings]


def shared(source):
    def answer(request):
        reader = {"Access-Control-Allow-Origin": request.headers["origin"]}
        return Answer(source, headers=reader, type="text/javascript")

    return answer


def test_a_module_that_has_moved_finds_its_imports_for_each_site_that_uses_it(site, rendering):
    host = site(
        {
            "/lib": redirect("/lib@1/index.js"),
            "/lib@1/index.js": script("import { gone } from './views.js'; root.innerHTML = gone;"),
            "/lib@1/views.js": script(f"export const gone = '{GONE}';"),
            "/a": MODULE_SHELL.format("/lib"),
        }
    )
    cdn = site(missing=shared(f"root.innerHTML = '{GONE}'"))
    users = [site(missing=MODULE_SHELL.format(cdn.url("/lib.js"))) for _ in range(2)]
    assert [result.reason for result in rendering.check_urls(each.url("/a") for each in (host, *users))] == [
        "soft_404"
    ] * 3


def test_a_lazy_chunk_that_does_not_load_is_no_proof_of_death(site, rendering):
    lost = site({"/app.js": script(f"import('/chunk.js').catch(() => (root.innerHTML = '{GONE}'))")}, missing=SHELL)
    hashed = f"""
    const sheet = Object.assign(document.createElement("link"), {{ rel: "stylesheet", href: "/chunk.css" }});
    sheet.integrity = "sha256-{"A" * 43}=";
    sheet.onload = () => (root.innerHTML = `{view("A walk")}`);
    sheet.onerror = () => (root.innerHTML = "{GONE}");
    document.head.append(sheet);
    """
    found = rendering.check_urls([lost.url("/a"), site({"/app.js": script(hashed)}, missing=SHELL).url("/a")])
    assert [(each.reason, codes(each)) for each in found] == [("ok", ["script_only", "render_failed"]), ("ok", [])]


def test_the_app_gets_every_cookie_of_its_page_and_of_the_redirects_to_it(site, rendering):
    def data(request):
        has_all = set(request.headers.get("cookie", "").split("; ")) == {"a=1", "b=2", "c=3"}
        return Answer(json.dumps(view("A walk") if has_all else GONE), type="application/json")

    head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nSet-Cookie: b=2\r\nSet-Cookie: c=3; HttpOnly\r\n\r\n"
    host = app(site)
    host.routes |= {
        "/old": redirect("/walk", Set_Cookie="a=1"),
        "/walk": raw((head + SHELL).encode()),
        "/view/walk": data,
    }
    (result,) = rendering.check_urls([host.url("/old")])
    assert result.verdict == "ok" and "script_only" not in codes(result)


def test_a_password_in_the_url_holds_for_the_apps_data(site, rendering):
    other = site()
    host = app(site, first=f"fetch('{other.url()}', {{ mode: 'no-cors' }});")
    answer = host.missing
    host.missing = lambda request: answer if "authorization" in request.headers else status(401)
    assert rendering.check_urls([host.url("/swim").replace("//", "//me:s3cret@")])[0].reason == "soft_404"
    assert ["authorization" in request.headers for request in other.requests] == [False]


def test_a_page_that_polls_with_a_cache_buster_settles(site, rendering):
    host = app(site, first="setInterval(() => fetch(`/view/news?t=${Date.now()}&r=${0.1 + Math.random() / 3}`), 20);")
    assert rendering.check_urls([host.url("/swim")])[0].reason == "soft_404"
    assert sum("news" in path for path in host.paths) < 5


def test_a_tracker_that_fails_hides_no_missing_anchor(site, rendering):
    tracks = f"fetch('{site(missing=status(403)).url()}').catch(() => {{}});"
    plain = site({"/": html(f"<script>{tracks} document.body.id = 'late';</script>")})
    found = rendering.check_urls(
        [plain.url("/#late"), plain.url("/#never"), app(site, first=tracks).url("/walk#never")]
    )
    assert [result.reason for result in found] == ["ok", "missing_fragment", "ok"]
    assert "render_failed" in codes(found[2])


def test_an_audit_says_when_pages_were_shown_without_their_data(site, rendering):
    host = app(site, {"/": view("Home", links("/"))}, first="fetch('/graphql', { method: 'POST' }).catch(() => {});")
    (notice,) = rendering.audit(host.url(), cookie="id=s3cret").status.notices
    assert "without some of their scripts or data" in notice


def test_signed_in_it_sends_nothing_that_a_crawl_would_leave_alone(site, rendering):
    acts = """
    for (const url of ["/cache/flush", "/users?action=promote&id=4"]) fetch(url).catch(() => {});
    for (const src of ["/logout", "/posts/4/delete?callback=done"])
      document.head.append(Object.assign(document.createElement("script"), { src }));
    """
    host = app(site, first=acts)
    rendering.check_urls([host.url("/walk")], cookie="id=s3cret")
    assert set(host.paths) == {"/walk", "/app.js", "/view/walk"}


def test_a_request_keeps_its_body_and_headers_through_a_redirect_within_its_origin(site, rendering):
    other = site()
    asks = """
    for (const url of ["/graphql", "/away"])
      fetch(url, { method: "POST", body: "query", headers: { "X-Key": "1" } }).catch(() => {});
    """
    host = app(site, first=asks)
    host.routes |= {"/graphql": redirect("/graphql/", 308), "/away": redirect(other.url(), 308)}
    rendering.check_urls([host.url("/walk")])
    arrived = [*(request for request in host.requests if request.path == "/graphql/"), *other.requests]
    sent = [(request.method, request.body, request.headers.get("x-key")) for request in arrived]
    assert sent == [("POST", b"query", "1"), ("GET", b"", None)]


def test_a_delete_that_travels_as_a_post_is_not_sent(site, rendering):
    host = app(site, first="fetch('/orders/4', { method: 'POST', headers: { 'X-HTTP-Method-Override': 'DELETE' } });")
    rendering.check_urls([host.url("/walk")])
    assert set(host.paths) == {"/walk", "/app.js", "/view/walk"}


def test_data_that_redirects_to_a_sign_in_is_no_proof_of_death(site, rendering):
    reads = f"fetch('/data').then((reply) => reply.json()).catch(() => (root.innerHTML = '{GONE}'))"
    host = site({"/app.js": script(reads), "/data": redirect("/login")}, missing=SHELL)
    (result,) = rendering.check_urls([host.url("/a")], cookie="id=stale")
    assert (result.verdict, codes(result)) == ("ok", ["script_only", "render_failed"])


def test_a_page_that_is_slow_to_begin_is_waited_for(site, rendering):
    late = "const timer = setInterval(() => { clearInterval(timer); root.innerHTML = '<h1>Page not found</h1>' }, 900);"
    host = app(site)
    host.routes["/app.js"] = script(late)
    assert rendering.check_urls([host.url("/swim")])[0].reason == "soft_404"
