"""Every option, declared once. Flags, TOML keys, environment variables, spider arguments and docs derive from it."""

from __future__ import annotations

import dataclasses
import ipaddress
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from linkcheck.core.model import report_columns
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options import host_rules, targets
from linkcheck.core.options import values as v
from linkcheck.core.options.declaring import (
    CRAWL,
    FILES,
    GROUPS,
    JOB,
    LISTS,
    MAIL,
    MESSAGES,
    NODE,
    OF_A_MACHINE,
    PACE,
    PROXIES,
    REQUESTS,
    STORE,
    VERDICTS,
    Declaration,
    option,
)
from linkcheck.core.options.host_rules import HostRule, HostSettings, parse_rules
from linkcheck.core.options.known_sites import KnownSite, known_site
from linkcheck.core.options.proxy_urls import proxy_url
from linkcheck.core.version import VERSION


def _dns_server(value: object) -> str:
    server = v.text(value)
    try:
        ipaddress.ip_address(server.partition(":")[0] if server.count(":") == 1 else server)
    except ValueError:
        raise ValueError("must be an address such as 9.9.9.9 or 127.0.0.1:5353") from None
    return server


def unknown_name(name: str, known: Iterable[str], where: str = "") -> str:
    from rapidfuzz import fuzz, process

    close = process.extractOne(name.replace("-", "_"), sorted(known), scorer=fuzz.ratio, score_cutoff=60)
    return f"unknown option {name!r}{where}" + (f"; did you mean {close[0]!r}?" if close else "")


def _path(value: object) -> str:
    return v.text(os.fspath(value) if isinstance(value, os.PathLike) else value)


# fmt: off
@dataclass(frozen=True)
class Options:
    """The value of every option, checked and parsed."""

    redis: str | None = option(None, STORE, v.text, "URL",
        "Shared Redis, as redis://, rediss://, redis+sentinel:// or unix://. Without it, an embedded server is used",
        secret=True)
    data_dir: str | None = option(None, STORE, v.text, "DIR",
        "Where the embedded server keeps its data. Without it, the user's data folder")

    workers: int | None = option(None, NODE, v.integer(0, 256), "N",
        "Local worker processes; 0 leaves the work to other nodes. Without it, by cores and job size")
    concurrency: int = option(256, NODE, v.integer(1, 10_000), "N", "Requests open per worker")
    dns_server: tuple[str, ...] = option((), NODE, v.several(_dns_server, commas=True), "ADDRESS",
        "Ask this name server in place of the system's")
    browser: str | None = option(None, NODE, v.text, "PATH",
        "The browser for --render. Without it, Chromium or Chrome on PATH")
    scrapy_settings: str | None = option(None, NODE, v.text, "MODULE",
        "A Scrapy settings module whose components are added. For a command, else SCRAPY_SETTINGS_MODULE")

    method: str = option("auto", REQUESTS, v.one_of("auto", "head"), "auto|head",
        "One capped GET; or HEAD first, with every failure confirmed by GET")
    connect_timeout: float = option(5.0, REQUESTS, v.number(0.01, 3600), "SECONDS", "Time to connect")
    timeout: float = option(15.0, REQUESTS, v.number(0.01, 3600), "SECONDS", "Time for a whole request")
    retries: int = option(2, REQUESTS, v.integer(0, 20), "N", "Further tries after a failure")
    retry_backoff: float = option(1.0, REQUESTS, v.number(0, 600), "SECONDS",
        "The unit of all waits after a failure or throttling")
    user_agent: str = option(f"Mozilla/5.0 (compatible; linkcheck/{VERSION})", REQUESTS, v.header_text, "TEXT",
        "The User-Agent header")
    header: tuple[str, ...] = option((), REQUESTS, v.pairs(host_rules.header_line, ": "), "'NAME: VALUE'",
        "A header for the audited site, or for a list's one host", secret=True)
    cookie: tuple[str, ...] = option((), REQUESTS, v.pairs(host_rules.cookie_line, "="), "'NAME=VALUE; ...'",
        "Cookies, likewise", secret=True)
    basic_auth: str | None = option(None, REQUESTS, host_rules.login, "USER:PASSWORD",
        "A login, likewise", secret=True)
    insecure: bool = option(False, REQUESTS, v.boolean, "", "Accept any certificate")
    allow_private: bool = option(False, REQUESTS, v.boolean, "", "Let public URLs lead to private addresses")
    max_page_size: int = option(16_000_000, REQUESTS, v.size, "SIZE",
        "How much is read of a page whose links or anchors are needed")

    host_concurrency: int = option(4, PACE, v.integer(1, 1000), "N", "Requests open per host")
    host_rate: float = option(30.0, PACE, v.rate, "R", "Ceiling a second per host; 0 for none")
    max_retry_after: float = option(300.0, PACE, v.duration, "DURATION",
        "The longest Retry-After that is waited for; past it, the URL is blocked")
    hosts: dict[str, HostRule] = option({}, PACE, parse_rules, "", "Overrides per host", flag=False, secret=True)

    soft_404: bool = option(True, VERDICTS, v.boolean, "", "Detect not-found pages and parked domains behind a 200")
    not_found_phrase: tuple[str, ...] = option((), VERDICTS, v.several(v.text), "TEXT",
        "A further wording that marks a not-found page")
    fragments: bool = option(True, VERDICTS, v.boolean, "", "Check fragments against the page's anchors")
    known_sites: tuple[KnownSite, ...] = option((), VERDICTS, v.several(known_site), "",
        "Further facts about sites whose answers mislead", flag=False)
    exclude: tuple[str, ...] = option((), VERDICTS, v.several(v.pattern), "REGEX", "Skip URLs that match")
    exclude_domain: tuple[str, ...] = option((), VERDICTS, v.several(v.domain, commas=True), "DOMAIN",
        "Skip a domain and its subdomains")
    ignore_status: tuple[str, ...] = option((), VERDICTS, v.several(v.status_range, commas=True), "403,500-599",
        "Count these statuses as skipped")
    render: str = option("off", VERDICTS, v.one_of("off", "auto", "always"), "off|auto|always",
        "Run scripts in a browser: never, where a page needs it, or on every listed page and page of the site")
    certificate_days: int = option(14, VERDICTS, v.integer(0, 3650), "DAYS",
        "Warn of certificates that expire within this many days; 0 for never")
    suggest_moved: bool = option(False, VERDICTS, v.boolean, "",
        "Look for the new place of a dead page on other sites too, at the cost of further requests")
    suggest_archive: bool = option(False, VERDICTS, v.boolean, "", "Ask the Wayback Machine for broken links")
    archive_api: str = option("https://archive.org/wayback/available", VERDICTS, v.web_url, "URL",
        "The Wayback availability API", flag=False)
    cache: float = option(0.0, VERDICTS, v.duration, "DURATION", "Reuse ok results of listed URLs up to this old")

    depth: int | None = option(None, CRAWL, v.integer(0, 10_000), "N",
        "How many links deep to go. Without it, 0 for a list and no limit for an audit")
    max_pages: int | None = option(None, CRAWL, v.integer(1, 10**9), "N", "Take links from at most this many pages")
    internal_only: bool = option(False, CRAWL, v.boolean, "", "Skip links to other sites")
    subdomains: bool = option(False, CRAWL, v.boolean, "", "Crawl the site's subdomains too")
    include: tuple[str, ...] = option((), CRAWL, v.several(v.pattern), "REGEX",
        "Take links only from pages that match; the others are still checked. In files: example domains to check")
    robots: bool = option(True, CRAWL, v.boolean, "", "Obey robots.txt and its Crawl-delay when crawling")
    sitemaps: bool = option(True, CRAWL, v.boolean, "", "Read the sitemaps that robots.txt names")
    sitemap: tuple[str, ...] = option((), CRAWL, v.several(v.web_url), "URL", "A further sitemap to read")
    follow_actions: bool = option(False, CRAWL, v.boolean, "",
        "Also fetch links that seem to delete, approve or sign out, and administration areas")
    include_action: tuple[str, ...] = option((), CRAWL, v.several(v.pattern), "REGEX",
        "Fetch the URLs that match, although they look like actions or settings")
    include_view: tuple[str, ...] = option((), CRAWL, v.several(v.pattern), "REGEX",
        "Treat the URLs that match as content, although they look like other views of a page")
    pattern_budget: int = option(500, CRAWL, v.integer(1, 10**9), "N",
        "How many URLs of one pattern are followed when only that pattern leads to them")

    encoding: str | None = option(None, LISTS, v.encoding, "NAME",
        "The encoding of the files that list URLs, such as utf-8 or windows-1250. Without it, it is detected")

    offline: bool = option(False, FILES, v.boolean, "",
        "Check only the links between files. Without --job, start no server or worker and store nothing")
    base_url: str | None = option(None, FILES, v.web_url, "URL", "Where the audited folder is published")
    root_dir: str | None = option(None, FILES, v.text, "DIR", "Where links that begin with / start")
    remap: tuple[str, ...] = option((), FILES, v.several(v.remapping), "'FROM TO'",
        "Check links that start with FROM at TO, a URL or a folder")
    exclude_path: tuple[str, ...] = option((), FILES, v.several(v.text), "GLOB",
        "Don't read the files that match, as in .gitignore; links to them are still checked")

    proxies: tuple[str, ...] = option((), PROXIES, v.several(lambda line: proxy_url(str(line))), "FILE",
        "The proxy pool, one a line", secret=True)
    proxy_mode: str = option("fallback", PROXIES, v.one_of("fallback", "always"), "fallback|always",
        "Use the pool only for hosts that block us or can't be reached; or never go direct")
    proxy_budget: int = option(0, PROXIES, v.size, "SIZE", "Stop using the pool after this much traffic; 0 for never")

    fail_on: tuple[str, ...] = option(("broken", "unreachable"), JOB, v.several(v.failure_rule, commas=True), "WHAT",
        "What fails the run: verdicts, reasons, warning codes, 'warning', 'new' or 'none'")
    unreachable_grace: float = option(0.0, JOB, v.duration, "DURATION",
        "An unreachable link fails the run only once it has failed for this long")
    baseline: str | None = option(None, JOB, _path, "JOB|FILE",
        "The job or JSON Lines report to compare with. Without it, the last finished job with the same input")
    accepted: str | None = option(None, JOB, _path, "FILE",
        "Findings that keep their verdict, and don't fail the run. Without it, linkcheck-accepted.toml if present")
    title: str | None = option(None, JOB, v.text, "TEXT", "The title of HTML, XLSX and Markdown reports")
    logo: str | None = option(None, JOB, _path, "FILE", "A PNG, JPEG or SVG picture for the HTML and XLSX reports")
    append: tuple[str, ...] = option((), JOB, v.several(v.one_of(*report_columns.ALL), commas=True), "COLUMNS",
        "The columns that CSV and XLSX reports append after the verdict. Without it, all")
    retention: float = option(40 * 86_400.0, JOB, v.duration, "DURATION",
        "How long a job is kept after its last activity; 0 for ever")

    notify: tuple[str, ...] = option((), MESSAGES, v.several(targets.target), "URL",
        "Where to announce findings: mailto:ADDRESS, or a chat service's URL", secret=True)
    owner: tuple[str, ...] = option((), MESSAGES, v.several(targets.owner_rule), "'REGEX URL'",
        "Announce the findings on pages or rows that match there, in place of --notify", secret=True)
    confirm_after: float = option(3600.0, MESSAGES, v.duration, "DURATION",
        "How long a schedule waits before it looks again at a new failure; 0 announces it at once")
    webhook: tuple[str, ...] = option((), MESSAGES, v.several(v.web_url), "URL",
        "Called when the job finishes", secret=True)
    webhook_format: str = option("json", MESSAGES, v.one_of("json", "slack"), "json|slack", "The webhook's message")
    webhook_secret: str | None = option(None, MESSAGES, v.text, "", "Signs the webhook's message",
        flag=False, secret=True)

    smtp: str | None = option(None, MAIL, targets.mail_server, "URL",
        "The mail server, as smtp:// or smtps://USER:PASSWORD@HOST:PORT", secret=True)
    mail_from: str | None = option(None, MAIL, targets.sender, "ADDRESS", "The sender of mail")
    dashboard_url: str | None = option(None, MAIL, v.web_url, "URL",
        "Where people reach the dashboard, for the links in messages")
    # fmt: on

    @property
    def renders(self) -> bool:
        return self.render != "off"

    def for_host(self, host: str) -> HostSettings:
        """The host's own `[hosts]` table, with the job's options for whatever that leaves out."""
        rule = host_rules.rule_for(self.hosts, host)
        return HostSettings(
            self.host_rate if rule.rate is None else rule.rate,
            rule.concurrency or self.host_concurrency,
            rule.user_agent or self.user_agent,
            self.soft_404 if rule.soft_404 is None else rule.soft_404,
        )

    def updated(self, given: Mapping[str, object], source: str = "") -> Options:
        """A copy with the given values validated and applied. `source` names their origin in error messages."""
        where = f" in {source}" if source else ""
        parsed = {}
        for key, value in given.items():
            name = key.replace("-", "_")
            if name not in DECLARATIONS:
                raise UsageError(unknown_name(key, DECLARATIONS, where))
            try:
                if value is not None:
                    parsed[name] = DECLARATIONS[name].parse(value)
            except ValueError as error:
                raise UsageError(f"{key}{where}: {error}") from None
        return dataclasses.replace(self, **parsed)

    def for_job(self) -> dict[str, Any]:
        """The options that are stored with a job, as plain data."""
        return {name: value for name, value in dataclasses.asdict(self).items() if name in JOB_OPTIONS}


DECLARATIONS: dict[str, Declaration] = {
    each.name: each.metadata["declaration"]
    for each in sorted(dataclasses.fields(Options), key=lambda each: GROUPS.index(each.metadata["declaration"].group))
}
JOB_OPTIONS = frozenset(name for name, declared in DECLARATIONS.items() if declared.group not in OF_A_MACHINE)
SECRET_OPTIONS = [name for name, declared in DECLARATIONS.items() if declared.secret]
REPORT_OPTIONS = ("accepted", "title", "logo", "append")
LOCAL_OPTIONS = ("accepted", "logo", "append")  # not among a job's stored options: read where it is submitted
SILENT: dict[str, object] = {"notify": (), "owner": ()}  # for a job that only serves another command
