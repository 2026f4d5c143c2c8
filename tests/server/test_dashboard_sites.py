"""The dashboard's screens for schedules, as their owner and as a client sees them."""

import pytest
from playwright.sync_api import expect

from tests.server.test_api import api, finished  # noqa: F401
from tests.server.test_dashboard import click, dashboard  # noqa: F401
from tests.support.sites import Answer, html, links, status

# ruff: noqa: F811


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


@pytest.fixture
def watched(api, site):
    """A site whose link `/guide` has died between its two runs."""
    host = site({"/": html(links("/guide")), "/guide": Answer()})
    api.post("/schedules", json={"name": "Töpferei", "cron": "0 0 29 2 *", "sites": [host.url()]})
    api.post("/schedules", json={"name": "rival", "cron": "0 0 29 2 *", "sites": [host.url("/rival")]})
    finished(api, api.post("/schedules/Töpferei/run").json()["id"])
    host.routes["/guide"] = status(404)
    finished(api, api.post("/schedules/Töpferei/run").json()["id"])
    yield host
    for name in ("Töpferei", "rival"):
        api.delete(f"/schedules/{name}")


def test_add_a_site_without_cron_change_it_and_keep_what_was_accepted(dashboard, api, site):
    host = site({"/": html(links("/gone"))})
    follow(dashboard, "Sites")
    follow(dashboard, "Add a site")
    for label, text in {"Start URL": host.url(), "Name": "Müller März", "Time zone": "Europe/Berlin "}.items():
        dashboard.get_by_label(label, exact=True).fill(text)
    dashboard.locator("[name=weekday]").select_option("Thursday")
    dashboard.get_by_label("At", exact=True).fill("07:30")
    dashboard.get_by_label("Who is told").fill("editor")
    click(dashboard, "Add schedule")
    expect(dashboard.get_by_role("alert")).to_contain_text("'editor' is not one mail address")
    dashboard.get_by_label("Who is told").fill("editor@client.test")
    click(dashboard, "Add schedule")
    expect(dashboard.get_by_text("Every Thursday at 07:30 (Europe/Berlin)")).to_be_visible()
    api.patch("/schedules/Müller-März", json={"options": {"confirm_after": 0, "depth": 3}})
    click(dashboard, "Run now")
    click(dashboard, "Accept…")
    dashboard.get_by_label("Last day").fill("2999-06-30")
    click(dashboard, "Accept")
    click(dashboard, "1 accepted")
    expect(dashboard.locator(".findings")).to_contain_text("2999")
    follow(dashboard, "Müller-März")
    follow(dashboard, "Change")
    expect(dashboard.get_by_label("Who is told")).to_have_value("editor@client.test")
    dashboard.get_by_label("Who is told").fill("")
    dashboard.get_by_label("How often").select_option("Every month")
    click(dashboard, "Save")
    expect(dashboard.get_by_text("On day 1 of every month at 07:30")).to_be_visible()
    expect(dashboard.locator(".masthead")).to_contain_text("Healthy")
    settings = api.get("/schedules/Müller-März/settings").json()
    assert (settings["cron"], settings["depth"], "notify" in settings) == ("30 7 1 * *", 3, False)
    click(dashboard, "Pause")
    expect(dashboard.locator(".masthead")).to_contain_text("paused")
    click(dashboard, "Remove")
    expect(dashboard.get_by_role("heading", name="Sites", exact=True)).to_be_visible()
    assert api.get("/schedules/Müller-März").status_code == 404


def test_the_first_screen_has_health_trend_and_news_and_leads_to_a_links_history(dashboard, watched, server):
    dashboard.set_viewport_size({"width": 375, "height": 800})
    dashboard.goto(server)
    card = dashboard.locator(".card", has_text="Töpferei")
    expect(card).to_contain_text("1 link to mend")
    expect(card).to_contain_text(f"1 newly failing{watched.url('/guide')}")
    expect(card.get_by_role("img", name="Failing links in each run").locator("g")).to_have_count(2)
    follow(dashboard, "Töpferei")
    expect(dashboard.locator(".found")).to_contain_text(f"“to /guide” on {watched.url()}")
    dashboard.get_by_label("Link", exact=True).fill(watched.url("/guide"))
    click(dashboard, "Look up")
    expect(dashboard.locator(".looked-up .timeline li")).to_contain_text(["It works", "Not found"])
    assert dashboard.evaluate("document.documentElement.scrollWidth") == 375
    follow(dashboard, "See all findings")
    expect(dashboard.locator(".findings .timeline")).to_contain_text("Worked in 1 of 2 checks")
    with dashboard.expect_download() as download:
        click(dashboard, "Download report")
    assert '"history":[{"verdict":"ok"' in download.value.path().read_text()


def test_a_shared_link_shows_one_site_until_it_is_revoked(dashboard, watched, browser, server):
    dashboard.goto(f"{server}/#/sites/Töpferei")
    dashboard.get_by_label("For whom").fill("The potter")
    click(dashboard, "Make a link")
    guest = browser.new_page()
    guest.goto(dashboard.get_by_label("Copy this link").input_value())
    expect(guest.locator(".card h2 a")).to_have_text(["Töpferei"])
    assert "lck_" not in guest.url
    follow(guest, "Töpferei")
    expect(guest.get_by_role("button")).to_have_text(["Sign out", "Look up"])
    follow(guest, "See all findings")
    expect(guest.locator(".findings tbody")).to_contain_text("/guide")
    expect(guest.locator(".actions button, .findings tbody button")).to_have_text(["Download report"])
    guest.goto(f"{server}/#/sites/rival")
    expect(guest.get_by_role("heading", name="No such site")).to_be_visible()
    follow(guest, "Sites")
    click(dashboard, "Revoke")
    expect(guest.get_by_role("alert")).to_contain_text("This link has been revoked")
    guest.close()
