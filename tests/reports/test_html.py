import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.sites import Answer, html, in_turn, links, redirect, status

ATTACK = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def report(client, site, page):
    escaped = ATTACK.replace("<", "&lt;")
    home = html(
        links("/a", "/moved", "/flips", *(f"/gone{n:02}" for n in range(60))) + f'<a href="/evil">{escaped}</a>'
    )
    routes = {
        "/": home,
        "/a": html(links("/gone00")),
        "/moved": redirect("/a", 301),
        "/flips": in_turn(Answer(), status(410)),
    }
    host = site(routes)
    client.audit(host.url())
    client.report(client.audit(host.url()).job, "report.html")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(Path("report.html").resolve().as_uri())
    yield page
    assert len(fetched) == 1  # the report is self-contained


def rows(page):
    return page.locator(".findings tbody tr")


def test_totals_changes_and_paging(report):
    expect(report.locator(".tile.broken strong")).to_have_text("62")
    expect(report.get_by_role("img", name="URLs in")).to_be_visible()
    report.get_by_role("button", name="Next").click()
    expect(report.get_by_role("status")).to_have_text("51–62 of 62 links")
    report.get_by_role("button", name="1 newly broken").click()
    expect(rows(report)).to_contain_text(["/flips"])


def test_search_sort_and_grouping_by_keyboard(report):
    report.get_by_label("Search").press_sequentially("gone0")
    expect(rows(report)).to_have_count(10)
    report.get_by_role("button", name="Link", exact=True).press("Enter")
    report.keyboard.press("Enter")
    expect(rows(report).first).to_contain_text("/gone09")
    rows(report).last.get_by_text("2 pages").press("Enter")
    expect(rows(report).last.locator("li")).to_have_count(2)
    report.get_by_label("Group").select_option("page")
    expect(report.get_by_role("status")).to_have_text("1–2 of 2 pages")


def test_the_redirect_chain_and_suggested_fix(report):
    report.get_by_label("Show").select_option("warnings")
    expect(rows(report)).to_contain_text(["Suggested fix"])
    report.get_by_text("1 redirect", exact=True).click()
    expect(rows(report).locator("ol li").first).to_contain_text("/moved (301)")


def test_a_sites_text_stays_text_and_a_phone_needs_no_sideways_scrolling(report):
    report.get_by_label("Search").fill("evil")
    expect(rows(report)).to_contain_text([ATTACK])
    assert report.locator("img").count() == 0
    report.set_viewport_size({"width": 360, "height": 700})
    assert report.evaluate("document.documentElement.scrollWidth") <= 360


def test_every_place_is_reached_and_every_finding_printed(client, site, page):
    pages = [f"/page{number:02}" for number in range(70)]
    home = html(links(*pages, *(f"/gone{number}" for number in range(309))))
    host = site({"/": home} | dict.fromkeys(pages, html(links("/footer"))))
    Path("logo.svg").write_text('<svg width="9" height="9"><use xlink:href="#a"/></svg>')
    client.report(client.audit(host.url(), soft_404=False).job, "report.html", title="March <audit>", logo="logo.svg")
    page.goto(Path("report.html").resolve().as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text("March <audit>")
    assert page.get_by_alt_text("Logo").evaluate("logo => logo.naturalWidth") == 9
    page.emulate_media(color_scheme="dark")
    expect(page.get_by_alt_text("Logo")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert page.pdf().count(b"/Type /Page\n") > 12  # one screen of 50 findings would fill only four pages
    page.emulate_media(media="print")
    expect(rows(page)).to_have_count(310)
    expect(page.locator(".findings details[open] li").last).to_have_text("and 62 more, not printed")
    expect(page.locator(".findings th button")).to_have_count(0)  # Chromium leaves them blank from the second page on
    expect(page.get_by_text("Needs attention: 310 links")).to_be_visible()
    page.emulate_media(media="screen")
    page.get_by_label("Group").select_option("page")
    page.get_by_label("Search").fill("footer")
    page.get_by_role("button", name="Next").press("Enter")
    expect(page.get_by_role("status")).to_have_text("51–70 of 70 pages")
    expect(page.get_by_role("button", name="Next")).to_be_focused()
    page.get_by_label("Search").fill("page69")
    expect(rows(page)).to_have_count(1)


def test_findings_with_one_cause_are_one_row_after_the_others(client, site, page):
    articles = {f"/wiki/{name}": html(f'<a href="/backlinks/{name}">Backlinks</a>') for name in ("ant", "bee", "cow")}
    articles["/wiki/cow"] += links("/mistyped")
    host = site({"/": html(links(*articles))} | articles)
    client.report(client.audit(host.url()).job, "report.html")
    page.goto(Path("report.html").resolve().as_uri())
    expect(rows(page)).to_contain_text(["/mistyped", "And 2 more with the same cause"])
    expect(page.get_by_role("status")).to_have_text("1–2 of 2 findings")
    rows(page).last.get_by_text("And 2 more").click()
    expect(rows(page).last.locator("li")).to_have_count(2)


@pytest.mark.parametrize("baseline", [None, "private.jsonl"])
def test_a_comparison_has_its_date_its_removed_links_and_its_new_pages(client, site, page, baseline):
    host = site({"/": html(links("/a", "/spreads", "/removed", "/known")), "/a": html("Nothing yet")})
    first = client.audit(host.url(), soft_404=False)
    client.report(first.job, "private.jsonl")
    host.routes |= {"/": html(links("/a", "/spreads", "/known")), "/a": html(links("/spreads"))}
    Path("linkcheck-accepted.toml").write_text(f'["{host.url("/known")}"]')
    second = client.audit(host.url(), soft_404=False, baseline=baseline)
    client.delete(first.job)
    client.report(second.job, "report.html", only="new,fixed")
    assert (baseline or first.job) not in Path("report.html").read_text()
    page.goto(Path("report.html").resolve().as_uri())
    expect(page.get_by_role("heading", name=re.compile(r"Since the run of [\d-]{10} at \d\d:\d\d UTC"))).to_be_visible()
    expect(page.locator(".tile.broken strong")).to_have_text("1")
    expect(rows(page)).to_contain_text(["/removed", "newly broken on 1 page"])
    rows(page).get_by_text("2 pages").click()
    expect(rows(page).locator("li", has=page.locator(".badge"))).to_contain_text([f"{host.url('/a')} new"])
