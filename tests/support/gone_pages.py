"""Stores an audit that has found gone pages, without a crawl."""

import secrets

from linkcheck.core import urls
from linkcheck.core.model.findings import Finding, Notice
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import jobs
from linkcheck.store.connection import Store
from linkcheck.store.messages import NewUrl

SITE = "http://site.test/"


def audited(redis, sure=(), unsure=(), deleted=(), living=(), site=SITE, state="done", **spec):
    """`sure` and `unsure` map old addresses to new ones. All addresses are relative to `site`."""
    gone = {urls.resolve(site, old): Finding("not_found", suggestion="https://archive.test/copy") for old in deleted}
    for code, moves in (("moved", sure), ("maybe_moved", unsure)):
        for old, new in dict(moves).items():
            finding = Finding("former_page", warnings=(Notice(code, ""),), suggestion=urls.resolve(site, new))
            gone[urls.resolve(site, old)] = finding
    rows = gone | {urls.resolve(site, each): Finding("ok") for each in living}
    spec = {"audit": True, "starts": [site], "stored_options": {"subdomains": True}} | spec
    job, _ = jobs.create(Store(redis.url), f"audit-{secrets.token_hex(4)}", JobSpec(**spec))
    job.add([NewUrl.decided(url, finding) for url, finding in rows.items()])
    job.write("gone", ((url, "") for url in gone))
    job.set_fields(state=state)
    return job
