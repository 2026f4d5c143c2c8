"""A result, as users get it."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec.structs import asdict

from linkcheck.core import urls
from linkcheck.core.model.findings import FAILING, Finding, Hop, Notice, Referrer, Verdict
from linkcheck.core.model.status_names import describe


@lru_cache(maxsize=1024)
def iso_time(timestamp: float) -> str:
    return datetime.fromtimestamp(int(timestamp), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True)
class Spell:
    """Checks of one link in a row that found the same."""

    verdict: Verdict
    reason: str
    first: str
    last: str
    checks: int


@dataclass(slots=True, kw_only=True)
class Result:
    """The verdict on one URL, with its evidence and the places that link to it."""

    url: str
    verdict: Verdict
    reason: str
    detail: str
    status_code: int | None = None
    final_url: str | None = None
    redirects: list[Hop] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    attempts: int = 0
    elapsed_ms: int = 0
    checked_at: str | None = None
    referrers: list[Referrer] = field(default_factory=list)
    referrer_count: int = 0
    suggestion: str | None = None
    trace: list[str] = field(default_factory=list)
    change: str | None = None  # "new", "still" or "fixed", against the baseline
    failing_since: str | None = None
    last_ok: str | None = None  # when it last worked
    history: list[Spell] = field(default_factory=list, compare=False)  # only for timelines, and not in `to_dict`
    accepted: str | None = None  # the note with which it was accepted
    accepted_until: str | None = None
    group: str | None = None  # in a crawl, the name that it shares with the other findings of the same cause
    # Set only for an audited site's own pages:
    title: str | None = None
    content_type: str | None = None
    canonical: str | None = None
    noindex: bool | None = None

    @property
    def is_broken(self) -> bool:
        """True for `broken` and `unreachable`: the verdicts that fail a run."""
        return self.verdict in FAILING

    @property
    def has_changed(self) -> bool:
        """Whether it works, but shows an unrelated page."""
        return self.verdict is Verdict.OK and self.matches(["content_changed"])

    @property
    def is_soft_404(self) -> bool:
        return self.reason == "soft_404"

    @property
    def redirect_chain(self) -> list[str]:
        """Every URL from the first to the final one. Empty where nothing redirected."""
        return [*(hop.url for hop in self.redirects), self.final_url or self.url] if self.redirects else []

    @property
    def pages(self) -> set[str]:
        """The distinct pages that link to this URL."""
        return {place.url for place in self.referrers}

    def matches(self, words: Collection[str]) -> bool:
        """Whether `words` has its verdict, reason, change or a warning's code. `accepted` and `warning` match too."""
        warned = any("warning" in words or notice.code in words for notice in self.warnings)
        is_accepted = self.accepted is not None and "accepted" in words
        return self.verdict in words or self.reason in words or self.change in words or is_accepted or warned

    def to_dict(self) -> dict[str, Any]:
        """The JSON Lines row."""
        row = {
            "url": self.url,
            "verdict": self.verdict.value,
            "reason": self.reason,
            "detail": self.detail,
            "status_code": self.status_code,
            "final_url": self.final_url,
            "redirects": [{"url": hop.url, "status_code": hop.status_code} for hop in self.redirects],
            "warnings": [{"code": notice.code, "detail": notice.detail} for notice in self.warnings],
            "attempts": self.attempts,
            "elapsed_ms": self.elapsed_ms,
            "checked_at": self.checked_at,
            "referrers": [asdict(place) for place in self.referrers],
            "referrer_count": self.referrer_count,
            "suggestion": self.suggestion,
            "change": self.change,
            "failing_since": self.failing_since,
            "accepted": self.accepted,
            "title": self.title,
            "content_type": self.content_type,
            "canonical": self.canonical,
            "noindex": self.noindex,
            "group": self.group,
            "last_ok": self.last_ok,
            "accepted_until": self.accepted_until,
        }
        return row | {"trace": self.trace} if self.trace else row


def result_from_row(row: Mapping[str, Any]) -> Result:
    known = {name: row[name] for name in Result.__dataclass_fields__ if name in row and name != "history"}
    known["verdict"] = Verdict(row["verdict"])
    known["redirects"] = [Hop(hop["url"], hop["status_code"]) for hop in row["redirects"]]
    known["warnings"] = [Notice(notice["code"], notice["detail"]) for notice in row["warnings"]]
    known["referrers"] = [
        Referrer(**{name: place[name] for name in Referrer.__struct_fields__ if name in place})
        for place in row["referrers"]
    ]
    return Result(**known)


def result_from_finding(url: str, finding: Finding) -> Result:
    answered = finding.status_code is not None
    result = Result(
        url=url,
        verdict=finding.verdict,
        reason=finding.reason,
        # A detail that only names the status is the most common, so it is rebuilt here instead of stored.
        detail=finding.detail or f"{describe(finding.status_code or 0)}.",
        status_code=finding.status_code,
        final_url=finding.final_url or (urls.without_userinfo(url) if answered else None),
        redirects=list(finding.redirects),
        warnings=list(finding.warnings),
        attempts=finding.attempts,
        elapsed_ms=finding.elapsed_ms,
        checked_at=iso_time(finding.checked_at) if finding.checked_at else None,
        suggestion=finding.suggestion,
        trace=list(finding.trace),
    )
    if result.verdict is Verdict.OK:
        result.last_ok = result.checked_at
    if page := finding.page:
        result.title, result.content_type = page.title or None, page.content_type or None
        result.canonical, result.noindex = page.canonical, page.noindex
    return result


def position(place: Referrer) -> str:
    """The link's position in words: "line 3", or "page 2" or "slide 2" in a paged document."""
    if place.element.startswith(("page ", "slide ")):
        return place.element
    return f"line {place.line}" if place.line else ""


def shown_place(place: Referrer) -> str:
    """A referrer for display. Local files use `path:line`, which editors and terminals can open."""
    where = position(place)
    if place.url.startswith("file:") and where.startswith("line "):
        return f"{shown(place.url)}:{place.line}"
    return f"{shown(place.url)}, {where}" if where else shown(place.url)


def severity(result: Result) -> tuple[bool, int, bool]:
    """A key whose greatest is the worst result."""
    mildest_first = (Verdict.OK, Verdict.SKIPPED, Verdict.BLOCKED, Verdict.UNKNOWN, Verdict.UNREACHABLE, Verdict.BROKEN)
    return result.is_broken and not result.accepted, mildest_first.index(result.verdict), bool(result.warnings)


def shown(url: str) -> str:
    """A URL for display: a local file as a path, relative if possible; any other URL with its password masked."""
    if not url.startswith("file:///"):
        return urls.without_password(url)
    target, mark, fragment = url.partition("#")
    path = Path(unquote(target.removeprefix("file://")))
    return (os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)) + mark + fragment
