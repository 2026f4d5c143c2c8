"""Adds an origin's own headers, cookies and basic auth. They are chosen for each hop, so none follows a redirect."""

import base64

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.model.task import Kind
from linkcheck.core.options.host_rules import has_login_on_host
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.responses import ReplyResponse


class CredentialsMiddleware(VisitMiddleware):
    def process_request(self, request: Request) -> None:
        visit = Visit.of(request)
        login, task = visit.login, visit.task
        if (
            not login.has_secrets
            or task.kind is Kind.ARCHIVE
            or (visit.side_request and not visit.side_request.sends_credentials)
        ):
            return
        if visit.location.scheme == "http" and task.has_been_on_https:
            return  # a redirect must not be able to put them on the wire in the clear
        headers = dict(login.headers)
        if login.basic_auth:
            headers.setdefault("Authorization", f"Basic {base64.b64encode(login.basic_auth.encode()).decode()}")
        request.headers.update(headers)
        visit.secret_headers = list(headers)
        visit.own_cookies = "; ".join(f"{name}={value}" for name, value in login.cookies.items())

    def process_response(self, request: Request, response: ReplyResponse) -> Response:
        visit = Visit.of(request)
        is_refused = response.reply.status in (401, 403) and visit.task.kind is Kind.LINK
        if is_refused and not visit.login.has_secrets and has_login_on_host(visit.options.hosts, visit.location.host):
            origin = visit.location.origin
            visit.settlement.notices[f"no login {origin}"] = (
                f"{origin} got no credentials, since they are for another scheme or port. To send it some, give them "
                f'in the config file under [hosts."{origin}"].'
            )
        return response
