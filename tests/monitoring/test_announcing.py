"""Who is told what, and when."""

import threading
from dataclasses import replace
from pathlib import Path

import pytest

from linkcheck import UsageError
from linkcheck.core.model.announcements import Watch
from linkcheck.core.model.findings import Finding, Notice
from linkcheck.core.model.history import DAY
from linkcheck.core.model.results import result_from_finding
from linkcheck.core.options.declarations import Options
from linkcheck.jobs.assessment import accepting
from linkcheck.monitoring.announcing import rules
from linkcheck.monitoring.schedules import firing, managing
from linkcheck.store import schedules
from tests.inputs.test_files import xlsx
from tests.support.mail import text_of
from tests.support.processes import until
from tests.support.sites import Answer, html, in_turn, links, status

NOW = 1_800_000_000
FLAKY = [Notice("flaky", "")]


def found(reason):
    return reason and result_from_finding("https://a.test/", Finding(reason, checked_at=NOW))


@pytest.mark.parametrize(
    ("reason", "runs", "look", "more", "is_told"),
    [
        ("not_found", 1, "not_found", {}, True),
        ("not_found", 1, "ok", {}, False),
        ("not_found", 1, "network_down", {}, False),
        ("not_found", 1, "timeout", {}, False),
        ("not_found", 1, None, {}, False),
        ("not_found", 1, None, {"confirm_after": 0}, True),
        ("not_found", 2, None, {}, True),
        ("not_found", 2, None, {"confirm_after": "30d"}, False),
        ("not_found", 2, "ok", {}, False),
        ("not_found", 3, "ok", {}, True),
        ("never_written", 1, None, {}, True),
        ("timeout", 1, "timeout", {}, False),
        ("timeout", 1, "not_found", {}, True),
        ("timeout", 2, "timeout", {}, True),
        ("timeout", 5, "ok", {}, False),
        ("timeout", 2, "timeout", {"unreachable_grace": "10d"}, False),
        ("timeout", 3, "timeout", {"unreachable_grace": "10d"}, True),
        ("timeout", 1, "timeout", {"unreachable_grace": "30m"}, True),
    ],
)
def test_when_a_weekly_failure_is_announced(reason, runs, look, more, is_told):
    watch = Watch(runs, since=NOW - (runs - 1) * 7 * DAY - 3600)
    assert bool(rules.confirmed(watch, found(reason), found(look), Options().updated(more), NOW)) == is_told


@pytest.mark.parametrize(
    ("told_days_ago", "runs", "is_due"), [(14, 1, False), (14, 2, False), (14, 3, True), (99, 1, True)]
)
def test_a_flaky_link_is_announced_again_only_when_it_stays_down(told_days_ago, runs, is_due):
    watch = Watch(runs, NOW, last_told=NOW - told_days_ago * DAY)
    assert rules.is_due(watch, replace(found("not_found"), warnings=FLAKY), Options(), NOW) == is_due


def test_a_message_has_what_an_editor_needs_and_comes_once(agency, site):
    page = '<h1 id="glazes">Glazes</h1>\n<a href="#glazez">Our <b>glazes</b> &lt;img src=x&gt;</a>'
    host = site(
        {"/": html(links("/reading", "/blip")), "/reading": html(page), "/blip": in_turn(status(404), Answer())}
    )
    agency.add(sites=host.url(), title="Pottery")
    (mail,) = agency.week()
    assert (mail["To"], mail["Subject"]) == ("editor@client.test", "Pottery: 1 link to mend")
    wanted = (
        host.url("/reading#glazez"),
        "The page has no such anchor",
        f"by the river, {host.url('/reading')}",
    )
    assert [part for part in (*wanted, "“Our glazes <img src=x>”", "Try instead") if part not in text_of(mail)] == []
    assert "&lt;img src=x&gt;" in text_of(mail, "html") and "/blip" not in text_of(mail)
    assert "Pottery" in next(mail.iter_attachments()).get_content()
    until(lambda: not any(f"second look at {agency.job}" in job.sources for job in agency.client.jobs()))
    assert agency.week() == []


def test_a_link_that_keeps_coming_back_falls_silent(agency, site):
    host = site()
    agency.add(urls=[host.url()], confirm_after=0)
    told = []
    for works in (False, True) * 3 + (False,) * 3:
        host.routes["/"] = Answer() if works else status(404)
        told.append(len(agency.week()))
    assert told == [1, 0, 1, 0, 0, 0, 0, 0, 1]


def test_findings_go_to_the_owners_of_their_pages(agency, site):
    host = site({"/": html(links("/blog/a", "/shop", "/gone")), "/blog/a": html(links("/old")), "/shop": html()})
    agency.add(sites=host.url(), owner=["/blog/ writer@client.test", "/shop mailto:sales@client.test"])
    told = {mail["To"]: text_of(mail) for mail in agency.week()}
    assert {to: ("/old" in text, "/gone" in text) for to, text in told.items()} == {
        "writer@client.test": (True, False),
        "editor@client.test": (False, True),
    }
    host.routes["/shop"] = html(links("/old"))
    (mail,) = agency.week()
    assert mail["To"] == "sales@client.test" and "/blog/a" not in text_of(mail)


def test_a_tables_finding_names_its_row_and_goes_by_its_cells(agency, site):
    host = site({"/": Answer()})
    rows = [
        ["Team", "Link"],
        ["Sales", host.url()],
        ["Sales", host.url("/a")],
        ["Legal", f"http://me:s3cret@{host.name}:{host.port}/b"],
    ]
    Path("links.xlsx").write_bytes(xlsx(Partners=rows))
    agency.add(files="links.xlsx", owner="^Legal$ law@client.test")
    told = {mail["To"]: text_of(mail) for mail in agency.week()}
    assert "“Sales” on links.xlsx, Partners (row 3)" in told["editor@client.test"]
    assert "(row 4)" in told["law@client.test"] and "s3cret" not in "".join(map(str, agency.inbox)) + repr(told)


def test_an_accepted_link_is_announced_only_when_that_ends(agency, site):
    url = site().url("/gone")
    agency.add(urls=[url], notify=())
    assert agency.week() == []
    entries = accepting.entries(agency.client.results(agency.job), [], "Known", "2999-01-01", [])
    managing.change_accepted(agency.store, agency.name, entries)
    agency.edit(notify="editor@client.test", cron="0 4 2 1 *")
    assert agency.week() == []
    (result,) = agency.client.results(agency.job)
    assert (result.change, result.accepted, result.accepted_until) == ("still", "Known", "2999-01-01")
    managing.change_accepted(agency.store, agency.name, [], [url])
    assert len(agency.week()) == 1


def test_the_next_run_confirms_where_no_second_look_was_made(agency, site):
    host = site()
    agency.add(urls=[host.url("/a")], confirm_after="1h")
    agency.client.wait(agency.client.run_schedule(agency.name))
    assert agency.waiting() == agency.inbox == []
    agency.edit(confirm_after=0.001)
    agency.client.wait(agency.client.run_schedule(agency.name))
    for uid in agency.store.redis.zrange("linkcheck:reviews", 0, -1):  # the hour is over
        agency.store.redis.zadd("linkcheck:reviews", {uid: 0}, xx=True)
    agency.week()
    assert (len(agency.inbox), host.paths) == (1, ["/a"] * 3)


@pytest.mark.parametrize("outage", [status(503), html("<h1>Back soon</h1>")], ids=["down", "holding page"])
def test_a_site_that_can_not_be_seen_is_said_once_and_nothing_is_announced_anew(agency, site, outage):
    home = html(links("/gone"))
    host = site({"/": in_turn(home, outage, home)})
    agency.add(sites=host.url())
    assert len(agency.week()) == 1
    assert agency.week() == [] and len(agency.described().runs) == 3  # the outage had passed by the second look
    host.routes["/"] = outage
    (mail,) = agency.week()
    assert "could not all be checked" in mail["Subject"] and "could not see the site" in text_of(mail)
    assert agency.week() == [] and agency.described().troubles
    assert agency.client.diff(None, agency.job).fixed == []
    host.routes["/"] = home
    assert agency.week() == [] and not agency.described().troubles
    assert agency.client.diff(None, agency.job).counts == {"newly_broken": 0, "fixed": 0, "still_broken": 1}


def test_a_schedule_that_can_not_start_says_so_and_holds_up_no_other(agency, site, store):
    agency.add(urls=[site().url()])
    spoilt = schedules.find(agency.store, agency.name)
    spoilt.options["of_a_later_release"] = 1
    schedules.update(agency.store, spoilt)
    for _ in range(2):
        with pytest.raises(UsageError):
            agency.week()
    (mail,) = agency.inbox
    assert "could not start: unknown option 'of_a_later_release'" in text_of(mail)

    for due, stored in enumerate([spoilt, replace_name(spoilt, "sound")], 1):
        schedules.replace_contents(store, stored, schedules.packed_input(agency.store, agency.name), due)
    firing.fire_due(store)
    assert (len(schedules.runs(store, "sound")), schedules.due_names(store)) == (1, [])


def replace_name(stored, name):
    return type(stored)(name, stored.cron, stored.timezone, stored.sources, [], {}, False)


def test_a_job_without_a_schedule_announces_what_is_new_at_once(agency, site):
    url = site().url("/gone")
    for _ in range(2):
        agency.client.check_urls([url], notify="ci@client.test")
    (mail,) = agency.inbox
    assert f"1. {url}" in text_of(mail)


def test_a_site_that_has_shrunk_stays_in_trouble_until_somebody_changes_the_schedule(agency, site):
    host = site({"/": html(links(*(f"/{number}" for number in range(25))))}, missing=Answer())
    agency.add(sites=host.url(), confirm_after=0)
    agency.week()
    host.routes["/"] = html(links("/1"))
    assert [len(agency.week()) for _ in range(5)] == [1, 0, 0, 0, 0]
    assert "It found 2 links, where there were 26 before" in agency.described().troubles[0]
    agency.edit(depth=5)
    assert agency.week() == [] and not agency.described().troubles


def test_a_run_that_is_resumed_late_changes_nothing_that_a_later_one_has_found(agency, site):
    gate = threading.Event()
    host, slow = site({"/x": Answer()}), site(missing=in_turn(lambda request: gate.wait() and Answer(), Answer()))
    agency.add(urls=[host.url("/x"), slow.url()], confirm_after=0)
    first = agency.client.run_schedule(agency.name)
    until(lambda: agency.client.status(first).finished and slow.requests)
    agency.client.cancel(first)
    gate.set()
    del host.routes["/x"]
    assert len(agency.week()) == 1
    agency.client.resume(first)
    agency.client.wait(first)
    assert agency.week() == []
