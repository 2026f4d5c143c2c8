"""Notices when a failure to connect is this worker's own, before anyone holds it against the host."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.model.reply import Trouble
from linkcheck.core.urls import addresses
from linkcheck.crawl.visit import Visit

_DOUBTFUL = (Trouble.CONNECT_TIMEOUT, Trouble.NO_ROUTE, Trouble.SILENCE)


class OfflineMiddleware:
    def __init__(self) -> None:
        self._last_answered_start = 0.0

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = Visit.of(request)
        reply, host = visit.reply, visit.location.host
        if reply is None or not any(map(addresses.is_public, visit.addresses)):
            return response
        if reply.status:
            self._last_answered_start = max(self._last_answered_start, visit.started)
        elif reply.trouble in _DOUBTFUL and self._last_answered_start < visit.started:
            is_name = host.strip("[]") not in visit.addresses
            if is_name and not await visit.node.resolver.is_online(host):
                reply.trouble, reply.evidence = Trouble.OFFLINE, "This worker's network is down"
        return response
