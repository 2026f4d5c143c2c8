"""The `redirects` command, its map, and what no rule is written for."""

import csv
from pathlib import Path

import pytest

from linkcheck import UsageError
from linkcheck.reports.redirects import FILE_ENDINGS, writing
from tests.client.test_client import either  # noqa: F401
from tests.reports.test_redirect_rules import awkward_moves
from tests.support.gone_pages import SITE, audited
from tests.support.sites import Answer, redirect

# ruff: noqa: F811

COLUMNS = {"column": "old", "expect_column": "new", "expect_status_column": "status"}


def rules(job, format_name, unsure=False):
    return [line for line in writing.write(job, format_name, unsure).text.splitlines() if line[:1] not in ("", "#")]


def test_the_command_writes_the_sure_ones_and_names_the_rest(run, fleet):
    sure = {f"/{number}": "/new" for number in range(5)} | {"/#/route": "/new"}
    job = audited(fleet, sure, {"/perhaps": "/new"}, ["/deleted"])
    job.write("gone", [(f"{SITE}\x1b[2J\n", "")])
    done = run("redirects", job.name, "--redis", fleet.url)
    assert done.returncode == 0
    assert done.stdout.splitlines() == ["old,new,status", *(f"{SITE}{number},{SITE}new,301" for number in range(5))]
    assert done.stderr.replace(SITE, "/").splitlines() == [
        "9 pages are gone.",
        "5 with a sure successor:",
        *(f"  /{number} -> /new" for number in range(3)),
        "  and 2 more",
        "1 with an unsure successor, kept apart (--unsure writes these):",
        "  /perhaps -> /new",
        "2 with no known successor:",
        "  /%1B[2J%0A",
        "  /deleted",
        "1 left out of this format:",
        "  /#/route -> /new (sure): a server never sees what follows the #",
    ]


def test_the_command_says_when_nothing_is_gone(run, fleet):
    done = run("redirects", audited(fleet).name, "--format", "nginx", "-o", "rules.conf", "--redis", fleet.url)
    assert (done.returncode, done.stdout) == (0, "") and "first audit" in done.stderr
    assert "first audit" in Path("rules.conf").read_text()


def test_check_takes_the_map(client, fleet, site):
    host = site({"/a,b;c": redirect("/new?x=1,2", 301), "/new?x=1,2": Answer()})
    job = audited(fleet, {"/a,b;c": "/new?x=1,2", "/not-yet": "/new?x=1,2"}, {"/perhaps": "/"}, site=host.url())
    client.redirects(job.name, "map.csv")
    assert [result.reason for result in client.check_files("map.csv", **COLUMNS)] == ["redirected", "not_found"]


def test_no_cell_of_the_map_is_a_formula(fleet):
    moves = awkward_moves(seed=2, count=100) | {f"{SITE}a,=1+1": f"{SITE}b,@SUM(1)"}
    rows = list(csv.reader(rules(audited(fleet, moves), "csv")))
    assert {old: new for old, new, _ in rows[1:]} == moves


def test_a_client_writes_either_kind_and_counts_them(either, fleet):
    job = audited(fleet, {"/old": "/new"}, {"/perhaps": "/other"}, ["/deleted"])
    counts = either.redirects(job.name, "map.csv", unsure=True)
    assert counts == {"sure": 1, "unsure": 1, "no_successor": 1, "left_out": 0}
    assert Path("map.csv").read_text() == f"old,new,status\n{SITE}perhaps,{SITE}other,301\n"
    either.redirects(job.name, "_redirects", format="netlify")
    lines = Path("_redirects").read_text().splitlines()
    assert {"/old /new 301", "#/perhaps /other 301", f"#   {SITE}deleted"} <= set(lines)
    with pytest.raises(UsageError, match="not one of csv, nginx"):
        either.redirects(job.name, "map.csv", format="iis")


@pytest.mark.parametrize(
    ("traits", "message"),
    [
        ({"audit": False, "starts": []}, "no audit of a site"),
        ({"starts": []}, "no audit of a site"),
        ({"rechecks": True}, "is a recheck"),
        ({"state": "cancelled"}, "only once it has finished"),
    ],
)
def test_only_a_finished_audit_of_a_site_has_redirects(fleet, traits, message):
    with pytest.raises(UsageError, match=message):
        writing.write(audited(fleet, **traits), "csv", False)


@pytest.mark.parametrize("format_name", FILE_ENDINGS)
def test_no_password_and_no_archives_copy_is_written(fleet, format_name):
    sure = {"//me:s3cret@site.test/old": "//me:s3cret@site.test/new", "/out?to=ftp://me:s3cret@files.test/": "/new"}
    written = writing.write(audited(fleet, sure, deleted=["//me:s3cret@site.test/deleted"]), format_name, False)
    assert written.counts == {"sure": 1, "unsure": 0, "no_successor": 1, "left_out": 1}
    assert "s3cret" not in repr(written) and "archive" not in repr(written)


@pytest.mark.parametrize(
    ("pages", "why"),
    [
        ({"sure": {"/a": "https://site.test/a"}}, "living page"),
        ({"sure": {"/a%24": "/a$"}}, "living page"),
        ({"sure": {"/a": "/b"}, "living": ["//site.test:8080/a"]}, "living page"),
        ({"sure": {"/a": "/b", "/b": "/a"}}, "living page"),
        ({"sure": {"https://site.test/a": "/b"}, "unsure": {"/a": "/c"}}, "(unsure): another spelling"),
        ({"sure": {"/a": '//a";b.test/'}}, "not valid"),
    ],
)
def test_a_rule_that_would_loop_or_mislead_is_left_out(fleet, pages, why):
    written = writing.write(audited(fleet, **pages), "nginx", False)
    assert why in written.text and written.counts["sure"] == ("unsure" in pages)


@pytest.mark.parametrize(
    ("old", "new", "living", "rule"),
    [
        ("/caf%C3%A9 x", "/t:splat/*?a=:b", [], "/caf%C3%A9%20x /t%3Asplat/%2A?a=%3Ab 301"),
        ("/view.php?id=7", "/seven", ["/view.php?id=8"], "/view.php id=7 /seven 301!"),
        ("/a", "https://other.test:8443/a", [], "http://site.test/a https://other.test:8443/a 301"),
        ("/a", "/b", ["//docs.site.test/"], "http://site.test/a /b 301"),
        ("/a", "/b", ["//www.site.test/", "//other.test/a"], "/a /b 301"),
        ("/:name", "/b", [], None),
        ("/all/*", "/b", [], None),
        ("/a//b", "/b", [], None),
        ("/a?id=:id", "/b", [], None),
        ("/a?id=1&id=2", "/b", [], None),
        ("/a", "/a/", [], None),
        ("/?p=7", "/", [], None),
        ("/a", "/b", ["/a?id=8"], None),
        ("/a?id=7", "/b", ["/a?part=2&id=7"], None),
    ],
)
def test_netlifys_rules(fleet, old, new, living, rule):
    job = audited(fleet, {old: new}, living=living)
    assert rules(job, "netlify") == ([rule] if rule else [])
    assert ("# Left out" in writing.write(job, "netlify", False).text) == (rule is None)
