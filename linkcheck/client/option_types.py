"""The options as keywords, written out because type checkers can't derive them. A test checks that none is missing."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

Path = str | os.PathLike[str]
Several = str | Sequence[str]
Duration = float | str  # seconds, or text such as "15m"
Size = int | str  # bytes, or text such as "16MB"


class HostOptions(TypedDict, total=False):
    """What `hosts` may say of one host."""

    rate: float
    concurrency: int
    user_agent: str
    soft_404: bool
    headers: Mapping[str, str]
    cookies: Mapping[str, str]
    basic_auth: str


class ReportOptions(TypedDict, total=False):
    """The options of `Client.report`."""

    title: str
    logo: Path
    append: Several
    accepted: Path


class ClientOptions(ReportOptions, total=False):
    """The options of a `Client`. The manual's page on options says what each does."""

    redis: str
    data_dir: str
    workers: int
    concurrency: int
    dns_server: Several
    browser: str
    scrapy_settings: str

    method: Literal["auto", "head"]
    connect_timeout: float
    timeout: float
    retries: int
    retry_backoff: float
    user_agent: str
    header: Several | Mapping[str, str]
    cookie: Several | Mapping[str, str]
    basic_auth: str
    insecure: bool
    allow_private: bool
    max_page_size: Size

    host_concurrency: int
    host_rate: float
    max_retry_after: Duration
    hosts: Mapping[str, HostOptions]

    soft_404: bool
    not_found_phrase: Several
    fragments: bool
    known_sites: Sequence[Mapping[str, object]]
    exclude: Several
    exclude_domain: Several
    ignore_status: int | str | Sequence[int | str]
    render: Literal["off", "auto", "always"]
    certificate_days: int
    suggest_moved: bool
    suggest_archive: bool
    archive_api: str
    cache: Duration

    depth: int
    max_pages: int
    internal_only: bool
    subdomains: bool
    include: Several
    robots: bool
    sitemaps: bool
    sitemap: Several
    include_action: Several
    follow_actions: bool
    include_view: Several
    pattern_budget: int

    encoding: str

    offline: bool
    root_dir: str
    remap: Several
    exclude_path: Several

    proxies: Path | Sequence[str]
    proxy_mode: Literal["fallback", "always"]
    proxy_budget: Size

    fail_on: Several
    unreachable_grace: Duration
    baseline: Path
    retention: Duration

    notify: Several
    owner: Several
    confirm_after: Duration
    webhook: Several
    webhook_format: Literal["json", "slack"]
    webhook_secret: str

    smtp: str
    mail_from: str
    dashboard_url: str


class JobOptions(ClientOptions, total=False):
    """The options of a method that starts a job. To a `Client` itself, `base_url` is a server's address."""

    base_url: str
