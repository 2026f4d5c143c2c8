"""Changing schedules in place, their file, and lists that are read anew."""

import tomllib
from pathlib import Path

import pytest

from linkcheck import Client, UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.inputs.reading import PLAINLY
from linkcheck.jobs.assessment import accepting
from linkcheck.jobs.intake import submitting
from linkcheck.monitoring.schedules import lists, managing, schedule_file
from linkcheck.monitoring.schedules import settings as schedule_settings
from linkcheck.store import schedules
from linkcheck.store.backups import backup, backup_file, restore
from tests.monitoring.conftest import NEVER
from tests.store.test_vault import files_with
from tests.support.mail import text_of
from tests.support.sites import Answer, html, links, status

SITE = '[schedules.a]\nsite = "https://a.test/"\ncron = "@weekly"\n'
RICH = """[schedules."Müller.de"]
site = "https://me:s3cret@a.test/"
cron = "0 3 * * 1"
timezone = "Europe/Berlin "
cookie = "session=${SESSION}"
notify = ["editor@a.test", "json://chat.test/s3cret"]
owner = ["/my blog/ json://chat.test/s3cret2"]
webhook = "https://hooks.test/s3cret"
proxies = ["me:s3cret@proxy.test:8080"]
confirm-after = "90m"
hosts."b.test" = { rate = 2, headers = { X-Token = "s3cret" } }
known_sites = [{ hosts = ["c.test"], fragments = false }]

[schedules.sheet]
files = "lists/links.csv"
column = "Link"
reread = true
cron = "@midnight"
paused = true
"""


@pytest.fixture
def apply(store):
    def applied(text, prune=False, dry_run=False):
        Path("schedules.toml").write_text(text)
        steps = schedule_file.apply(store, Path("schedules.toml"), Options(), prune, dry_run)
        return {step.name: [step.action, *step.lines] for step in steps}

    return applied


def test_an_export_hides_secrets_and_applies_without_change(store, apply, monkeypatch):
    monkeypatch.setenv("SESSION", "s3cret")
    Path("lists").mkdir()
    Path("lists/links.csv").write_text("Home,Link\nhttps://a.test/,https://b.test/\n")
    assert [lines[0] for lines in apply(RICH).values()] == ["added"] * 2
    before, exported = schedule_settings.load(store, "Müller.de").options, schedule_file.export(store, [])
    assert "s3cret" not in exported and tomllib.loads(exported)["schedules"]["Müller.de"]["confirm_after"] == "90m"
    for text in (RICH, exported, exported):
        assert apply(text) == {"Müller.de": ["unchanged"], "sheet": ["unchanged"]}
    assert schedule_settings.load(store, "Müller.de").options == before
    assert schedules.due_time(store, "sheet") is None
    with pytest.raises(UsageError, match="is no secret that this schedule has there"):
        apply(exported.replace('"b.test"', '"elsewhere.test"'))


def test_apply_shows_its_changes_and_removes_only_what_it_is_asked_to(store, own_redis, apply):
    apply(SITE + 'exclude = ["/old/"]\n' + SITE.replace(".a]", ".b]"))
    Client(own_redis.url).edit_schedule("a", depth=2)
    changed = SITE.replace("@weekly", "@daily")
    lines = ['cron: "@weekly" -> "@daily"', 'exclude: ["/old/"] -> not set', "not in the file, and kept: depth"]
    for is_dry in (True, False):
        assert apply(changed, dry_run=is_dry) == {"a": ["changed", *lines], "b": ["kept"]}
    assert apply(changed, prune=True) == {"a": ["changed", "depth: 2 -> not set"], "b": ["removed"]}
    assert [each.name for each in schedules.every(store)] == ["a"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (SITE + "notfiy = []", "schedule a: unknown option 'notfiy'; did you mean 'notify'"),
        (SITE.replace("site", "sites"), "did you mean 'site'"),
        (SITE + 'smtp = "smtp://a.test"', "belongs to a machine"),
        (SITE + 'notify = "editor"', "notify: 'editor' is not one mail address"),
        (SITE + 'timezone = "Berlin"', "is not a time zone"),
        (SITE + 'files = "gone.csv"', "give one of site, files and urls"),
        (SITE + 'paused = "yes"', "paused: expected `bool`"),
        (SITE.replace('cron = "@weekly"', ""), "cron: say when"),
        ('[schedules.a]\ncron = "@weekly"', "give a site"),
        ('[schedules.a]\ncron = "@weekly"\nfiles = "gone.csv"', "can't read gone.csv"),
        (SITE.replace("schedules", "schedule"), "has the key 'schedule'"),
        (SITE.replace(".a]", ".a.de]"), r'needs quotes, as in \[schedules."a.de"'),
        (SITE + SITE, "not valid TOML"),
    ],
)
def test_a_wrong_file_changes_nothing(store, apply, text, says):
    with pytest.raises(UsageError, match=says):
        apply(SITE.replace(".a]", ".sound]") + text)
    assert schedules.every(store) == []


def test_the_commands_change_a_schedule_in_place(run):
    def schedule(*words):
        done = run("schedule", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    Path("links.csv").write_text("Link\nhttps://a.test/\n")
    with Client() as client:  # keeps the embedded server running
        client.jobs()
        schedule("add", "a", "links.csv", "--cron", NEVER, "--cookie", "s=s3cret", "--depth", "1")
        assert 'cookie: ["hidden-' in schedule("edit", "a", "--unset", "cookie")
        due = client.schedules()[0].next_run_at
        Path("links.csv").write_text("Link\nhttps://a.test/new\n")
        changed = schedule("edit", "a", "--reread", "--unset", "depth", "--notify", "json://chat.test/s3cret")
        assert "depth: 1 -> not set" in changed and "1 added and 1 removed" in changed
        assert client.schedules()[0].next_run_at == due
        schedule("pause", "a")
        shown = schedule("show", "a")
        assert "is paused" in shown and "s3cret" not in changed + shown
        assert due in schedule("resume", "a")
        assert run("schedule", "edit", "a", "--cron", "Monday", "--depth", "5").returncode == 2
        assert "depth" not in client.schedule_settings("a")
    assert files_with(b"s3cret") == []


def test_a_list_is_read_anew_and_its_last_copy_stands_in(agency, site):
    host = site(missing=Answer())
    sheet = site({"/links.csv?token=s3cret": Answer(f"Link\n{host.url('/a')}", type="text/csv")})
    agency.add(files=f"http://{sheet.address}:{sheet.port}/links.csv?token=s3cret")
    sheet.routes["/links.csv?token=s3cret"] = Answer(f"Link\n{host.url('/b')}", type="text/csv")
    assert agency.week() == []
    sheet.routes["/links.csv?token=s3cret"] = Answer(
        html(f'<a href="{host.url("/sign-in")}">Sign in</a>'), type="text/csv"
    )
    (mail,) = agency.week()
    assert "its last copy was checked" in text_of(mail) and "it is a web page" in text_of(mail)
    assert agency.week() == [] and host.paths == ["/b"] * 3
    assert "s3cret" not in repr([text_of(mail), agency.described(), agency.client.schedule_settings(agency.name)])


def test_a_list_on_the_web_can_not_lead_into_a_private_network(site):
    sheet = site(missing=Answer("http://127.0.0.1/", type="text/plain"))
    url = f"http://{sheet.address}:{sheet.port}/links.txt"
    with pytest.raises(UsageError, match="its address is private"):
        lists.read([url], PLAINLY, Options(), public_only=True)
    listed = lists.read([url], PLAINLY, Options())
    assert not submitting.spec_of(listed, Options()).public_only  # it is on an intranet itself
    listed.is_from_the_web = True
    assert submitting.spec_of(listed, Options()).public_only


def accept_all(agency):
    entries = accepting.entries(agency.client.results(agency.job), [], "Known", None, [])
    managing.change_accepted(agency.store, agency.name, entries)


def test_a_removed_schedules_runs_keep_their_acceptances_and_a_namesake_starts_afresh(agency, site):
    url = site().url()
    agency.add(urls=[url], confirm_after=0)
    agency.week()
    accept_all(agency)
    old = agency.job
    agency.client.remove_schedule(agency.name)
    agency.add(urls=[url], confirm_after=0)
    assert (agency.client.status(old).schedule, agency.client.results(old)[0].accepted) == (None, "Known")
    assert agency.client.history(url, schedule=agency.name) == []
    assert len(agency.week()) == 1 and agency.client.status(agency.job).baseline is None


def test_a_restored_schedule_knows_what_it_has_announced(agency, site, inbox):
    host = site({"/b": Answer()})
    agency.add(urls=[host.url("/a@x"), host.url("/b")], confirm_after=0)
    agency.week()
    backup.write(agency.store, "one.backup", agency.name)
    host.routes["/b"] = status(404)
    with Client(**inbox.options) as embedded:
        with embedded._backend.opened() as store, backup_file.reading("one.backup") as file:
            restore.restore(store, file)
        embedded.wait(embedded.run_schedule(agency.name))
        assert [each.checks for each in embedded.history(host.url("/a@x"), schedule=agency.name)] == [2]
    assert [(f"1. {host.url('/a@x')}" in text_of(mail), "/b" in text_of(mail)) for mail in inbox] == [
        (True, False),
        (False, True),
    ]


def test_a_report_has_the_title_and_logo_of_its_run(agency, run, fleet):
    Path("logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    agency.add(urls=["x"], title="Pottery", logo="logo.svg")
    Path("logo.svg").unlink()
    agency.week()
    for flags, title in (([], "Pottery"), (["--title", "Other"], "Other")):
        page = run("report", agency.job, "--format", "html", "--redis", fleet.url, *flags).stdout
        assert f"<h1>{title}</h1>" in page and "data:image/svg+xml" in page


def test_a_change_keeps_the_baseline_replaces_a_login_and_sends_it_nowhere_else(agency, site):
    host = site({"/": html(links("/gone"))})
    agency.add(sites=host.url(), cookie="old=1", notify=())
    agency.week()
    agency.edit(cookie="new=2", depth=3)
    agency.edit(hosts={"other.test": {"rate": 1}})
    with pytest.raises(UsageError, match="its cookie is for the site that it checked so far"):
        agency.edit(sites="https://other.test/")
    agency.week()
    assert host.requests[-1].headers["cookie"] == "new=2"
    assert agency.client.results(agency.job)[host.url("/gone")].change == "still"


def test_a_placeholder_stands_only_for_a_whole_value(store, own_redis):
    client = Client(own_redis.url)
    client.add_schedule("a", ["x"], cron=NEVER, webhook="https://hooks.test/s3cret")
    (placeholder,) = client.schedule_settings("a")["webhook"]
    client.edit_schedule("a", webhook=f"https://elsewhere.test/?{placeholder}")
    assert "s3cret" not in schedule_settings.load(store, "a").options.webhook[0]


def test_a_lists_url_is_encrypted_and_its_base_can_change(site):
    sheet, host = site(missing=Answer("Link\n/a", type="text/csv")), site(missing=Answer())
    with Client() as client:
        url = f"http://{sheet.address}:{sheet.port}/links.csv?token=s3cret"
        client.add_schedule("a", files=url, cron=NEVER, base_url="https://old.test/")
        client.edit_schedule("a", base_url=host.url())
        client.wait(client.run_schedule("a"))
    assert host.paths == ["/a"] and files_with(b"s3cret") == []


def test_a_schedule_reuses_no_result_of_another_job(agency, site):
    host = site({"/": Answer()})
    agency.client.check_urls([host.url()])
    agency.add(urls=[host.url()], cache="1h")
    agency.week()
    agency.week()
    assert host.paths == ["/"] * 2


def test_a_list_that_collapses_is_a_trouble_and_fixes_nothing(agency, site):
    host = site({"/0": status(404)}, missing=Answer())
    Path("links.txt").write_text("\n".join(host.urls(20)))
    agency.add(files="links.txt", reread=True, confirm_after=0)
    agency.week()
    Path("links.txt").write_text(host.url("/1"))
    (mail,) = agency.week()
    assert "It found 1 link, where there were 20" in text_of(mail) and not agency.client.diff(None, agency.job).fixed
    Path("links.txt").write_text("\n".join(host.urls(20)))
    assert agency.week() == []


def test_a_fault_on_an_excluded_page_never_counts_as_fixed(agency, site):
    host = site({"/": html(links("/wiki/a", "/b")), "/b": html(), "/wiki/a": html(links("/wiki/c"))})
    host.routes["/wiki/c"] = html(links("/gone"), "Another page")
    agency.add(sites=host.url(), notify=())
    agency.week()
    agency.edit(exclude="/wiki/")
    for _ in range(3):
        agency.week()
        assert agency.client.diff(None, agency.job).fixed == []


def test_cookies_that_are_no_login_are_no_trouble_but_a_lost_login_is(agency, site):
    pages = {state: html(f'<a href="/{state}">Sign {state}</a>') for state in ("in", "out")}
    host = site({"/": pages["in"]}, missing=Answer())
    agency.add(sites=host.url(), cookie="a=1", confirm_after=0)
    told = []
    for state in ("in", "in", "out", "in"):
        host.routes["/"] = pages[state]
        told.append(["cookies are stale" in text_of(mail) for mail in agency.week()])
    assert told == [[], [], [], [True]]
