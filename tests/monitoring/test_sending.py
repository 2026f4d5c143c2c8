import json
import ssl
from pathlib import Path

import pytest

from linkcheck import Client, RunError, UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.monitoring.sending import chat, mail
from tests.support.mail import Inbox, text_of
from tests.support.processes import until
from tests.support.sites import Answer, html, in_turn, status


def test_mail_waits_for_a_dead_server_and_for_a_corrected_address(agency, site):
    agency.add(urls=[site().url()], notify=["editor@client.test", "nobody@client.test"], confirm_after=0)
    agency.inbox.stop()
    agency.week()
    assert "can't reach the mail server" in agency.described().unsent[0]
    agency.inbox.start()
    until(lambda: agency.send() or "refuses the address nobody@client.test: 550" in agency.described().unsent[0])
    agency.edit(notify=["editor@client.test", "somebody@client.test"])
    until(lambda: agency.send() or not agency.waiting())
    assert [each["To"] for each in agency.inbox] == ["editor@client.test", "somebody@client.test"]


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_a_login_goes_over_tls(scheme, authority, request, site):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    tls = {"tls_context": context, "auth_require_tls": True, "auth_required": True}
    inbox = Inbox(**{"ssl_context": context} if scheme == "smtps" else tls)
    request.addfinalizer(inbox.stop)
    node = inbox.options | {"smtp": f"{scheme}://agency:right@127.0.0.1:{inbox.port}"}
    with Client(**node) as alone:
        alone.check_urls(["not a link"], notify="editor@client.test")
    assert "Not a valid URL" in text_of(inbox[0])
    with pytest.raises(UsageError, match=r"certificate .* is not trusted"):
        mail.check(Options().updated(node | {"smtp": f"{scheme}://agency:right@localhost:{inbox.port}"}))


def test_a_method_takes_the_mail_server_too(inbox):
    with Client() as alone:
        alone.check_urls(["not a link"], notify="editor@client.test", **inbox.options)
    assert [each["To"] for each in inbox] == ["editor@client.test"]


def test_a_refused_login_changes_nothing_and_starts_no_worker(inbox, run, own_redis):
    Path("all.toml").write_text('[schedules.a]\nsite = "https://a.test/"\ncron = "@yearly"\nnotify = "me@a.test"')
    node = [
        "--redis",
        own_redis.url,
        "--smtp",
        f"smtp://agency:wr0ng@127.0.0.1:{inbox.port}",
        "--mail-from",
        "a@b.test",
    ]
    for done in (run("schedule", "apply", "all.toml", *node), run("worker", *node)):
        assert done.returncode == 2 and "refuses the login" in done.stderr and "wr0ng" not in done.stderr
    assert not own_redis.client.exists("linkcheck:schedules")


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"notify": "mailto:editor"}, "'editor' is not one mail address"),
        ({"notify": "mailto:a@b.test,c@d.test"}, "is not one mail address"),
        ({"notify": "mailto:a@b.test%0ABcc:c@d.test"}, "is not one mail address"),
        ({"notify": "mailto://me:s3cret@b.test"}, "mailto:ADDRESS"),
        ({"owner": "editor@b.test"}, "a regular expression and where to send"),
        ({"smtp": "mail.b.test:587"}, "must be like smtp://"),
        ({"smtp": "smtp://me:s3cret/1@b.test"}, "%2F"),
        ({"mail_from": "Links"}, "is not one mail address"),
    ],
)
def test_a_wrong_address_is_named(given, says):
    with pytest.raises(UsageError, match=says) as error:
        Options().updated(given)
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize(
    ("url", "says"),
    [("syslog://s3cret", "not a chat service"), ("slack://T1/B2/s3cret?template=links.json", "template")],
)
def test_only_chat_services_are_targets(url, says):
    with pytest.raises(UsageError, match=says) as error:
        chat.check(["https://hooks.slack.com/services/T1/B2/abc", url])
    assert "s3cret" not in str(error.value)


def test_a_chat_gets_the_findings_and_no_markup_of_the_sites(agency, site):
    host = site({"/": html('<a href="/@everyone">@channel &lt;!here&gt; [x](http://a.test/)</a>')})
    room = site(missing=in_turn(status(500), Answer()))
    agency.add(sites=host.url(), notify=f"mmost://{room.address}:{room.port}/s3cret", confirm_after=0)
    agency.week()
    until(lambda: len(room.requests) == 2 and not agency.waiting())
    text = json.loads(room.requests[1].body)["text"]
    assert host.url("/%40everyone") in text and f"river, {host.url()}" in text and not set("@<[") & set(text)


def test_a_chat_at_a_private_address_is_not_called_for_the_server(site):
    room = site(missing=Answer(), address="127.0.0.1")
    with pytest.raises(RunError, match="its address is private"):
        chat.send(f"json://localhost:{room.port}/", ["Body"], public_only=True)
    assert not room.requests


def test_each_webhook_gets_the_event_once(client, site):
    steady, shaky = site(missing=status(204)), site(missing=in_turn(status(500), status(204)))
    client.check_urls(["x"], webhook=[f"http://{each.address}:{each.port}/" for each in (shaky, steady)])
    assert (len(steady.requests), len(shaky.requests)) == (1, 2)


def test_a_waiting_message_follows_its_readers(agency, site):
    host, room = site(), site(missing=status(500))
    chat_room = f"json://{room.address}:{room.port}/"
    agency.add(urls=[host.url("/a"), host.url("/b")], notify=chat_room, owner="/b nobody@client.test", confirm_after=0)
    assert agency.week() == []
    agency.edit(notify="editor@client.test", owner="/b writer@client.test")
    until(lambda: agency.send() or not agency.waiting())
    agency.week()
    agency.edit(owner="/b|/c writer@client.test")
    agency.week()
    told = [(each["To"], host.url("/a") in text_of(each), host.url("/b") in text_of(each)) for each in agency.inbox]
    assert told == [("editor@client.test", True, False), ("writer@client.test", False, True)]


def test_findings_that_reached_nobody_are_announced_again(agency, site):
    agency.add(urls=[site().url()], notify="nobody@client.test", confirm_after=0)
    agency.week()
    agency.edit(unset="notify")
    until(lambda: agency.send() or not agency.waiting())
    agency.edit(notify="editor@client.test")
    assert len(agency.week()) == 1
