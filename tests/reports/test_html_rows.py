"""The scripts that the report and the dashboard share, fed with rows."""

import pytest
from playwright.sync_api import expect

from linkcheck.reports import html_page

SITE = "https://a.test"
DRAW = """([rows, meanings]) => {
  const counts = Object.fromEntries(VERDICTS.map((name) => [name, rows.filter((row) => row.verdict === name).length]));
  const [top, list] = document.querySelectorAll("main > div");
  const findings = new ReportFindings(list, meanings, rows);
  const overview = overviewOf({}, rows);
  findings.offer(overview);
  findings.draw(0);
  drawOverview(top, { job: { counts }, overview, meanings }, (filter) => findings.show(filter));
}"""
HISTORY = [
    {"verdict": "ok", "reason": "ok", "first": "2026-11-01T03:00:00Z", "last": "2026-12-20T03:00:00Z", "checks": 50},
    {
        "verdict": "broken",
        "reason": "not_found",
        "first": "2026-12-21T03:00:00Z",
        "last": "2026-12-21T09:00:00Z",
        "checks": 2,
    },
]


def row(path, verdict="broken", line=1, page="/", **more):
    return {
        "url": path if "://" in path else SITE + path,
        "verdict": verdict,
        "reason": "ok" if verdict == "ok" else "not_found",
        "detail": "Some evidence.",
        "referrers": [{"url": SITE + page, "element": "a", "line": line}],
        "referrer_count": 1,
    } | more


@pytest.fixture
def draw(page):
    def drawn(*rows):
        page.set_content("<!doctype html><main><div></div><div></div></main>")
        page.add_style_tag(content=html_page.asset("style.css"))
        page.add_script_tag(content="\n".join(map(html_page.asset, (*html_page.SHARED_SCRIPTS, "matching.js"))))
        page.evaluate(DRAW, [rows, html_page.MEANINGS])
        return page.locator(".findings tbody tr")

    return drawn


def test_accepted_findings_stand_apart_and_are_printed(page, draw):
    rows = draw(row("/known", accepted="Ticket 7", accepted_until="2030-06-30"), row("/open"))
    expect(page.locator(".tile.broken strong")).to_have_text("1")
    page.get_by_role("button", name="+ 1 accepted").click()
    expect(rows).to_have_count(1)
    page.emulate_media(media="print")
    expect(rows).to_contain_text(["/open", "Accepted", "Accepted until 2030-06-30: Ticket 7"])
    expect(page.get_by_text("Only broken: 1 link, and 1 accepted")).to_be_visible()


def test_a_page_lists_all_that_is_known_in_line_order(page, draw):
    rows = draw(
        row("/new", line=30, change="new"),
        row("/moved", "ok", 4, warnings=[{"code": "flaky", "detail": "It comes and goes."}], suggestion=f"{SITE}/b"),
        row("/known", line=100, accepted="accepted"),
        row("/fine", "ok", 20),
        row("/start", referrers=[], referrer_count=0),
    )
    page.get_by_label("Show").select_option("all")
    page.get_by_label("Group").select_option("page")
    expect(rows.first.locator("td").first).to_have_text("2 findings 1 accepted 1 other link", use_inner_text=True)
    expect(rows.locator("li")).to_contain_text(
        ["comes and goes.Suggested fix", "/fine", "newly broken", "Accepted", "/start"]
    )


def test_a_search_finds_urls_as_people_write_them(page, draw):
    rows = draw(row("/%C3%9Cber-uns?50%"), row("/a", page="/caf%C3%A9%FF"), row("https://xn--bcher-kva.test/b"))
    for words, found in {
        "über-uns": "ber-uns",
        "cafe\u0301": "/a",
        "bücher.test/b": "xn--",
        "%c3%9c": "ber-uns",
        "host:bücher.test": "xn--",
    }.items():
        page.get_by_label("Search").fill(words)
        expect(rows).to_have_count(1)
        expect(rows.locator("td").nth(1)).to_contain_text(found)


def test_a_clean_report_says_so(page, draw):
    draw(row("/fine", "ok"))
    expect(page.get_by_role("status")).to_have_text("Nothing needs attention.")


def test_a_history_opens_to_words_by_keyboard(page, draw):
    page.set_viewport_size({"width": 375, "height": 700})
    rows = draw(row("/gone", history=HISTORY, last_ok=HISTORY[0]["last"]))
    expect(rows).to_contain_text("last worked 2026-12-20")
    low, tall = (each.bounding_box()["height"] for each in rows.locator(".strip > *").all())
    assert low < tall
    page.locator("summary", has_text="Worked in 50 of 52 checks").press("Enter")
    expect(rows.locator("li")).to_contain_text(
        ["ok 2026-11-01 to 2026-12-20", f"{html_page.MEANINGS['not_found']} · 2 checks"]
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.evaluate("(spells) => document.body.replaceChildren(timeline(spells, { ok: '<b>' }))", HISTORY)
    page.emulate_media(media="print")
    expect(page.get_by_text("<b> · 50 checks")).to_be_visible()


def test_changed_and_former_pages_have_buttons_though_they_fail_nothing(page, draw):
    changed = row("/changed", "ok", warnings=[{"code": "content_changed", "detail": "It was another page."}])
    rows = draw(changed, row("/former", "skipped", reason="former_page"), row("/fine", "ok"))
    for name, path in (("1 showing another page", "/changed"), ("1 gone, and no longer linked", "/former")):
        page.get_by_role("button", name=name).click()
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text([path])
