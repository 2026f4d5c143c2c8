"""An asyncio checker that has the interface of the Bengal site generator's link checker, and runs on `Client`."""

from __future__ import annotations

import asyncio
import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from linkcheck.client.client import Client
from linkcheck.core.model.errors import LinkCheckError, RunError, UsageError
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.model.results import Result
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.text import encodable


class LinkStatus(StrEnum):
    OK = "ok"
    BROKEN = "broken"
    IGNORED = "ignored"
    ERROR = "error"


class LinkKind(StrEnum):
    INTERNAL = "internal"
    EXTERNAL = "external"


_STATUSES = {Verdict.OK: LinkStatus.OK, Verdict.BROKEN: LinkStatus.BROKEN, Verdict.SKIPPED: LinkStatus.IGNORED}
_ARGUMENTS = ("max_concurrency", "per_host_limit", "timeout", "retries", "retry_backoff", "user_agent")
_POLICY_KEYS = ("exclude", "exclude_domain", "ignore_status")


@dataclass
class LinkCheckResult:
    """One URL's result. The status `error` covers the verdicts `unreachable`, `blocked` and `unknown`.

    `metadata` holds linkcheck's full result as a dict, including the exact verdict.
    """

    url: str
    kind: LinkKind
    status: LinkStatus
    status_code: int | None = None
    reason: str | None = None
    first_ref: str | None = None
    ref_count: int = 1
    ignored: bool = False
    ignore_reason: str | None = None
    error_message: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"kind": str(self.kind), "status": str(self.status)}


class AsyncLinkChecker:
    """Checks links for code written against Bengal's checker. It sends HEAD first, and confirms failures with GET."""

    def __init__(
        self,
        max_concurrency: int = 20,
        per_host_limit: int = 4,
        timeout: float = 10.0,
        retries: int = 2,
        retry_backoff: float = 0.5,
        ignore_policy: IgnorePolicy | None = None,
        user_agent: str = Options.user_agent,
    ) -> None:
        self.max_concurrency, self.per_host_limit, self.timeout = max_concurrency, per_host_limit, timeout
        self.retries, self.retry_backoff, self.user_agent = retries, retry_backoff, user_agent
        self.ignore_policy = ignore_policy or IgnorePolicy()
        Options().updated(self._options())  # raises UsageError for a bad value

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> AsyncLinkChecker:
        """Reads the constructor's arguments, `exclude`, `exclude_domain` and `ignore_status`, and no other keys."""
        policy = config.get("ignore_policy") or IgnorePolicy(*(config.get(key) for key in _POLICY_KEYS))
        return cls(ignore_policy=policy, **{name: config[name] for name in _ARGUMENTS if name in config})

    def _options(self) -> dict[str, Any]:
        policy = self.ignore_policy
        return {
            "workers": 1,  # so that `max_concurrency` is the total
            "method": "head",
            "concurrency": self.max_concurrency,
            "host_concurrency": self.per_host_limit,
            "timeout": self.timeout,
            "retries": self.retries,
            "retry_backoff": self.retry_backoff,
            "user_agent": self.user_agent,
        } | dict(zip(_POLICY_KEYS, (policy.patterns, policy.domains, policy.status_ranges), strict=True))

    async def check_links(self, urls: Iterable[tuple[str, str]]) -> dict[str, LinkCheckResult]:
        """Checks `(url, referring page)` pairs, and returns one result for each distinct URL."""
        first_refs: dict[str, str] = {}
        counts = Counter[str]()
        for pair in urls:
            if isinstance(pair, str) or len(pair) != 2:
                raise UsageError("check_links takes pairs of a URL and the place that refers to it")
            first_refs.setdefault(*pair)
            counts[pair[0]] += 1
        if not first_refs:
            return {}
        cancelled = threading.Event()
        try:
            found = await asyncio.to_thread(self._check, list(first_refs), cancelled)
        finally:
            cancelled.set()
        return {url: _converted(url, found[encodable(url)], ref, counts[url]) for url, ref in first_refs.items()}

    def _check(self, urls: list[str], cancelled: threading.Event) -> dict[str, Result]:
        jobs: set[str] = set()

        def watch(status: JobStatus) -> None:
            jobs.add(status.id)
            if cancelled.is_set():
                raise RunError("the caller was cancelled")

        with Client(**self._options()) as client:
            try:
                return {result.url: result for result in client.check_urls(urls, progress=watch)}
            finally:
                with suppress(LinkCheckError, KeyError):
                    client.delete(jobs.pop())


def _converted(url: str, result: Result, first_ref: str, ref_count: int) -> LinkCheckResult:
    status = _STATUSES.get(result.verdict, LinkStatus.ERROR)
    return LinkCheckResult(
        url,
        LinkKind.EXTERNAL,
        status,
        result.status_code,
        result.reason,
        first_ref,
        ref_count,
        ignored=status is LinkStatus.IGNORED,
        ignore_reason=result.detail if status is LinkStatus.IGNORED else None,
        error_message=result.detail if status in (LinkStatus.BROKEN, LinkStatus.ERROR) else None,
        metadata=result.to_dict(),
    )
