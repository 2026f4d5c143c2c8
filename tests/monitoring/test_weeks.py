"""Six weeks of a client's site on three workers, with one killed between a run and its second look."""

import signal

import pytest

from linkcheck.store import jobs, keys
from tests.monitoring.conftest import Agency
from tests.support.dns import NameServer
from tests.support.mail import text_of
from tests.support.processes import until
from tests.support.sites import Answer, html, links, status


@pytest.mark.slow
def test_no_message_is_lost_and_none_comes_twice(own_redis, inbox, site, spawn):
    week, blips = 0, [status(404)]
    outside = {
        "dies": lambda request: status(404) if week >= 2 else Answer(),
        "blip": lambda request: blips.pop() if week == 3 and blips else Answer(),
        "flaps": lambda request: status(503) if week in (2, 4, 6) else Answer(),
        "sinks": lambda request: status(503) if week >= 4 else Answer(),
    }
    urls = {name: site({f"/{name}": answer}).url(f"/{name}") for name, answer in outside.items()}
    agency = Agency(own_redis.url, inbox)
    agency.add(sites=site({"/": html(links(*urls.values()))}).url(), confirm_after="1s")
    workers = {}
    for _ in range(3):
        process = spawn("worker", "--redis", own_redis.url, "--smtp", inbox.url, "--mail-from", "links@agency.test")
        (name,) = until(lambda: {node.id for node in agency.client.nodes()} - workers.keys())
        workers[name] = process
    told = []
    for week in range(1, 7):
        run = jobs.find(agency.store, agency.client.run_schedule(agency.name))
        until(lambda run=run: run.field("reviews"))
        if week == 2:  # not the node that saw the link die, but one that would have to look again
            saw = run.look_up("failed_on", [urls["dies"]])[0].decode()
            workers[min(workers.keys() - {saw})].send_signal(signal.SIGKILL)
        until(lambda: agency.is_settled() and not own_redis.client.exists(keys.OUTBOX))
        told += [(week, [name for name in urls if f". {urls[name]}" in text_of(mail)]) for mail in inbox[len(told) :]]
        if week == 3:
            agency.edit(cron="0 4 2 1 *")
    assert f"1 older link still does not work:\r\n- {urls['dies']}" in text_of(inbox[-1])
    assert told == [(2, ["dies"]), (5, ["sinks"])]
    assert [spell.verdict for spell in agency.client.history(urls["flaps"])] == ["ok", "unreachable"] * 3
    assert [each.url for each in agency.client.results(run.name) if each.matches(["flaky"])] == [urls["flaps"]]


@pytest.mark.slow
def test_the_second_look_comes_from_another_node(own_redis, inbox, site, spawn):
    host, astray = site({"/": Answer()}), NameServer()
    elsewhere = site({"/": Answer()})
    astray.names |= {host.name: host.address}
    agency = Agency(own_redis.url, inbox)
    agency.add(urls=[host.url(), elsewhere.url()], confirm_after="1h")
    spawn("worker", "--redis", own_redis.url, "--dns-server", astray.address)  # its name server lacks one name
    run = jobs.find(agency.store, agency.client.run_schedule(agency.name))
    agency.client.wait(run.name)
    assert [each.reason for each in agency.client.results(run.name)] == ["ok", "no_such_domain"]
    # The other node starts only once the second look has, so the first would get it if it could.
    own_redis.client.zadd(keys.NODES, {jobs.new_node_name(): agency.store.now() + 1000})
    own_redis.client.zadd(keys.REVIEWS, {run.uid: 0}, xx=True)  # the hour is over
    until(lambda: jobs.count(agency.store) == 2 or agency.is_settled())
    spawn("worker", "--redis", own_redis.url)
    until(agency.is_settled)
    assert (agency.waiting(), elsewhere.paths) == ([], ["/"])
