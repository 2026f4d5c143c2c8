import socket

import pytest

from tests.support.processes import free_port, until
from tests.support.sites import Answer, hang, in_turn, reset, status


@pytest.mark.parametrize(
    ("code", "verdict", "reason"),
    [
        (404, "broken", "not_found"),
        (410, "broken", "gone"),
        (401, "blocked", "login_required"),
        (403, "blocked", "forbidden"),
    ],
)
def test_a_clear_answer_is_not_asked_for_again(site, check, code, verdict, reason):
    host = site(missing=status(code))
    result = check(host.url("/a"))
    assert (result.verdict, result.reason, result.status_code, len(host.requests)) == (verdict, reason, code, 1)


@pytest.mark.parametrize(
    "failure", [status(500), status(502), status(503), status(504), status(429), status(522), reset]
)
def test_a_passing_failure_is_tried_again(site, check, failure):
    result = check(site({"/a": in_turn(failure, failure, Answer())}).url("/a"))
    assert (result.verdict, result.attempts) == ("ok", 3)


@pytest.mark.parametrize("retries", [0, 3])
def test_a_lasting_failure_is_unreachable(site, check, retries):
    host = site(missing=status(500))
    result = check(host.url("/a"), retries=retries)
    assert (result.verdict, result.reason, len(host.requests)) == ("unreachable", "server_error", retries + 1)


def test_no_connection_and_no_answer_are_told_apart(site, check):
    with socket.create_server(("127.0.0.1", 0), backlog=0) as full, socket.create_connection(full.getsockname()):
        unopened = check(f"http://127.0.0.1:{full.getsockname()[1]}/", connect_timeout=0.2, retries=0)
    silent = check(site(missing=hang).url(), timeout=1, retries=0)
    assert (unopened.detail, silent.detail) == ("No connection within 0.2 s.", "No answer within 1 s.")
    assert check(f"http://127.0.0.1:{free_port()}/").reason == "connection_refused"


@pytest.mark.parametrize(
    ("answer", "vendor"),
    [
        (status(403, cf_mitigated="challenge"), "Cloudflare"),
        (status(429, x_vercel_mitigated="challenge"), "Vercel"),
        (status(503, cf_mitigated="challenge"), "Cloudflare"),
        (status(202, x_amzn_waf_action="challenge"), "AWS"),
        (status(405, x_amzn_waf_action="captcha"), "AWS"),
        (status(999), "999"),
        (Answer('<title>Not found</title><script id="anubis_challenge">{}</script>'), "Anubis"),
        (status(403, Server="AkamaiGHost"), "Akamai"),
    ],
)
def test_a_wall_is_blocked_at_once_whatever_its_status(site, check, answer, vendor):
    walled = site(missing=answer)
    result = check(walled.url("/a"))
    assert (result.verdict, result.reason, len(walled.requests)) == ("blocked", "bot_wall", 1)
    assert vendor in result.detail


def test_a_vendors_header_on_a_normal_page_is_no_wall(site, check):
    assert check(site(missing=Answer(headers={"x-iinfo": "1", "Server": "AkamaiGHost"})).url("/a")).verdict == "ok"


def test_a_host_that_keeps_failing_is_given_up_with_a_result_for_each_url(site, client):
    down = site(missing=status(500))
    found = client.check_urls(down.urls(200))
    assert [result.verdict for result in found] == ["unreachable"] * 200
    assert 8 <= len(down.requests) < 30


def test_a_host_that_comes_back_is_not_given_up(site, client):
    restarting = site(missing=in_turn(*[status(502)] * 9, Answer()))
    assert {result.verdict for result in client.check_urls(restarting.urls(20), retries=9)} == {"ok"}


def test_a_failing_section_does_not_condemn_the_rest_of_its_host(site, client):
    host = site({f"/{number}": status(500) for number in range(12)}, missing=Answer())
    found = client.check_urls(host.urls(24), retries=0)
    assert [result.verdict for result in found] == ["unreachable"] * 12 + ["ok"] * 12


def test_the_ignore_policy(site, client):
    host = site({"/forbidden": status(403), "/error": status(503)})
    listed = [
        host.url("/forbidden"),
        host.url("/error"),
        host.url("/x/private"),
        "http://a.ignored.test/",
        host.url("/gone"),
    ]
    found = client.check_urls(listed, exclude="priv.te$", exclude_domain="ignored.test", ignore_status="403,500-599")
    assert [result.reason for result in found] == [
        "ignored_status",
        "ignored_status",
        "excluded",
        "excluded",
        "not_found",
    ]
    assert sorted(host.paths) == ["/error", "/forbidden", "/gone"]


def test_a_host_that_was_given_up_is_tried_again_while_the_job_lasts(site, client):
    def down_for_a_while(request):
        is_back = len(flaky.requests) > 14
        return Answer() if is_back else status(502)

    def until_the_other_is_through(request):
        until(lambda: len(set(flaky.paths)) == 60)
        return Answer()

    flaky = site(missing=down_for_a_while)
    found = client.check_urls([*flaky.urls(60), site(missing=until_the_other_is_through).url()], timeout=80)
    assert found.status.counts["ok"] > 50


def test_a_refusal_is_tested_with_a_url_that_was_served(site, client):
    host = site({"/served": Answer(), "/private": status(403)})
    found = client.check_urls([host.url("/served"), host.url("/private")], host_concurrency=1)
    assert [result.reason for result in found] == ["ok", "forbidden"]
    assert host.paths[:3] == ["/served", "/private", "/served"]


def test_the_rarer_reasons(site, client):
    def hang_up(connection, client):
        connection.close()

    no_tls = site(tls=True)
    no_tls.serve = hang_up
    listed = [
        site(missing=status(400)).url(),
        site(missing=reset).url(),
        no_tls.url(),
        *site(missing=status(500)).urls(30),
    ]
    found = [result.reason for result in client.check_urls(listed)]
    assert (found[:3], "host_down" in found) == (["client_error", "connection_failed", "tls_error"], True)
