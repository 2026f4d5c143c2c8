"""Notices when a failure is our own network's, before anyone holds it against the host."""

import time

from scrapy import Request
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.hosts import interception
from linkcheck.core.hosts.interception import Mark
from linkcheck.core.model.outcome import Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.verdicts import certificates
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.http import failures
from linkcheck.crawl.http.network_monitor import has_route
from linkcheck.crawl.middlewares.base import VisitMiddleware

_NO_CONNECTION = (Trouble.CONNECTION_REFUSED, Trouble.CONNECT_TIMEOUT, Trouble.NO_ROUTE)
_NO_SIGN_OF_LIFE = (Trouble.CONNECT_TIMEOUT, Trouble.NO_ROUTE, Trouble.SILENCE)
_BY_A_STRANGER = (Trouble.CERTIFICATE_UNTRUSTED, Trouble.CERTIFICATE_SELF_SIGNED, Trouble.ISSUER_MISSING)
_NOT_FOR_THIS_HOST = (Trouble.CERTIFICATE_WRONG_NAME, Trouble.CERTIFICATE_EXPIRED)
_NETWORK_SIGN_IN = 511


class OfflineMiddleware(VisitMiddleware):
    async def process_response(self, request: Request, response: Response) -> Response:
        visit = Visit.of(request)
        reply, wire = visit.open_reply, visit.wire
        if reply is None or wire is None:
            return response
        if not wire.proxy and reply.trouble in _NO_CONNECTION and await self._has_untried_ipv6(visit):
            visit.note(f"{visit.url}: {reply.evidence}; trying IPv6 too")
            visit.end(Retry())
        elif _is_by_our_network(visit, reply) and (fault := await self._own_fault(visit, reply)):
            reply.status, reply.trouble, reply.evidence = 0, Trouble.OFFLINE, fault
        elif reply.status:
            # With --insecure a portal answers over HTTPS too, so only a reply that is unlike a portal's clears it.
            may_be_a_portals = visit.options.insecure and interception.mark_of_plain_reply(visit.url, reply)
            self.node.lookout.answered(visit.started, wire.location.scheme == "https" and not may_be_a_portals)
            if not self.node.lookout.way_out.is_open and not wire.proxy:
                self.node.lookout.way_out.is_open = visit.is_public
        return response

    async def _has_untried_ipv6(self, visit: Visit) -> bool:
        task = visit.task
        if task.tried_ipv6 == visit.location.host:
            return False
        task.tried_ipv6 = visit.location.host
        return await self.node.resolver.has_more_addresses(visit.location.host, visit.addresses)

    async def _own_fault(self, visit: Visit, reply: Reply) -> str:
        lookout, host = self.node.lookout, visit.location.host
        if reply.status == _NETWORK_SIGN_IN and _is_unverified(visit):
            return "Our network asks for a sign-in (status 511)"
        if reply.evidence == failures.NO_ROUTE_AT_ALL and not lookout.others_answer(visit.now()):
            return "" if any(map(has_route, visit.addresses)) else "This machine has no route to the network"
        # With a pool, the proxies get their try instead.
        is_way_out_in_doubt = reply.trouble in _NO_CONNECTION and visit.is_public and not visit.job.pool
        if is_way_out_in_doubt and lookout.way_out.is_shut_after_failing(urls.registrable_domain(host)):
            return "No host on the web takes a connection, as behind a firewall"
        if reply.trouble in _NO_SIGN_OF_LIFE:
            is_doubtful = lookout.answered_start < visit.started and visit.is_public
            is_name = host.strip("[]") not in visit.addresses
            return (
                "Our network is down"
                if is_doubtful and is_name and not await self.node.resolver.is_online(host)
                else ""
            )
        since = time.monotonic() - reply.elapsed
        if (mark := await self._mark(visit, reply)) and await lookout.is_intercepted(host, mark, since):
            return f"Unrelated hosts all {mark.description}, as behind a captive portal or a firewall that opens TLS"
        return ""

    async def _mark(self, visit: Visit, reply: Reply) -> Mark | None:
        assert visit.wire is not None
        if _is_unverified(visit):
            return interception.mark_of_plain_reply(visit.url, reply)
        if reply.trouble not in (*_BY_A_STRANGER, *_NOT_FOR_THIS_HOST) or self.node.lookout.is_alone(
            visit.location.host
        ):
            return None
        chain = reply.chain or await self.node.http.certificates(visit.wire)
        if reply.trouble in _BY_A_STRANGER:
            return Mark(certificates.signer(chain), "have certificates from one unknown authority") if chain else None
        return Mark(chain[0], "show one certificate") if chain else None


def _is_by_our_network(visit: Visit, reply: Reply) -> bool:
    """The environment's proxy is part of it, and may answer for every site as a portal does."""
    assert visit.wire is not None
    return not visit.wire.proxy or bool(reply.status and not visit.job.pool)


def _is_unverified(visit: Visit) -> bool:
    return visit.location.scheme == "http" or visit.options.insecure
