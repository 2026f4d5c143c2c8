"""Drives the frontier's real scripts by hand, as workers would."""

import struct

import msgspec

from linkcheck.core.model.findings import Finding
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import jobs, keys
from linkcheck.store.messages import (
    ExchangeReply,
    ExchangeRequest,
    HostUpdate,
    NewUrl,
    Row,
    Settlement,
)

HOSTS = ["a.test", "b.test", "c.test"]
PACE = struct.Struct("<ddiBxdddi")


class Frontier:
    def __init__(self, store, urls, name="job", audit=False):
        self.store, self.token = store, 1
        self.job, _ = jobs.create(store, name, JobSpec(audit, stored_options={"host_rate": 0, "host_concurrency": 2}))
        self.job.add([NewUrl.to_fetch(url, url, None) for url in urls])
        self.job.start()
        self.exchange("setup", hosts=[HostUpdate(host, 1, "{}", 0.0, 600) for host in HOSTS])

    def exchange(self, node, want=0, lease_seconds=600, **details):
        request = ExchangeRequest(node, lease_seconds, want, 10, self.token, **details)
        self.token += want
        return msgspec.msgpack.decode(self.store.run("exchange", **request.for_script()), type=ExchangeReply)

    def finish(self, node, lease, detail="", links=()):
        row = Row.of(lease.unpack()[0], Finding("ok", detail))
        new = [NewUrl.to_fetch(url, url, None) for url in links]
        return not self.exchange(node, settlements=[Settlement(lease.token, rows=[row], links=new)]).dropped

    def kill(self, node):
        jobs.dismiss_node(self.store, node, died=True)


def pace_of(client, host):
    """The values in a host's `pace`, as hosts.lua packs them, for a host that is in no group."""
    stored = client.hget(f"{keys.PREFIX}host:{host}", "pace")
    return dict(zip(("version", "delay", "most_open", "one_at_a_time", "next", "last", "gap", "open"),
                    PACE.unpack_from(stored), strict=True))  # fmt: skip


def urls(count):
    return [f"http://{HOSTS[number % 3]}/{number}" for number in range(count)]
