"""Audits of applications, where filters, histories and tool pages stand behind every link."""

import random
import re
import threading
from urllib.parse import parse_qsl, urlencode, urlsplit

import openpyxl
import pytest

from tests.support.processes import until
from tests.support.sites import Answer, html, links, redirect, status

NOINDEX = '<meta name="robots" content="noindex, nofollow">'


def text(subject):
    """A paragraph that no other subject has."""
    rng = random.Random(subject)
    return f"<p>{' '.join(''.join(rng.choices('ghiklmnoprstu', k=6)) for _ in range(20))}</p>"


def page(subject, body="", head=""):
    return html(text(subject) + body, subject, head)


def a(url, label):
    return f'<a href="{url}">{label}</a>'


def query_of(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def faults(found, host):
    return {
        each.url.removeprefix(host.url("")): {url.removeprefix(host.url("")) for url in each.pages}
        for each in found.broken
    }


def shop(request):
    """60 products in lists of 10, with filters that combine in any order."""
    query = query_of(request)
    if request.path.startswith("/item"):
        number = int(query["id"])
        return page(f"Item {number}", links("/manual.pdf") * (number == 59))
    if not request.path.startswith("/list"):
        return status(404)
    number = int(query.pop("page", 1))
    items = sorted(range(60), key=lambda each: random.Random(f"{query}{each}").random() if query else each)
    filters = (query | {key: value} for key in ("colour", "size", "brand", "sort") for value in "uvwxyz")
    onward = a(f"/list?{urlencode(query | {'page': number + 1})}", "Next") * (number < 6)
    listed = links(*(f"/item?id={each}" for each in items[10 * number - 10 : 10 * number]))
    return html(listed + onward + "".join(a(f"/list?{urlencode(each)}", "Filter") for each in filters), "All items")


@pytest.mark.parametrize("head", ["", NOINDEX], ids=["public", "staging"])
def test_filters_are_cut_and_named_but_every_page_of_the_list_is_read(site, client, head):
    def answer(request):
        found = shop(request)
        return found.replace("<main>", f"{head}<main>") if isinstance(found, str) else found

    host = site({"/": html(links("/list"), head=head)}, missing=answer)
    found = client.audit(host.url())
    assert faults(found, host) == {"/manual.pdf": {"/item?id=59"}}
    assert sum("/item" in each.url and each.reason == "ok" for each in found) == 60
    assert len(host.requests) < 150
    cut = sum(each.reason == "crawl_trap" for each in found)
    (notice,) = found.status.notices
    assert f"left out {cut:,} URLs" in notice and "--include-view" in notice
    pattern = re.search(r"nothing new: (\S+) \(\d+\)", notice)[1]
    lifted = client.audit(host.url(), include_view=pattern, max_pages=400)
    assert lifted.status.counts["ok"] > found.status.counts["ok"] and f" {pattern} " not in lifted.status.notices[-1]


def test_a_link_that_many_pages_repeat_uses_up_one_sample(site, client):
    posts = {f"/post/{name}": page(name, links("/doc?title=a&rev=1")) for name in "abcdefghijklmnop"}
    posts["/post/p"] += links("/doc?title=b&rev=1")
    host = site({"/": html(links(*posts)), "/doc?title=a&rev=1": html()} | posts)
    assert faults(client.audit(host.url()), host) == {"/doc?title=b&rev=1": {"/post/p"}}


def test_content_comes_before_views(site, client):
    host = site({"/": html(links("/list"))}, missing=shop)
    found = client.audit(host.url(), max_pages=80)
    assert faults(found, host) == {"/manual.pdf": {"/item?id=59"}}


@pytest.mark.parametrize("head", ["", NOINDEX], ids=["public", "staging"])
def test_products_that_differ_only_in_an_id_are_all_read(site, client, head):
    def answer(request):
        query = query_of(request)
        if "id" in query:
            number = int(query["id"])
            return status(404) if number == 77 else html(links("/gone") * (number == 119), f"Item {number}", head)
        number = int(query.get("page", 0))
        onward = a(f"/?page={number + 1}", "»") * (number < 11)
        return html(links(*(f"/?id={10 * number + n}" for n in range(10))) + onward, head=head)

    host = site(dict.fromkeys(("/robots.txt", "/gone"), status(404)), missing=answer)
    found = client.audit(host.url(), pattern_budget=3)
    assert faults(found, host) == {"/?id=77": {"/?page=7"}, "/gone": {"/?id=119"}}
    assert not found.status.notices


@pytest.mark.parametrize("onward", ["?page=2", "?at=20", "/page/2"])
def test_a_second_page_is_read_however_many_others_had_nothing_new(site, client, onward):
    routes = {"/": html(links(*(f"/topic/{n}" for n in range(40))))}
    for n in range(40):
        hints = f'<meta name="robots" content="noindex, follow"><link rel="canonical" href="/topic/{n}">'
        routes[f"/topic/{n}"] = page(f"Topic {n}", a(f"/topic/{n}{onward}", "Older posts"))
        routes[f"/topic/{n}{onward}"] = page(f"Topic {n}", links("/gone") * (n == 39), hints)
    host = site(routes)
    assert faults(client.audit(host.url()), host) == {"/gone": {f"/topic/39{onward}"}}


@pytest.mark.parametrize(
    ("page_path", "onward", "head"),
    [
        ("/en/{}", "/de/{}", '<meta name="robots" content="noindex">'),
        ("/products/{}", "/buy/{}", ""),
        ("/papers/{}", "/papers/{}/gallery", ""),
        ("/{}?lang=en", "/more-{}?lang=en", NOINDEX),
        ("/blog/{}", "/blog/{}/page/2", NOINDEX),
    ],
)
def test_content_that_looks_like_a_view_is_read(site, client, page_path, onward, head):
    names = [f"topic-{one}{other}" for one in "ghijk" for other in "ghijk"]
    routes = {"/": html(links(*map(page_path.format, names)))}
    for name in names:
        routes[page_path.format(name)] = page(name, links(onward.format(name)))
        routes[onward.format(name)] = html(links("/gone") * (name == names[-1]), name, head)
    host = site(routes)
    assert faults(client.audit(host.url()), host) == {"/gone": {onward.format(names[-1])}}


def test_pages_that_differ_only_in_their_picture_are_content(site, client):
    photos = {f"/album?name=summer&photo={n}": html(f'<img src="/photos/{n}.png">') for n in range(30)}
    images = {f"/photos/{n}.png": Answer("png", type="image/png") for n in range(29)}
    host = site({"/": html(links("/album?name=summer")), "/album?name=summer": html(links(*photos))} | photos | images)
    assert faults(client.audit(host.url()), host) == {"/photos/29.png": {"/album?name=summer&photo=29"}}


def test_a_calendar_ends_soon(site, client):
    def calendar(request):
        query = query_of(request)
        year, month = int(query["year"]), int(query["month"])
        days = "".join(a(f"/calendar?year={year}&month={month}&day={day}", day) for day in range(1, 29))
        around = (divmod(12 * year + month + step, 12) for step in (-1, 1))
        return html(days + "".join(a(f"/calendar?year={y}&month={m}", "»") for y, m in around), f"{month}/{year}")

    host = site({"/": html(links("/calendar?year=2026&month=3")), "/robots.txt": status(404)}, missing=calendar)
    client.audit(host.url())
    assert len(host.requests) < 100


def wiki(site, articles=15, says_noindex=True):
    """Each article has tool links. The old revisions have a dead link that was mended since."""
    hint, routes = NOINDEX * says_noindex, {}
    names = [f"Bean_{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[:articles]]
    for name in names:
        tools = a(f"/w?title={name}&action=history", "History") + a(f"/print/{name}", "Print")
        tools += a(f"/backlinks/{name}", "What links here")
        tools += f'<a href="/w?title=Talk:{name}&action=edit" title="Talk (page does not exist)">Talk</a>'
        body = links("/mistyped") * (name == names[-1])
        routes[f"/wiki/{name}"] = page(name, f"{body}<nav>{tools}</nav>")
        routes[f"/print/{name}"] = page(name, body)
        routes[f"/w?title={name}&action=history"] = html(links(f"/w?title={name}&oldid=1"), f"History of {name}", hint)
        routes[f"/w?title={name}&oldid=1"] = page(name, body + links(f"/mended-{name}"), hint)
        routes[f"/w?title=Talk:{name}&action=edit"] = html("<textarea></textarea>", f"Creating Talk:{name}", hint)
    return site({"/": html(links(*(f"/wiki/{name}" for name in names)))} | routes)


@pytest.mark.parametrize("says_noindex", [True, False])
def test_only_the_current_page_is_blamed(site, client, says_noindex):
    host = wiki(site, says_noindex=says_noindex)
    found = client.audit(host.url())
    assert {url: pages for url, pages in faults(found, host).items() if "backlinks" not in url} == {
        "/mistyped": {"/wiki/Bean_o"}
    }
    assert found[host.url("/mistyped")].referrer_count == 1
    assert {each.verdict for each in found if "/mended" in each.url} == {"skipped"}
    assert found.status.counts["broken"] == len(found.broken)
    assert any("that only other views of pages have" in notice for notice in found.status.notices)


def test_include_view_makes_views_content(site, client):
    host = wiki(site)
    found = client.audit(host.url(), include_view="history|oldid")
    assert sum("/mended" in url for url in faults(found, host)) == 15


def test_an_action_on_a_view_is_not_fetched_when_the_report_is_checked_again(site, client):
    host = site({"/": html(links("/?rev=1")), "/?rev=1": html(links("/?action=delete&id=1"))})
    client.report(client.audit(host.url()).job, "out.csv")
    assert client.check_files("out.csv")[host.url("/?action=delete&id=1")].verdict == "skipped"
    assert not any("delete" in request.path for request in host.requests)


def test_a_fault_counts_although_a_view_led_to_it_first(site, client):
    old, slow = page("Post", links("/gone", "/mended")), Answer(page("Slow", links("/gone")), delay=1)
    host = site({"/": html(links("/post", "/slow")), "/slow": slow, "/post?rev=1": old})
    host.routes["/post"] = page("Post", links("/post?rev=1"))
    found = client.audit(host.url())
    assert faults(found, host) == {"/gone": {"/slow"}}
    left_out = found[host.url("/mended")]
    assert (left_out.reason, left_out.status_code, left_out.pages) == ("only_on_views", 404, {host.url("/post?rev=1")})


def test_a_page_is_no_copy_of_its_own_revision_that_came_first(site, client):
    article = page("Roasting", links("/gone"))
    index = Answer(html(links("/wiki/Roasting")), delay=0.5)
    host = site({"/": html(links("/wiki/Roasting/7", "/wiki")), "/wiki": index})
    host.routes |= {"/wiki/Roasting": article, "/wiki/Roasting/7": article}
    assert faults(client.audit(host.url()), host) == {"/gone": {"/wiki/Roasting"}}


def test_a_private_area_is_content_but_tool_pages_behind_a_tool_page_are_not(site, client):
    host = site({"/": html(links("/imprint", "/members/", "/tools"))})
    for path, onward in {
        "/imprint": "/gone-1",
        "/members/": "/members/minutes/",
        "/members/minutes/": "/members/minutes/may",
        "/members/minutes/may": "/gone-2",
        "/tools": "/statistics",
        "/statistics": "/gone-3",
    }.items():
        host.routes[path] = page(path, links(onward), NOINDEX)
    assert set(faults(client.audit(host.url()), host)) == {"/gone-1", "/gone-2"}


def test_a_files_fault_is_one_group_whatever_tags_and_commits_there_are(site, client):
    refs = ["branch/main", *(f"tag/v{n}" for n in range(12)), *(f"commit/{n:040x}" for n in range(1, 30))]
    files = [f"{letter}-guide.md" for letter in "abcdefghij"]
    routes = {"/": html(links("/src/branch/main/docs", "/refs"))}
    routes["/refs"] = html(links(*(f"/src/{ref}/docs" for ref in refs)), "Refs")
    for ref in refs:
        routes[f"/src/{ref}/docs"] = html("".join(a(f"docs/{name}", name) for name in files), f"docs at {ref}")
        for name in files:
            body = text(name) + a("missing.md", "Settings") * (name == files[0])
            routes[f"/src/{ref}/docs/{name}"] = html(body, f"{name} at {ref}")
    host = site(routes)
    found = client.audit(host.url())
    assert faults(found, host)["/src/branch/main/docs/missing.md"] == {"/src/branch/main/docs/a-guide.md"}
    assert len(found.broken) <= 3 and len({each.group for each in found.broken}) == 1
    assert len(host.requests) < 100 < len(routes) / 4


@pytest.mark.parametrize("login", [{}, {"cookie": "session=1"}], ids=["anonymous", "signed in"])
@pytest.mark.parametrize(
    "link",
    [
        '<a href="/w?title=Growers&action=edit" class="new" title="Growers (page does not exist)">Growers</a>',
        '<a href="/w?title=Growers&action=edit" title="Growers (Seite nicht vorhanden)">Growers</a>',
        '<a href="/w?title=Growers&action=edit" class="new" title="Growers (ukurasa haupo)">Growers</a>',
        '<a href="/wiki/Growers?parent=Suppliers" class="wiki-page new">Growers</a>',
    ],
)
def test_a_page_that_was_never_written(site, client, login, link):
    harmless = '<a href="/offer" class="new">Offer</a><a href="/faq" title="File not found: why?">Help</a>'
    harmless += '<a href="/w?do=edit" class="btn-new">Write</a><a href="/wiki/new" class="new-wiki-page">Neue Seite</a>'
    menu = link.replace("Growers", "Talk")
    routes = {"/": html(links("/suppliers")), "/suppliers": page("Suppliers", f"{link}{harmless}<nav>{menu}</nav>")}
    host = site(routes | {"/wiki/Growers?parent=Suppliers": status(404)}, missing=lambda request: page(request.path))
    (fault,) = client.audit(host.url(), **login).broken
    assert ("Growers" in fault.url, fault.pages) == (True, {host.url("/suppliers")})
    assert fault.reason == ("not_found" if "/wiki/" in link and not login else "never_written")


@pytest.mark.parametrize("login", [{}, {"cookie": "session=1"}], ids=["anonymous", "signed in"])
def test_a_missing_page_that_redirects_to_the_list_of_pages(site, client, login):
    listing = f'<title>Pages</title><script src="/app.js"></script><main>{links("/wiki/Suppliers")}</main>'
    routes = {
        "/": html(links("/wiki/Suppliers")),
        "/wiki/Suppliers": page("Suppliers", links("/wiki/Highland-Growers")),
    }
    routes |= {"/wiki/?action=_pages": listing, "/app.js": Answer("", type="text/javascript")}
    host = site(routes | {"/robots.txt": status(404)}, any_path=redirect("/wiki/?action=_pages", 303))
    assert faults(client.audit(host.url(), **login), host) == {"/wiki/Highland-Growers": {"/wiki/Suppliers"}}


def test_a_tool_link_on_every_page_is_one_finding_in_the_reports(site, client, tmp_path):
    host = wiki(site, articles=25)
    found = client.audit(host.url())
    groups = [each.group for each in found.broken]
    assert (groups.count(None), len(set(groups)), len(groups)) == (1, 2, 26)
    client.report(found.job, "out.md")
    table = [line for line in (tmp_path / "out.md").read_text().splitlines() if line.startswith("| broken")]
    assert ["/mistyped" in table[0], "And 24 more" in table[1], len(table)] == [True, True, 2]
    client.report(found.job, "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    fixes = [(row[4].value.removeprefix(host.url(""))[:9], row[8].value) for row in book["Where to fix"][2:3]]
    assert (fixes, book["Site-wide links"].max_row) == ([("/mistyped", 1), ("/backlink", 25)], 26)


def test_a_fault_on_a_page_that_is_now_cut_is_not_called_fixed(site, client):
    host = wiki(site)
    before, now = client.audit(host.url(), include_view="."), client.audit(host.url())
    assert len(before.broken) > len(now.broken)
    assert not client.diff(before.job, now.job).fixed


def test_a_missing_record_that_gets_the_page_of_a_made_up_id(site, client):
    frame = "".join(f"<p>Welcome back. You have no new messages in folder {name}.</p>" for name in "abcdef")

    def thread(request):
        if query_of(request).get("tid") == "5":
            return page("Beans")
        timing = f"<p>This page of the forum was put together for you in {len(request.path)} ms.</p>"
        notice = f"<title>Forum</title><main><p>The specified thread does not exist.</p>{frame}</main>{timing}"
        return notice if request.path.startswith("/thread.php") else status(404)

    host = site({"/": html(links("/thread.php?tid=5", "/thread.php?tid=6"))}, missing=thread)
    assert faults(client.audit(host.url()), host) == {"/thread.php?tid=6": {"/"}}


def test_signed_in_the_language_that_all_links_carry_is_no_switch(site, client):
    products = [f"/shop?id={n}&language=en" for n in range(8)]
    routes = {"/": html(links(*products, "/shop?id=1&language=de"))} | {path: page(path) for path in products}
    host = site(routes)
    found = client.audit(host.url(), cookie="session=1")
    assert [found[host.url(path)].reason for path in products] == ["ok"] * 8
    assert found[host.url("/shop?id=1&language=de")].reason == "action_link"


def test_a_stopped_audit_has_its_referrers_and_a_running_one_names_what_grows(site, client):
    gate = threading.Event()

    def item(request):
        gate.wait(20)
        return html()

    items = {f"/shop/item/{n}": item for n in range(120)}
    host = site({"/": html(links("/gone", *items))} | items)
    job = client.submit(sites=host.url())
    try:
        until(lambda: client.status(job).counts["broken"])
        assert client.status(job).growing == host.url("/shop/item/*").partition("://")[2]
        client.cancel(job)
        assert faults(client.results(job), host) == {"/gone": {"/"}}
    finally:
        gate.set()


@pytest.mark.parametrize("seed", range(4))
def test_on_any_site_each_link_of_content_has_a_row_and_each_plain_one_a_verdict(site, client, seed):
    plain = [f"/{folder}/{name}" for folder in ("news", "shop") for name in ("ash", "box", "elm", "fir", "oak", "yew")]
    queries = ["?page=2", "?rev=1", "?sort=a&size=b", "?sort=b", "?tab=more"]
    linked = {}

    def answer(request):
        rng = random.Random(f"{seed} {request.path}")
        if request.path != "/" and (rng.random() < 0.2 or request.path.partition("?")[0] not in plain):
            return status(404)
        linked[request.path] = rng.sample(plain, 3) + [rng.choice(plain) + rng.choice(queries) for _ in range(6)]
        is_content = "?" not in request.path
        return page(
            request.path if is_content else "A view",
            links(*linked[request.path]),
            rng.choice(["", NOINDEX]) * (not is_content),
        )

    host = site(missing=answer)
    found = client.audit(host.url(), depth=[None, 4][seed % 2])
    assert found.status.finished == found.status.total == len(found)
    assert not found.status.counts["unknown"]
    for target in linked["/"]:
        assert found[host.url(target)].verdict != "skipped" or "?" in target
    for path, targets in linked.items() if seed % 2 == 0 else ():
        for result in (found[host.url(target)] for target in targets if "?" not in path + target):
            assert result.verdict == ("ok" if result.url.removeprefix(host.url("")) in linked else "broken")
