"""Which of an application's links are findings, and which page is blamed for them."""

import openpyxl
import pytest

from tests.support.applications import NOINDEX, a, faults, page, query_of, text
from tests.support.sites import Answer, html, links, redirect, status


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
