"""Fetches the intermediate certificates that a server leaves out, from the URL in its certificate, as browsers do."""

from functools import cache

from OpenSSL import crypto

from linkcheck.config import trust_roots
from linkcheck.core.model.outcome import AwaitFact, FactFound, Outcome, Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind, Tls
from linkcheck.core.verdicts import certificates
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers.naming import helper_for

NO_ISSUER = "-"
_LONGEST_CHAIN = 12  # certificates, sent and fetched; stops a chain that never ends
_UNTRUSTED = "No trusted authority vouches for the certificate"


def ask(visit: Visit, reply: Reply) -> Outcome | None:
    """Tries to complete the chain. If that is not possible, it makes the reply's trouble more exact and returns
    None."""
    chain, now = reply.chain, visit.now()
    is_expired = reply.trouble is Trouble.CERTIFICATE_EXPIRED
    if not chain or (is_expired and not certificates.is_current(chain[0], now)):
        return None
    visit.task.chain = chain
    if outcome := _go_on(visit):
        visit.note(f"{visit.url}: {reply.evidence}; completing the chain as a browser would")
        return outcome
    visit.task.chain = []
    if is_expired:
        return None
    if certificates.has_own_issuer(chain, now):
        reply.trouble, reply.evidence = Trouble.CERTIFICATE_UNTRUSTED, _UNTRUSTED
    else:
        reply.evidence = "The certificate's issuer is neither sent, known nor linked"
    return None


def _go_on(visit: Visit) -> Retry | AwaitFact | None:
    task, now = visit.task, visit.now()
    if trusted := certificates.trusted_issuer(task.chain, _roots(), now):
        visit.job.issuers[visit.location.origin] = trusted
        task.tls, task.issuer, task.chain = Tls.COMPLETED, trusted, []
        return Retry()
    url = certificates.missing_issuer_url(task.chain, now)
    if url and task.kind is not Kind.ISSUER and len(task.chain) < _LONGEST_CHAIN:
        return AwaitFact(url, helper_for(visit, Kind.ISSUER, url))
    return None


def read(visit: Visit, reply: Reply) -> FactFound:
    return FactFound(certificates.as_pem(reply.body) or NO_ISSUER)


def resume(visit: Visit) -> Outcome:
    task = visit.task
    if visit.fact == NO_ISSUER:
        return visit.done("incomplete_chain", "The server leaves out the certificate's issuer, which can't be fetched.")
    is_new = visit.fact not in task.chain
    task.chain = [*task.chain, visit.fact]
    return (is_new and _go_on(visit)) or visit.done("certificate_untrusted", f"{_UNTRUSTED}.")


@cache
def _roots() -> crypto.X509Store:
    store = crypto.X509Store()
    store.load_locations(trust_roots.bundle())
    return store
