"""Opens what a browser would open: a server with outdated TLS, or one that leaves out its intermediate certificate."""

from functools import cache

from OpenSSL import crypto
from scrapy import Request
from scrapy.http import Response

from linkcheck.core.model.findings import Notice
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind, Tls
from linkcheck.core.verdicts import certificates
from linkcheck.crawl.http import failures
from linkcheck.crawl.visit import Visit
from linkcheck.jobs import trust

NO_ISSUER = "-"
_UNTRUSTED = "No trusted authority vouches for the certificate"
_WARNINGS = {
    Tls.LEGACY: Notice("legacy_tls", "The server speaks only outdated TLS, which some browsers refuse."),
    Tls.COMPLETED: Notice(
        "incomplete_chain", "The server leaves out an intermediate certificate; not all clients fetch it."
    ),
}


class TlsMiddleware:
    def process_request(self, request: Request) -> None:
        visit = Visit.of(request)
        if visit.task.tls is Tls.VERIFIED and (issuer := visit.job.issuers.get(visit.location.origin)):
            visit.task.tls, visit.task.chain = Tls.COMPLETED, [issuer]

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = Visit.of(request)
        reply, task = visit.reply, visit.task
        if reply is None or visit.location.scheme != "https":
            return response
        if task.tls is Tls.UNCHAINED and reply.chain:
            return _fetch_issuer(visit, request, reply.chain)
        if task.tls is Tls.UNCHAINED and reply.status:
            return visit.fail(request, Trouble.ISSUER_MISSING, "The certificate can't be read")
        if reply.status:
            visit.warn(_WARNINGS.get(task.tls))
            days = visit.options.certificate_days
            visit.warn(certificates.expiry_warning(reply.certificate_expires, visit.started, days))
        elif task.tls is Tls.VERIFIED and (mode := _second_way(reply)):
            visit.note(f"{visit.url}: {reply.evidence}; trying as a browser would")
            task.tls = mode
            visit.go_on()
            return request
        return response


def _second_way(reply: Reply) -> Tls | None:
    if reply.trouble is Trouble.TLS_TOO_OLD or reply.evidence == failures.HANDSHAKE_REFUSED:
        return Tls.LEGACY
    return Tls.UNCHAINED if reply.trouble is Trouble.ISSUER_MISSING else None


def _fetch_issuer(visit: Visit, request: Request, chain: list[str]) -> Request | Response:
    url = certificates.issuer_url(chain[-1])
    if url and visit.task.kind is not Kind.ISSUER:
        visit.task.chain = chain
        visit.await_fact(Kind.ISSUER, url, url)
        return request
    if len(chain) > 1:
        return visit.fail(request, Trouble.CERTIFICATE_UNTRUSTED, _UNTRUSTED)
    return visit.fail(request, Trouble.ISSUER_MISSING, "The certificate's issuer is neither sent, known nor linked")


@cache
def _roots() -> crypto.X509Store:
    store = crypto.X509Store()
    store.load_locations(trust.bundle())
    return store


def resume(visit: Visit) -> None:
    """Goes on with a task whose issuer has been fetched."""
    task, issuer = visit.task, visit.fact
    task.awaiting = None
    if issuer == NO_ISSUER:
        visit.conclude("incomplete_chain", "The server leaves out the certificate's issuer, which can't be fetched.")
    elif certificates.is_trusted(issuer, task.chain, _roots()):
        task.tls, task.chain = Tls.COMPLETED, [visit.job.issuers.put(visit.location.origin, issuer)]
        visit.go_on()
    else:
        visit.conclude("certificate_untrusted", f"{_UNTRUSTED}.")
