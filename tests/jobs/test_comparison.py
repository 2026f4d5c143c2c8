"""What is new, still broken and fixed, and above all what is not."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from linkcheck import Client, Referrer, Result, UsageError
from linkcheck.core.model.findings import REASONS
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.assessment import comparison, exit_status
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.jobs.assessment.memory_source import MemorySource
from linkcheck.store import keys
from tests.support.sites import Answer, html, links, status

SITE = "https://a.test"


def row(path, reason="ok", on=(), day=1, root=SITE):
    places = [Referrer(root + page, "text", "a", 1) for page in on]
    return Result(
        url=root + path,
        verdict=REASONS[reason][0],
        reason=reason,
        detail="",
        checked_at=f"2030-01-{day:02}T00:00:00Z",
        referrers=places,
        referrer_count=len(places),
    )


def run(*rows, after=None, incomplete=False, **options):
    spec = JobSpec(audit=True, stored_options=options)
    return MemorySource(rows, spec, 0, incomplete=incomplete, baseline=after and comparison.as_baseline(after))


HOME, PAGE, DEAD = row("/"), row("/page", on=["/"]), row("/dead", "not_found", on=["/page"])


@pytest.mark.parametrize(
    ("rows", "options", "is_fixed"),
    [
        ([HOME, PAGE], {}, True),
        ([HOME, PAGE], {"exclude": ["unrelated"]}, True),
        ([HOME, PAGE, row("/dead")], {}, True),
        ([HOME], {}, True),  # the page is linked no more
        ([HOME, row("/page", "gone")], {}, True),
        ([HOME, row("/page", "server_error")], {}, False),
        ([HOME, row("/page", "login_required")], {}, False),
        ([HOME, row("/page", "excluded")], {"exclude": ["page"]}, False),
        ([HOME, row("/hub", "timeout")], {}, False),  # the page may stand behind it
        ([HOME], {"exclude": ["hub"]}, False),
        ([HOME, PAGE], {"depth": 1}, False),
        ([HOME, PAGE, row("/dead", "bot_wall")], {}, False),
        ([HOME, PAGE, row("/dead", "ignored_status")], {}, False),
    ],
)
def test_a_link_is_fixed_only_where_that_was_seen(rows, options, is_fixed):
    second = Assessment(run(*rows, after=run(HOME, PAGE, DEAD), **options))
    assert [change.url for change in second.diff.fixed] == ([DEAD.url] if is_fixed else [])
    assert any("could not be seen again" in notice and DEAD.url in notice for notice in second.notices) != is_fixed


@pytest.mark.parametrize(
    ("reason", "options"), [("certificate_expired", {"insecure": True}), ("soft_404", {"soft_404": False})]
)
def test_looking_away_mends_nothing(reason, options):
    assert not Assessment(run(row("/x"), after=run(row("/x", reason)), **options)).diff.fixed


def test_an_anchor_is_not_found_on_a_page_that_is_down():
    first = run(HOME, PAGE, row("/page#part", "missing_fragment", on=["/"]))
    assert not Assessment(run(HOME, row("/page", "server_error"), after=first)).diff.fixed


def test_a_fault_keeps_its_age_and_pages_through_a_run_that_missed_them():
    first = run(HOME, PAGE, DEAD, row("/both", "not_found", on=["/", "/page"]))
    outage = run(HOME, row("/page", "server_error"), row("/both", "not_found", on=["/"], day=2), after=first)
    again = [row("/dead", "not_found", ["/page"], day=3), row("/both", "not_found", ["/", "/page"], day=3)]
    found = list(Assessment(run(HOME, PAGE, *again, after=outage)).results())
    assert [(each.change, each.failing_since) for each in found[1:]] == [
        ("fixed", None),
        *[("still", DEAD.checked_at)] * 2,
    ]


def test_a_further_link_to_what_was_dead_is_new():
    first = run(HOME, PAGE, DEAD)
    same, spread = (run(HOME, PAGE, row("/dead", "not_found", on), after=first) for on in (["/page"], ["/", "/page"]))
    assert [exit_status.of(Assessment(each, fail_on=["new"])) for each in (same, spread)] == [0, 1]


@pytest.mark.parametrize("rule", ["new", "unreachable"])
def test_an_unreachable_link_fails_once_its_grace_is_over(rule):
    statuses, last = [], None
    for day in (1, 5, 9):
        last = run(row("/x", "timeout", day=day), after=last, unreachable_grace="7d")
        statuses.append(exit_status.of(Assessment(last, fail_on=[rule])))
    assert statuses == [0, 0, 1]


def test_without_a_baseline_all_is_new_and_that_is_said():
    alone = Assessment(run(DEAD), fail_on=["new"])
    assert (exit_status.of(alone), "no baseline" in alone.notices[0]) == (1, True)


def test_a_report_from_another_clone_is_a_baseline():
    def tree(root, *more):
        rows = [("/README.md",), ("/docs/README.md",), ("/docs/a.md", "not_found", ["/docs/README.md"]), *more]
        return [row(*each, root=root) for each in rows]

    lines = (json.dumps(each.to_dict()) + "\r\n" for each in tree("file:///home/ada/manual"))
    Path("old.jsonl").write_text("".join(lines), encoding="utf-16")
    found = Assessment(run(*tree("file:///ci/work", ("/b.md", "not_found", ["/README.md"])), baseline="old.jsonl"))
    assert [each.change for each in found.results()] == [None, None, "still", "new"]
    Path("old.jsonl").write_text('{"url": 1}')
    with pytest.raises(UsageError, match=r"line 1 of old\.jsonl"):
        run(replace(DEAD), baseline="old.jsonl")


def test_stored_runs_are_compared_with_their_like(client, site):
    host = site({"/": html(links("/page")), "/page": html(links("/dead"))})
    client.audit(host.url(), depth=1)
    first = client.audit(host.url())
    assert first.status.baseline is None
    client.report(first.job, "first.jsonl")
    page, host.routes["/page"] = host.routes["/page"], status(503)
    assert not client.diff(None, client.audit(host.url(), retries=0).job).fixed
    host.routes["/page"] = page
    for options in ({}, {"baseline": "first.jsonl"}):
        dead = client.audit(host.url(), **options)[host.url("/dead")]
        assert (dead.change, dead.failing_since) == ("still", first.broken[0].checked_at)


def test_a_recheck_of_an_audit_reads_again_the_pages_that_held_the_faults(client, site):
    routes = {"/": html(links("/a", "/b", "/calm")), "/calm": html(links("/b")), "/new": Answer()}
    host = site(routes | {"/a": html(links("/old", "/b#part")), "/b": html(links("/dead"))})
    first = client.audit(host.url())
    host.routes["/a"] = html(links("/new", "/b#part"))
    host.requests.clear()
    again = client.recheck(first.job)
    assert sorted(set(host.paths) - {"/robots.txt"}) == ["/a", "/b", "/dead", "/new"]
    assert sorted(each.url for each in again.broken) == [host.url("/b#part"), host.url("/dead")]
    assert [change.url for change in client.diff(None, again.job).fixed] == [host.url("/old")]
    assert again[host.url("/b")].referrer_count == 3


def test_a_comparison_outlives_its_baseline_and_a_deleted_run_gives_way_to_the_one_before(client, site):
    listed = site().urls(1)
    first, second = (client.check_urls(listed).job for _ in range(2))
    client.delete(second)
    third = client.check_urls(listed)
    assert (third.status.baseline, third[0].change) == (first, "still")
    client.delete(first)
    assert client.diff(None, third.job).counts["still_broken"] == 1


@pytest.mark.parametrize("is_named", [False, True])
def test_a_baseline_past_its_retention_still_serves_the_next_run(own_redis, is_named):
    client = Client(own_redis.url)
    first = client.check_urls(["http://["])
    own_redis.client.hset(keys.job(own_redis.client.hget(keys.NAMES, first.job).decode()), "touched", 1)
    own_redis.client.delete(keys.SWEPT)
    assert client.check_urls([first[0].url], baseline=first.job if is_named else None)[0].change == "still"
