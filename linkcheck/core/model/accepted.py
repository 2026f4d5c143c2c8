"""Findings that someone has decided to live with."""

from __future__ import annotations

from msgspec import Struct

from linkcheck.core import urls
from linkcheck.core.model.findings import FAILING, REASONS
from linkcheck.core.model.results import Result
from linkcheck.core.text import counted

MOST_PAGES_NAMED = 20  # above this, only the count is kept, so that a footer link does not fill the file


class AcceptedLink(Struct, frozen=True, omit_defaults=True):
    """One accepted finding. With neither `pages` nor `page_count`, it is accepted on every page."""

    url: str
    reason: str = ""  # the result's reason when it was accepted
    note: str = ""
    until: str | None = None  # its last day, as 2030-12-31
    pages: tuple[str, ...] | None = None
    page_count: int | None = None

    @classmethod
    def of(cls, result: Result, note: str, until: str | None) -> AcceptedLink:
        pages = result.pages
        are_named = 0 < len(pages) <= MOST_PAGES_NAMED and len(pages) >= result.referrer_count
        return cls(
            urls.without_userinfo(result.url),
            result.reason,
            note,
            until,
            tuple(sorted(pages)) if are_named else None,
            None if are_named else result.referrer_count or None,
        )

    @property
    def was_failing(self) -> bool:
        return self.reason not in REASONS or REASONS[self.reason][0] in FAILING

    def is_needed_for(self, result: Result) -> bool:
        return result.verdict not in ("ok", "skipped") or (bool(result.warnings) and not self.was_failing)

    def lapse(self, result: Result, today: str) -> str | None:
        """Why the acceptance no longer applies, or None if it still does."""
        if self.until is not None and today > self.until:
            return f"its last day was {self.until}"
        if result.is_broken and not self.was_failing:
            return f"it was accepted as {self.reason}, and is now {result.verdict}"
        if result.reason == "taken_over" and self.reason not in ("", "taken_over"):
            return f"it was accepted as {self.reason}, and is now taken over"
        if self.pages is not None and (further := result.pages.difference(self.pages)):
            return f"it stands on {counted(len(further), 'further page')}"
        if self.page_count is not None and result.referrer_count > self.page_count:
            return f"it stands on {counted(result.referrer_count - self.page_count, 'further page')}"
        return None
