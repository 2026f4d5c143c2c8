"""Notices when a failure is caused by our own network, so that it is not held against the link or its host."""

import time

from scrapy import Request
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.hosts import interception
from linkcheck.core.hosts.interception import Signature
from linkcheck.core.model.outcome import Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.verdicts import certificates
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.http.network_monitor import has_route
from linkcheck.crawl.http.request import HttpRequest
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.responses import ReplyResponse

_NOT_REACHED = (Trouble.CONNECT_TIMEOUT, Trouble.NO_ROUTE, Trouble.NETWORK_UNREACHABLE)
_NO_CONNECTION = (*_NOT_REACHED, Trouble.CONNECTION_REFUSED)
_NO_SIGN_OF_LIFE = (*_NOT_REACHED, Trouble.SILENCE)
_UNKNOWN_SIGNER = (Trouble.CERTIFICATE_UNTRUSTED, Trouble.CERTIFICATE_SELF_SIGNED, Trouble.ISSUER_MISSING)
_NOT_FOR_THIS_HOST = (Trouble.CERTIFICATE_WRONG_NAME, Trouble.CERTIFICATE_EXPIRED)
_NETWORK_SIGN_IN = 511


class OwnNetworkFaultMiddleware(VisitMiddleware):
    async def process_response(self, request: Request, response: ReplyResponse) -> Response:
        visit = Visit.of(request)
        reply, sent, network = response.reply, response.sent, self.node.network
        if visit.outcome or sent is None:
            return response
        if not sent.proxy and reply.trouble in _NO_CONNECTION and await self._has_untried_ipv6(visit):
            visit.note(f"{visit.url}: {reply.evidence}; trying IPv6 too")
            visit.end(Retry())
        elif _may_be_by_our_network(visit, reply, sent) and (fault := await self._own_fault(visit, reply, sent)):
            reply.status, reply.trouble, reply.evidence = 0, Trouble.OFFLINE, fault
        elif reply.status:
            # With --insecure, a captive portal can answer over HTTPS too, so a reply that looks like one proves
            # nothing.
            may_be_a_portals = visit.options.insecure and interception.signature_of_plain_reply(visit.url, reply)
            network.answered(visit.started, sent.location.scheme == "https" and not may_be_a_portals)
            if not network.connectivity.is_open and not sent.proxy:
                network.connectivity.is_open = visit.is_public
        return response

    async def _has_untried_ipv6(self, visit: Visit) -> bool:
        task = visit.task
        if task.tried_ipv6 == visit.location.host:
            return False
        task.tried_ipv6 = visit.location.host
        return await self.node.resolver.has_more_addresses(visit.location.host, visit.addresses)

    async def _own_fault(self, visit: Visit, reply: Reply, sent: HttpRequest) -> str:
        """The evidence that our own network caused this reply or failure, or nothing."""
        network, host = self.node.network, visit.location.host
        if reply.status == _NETWORK_SIGN_IN and _is_unverified(visit):
            return "Our network asks for a sign-in (status 511)"
        if reply.trouble is Trouble.NETWORK_UNREACHABLE and not network.others_answer(visit.now()):
            return "" if any(map(has_route, visit.addresses)) else "This machine has no route to the network"
        # With a proxy pool, the proxies are tried instead.
        may_be_firewalled = reply.trouble in _NO_CONNECTION and visit.is_public and not visit.job.pool
        if may_be_firewalled and network.connectivity.seems_blocked_after_failure(urls.registrable_domain(host)):
            return "No host on the web takes a connection, as behind a firewall"
        if reply.trouble in _NO_SIGN_OF_LIFE:
            is_doubtful = network.answered_start < visit.started and visit.is_public
            is_name = host.strip("[]") not in visit.addresses
            is_down = is_doubtful and is_name and not await self.node.resolver.is_online(host)
            return "Our network is down" if is_down else ""
        since = time.monotonic() - reply.elapsed
        if (signature := await self._signature(visit, reply, sent)) and await network.is_intercepted(
            host, signature, since
        ):
            return (
                f"Unrelated hosts all {signature.description}, as behind a captive portal or a firewall that opens TLS"
            )
        return ""

    async def _signature(self, visit: Visit, reply: Reply, sent: HttpRequest) -> Signature | None:
        if _is_unverified(visit):
            return interception.signature_of_plain_reply(visit.url, reply)
        is_bad_certificate = reply.trouble in (*_UNKNOWN_SIGNER, *_NOT_FOR_THIS_HOST)
        if not is_bad_certificate or self.node.network.is_alone(visit.location.host):
            return None
        chain = reply.chain or await self.node.http.certificates(sent)
        if reply.trouble in _UNKNOWN_SIGNER:
            return (
                Signature(certificates.signer(chain), "have certificates from one unknown authority") if chain else None
            )
        return Signature(chain[0], "show one certificate") if chain else None


def _may_be_by_our_network(visit: Visit, reply: Reply, sent: HttpRequest) -> bool:
    """True for a direct request. HTTP_PROXY counts as part of our network too, since it may answer as a portal does."""
    return not sent.proxy or bool(reply.status and not visit.job.pool)


def _is_unverified(visit: Visit) -> bool:
    return visit.location.scheme == "http" or visit.options.insecure
