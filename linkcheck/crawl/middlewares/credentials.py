"""Adds a host's own headers, cookies and basic auth. They are chosen for each hop, so none follows a redirect."""

import base64

from scrapy import Request

from linkcheck.core.model.task import Kind
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.visit import Visit


class CredentialsMiddleware(VisitMiddleware):
    def process_request(self, request: Request) -> None:
        visit = Visit.of(request)
        rule, task = visit.rule, visit.task
        if not rule.has_secrets or task.kind is Kind.ARCHIVE or (visit.errand and not visit.errand.sends_credentials):
            return
        if visit.location.scheme == "http" and any(hop.url.startswith("https:") for hop in task.hops):
            return  # a redirect must not be able to put them on the wire in the clear
        headers = dict(rule.headers)
        if rule.basic_auth:
            headers.setdefault("Authorization", f"Basic {base64.b64encode(rule.basic_auth.encode()).decode()}")
        request.headers.update(headers)
        visit.secret_headers = list(headers)
        visit.own_cookies = "; ".join(f"{name}={value}" for name, value in rule.cookies.items())
