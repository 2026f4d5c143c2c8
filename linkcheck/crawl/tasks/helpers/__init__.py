"""Helper tasks. Each fetches one fact that many tasks of a job may need, such as a site's robots.txt.

A task that needs a fact calls that module's `ask`, and waits in Redis. One helper task makes the request, and `read`
turns its reply into the fact. Then each waiting task is leased again, and goes on in `resume`.
"""

from collections.abc import Callable

from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import FactFound, Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers import archive, host_check, issuer, probe, robots, sitemap

# What a helper makes of its reply.
READ: dict[Kind, Callable[[Visit, Reply], Outcome]] = {
    Kind.ARCHIVE: archive.read,
    Kind.HOST_CHECK: host_check.read,
    Kind.ISSUER: issuer.read,
    Kind.PROBE: probe.read,
    Kind.RESOURCE: lambda *_: FactFound("fetched"),  # the browser takes the reply itself
    Kind.ROBOTS: robots.read,
    Kind.SITEMAP: sitemap.read,
}
# The fact where the helper's request failed. It is never empty, since to Redis that means "not known yet".
WITHOUT_REPLY: dict[Kind, Callable[[Visit, Finding], str]] = {
    Kind.ANCHORS: lambda *_: "not rendered",
    Kind.RESOURCE: lambda *_: "not fetched",
    Kind.ARCHIVE: archive.without_reply,
    Kind.HOST_CHECK: lambda *_: host_check.DOWN,
    Kind.ISSUER: lambda *_: issuer.NO_ISSUER,
    Kind.PROBE: probe.without_reply,
    Kind.ROBOTS: robots.without_reply,
    Kind.SITEMAP: sitemap.without_reply,
}
# How a task goes on once its fact is known. Nothing waits for a sitemap.
RESUME: dict[Kind, Callable[[Visit], Outcome]] = {
    Kind.ARCHIVE: archive.resume,
    Kind.HOST_CHECK: host_check.resume,
    Kind.ISSUER: issuer.resume,
    Kind.PROBE: probe.resume,
    Kind.ROBOTS: robots.resume,
}
