"""Adds a host's own headers, cookies and basic auth. They are chosen for each hop, so none follows a redirect."""

import base64

from scrapy import Request

from linkcheck.core.model.task import Kind, Tls
from linkcheck.crawl.visit import Visit


class CredentialsMiddleware:
    def process_request(self, request: Request) -> None:
        visit = Visit.of(request)
        rule, task = visit.rule, visit.task
        if not rule.has_secrets or task.tls is Tls.UNCHAINED or task.kind is Kind.ARCHIVE:
            return
        if visit.location.scheme == "http" and any(hop.url.startswith("https:") for hop in task.hops):
            return  # a redirect must not be able to put them on the wire in the clear
        if rule.basic_auth:
            request.headers["Authorization"] = b"Basic " + base64.b64encode(rule.basic_auth.encode())
        if rule.cookies:
            visit.cookies = "; ".join(f"{name}={value}" for name, value in rule.cookies.items())
        request.headers.update(rule.headers)
