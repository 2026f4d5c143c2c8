"""The dashboard while things change under it: jobs end, names repeat, and other people act."""

import threading

from playwright.sync_api import expect

from tests.server.test_api import api, finished  # noqa: F401
from tests.server.test_dashboard import click, dashboard  # noqa: F401
from tests.support.applications import a, page
from tests.support.sites import Answer, html, links, status

# ruff: noqa: F811


def go(dashboard, place):
    dashboard.evaluate("(place) => { location.hash = place; }", place)


def paste(dashboard, urls, name):
    dashboard.get_by_label("URLs, one a line").fill("\n".join(urls))
    dashboard.get_by_label("Job name").fill(name)
    click(dashboard, "Start checking")


def test_a_late_answer_for_a_deleted_job_leaves_the_list_alone(dashboard, api):
    job = finished(api, api.post("/jobs", json={"urls": ["late"]}).json()["id"])["id"]
    go(dashboard, f"#/jobs/{job}")
    expect(dashboard.locator(".tile.broken strong")).to_have_text("1")
    held = []
    dashboard.route(
        f"**/jobs/{job}", lambda route: route.continue_() if route.request.method != "GET" else held.append(route)
    )
    dashboard.wait_for_event("request", lambda request: request.url.endswith(job))
    click(dashboard, "Delete")
    expect(dashboard.get_by_role("heading", name="Check links")).to_be_visible()
    with dashboard.expect_response(f"**/jobs/{job}"):
        held[0].continue_()
    dashboard.wait_for_event("response", lambda response: response.url.endswith("/fleet"))
    assert dashboard.get_by_role("heading", name="Check links").is_visible()


def test_a_name_in_any_script_works_and_its_second_use_is_explained(dashboard, site):
    listed = site().urls(1)
    paste(dashboard, listed, "Mu\u0308ller März हिन्दी")
    expect(dashboard.locator(".masthead")).to_contain_text("done Müller-März-हिन्दी")
    with dashboard.expect_download() as download:
        click(dashboard, "Download report")
    assert download.value.suggested_filename == "Müller-März-हिन्दी.html"
    go(dashboard, "#/jobs")
    paste(dashboard, listed, "Müller März हिन्दी")
    expect(dashboard.get_by_role("alert")).to_contain_text("keeps its original options")
    dashboard.get_by_role("link", name="Open it").click()
    expect(dashboard.locator(".tile.broken strong")).to_have_text("1")
    go(dashboard, "#/jobs/100%")
    expect(dashboard.get_by_role("heading", name="No such job")).to_be_visible()


def test_either_of_two_columns_with_one_heading_can_be_picked(dashboard, site):
    host = site()
    table = f"URL,Owner,URL\n{host.url('/left')},Sales,{host.url('/right')}\n"
    dashboard.get_by_label("Upload a file").check()
    dashboard.get_by_label("Drop a spreadsheet").set_input_files(
        {"name": "twins.csv", "mimeType": "text/csv", "buffer": table.encode()}
    )
    dashboard.get_by_label("URL (C)", exact=True).check()
    click(dashboard, "Start checking")
    expect(dashboard.locator(".findings tbody tr")).to_contain_text([host.url("/right")])


def test_what_others_accept_is_shown_and_back_closes_the_dialog(dashboard, api, site):
    walled = site({"/": status(401)}).url()
    api.post("/schedules", json={"name": "Übersicht", "cron": "0 3 1 1 *", "urls": [walled]})
    job = finished(api, api.post("/schedules/Übersicht/run").json()["id"])["id"]
    go(dashboard, f"#/jobs/{job}")
    expect(dashboard.get_by_role("button", name="Accept…")).to_be_visible()
    # A blocked link does not fail, so accepting it changes none of the job's counts.
    api.post("/schedules/Übersicht/accepted", json={"job": job, "urls": [walled]})
    click(dashboard, "1 accepted")
    click(dashboard, "Withdraw")
    dashboard.locator(".tile.blocked").click()
    click(dashboard, "Accept…")
    dashboard.go_back()
    expect(dashboard.get_by_role("heading", name="Check links")).to_be_visible()
    assert dashboard.get_by_role("dialog").count() == 0
    api.delete("/schedules/Übersicht")


def test_a_crawl_names_what_grows_and_ends_with_its_groups_and_the_chosen_format(dashboard, api, site):
    gate = threading.Event()
    items = [f"/shop/item/{n}" for n in range(120)]
    routes = {path: lambda request: gate.wait(60) and Answer("", type="text/plain") for path in items}
    routes |= {f"/{name}/": page(name, a("print.pdf", "&lt;b>Print&lt;/b>")) for name in "abc"}
    host = site(routes | {"/": html(links("/a/", "/b/", "/c/", *items))})
    api.post(
        "/schedules", json={"name": "shop", "cron": "0 3 1 1 *", "sites": [host.url()], "options": {"host_rate": 0}}
    )
    job = api.post("/schedules/shop/run").json()["id"]
    try:
        go(dashboard, f"#/jobs/{job}")
        expect(dashboard.locator(".progress")).to_contain_text(f"{host.port}/shop/item/*")
        dashboard.get_by_label("Report format").select_option("csv")
    finally:
        gate.set()
    dashboard.get_by_text("And 2 more with the same cause: “<b>Print</b>” links").click()
    expect(dashboard.locator(".findings tbody tr")).to_have_count(1)
    expect(dashboard.locator(".findings tbody li")).to_have_count(2)
    expect(dashboard.locator(".masthead .badge")).to_have_text("done")
    assert dashboard.get_by_label("Report format").input_value() == "csv"
    dashboard.get_by_role("button", name="Accept…").first.click()
    dashboard.get_by_role("dialog").get_by_label("And 2 more").check()
    click(dashboard, "Accept")
    expect(dashboard.get_by_role("button", name="3 accepted", exact=True)).to_be_visible()
    api.delete("/schedules/shop")
