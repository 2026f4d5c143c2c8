"""The server counts, filters, searches and sorts a job's results, and reads no more of the store than it needs."""

import random
from contextlib import closing
from itertools import product

import pytest
from playwright.sync_api import expect

from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import RunError
from linkcheck.core.model.findings import Finding, Notice, Referrer
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.intake import baselines
from linkcheck.server.findings import index
from linkcheck.server.findings.models import Selection
from linkcheck.server.findings.routes import job_findings, job_overview
from linkcheck.server.metrics import FleetCollector
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store import attachments, jobs, results, scratch
from linkcheck.store.connection import Store
from linkcheck.store.messages import NewUrl, to_json
from tests.server.test_api import api  # noqa: F401
from tests.server.test_dashboard import click, dashboard  # noqa: F401
from tests.store.test_compaction import finished_job

# ruff: noqa: F811

REASONS = ("ok", "not_found", "gone", "timeout", "forbidden", "internal_error", "former_page")
HOSTS = ("a.test", "b.test:8080", "xn--bcher-kva.test", "me:s3cret@a.test")
# The report's entries for each selection, in the form of `brief`.
IN_THE_REPORT = """(selections) => {
  const read = (id) => JSON.parse(document.getElementById(id).textContent);
  const { job, meanings, changes } = read("about");
  const rows = [...read("rows"), ...changes.removed.map(removedRow)];
  const findings = new ReportFindings(document.createElement("div"), meanings, rows, changes.new_pages);
  const brief = ({ row, url, size, places, findings, accepted }) => row
    ? [row.url, size, row.new_pages ?? 0, places.count, places.pages, places.is_narrowed]
    : [url, size, findings, accepted];
  const found = [];
  findings.paint = (selection, page, { total }, entriesFrom) => found.push(entriesFrom(0, total).map(brief));
  for (const selection of selections) Object.assign(findings, { selection: () => selection }).draw(0);
  return [overviewOf(job, rows), found];
}"""


def brief(entry):
    if "row" not in entry:
        return [entry[name] for name in ("url", "size", "findings", "accepted")]
    row, places = entry["row"], entry["places"]
    return [row["url"], entry["size"], row.get("new_pages", 0), *map(places.get, ("count", "pages", "is_narrowed"))]


def varied_job(store, name, numbers, baseline=None):
    draw, links, referrers = random.Random(name), [], {}
    for number in numbers:
        url = f"https://{HOSTS[number % 4]}/{number}/{('print.pdf', '%C3%9Cber', number)[number % 3]}"
        codes = draw.sample(["flaky", "moved", "content_changed"], draw.choice([0, 0, 1]))
        warnings = tuple(Notice(code, f"It is {code}.") for code in codes)
        links.append(NewUrl.decided(url, Finding(draw.choice(REASONS), draw.choice(["A", "b"]), warnings=warnings)))
        pages = draw.sample(range(6), draw.randrange(4) if number % 10 else 0)
        referrers[url] = (len(pages), [Referrer(f"https://site.test/page{each}", "Café", "a", 1) for each in pages])
    job = jobs.create(store, name, JobSpec(sources=[name]))[0]
    job.add(links)
    job.write("referrers", [(url, to_json(places)) for url, places in referrers.items()])
    accepted = [AcceptedLink(url, "", "Ticket") for url in list(referrers)[::12]]
    attachments.write(job, attachments.ACCEPTED, to_json(accepted).encode())
    job.start(baselines.adopt(job, baseline))
    return job


@pytest.fixture
def fleet_store(fleet):
    with closing(Store(fleet.url)) as store:
        yield store


@pytest.fixture
def local(store):
    """A server's backend in this process, so that its work can be counted."""
    with closing(LocalBackend(Options(redis=store.url))) as backend:
        yield backend


def test_the_server_selects_what_the_report_does(fleet_store, api, page):
    varied_job(fleet_store, "after", range(40, 200), varied_job(fleet_store, "before", range(160)))
    usual = {"show": "all", "reason": "", "search": "", "by": "cause", "sort": "url", "reverse": False}
    overview = api.get("/jobs/after/overview").json()
    words = ("über", "%c3%9c page2", "cafe\u0301 PAGE3", "host:bücher.test", "bücher.test/4", "ticket", "s3cret", "'%_")
    changes = [
        *({"show": show} for show in overview["matching"] if show != "news"),
        *({"search": search, "by": by} for search, by in product(words, ("cause", "page"))),
        *({"sort": sort, "reverse": True, "show": "broken"} for sort in ("worst", "url", "evidence", "pages")),
        *({"by": "page", "show": "problems", "reason": "gone"}, {"sort": "worst", "show": "problems"}),
    ]
    selections = [usual | each for each in changes]
    page.set_content(api.get("/jobs/after/report", params={"format": "html"}).text)
    of_report, expected = page.evaluate(IN_THE_REPORT, selections)
    for selection, entries in zip(selections, expected, strict=True):
        answer = api.get("/jobs/after/findings", params=selection | {"limit": 1000})
        assert [*map(brief, answer.json()["entries"])] == entries, selection
        assert "s3cret" not in answer.text
    for name in ("matching", "open"):
        assert of_report.pop(name).items() < overview[name].items()
    assert all(overview[name] == of_report[name] for name in ("reasons", "has_places", "causes", "hosts"))
    assert all(overview["matching"].values()) and max(entry[1] for entry in expected[0]) > 1
    diff = api.get("/jobs/after/diff").json()
    assert all(overview["changes"][kind] == len(diff[kind]) for kind in ("newly_broken", "still_broken", "fixed"))
    assert any(not change["after"] for change in diff["fixed"])
    assert "show: it must be one of" in api.get("/jobs/after/findings?show=nothing").text


def test_the_tab_holds_a_few_pages_and_reaches_every_row(fleet_store, dashboard, server):
    job, listed = finished_job(fleet_store, "large", 1100)
    job.write("referrers", [(url, "[0,[]]") for url in listed[:90]])
    places = [Referrer(f"https://site.test/{number}") for number in range(130)]
    job.write("referrers", [(max(listed), to_json((130, places)))])
    sizes = []
    dashboard.on("response", lambda response: "/findings" in response.url and sizes.append(response))
    dashboard.goto(f"{server}/#/jobs/large")
    dashboard.get_by_label("Show").select_option("all")
    click(dashboard, "Link")
    rows = dashboard.locator(".findings tbody tr")
    expect(rows.first).to_contain_text(min(listed))
    for _ in range(4):
        click(dashboard, "Next")
    expect(dashboard.get_by_role("status")).to_have_text("201–250 of 1,100 links")
    expect(rows.first).to_contain_text(sorted(listed)[200])
    click(dashboard, "Link")
    rows.first.get_by_text("130 pages").click()
    expect(rows.first.locator("li").last).to_contain_text("and 30 more")
    dashboard.emulate_media(media="print")
    expect(dashboard.get_by_text("200 links, of 1,100 in all")).to_be_visible()
    assert max(len(response.json()["entries"]) for response in sizes) == 200
    job.delete()


def test_each_result_is_read_once_and_the_problems_first(store, local, monkeypatch):
    job, listed = finished_job(store, size=1000)
    job.write("referrers", [(url, "[0,[]]") for url in listed[:90]])
    read, for_urls, broken = [], results.for_urls, job.status().counts["broken"]
    monkeypatch.setattr(
        results, "for_urls", lambda job, urls, *a, **k: read.extend(urls) or for_urls(job, urls, *a, **k)
    )
    monkeypatch.setattr(index, "_BATCH", 20)
    first = job_overview(local, "job")
    assert (first.matching["broken"], first.unread) == (broken, 1000 - len(read)) and first.unread
    assert [job_overview(local, "job").unread > 0 for _ in range(3)] == [True, False, False]
    assert sorted(read) == sorted(listed)
    found = job_findings(local, "job", Selection(show="all", offset=998))
    assert (found.total, len(found.entries), len(read)) == (1000, 2, 1002)


def test_a_running_job_is_read_on_from_where_it_was(store, local):
    job = jobs.create(store, "job", JobSpec())[0]
    for count, reason in enumerate(("ok", "gone", "ok", "timeout"), 1):
        job.add([NewUrl.decided(f"https://a.test/{count}", Finding(reason))])
        matching = job_overview(local, "job").matching
        assert (matching["all"], matching["failing"]) == (count, count // 2)


def test_a_list_that_its_review_finds_blind_has_fixed_nothing(store, local):
    before, after = (jobs.create(store, name, JobSpec())[0] for name in ("before", "after"))
    for job, baseline in ((before, None), (after, before)):
        job.add([NewUrl.decided(f"https://a.test/{job.name}", Finding("gone"))])
        job.start(baselines.adopt(job, baseline))
    assert job_overview(local, "after").changes.fixed == 1
    after.set_fields(incomplete=1, is_blind=1)
    assert job_overview(local, "after").changes.fixed == len(local.diff(None, "after").fixed) == 0


def test_the_longest_search_is_answered(store, local):
    varied_job(store, "job", range(20))
    short, long = (job_findings(local, "job", Selection(search="é " * words)) for words in (1, 500))
    assert short.total and long == short


def test_a_full_disk_is_named_and_spoils_no_later_answer(store, local, monkeypatch):
    finished_job(store, size=300)
    with monkeypatch.context() as patch:
        patch.setattr(
            scratch, "database", lambda schema, usual=scratch.database: usual(f"{schema} PRAGMA max_page_count=6")
        )
        with pytest.raises(RunError, match="TMPDIR: database or disk is full"):
            job_overview(local, "job")
    assert job_overview(local, "job").matching["all"] == 300


def test_a_search_and_the_metrics_read_no_whole_status_of_other_jobs(store, local, monkeypatch):
    for number in range(12):
        job = jobs.create(store, f"job{number}", JobSpec(sources=[f"List-{number}.csv"]))[0]
        job.add([NewUrl.decided("https://a.test/", Finding("gone"))])
        job.start()
    asked, status = [], jobs.Job.status
    monkeypatch.setattr(jobs.Job, "status", lambda job, *more: asked.append(job.name) or status(job, *more))
    found, total = local.job_page(1, 1, "list-1", None)
    assert ([each.id for each in found], total, local.unfinished_jobs()) == (["job10"], 3, [])
    samples = [sample for family in FleetCollector(local).collect() for sample in family.samples if sample.value]
    assert [(each.labels, each.value) for each in samples] == [({"state": "done"}, 12), ({"verdict": "broken"}, 12)]
    assert asked == ["job10"]
