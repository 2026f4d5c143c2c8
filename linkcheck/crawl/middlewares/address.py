"""Resolves the host, keeps a public URL from leading into a private network, and finds hosts that are related."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.model.outcome import Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind
from linkcheck.core.recent import Recent
from linkcheck.core.urls import addresses
from linkcheck.crawl.download_handler import NoReplyError, destination
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.http.resolver import Miss
from linkcheck.crawl.middlewares.base import VisitMiddleware

_MISSES = {
    Miss.NO_SUCH_NAME: (Trouble.NO_SUCH_DOMAIN, "The name {} does not exist in the DNS"),
    Miss.NO_ADDRESS: (Trouble.NO_SUCH_DOMAIN, "The name {} exists in the DNS, but has no address"),
    Miss.FAILURE: (Trouble.DNS_FAILURE, "The name servers for {} fail"),
    Miss.WITHHELD: (Trouble.NAME_FILTERED, "Our resolver answers 0.0.0.0 for {}, as filters do"),
    Miss.RESOLVER_FAILS: (Trouble.OFFLINE, "Our own name server fails for every name"),
    Miss.RESOLVER_DENIES_ALL: (Trouble.OFFLINE, "Our own name server denies every outside name, even the root"),
}


class AddressMiddleware(VisitMiddleware):
    """It runs after the user's middlewares, so that it sees the URL and the proxy that are really used."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._first_members: Recent[tuple[str, str]] = Recent(16_384)  # by family: the host's name and key

    async def process_request(self, request: Request) -> Response | None:
        visit = Visit.of(request)
        task, spec, host = visit.task, visit.job.spec, destination(request, visit)[1].host
        if spec.public_only or visit.options.allow_private:
            task.private = not spec.public_only
        found = await self.node.resolver.resolve(host)
        visit.restart_deadline()
        if isinstance(found, Miss):
            # Behind a company's proxy, the proxy is often the only one who can resolve outside names.
            is_dead = _MISSES[found][0] is Trouble.NO_SUCH_DOMAIN and bool(visit.job.pool)
            if request.meta.get("proxy") and not spec.public_only and not is_dead:
                task.private = bool(task.private)
                return None
            raise _unsent(visit, _MISSES[found][0], _MISSES[found][1].format(host))
        visit.addresses, task.private = addresses.permitted(found, task.private)
        if not visit.addresses:
            raise _unsent(visit, Trouble.PRIVATE_ADDRESS, f"{host} is a private address, or resolves to one")
        if host == visit.location.host and visit.claim.paced and task.kind is not Kind.ARCHIVE:
            return self.end_unsent(request, self._join_families(visit))
        return None

    def _join_families(self, visit: Visit) -> Retry | None:
        """Hosts on one domain or address get a common pace, which is cut only if they turn out to share a limit."""
        name, members = visit.location.host.removeprefix("www."), self._first_members
        for family in (f"domain/{urls.registrable_domain(name)}", f"address/{visit.addresses[0]}"):
            first_name, first_key = members.get(family) or members.put(family, (name, visit.host_key))
            if first_name != name:
                self._join(first_key, self.node.hosts.get(first_key), family)
                self._join(visit.host_key, visit.host, family)
        if visit.host.families and not visit.claim.families:
            self.node.hosts.change(visit.host_key, visit.host)
            return Retry()  # this lease was given without regard to the family's pace
        return None

    def _join(self, key: str, host: HostState | None, family: str) -> None:
        kind = family.partition("/")[0]
        if host and not any(joined.startswith(kind) for joined in host.families):
            host.families = [*host.families, family]
            self.node.hosts.change(key, host)


def _unsent(visit: Visit, trouble: Trouble, evidence: str) -> NoReplyError:
    visit.reply = Reply(trouble=trouble, evidence=evidence)
    return NoReplyError(evidence)
