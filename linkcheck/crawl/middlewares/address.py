"""Resolves the host, and keeps a public URL from leading into a private network."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.model.reply import Trouble
from linkcheck.core.urls import addresses
from linkcheck.crawl.middlewares.proxy_rotation import environment_proxy
from linkcheck.crawl.visit import Visit

_EVIDENCE = {
    Trouble.NO_SUCH_DOMAIN: "The name {} does not exist in the DNS",
    Trouble.DNS_FAILURE: "The name servers for {} fail",
    Trouble.OFFLINE: "This worker's own name server fails for any name, as for {}",
}


class AddressMiddleware:
    async def process_request(self, request: Request) -> Response | None:
        visit = Visit.of(request)
        task, host = visit.task, visit.location.host
        if visit.job.spec.public_only or visit.options.allow_private:
            task.private = not visit.job.spec.public_only
        found = await visit.node.resolver.resolve(host)
        if isinstance(found, Trouble):
            # Behind a company's proxy, the proxy is often the only one who can resolve outside names.
            if environment_proxy(visit) and not visit.job.spec.public_only:
                task.private = bool(task.private)
                return None
            return visit.fail(request, found, _EVIDENCE[found].format(host))
        visit.addresses, task.private = addresses.permitted(found, task.private)
        if not visit.addresses:
            return visit.fail(request, Trouble.PRIVATE_ADDRESS, f"{host} is a private address, or resolves to one")
        return None
