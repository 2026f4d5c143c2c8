"""Facts that one helper task fetches for a whole job. Each file has the asking, the reading and the resuming."""

from collections.abc import Callable

from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import Established, Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers import archive, host, issuer, probe, robots, sitemap

# What a helper makes of its reply.
READ: dict[Kind, Callable[[Visit, Reply], Outcome]] = {
    Kind.ARCHIVE: archive.read,
    Kind.HOST: host.read,
    Kind.ISSUER: issuer.read,
    Kind.PROBE: probe.read,
    Kind.RESOURCE: lambda *_: Established("fetched"),  # its page takes the reply itself
    Kind.ROBOTS: robots.read,
    Kind.SITEMAP: sitemap.read,
}
# The fact where the helper got no good reply. It is never empty, which in Redis means "not known yet".
WITHOUT_REPLY: dict[Kind, Callable[[Visit, Finding], str]] = {
    Kind.ANCHORS: lambda *_: "not rendered",
    Kind.RESOURCE: lambda *_: "not fetched",
    Kind.ARCHIVE: lambda *_: archive.NO_SNAPSHOT,
    Kind.HOST: lambda *_: host.DOWN,
    Kind.ISSUER: lambda *_: issuer.NO_ISSUER,
    Kind.PROBE: probe.without_reply,
    Kind.ROBOTS: robots.without_reply,
    Kind.SITEMAP: sitemap.without_reply,
}
# How a task goes on once its fact is known. Nothing waits for a sitemap.
RESUME: dict[Kind, Callable[[Visit], Outcome]] = {
    Kind.ARCHIVE: archive.resume,
    Kind.HOST: host.resume,
    Kind.ISSUER: issuer.resume,
    Kind.PROBE: probe.resume,
    Kind.ROBOTS: robots.resume,
}
