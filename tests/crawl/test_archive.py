import json
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from linkcheck.core.hosts import feedback
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.hosts.pacing import Attempt
from linkcheck.core.model.findings import Finding, Notice
from linkcheck.core.model.history import Memory, StoredSpell
from linkcheck.core.model.outcome import Done, Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.results import result_from_finding
from linkcheck.core.model.task import Task
from linkcheck.core.options.declarations import Options
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import archive
from linkcheck.crawl.tasks.helpers import archive as lookup
from linkcheck.repository.fixing import web_links
from linkcheck.store.messages import Settlement
from tests.support.sites import Answer, in_turn, status

API, URL = "https://archive.org/wayback/available", "https://kiln.org/a+b?c=d%20e&f=g"
LAST_WORKED = int(datetime(2024, 6, 1, tzinfo=UTC).timestamp())


def answer(question, copies):
    """As the Wayback Machine does: the closest copy on either side, by HTTP, and none for https://."""
    query = dict(parse_qsl(urlsplit(question).query))
    if not copies or query["url"].startswith("https://"):
        return json.dumps({"archived_snapshots": {}}).encode()
    wanted = datetime.fromisoformat(query.get("timestamp", "21000101")[:8])
    taken = min(copies, key=lambda day: abs(datetime.fromisoformat(day) - wanted)) + "000000"
    url = f"http://web.archive.org/web/{taken}/{query['url']}"
    closest = {"available": True, "status": "200", "timestamp": taken, "url": url}
    return json.dumps({"archived_snapshots": {"closest": closest}}).encode()


def visit_of(url, **remembered):
    known = {"target": url, "location": Location(url), "task": Task(**remembered), "settlement": Settlement(1)}
    options = Options(suggest_archive=True)
    return SimpleNamespace(options=options, awaited=None, is_signed_in=False, memory=Memory(), **known)


@pytest.mark.parametrize(
    "reason, last_worked, copies, chosen, requests",
    [
        ("not_found", 0, "20100101 20250101", "20250101", 1),
        ("taken_over", 0, "20100101 20250101", "20100101", 1),
        ("no_such_domain", 0, "20100101 20250101", "20100101", 1),
        ("parked", LAST_WORKED, "20100101 20240520 20250101", "20240520", 1),
        ("soft_404", LAST_WORKED, "20100101 20240101 20240603", "20240101", 2),
        ("taken_over", LAST_WORKED, "20100101 20240603", "20100101", 3),
        ("parked", LAST_WORKED, "20240603", None, 3),
        ("not_found", LAST_WORKED, "20100101 20240603", "20240603", 1),
        ("not_found", LAST_WORKED, "20230901 20241101", "20230901", 2),
        ("gone", LAST_WORKED, "", None, 1),
    ],
)
def test_the_copy_is_from_when_the_link_worked(reason, last_worked, copies, chosen, requests):
    link = visit_of(URL)
    link.memory = Memory([StoredSpell("ok", 0, last_worked)])
    waiting, outcome, asked = lookup.ask(link, Done(Finding(reason))), Retry(), 0
    while isinstance(outcome, Retry):
        reply = Reply(body=answer(waiting.helper.url or waiting.url, copies.split()))
        outcome, asked = lookup.read(SimpleNamespace(task=waiting.helper), reply), asked + 1
    link.fact = outcome.fact
    finding = lookup.resume(link).finding
    assert finding.suggestion == (chosen and f"https://web.archive.org/web/{chosen}000000/{URL[8:]}")
    assert (asked, finding.warnings) == (requests, ())


@pytest.mark.parametrize(
    "code, trouble, body",
    [
        (200, None, b"<h1>Temporarily offline</h1>"),
        (200, None, b'{"error": "busy"}'),
        (200, None, b'{"archived_snapshots": {"closest": {"status": "200", "url": "javascript:1"}}}'),
        (404, Trouble.NOT_FOUND, b""),
        (502, Trouble.SERVER_ERROR, answer(f"{API}?url=a", [])),
    ],
)
def test_what_is_no_answer_is_an_outage(code, trouble, body):
    assert archive.diagnose(Reply(status=code, trouble=trouble, body=body))[0] is Trouble.UNAVAILABLE


@pytest.mark.parametrize(
    "headers, pauses", [({}, [5, 15, 60]), ({"retry-after": "20"}, [20] * 3), ({"retry-after": "200"}, [200])]
)
def test_an_archive_that_keeps_refusing_is_soon_left_alone(headers, pauses):
    host, policy, now = HostState(), feedback.Policy(1.0, 0.0, 300.0), 1000.0
    refusal, waited = Reply(status=429, trouble=Trouble.TOO_MANY_REQUESTS, headers=headers), []
    for _ in range(10):
        advice = feedback.from_trouble(host, [], refusal, Attempt(1, now, now, 1 / 3), policy, feedback.Canary.NONE)
        feedback.spare_the_archive(host, advice, policy)
        if advice.gives_up:
            break
        waited.append(advice.pause)
        now += advice.pause
    assert waited == pauses


def test_a_lookup_outlasts_trouble_and_one_that_fails_is_told(site, client, monkeypatch):
    monkeypatch.setattr(archive, "RATE", 0)
    web = site(tls=True)
    turns = in_turn(status(429), Answer("Offline"), lambda request: answer(request.path, ["20200101"]))
    wayback = site(missing=turns)
    options = {"suggest_archive": True, "archive_api": wayback.url("/available"), "retry_backoff": 0.001}
    found = client.check_urls([web.url("/a")], **options)
    assert found[0].suggestion == f"https://web.archive.org/web/20200101000000/{web.url('/a')[8:]}"
    assert (len(wayback.requests), found[0].warnings, found.status.notices) == (3, [], [])

    wayback.requests, wayback.missing = [], status(503, Retry_After=3600)
    found = client.check_urls(web.urls(3), **options)
    assert {(each.reason, each.suggestion, each.warnings[0].code) for each in found} == {
        ("not_found", None, "archive_unchecked")
    }
    assert len(wayback.requests) == 1 and "the archive refused or failed" in found.status.notices[0]


@pytest.mark.parametrize(
    "url, remembered, why",
    [
        ("http://wiki.corp/a", {}, "private"),
        ("http://127.0.0.1/a", {}, "private"),
        ("https://wiki.kiln.org/a", {"was_on_intranet": True}, "private"),
        ("https://kiln.org/a", {"was_signed_in": True}, "login"),
        ("https://me:pw@kiln.org/a", {}, "login"),
        ("https://kiln.org/a?b=1&apiKey=x", {}, "secret"),
        ("https://kiln.org/a.pdf?X-Amz-Signature=x", {}, "secret"),
        ("https://kiln.org/a;jsessionid=x", {}, "secret"),
        ("https://kiln.org/a?next=%2Fb%3Faccess_token%3Dx", {}, "secret"),
        ("https://kiln.org/invite/9d41c07be2aa", {}, "secret"),
    ],
)
def test_the_archive_does_not_learn_of_what_is_private(url, remembered, why):
    link, finding = visit_of(url, **remembered), Finding("not_found")
    assert lookup.ask(link, Done(finding)) is None
    assert why in finding.warnings[0].detail and why in "".join(link.settlement.notices.values())


def test_ordinary_parameters_are_no_secrets():
    assert not archive.why_withheld(API, "https://kiln.org/a?author=ann&keyword=monkey&id=9d41c07be2", False, False)


def test_fix_says_that_a_link_was_not_looked_up():
    finding = Finding("not_found", "Gone.", warnings=(Notice("archive_unchecked", "Not looked up."),))
    web_links.follow([link := web_links.WebLink(URL)], lambda _: [result_from_finding(URL, finding)], {}, True)
    assert (link.url, link.why_not) == (URL, "Gone. Not looked up.")
