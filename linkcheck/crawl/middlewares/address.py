"""Resolves the host, keeps a public URL from leading into a private network, and puts hosts into groups."""

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.model.outcome import Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind
from linkcheck.core.urls import addresses
from linkcheck.crawl.download_handler import destination
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.http.resolver import Miss
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.responses import NoReplyError

_MISSES = {
    Miss.NO_SUCH_NAME: (Trouble.NO_SUCH_DOMAIN, "The name {} does not exist in the DNS"),
    Miss.NO_ADDRESS: (Trouble.NO_SUCH_DOMAIN, "The name {} exists in the DNS, but has no address"),
    Miss.FAILURE: (Trouble.DNS_FAILURE, "The name servers for {} fail"),
    Miss.WITHHELD: (Trouble.NAME_FILTERED, "Our resolver answers 0.0.0.0 for {}, as filters do"),
    Miss.NEEDS_TOR: (Trouble.NEEDS_TOR, "Only a Tor proxy can reach {}"),
    Miss.RESOLVER_FAILS: (Trouble.OFFLINE, "Our own name server fails for every name"),
    Miss.RESOLVER_DENIES_ALL: (Trouble.OFFLINE, "Our own name server denies every outside name, even the root"),
}


class AddressMiddleware(VisitMiddleware):
    """It runs after the user's middlewares, so that it sees the URL and the proxy that are really used."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # By host group: the name and key of the first host seen in it.
        self._first_members = LRUCache[str, tuple[str, str]](16_384)

    async def process_request(self, request: Request) -> Response | None:
        visit = Visit.of(request)
        task, spec, host = visit.task, visit.job.spec, destination(request, visit)[1].host
        if spec.public_only or visit.options.allow_private:
            task.private = not spec.public_only
        found = await self.node.resolver.resolve(host)
        visit.restart_deadline()
        if isinstance(found, Miss):
            trouble, evidence = _MISSES[found]
            # Behind a company's proxy, the proxy is often the only one who can resolve outside names.
            is_dead = trouble is Trouble.NO_SUCH_DOMAIN and bool(visit.job.pool)
            if request.meta.get("proxy") and not spec.public_only and not is_dead:
                task.private = bool(task.private)
                return None
            raise NoReplyError(Reply(trouble=trouble, evidence=evidence.format(host)))
        visit.addresses, task.private = addresses.permitted(found, task.private)
        if not visit.addresses:
            evidence = f"{host} is a private address, or resolves to one"
            raise NoReplyError(Reply(trouble=Trouble.PRIVATE_ADDRESS, evidence=evidence))
        task.was_on_intranet |= not visit.is_public
        if host == visit.location.host and visit.lease.paced and task.kind is not Kind.ARCHIVE:
            return self.end_unsent(request, self._join_groups(visit))
        return None

    def _join_groups(self, visit: Visit) -> Retry | None:
        """Hosts on one domain or address form a group, whose rate is cut only if they turn out to share a limit."""
        name, members = visit.location.host.removeprefix("www."), self._first_members
        for group in (f"domain/{urls.registrable_domain(name)}", f"address/{visit.addresses[0]}"):
            first_name, first_key = members.setdefault(group, (name, visit.host_key))
            if first_name != name:
                self._join(first_key, self.node.frontier.hosts.get(first_key), group)
                self._join(visit.host_key, visit.host, group)
        if visit.host.groups and not visit.lease.groups:
            visit.save_host()
            return Retry()  # lease it again, this time within the group's rate
        return None

    def _join(self, key: str, host: HostState | None, group: str) -> None:
        kind = group.partition("/")[0]
        if host and not any(joined.startswith(kind) for joined in host.groups):
            host.groups = [*host.groups, group]
            self.node.frontier.hosts.change(key, host)
