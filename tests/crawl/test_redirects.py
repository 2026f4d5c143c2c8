import base64

import pytest

from linkcheck.core.model.task import Task
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import jobs
from linkcheck.store.connection import Store
from linkcheck.store.messages import NewUrl, to_json
from tests.support.sites import Answer, html, raw, redirect, status


def test_the_chain_is_recorded_and_a_permanent_move_suggested(site, check):
    new = site({"/b": redirect("/c", 303), "/c": Answer()})
    old = site({"/a": redirect(new.url("/b"), 308)})
    result = check(old.url("/a"))
    assert result.redirect_chain == [old.url("/a"), new.url("/b"), new.url("/c")]
    assert [hop.status_code for hop in result.redirects] == [308, 303]
    assert (result.reason, result.attempts, result.suggestion) == ("redirected", 1, new.url("/b"))
    assert [notice.code for notice in result.warnings] == ["permanent_redirect"]


def test_a_redirect_to_itself_that_sets_a_cookie_is_no_loop(site, client):
    def gate(request):
        return (
            Answer()
            if request.headers.get("cookie") == "seen=1"
            else redirect(request.path, Set_Cookie="seen=1; Path=/")
        )

    host = site(missing=gate)
    assert {result.verdict for result in client.check_urls(host.urls(2))} == {"ok"}
    assert len(host.requests) == 4  # each chain has a jar of its own


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (redirect("/a"), "redirect_loop"),
        (lambda request: redirect(request.path + "x"), "redirect_loop"),
        (status(301), "bad_redirect"),
        (redirect("http://[nonsense"), "bad_redirect"),
        (redirect("file:///etc/passwd"), "unsupported_scheme"),
    ],
)
def test_redirects_that_lead_nowhere(site, check, answer, reason):
    assert check(site(missing=answer).url("/a")).reason == reason


@pytest.mark.parametrize(("written", "asked"), [("/é b".encode(), "/%C3%A9%20b"), (b"/\xe9", "/%E9")])
def test_raw_bytes_in_a_location(site, check, written, asked):
    host = site({"/a": raw(b"HTTP/1.1 302 X\r\nLocation: %s\r\n\r\n" % written), asked: Answer()})
    assert check(host.url("/a")).verdict == "ok"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("<META HTTP-EQUIV=Refresh content=\"0;URL='/gone'\">", "not_found"),
        (Answer(headers={"Refresh": "0; url=/gone"}), "not_found"),
        (html(head='<meta http-equiv="refresh" content="30">'), "ok"),
        (html(head='<meta http-equiv="refresh" content="600; url=/gone">'), "ok"),
        (html(head='<noscript><meta http-equiv="refresh" content="0; url=/gone"></noscript>'), "ok"),
    ],
)
def test_only_an_immediate_refresh_is_followed(site, check, answer, reason):
    assert check(site({"/a": answer}).url("/a")).reason == reason


def test_a_redirect_to_a_sign_in_page_is_blocked_but_the_page_itself_is_ok(site, client):
    form = "<title>Welcome</title><form><input type=password></form>"
    host = site({"/report": redirect("/enter?next=/report"), "/enter?next=/report": form, "/enter": form})
    assert [result.reason for result in client.check_urls([host.url("/report"), host.url("/enter")])] == [
        "login_required",
        "ok",
    ]


def test_https_falling_back_to_http_is_warned_of(site, check):
    secure = site({"/a": redirect(site({"/b": Answer()}).url("/b"))}, tls=True)
    assert [notice.code for notice in check(secure.url("/a")).warnings] == ["https_downgrade"]


def test_credentials_stay_with_their_host_and_out_of_the_results(site, client):
    other = site({"/c": Answer()})
    own = site({"/a": redirect("/b", Set_Cookie="jar=1"), "/b": redirect(other.url("/c"))})
    rule = {
        "headers": {"X-Token": "s3cret1"},
        "cookies": {"id": "s3cret2"},
        "basic_auth": "me:s3cret3",
        "user_agent": "Own/1",
    }
    result = client.explain(own.url("/a"), hosts={own.name: rule})
    sent = own.requests[1].headers
    assert (sent["x-token"], sent["cookie"], sent["user-agent"]) == ("s3cret1", "jar=1; id=s3cret2", "Own/1")
    assert base64.b64decode(sent["authorization"][6:]) == b"me:s3cret3"
    assert not {"x-token", "cookie", "authorization"} & other.requests[0].headers.keys()
    assert result.verdict == "ok" and "s3cret" not in repr(result)


def test_credentials_do_not_follow_a_redirect_to_plain_http(site, check):
    plain = site({"/b": Answer()})
    secure = site({"/a": redirect(plain.url("/b"))}, tls=True, name=plain.name, address=plain.address)
    check(secure.url("/a"), hosts={plain.name: {"basic_auth": "me:pw"}})
    assert ["authorization" in host.requests[0].headers for host in (secure, plain)] == [True, False]


@pytest.mark.parametrize(("allowed", "reason"), [(False, "private_address"), (True, "ok")])
def test_a_url_that_was_public_does_not_lead_to_a_private_address(site, client, fleet, allowed, reason):
    """No test may go to a public address, so the task starts as one would stand after its first hop."""
    inside = site({"/": Answer()})
    job, _ = jobs.create(Store(fleet.url), f"private-{allowed}", JobSpec(stored_options={"allow_private": allowed}))
    listed = "http://public.test/"
    job.add([NewUrl(listed, queue=inside.url(""), state=to_json(Task(url=inside.url(), private=False)))])
    job.start()
    client.wait(job.name)
    assert (client.results(job.name)[listed].reason, len(inside.requests)) == (reason, allowed)
