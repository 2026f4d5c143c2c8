import csv
from pathlib import Path

import pytest

from linkcheck import Hop, UsageError
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.results import result_from_finding
from linkcheck.core.model.seeds import Chunk, Plan, Seeds
from linkcheck.jobs.assessment.redirect_maps import judged
from tests.client.test_client import either  # noqa: F401
from tests.inputs.test_files import chunks
from tests.support.sites import Answer, redirect, status

OLD, NEW = "https://a.test/old", "https://a.test/n%C3%A9w"


@pytest.mark.parametrize(
    ("hops", "end", "came", "plan", "reason", "warnings"),
    [
        ([301], NEW, ("redirected", 200), ("https://a.test/néw#part", 301), "redirected", []),
        ([301], NEW + "/", ("redirected", 200), (NEW, None), "wrong_target", []),
        ([], OLD, ("ok", 200), (NEW, 301), "wrong_target", []),
        ([], OLD, ("not_found", 404), (NEW, 301), "not_found", []),
        ([301], NEW, ("not_found", 404), (NEW, 301), "not_found", []),
        ([302], NEW, ("redirected", 200), (NEW, 301), "wrong_status", []),
        ([302], NEW, ("redirected", 200), (NEW, None), "redirected", ["temporary_redirect"]),
        ([302], NEW, ("redirected", 200), (NEW, 302), "redirected", []),
        ([301, 302, 301], NEW, ("redirected", 200), (NEW, 301), "redirected", ["redirect_chain", "temporary_redirect"]),
        ([301], NEW, ("redirected", 200), (NEW, 200), "redirected", []),
        ([301], NEW, ("redirected", 200), (None, 200), "wrong_status", []),
        ([301], "https://a.test/", ("soft_404", 200), ("https://a.test/", 301), "redirected", []),
        ([301], NEW, ("soft_404", 200), (NEW, 301), "redirected", []),
        ([301], NEW, ("login_required", 200), (NEW, None), "redirected", []),
        ([302], NEW + "/login", ("login_required", 200), (NEW, None), "login_required", []),
        ([], OLD, ("gone", 410), (None, 410), "ok", []),
        ([], OLD, ("not_found", 404), (None, 410), "wrong_status", []),
        ([], OLD, ("ok", 200), (None, 410), "wrong_status", []),
        ([], OLD, ("bot_wall", 403), (NEW, 301), "bot_wall", []),
        ([], OLD, ("server_error", 503), (None, 410), "server_error", []),
    ],
)
def test_a_result_is_held_against_its_plan(hops, end, came, plan, reason, warnings):
    finding = Finding(came[0], "", came[1], final_url=end, redirects=tuple(Hop(OLD, code) for code in hops))
    result = judged(result_from_finding(OLD, finding), Plan(*plan))
    assert (result.reason, [notice.code for notice in result.warnings]) == (reason, warnings)
    assert ("Expected" in result.detail) == (result.verdict != "ok")
    assert "redirect_chain" not in warnings or result.suggestion == end


def test_the_target_of_a_servers_rule_may_be_redirected_in_turn():
    finding = Finding("redirected", "", 200, final_url=NEW, redirects=(Hop(OLD, 301), Hop(f"{OLD}/2", 301)))
    plans = Plan(f"{OLD}/2", 301, may_lead_on=True), Plan(f"{OLD}/3", 301, may_lead_on=True), Plan(f"{OLD}/2", 301)
    reasons = [judged(result_from_finding(OLD, finding), plan).reason for plan in plans]
    assert reasons == ["redirected", "wrong_target", "wrong_target"]


def test_a_map_keeps_the_digest_by_which_its_stored_job_resumes():
    seeds = Seeds()
    seeds.add(Chunk(["https://a.test/a", "https://a.test/b"], plans=[Plan("https://a.test/c", 301), None]))
    assert seeds.digest() == "8d8beb528c8e8aa0721bc0b1e6d9f54ed774f1898e880d3f0e68acf90b8d4114"


def test_a_plan_does_not_rest_on_a_guessed_encoding():
    with pytest.raises(UsageError, match="new URLs are right only if"):
        chunks(f"Old,New\n{OLD},/größe".encode("cp1252"), "map.csv", expect_column="New")


def test_plans_as_people_type_them():
    text = "Old;New;Code\n/a;/b;301 Moved\nc.html;https://b.test/;302,0\n/d;410;\n/e;n/a;Gone\n/f;;\nTotal;;"
    reading = {"column": "Old", "expect_column": "New", "expect_status_column": "Code"}
    (chunk,) = chunks(text, "map.csv", base_url="https://a.test/", **reading)
    assert chunk.urls == [*(f"https://a.test/{path}" for path in ("a", "c.html", "d", "e", "f")), ""]
    gone = Plan(None, 410)
    assert chunk.plans == [Plan("https://a.test/b", 301), Plan("https://b.test/", 302), gone, gone, None, None]
    with pytest.raises(UsageError, match="need --base-url"):
        chunks("Old,New,Code\n/a,/b,301", "map.csv", **reading)
    with pytest.raises(UsageError, match="in row 2, the status 'soon'"):
        chunks(f"Old,New,Code\n{OLD},/b,soon", "map.csv", **reading)


def test_counts_reports_and_rechecks_follow_the_plan(either, site):  # noqa: F811
    moved = {"/a": redirect("/new", 301), "/b": redirect("/other", 301), "/c": status(410)}
    host = site(moved | {"/new": Answer(), "/other": Answer()})
    Path("map.csv").write_text("Old,New,Status\n/a,/new,301\n/b,/new,301\n/c,,410\n/b,/other,301\n")
    found = either.check_files("map.csv", expect_column="New", expect_status_column="Status", base_url=host.url())
    assert [each.reason for each in found] == ["redirected", "wrong_target", "ok"]
    assert (found.status.tally, {each.reason for each in either.stream(found.job)}) == (
        "2 ok, 1 broken",
        {each.reason for each in found},
    )
    either.report(found.job, "out.csv")
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert [row["verdict"] for row in rows] == ["ok", "broken", "ok", "ok"]
    host.routes["/b"] = redirect("/new", 302)
    assert either.recheck(found.job)[1].reason == "wrong_status"
