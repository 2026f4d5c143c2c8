import threading
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.inputs.test_files import xlsx
from tests.support.gone_pages import audited
from tests.support.sites import Answer, in_turn, status


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


@pytest.fixture
def dashboard(page, server):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{server}/#/jobs")
    sign_in(page, "the-api-key")
    expect(page.get_by_text("live worker")).to_be_visible()
    return page


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_wrong_key_is_refused(page, server):
    page.goto(server)
    sign_in(page, "guess")
    expect(page.get_by_role("alert")).to_have_text("That key is wrong.")


def test_paste_watch_browse_and_delete(dashboard, site):
    release = threading.Event()
    host = site({"/gone": status(404)}, missing=in_turn(status(429), lambda request: release.wait(60) and Answer()))
    dashboard.get_by_label("URLs, one a line").fill("nothing to check")
    click(dashboard, "Start checking")
    expect(dashboard.get_by_role("alert")).to_contain_text("there is no URL in it")
    dashboard.get_by_label("URLs, one a line").fill("\n".join([*host.urls(8), host.url("/gone")]))
    click(dashboard, "Start checking")
    expect(dashboard.locator(".progress tbody")).to_contain_text("throttled")
    expect(dashboard.locator(".progress tbody")).to_contain_text("Status 429")
    release.set()
    expect(dashboard.locator(".masthead .badge")).to_have_text("done")
    expect(dashboard.locator(".findings tbody tr")).to_contain_text([host.url("/gone")])
    click(dashboard, "Delete")
    expect(dashboard.get_by_role("heading", name="Check links")).to_be_visible()


def test_drop_a_spreadsheet_and_download_it_back(dashboard, site):
    data = xlsx(Links=[["Owner", "Page", "Image"], ["Sales", *site().urls(2)]])
    dropped = dashboard.evaluate_handle(
        "(bytes) => { const d = new DataTransfer();"
        "d.items.add(new File([new Uint8Array(bytes)], 'q3.xlsx')); return d; }",
        list(data),
    )
    dashboard.dispatch_event("form", "drop", {"dataTransfer": dropped})
    dashboard.get_by_label("Image", exact=True).check()
    click(dashboard, "Start checking")
    expect(dashboard.locator(".tile.broken strong")).to_have_text("1")
    dashboard.get_by_label("Report format").select_option("xlsx")
    with dashboard.expect_download() as download:
        click(dashboard, "Download report")
    download.value.save_as(Path("out.xlsx").resolve())
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx")["Links"][2]][:4:3] == ["Sales", "broken"]


def test_a_job_that_was_shut_out_is_not_shown_as_clean(dashboard, site):
    dashboard.locator("textarea").first.fill(site({"/": Answer(status=401)}).url())
    click(dashboard, "Start checking")
    expect(dashboard.locator(".tile.blocked strong")).to_have_text("1")
    job = dashboard.url.rpartition("/")[2]
    dashboard.get_by_role("link", name="Jobs", exact=True).click()
    expect(dashboard.locator("tr", has=dashboard.locator(f"a[href$='{job}']"))).to_contain_text("0, incomplete")


def test_an_audit_with_gone_pages_offers_their_redirects(dashboard, server, fleet):
    job = audited(fleet, sure={"/old": "/new"})
    dashboard.goto(f"{server}/#/jobs/{job.name}")
    with dashboard.expect_download() as download:
        click(dashboard, "nginx")
    assert download.value.suggested_filename == f"{job.name}-redirects.nginx.conf"
    assert 'return 301 "/new"' in Path(download.value.path()).read_text()
