"""What a link remembers: its page, and its spells, each a series of checks in a row that found the same."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from msgspec import Struct, structs

from linkcheck.core.model.findings import FAILING, REASONS, Finding, Notice, Verdict
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.model.results import Result, Spell, iso_time

DAY = 86_400
KEPT_FOR = 400 * DAY  # over a year, so that a yearly check still finds the last one
MOST_SPELLS = 12
OF_LATE = 90 * DAY
_FLAKY_COMEBACKS = 2
_ABOUT_THE_LINK = (Verdict.OK, *FAILING, Verdict.BLOCKED)  # the other verdicts are about us
_ABOUT_THE_PAGE = ("mixed_content", "wrong_type")  # the same URL works when it is linked in another way


class StoredSpell(Struct, array_like=True, frozen=True, gc=False):
    """Written as an array, so its field order is the storage format: only append."""

    reason: str
    first: int
    last: int
    checks: int = 1

    @property
    def verdict(self) -> Verdict:
        return REASONS[self.reason][0]

    def shown(self) -> Spell:
        return Spell(self.verdict, self.reason, iso_time(self.first), iso_time(self.last), self.checks)


class PageList(Struct, array_like=True, frozen=True, gc=False):
    """A site's pages; see `store.site_pages`."""

    seen_at: int
    packed: bytes


class Memory(Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    """All that is known of a link from earlier jobs. Its field order is the storage format too."""

    spells: list[StoredSpell] = []
    page: Fingerprint | None = None  # as it was when the link last worked
    page_since: float = 0  # when it first had one
    site: PageList | None = None

    @property
    def is_taken_over(self) -> bool:
        """Whether the link was taken over and has not worked since. An outage of the spam is no recovery."""
        ends = (each for each in reversed(self.spells) if each.reason == "taken_over" or each.verdict is Verdict.OK)
        return (last := next(ends, None)) is not None and last.reason == "taken_over"

    @property
    def last_ok(self) -> int:
        worked = _last_ok(self.spells)
        return max(worked.last if worked else 0, int(self.page.seen_at) if self.page else 0)

    @property
    def last_checked(self) -> int:
        return max(self.spells[-1].last if self.spells else 0, self.last_ok, self.site.seen_at if self.site else 0)


NO_MEMORY = Memory()


def is_remembered(finding: Finding) -> bool:
    return bool(finding.checked_at) and finding.verdict in _ABOUT_THE_LINK and finding.reason not in _ABOUT_THE_PAGE


def with_check(spells: Sequence[StoredSpell], reason: str, at: int) -> list[StoredSpell]:
    """Adds a check. One from a long job may be older than the newest, and then counts only if the two agree."""
    if spells and spells[-1].reason == reason and at >= spells[-1].first:
        newest = spells[-1]
        return _trimmed([*spells[:-1], structs.replace(newest, last=max(at, newest.last), checks=newest.checks + 1)])
    return list(spells) if spells and at < spells[-1].last else _trimmed([*spells, StoredSpell(reason, at, at)])


def _trimmed(spells: list[StoredSpell]) -> list[StoredSpell]:
    """Drops the old spells, but never the last in which the link worked."""
    if len(spells) == 1:
        return spells
    kept = [spell for spell in spells[-MOST_SPELLS:] if spells[-1].last - spell.last <= KEPT_FOR]
    worked = _last_ok(spells)
    return kept if worked is None or worked in kept else [worked, *kept[1 - MOST_SPELLS :]]


def _last_ok(spells: Sequence[StoredSpell]) -> StoredSpell | None:
    return next((spell for spell in reversed(spells) if spell.verdict is Verdict.OK), None)


def comebacks(spells: Sequence[StoredSpell]) -> int:
    """How often the link worked again after a failure, of late."""
    seen = [spell for spell in spells if spell.verdict is not Verdict.BLOCKED]
    returns = (after for before, after in pairwise(seen) if before.verdict in FAILING and after.verdict is Verdict.OK)
    return sum(spells[-1].last - spell.first <= OF_LATE for spell in returns)


def _up_to(spells: Sequence[StoredSpell], finding: Finding) -> Sequence[StoredSpell]:
    """The spells that end with this check, whether it has been added to them yet or not."""
    at = finding.checked_at
    for place, spell in reversed(list(enumerate(spells))):
        if spell.reason == finding.reason and spell.first <= at <= spell.last:
            return spells[: place + 1]
    earlier = [spell for spell in spells if spell.first <= at] if at else spells
    return with_check(earlier, finding.reason, at) if is_remembered(finding) else earlier


def recalled(result: Result, finding: Finding, stored: Sequence[StoredSpell]) -> Result:
    """The result with what its history adds: `last_ok`, the warning `flaky`, and its spells if they differ."""
    if result.verdict is Verdict.OK and all(spell.verdict is Verdict.OK for spell in stored):
        return result
    spells = _up_to(stored, finding)
    worked, count = _last_ok(spells), comebacks(spells)
    flaky = Notice("flaky", f"It has failed and come back {count} times in the last {OF_LATE // DAY} days.")
    is_telling = len(spells) > 1 and any(spell.verdict is not Verdict.OK for spell in spells)
    return replace(
        result,
        last_ok=result.last_ok or (iso_time(worked.last) if worked else None),
        warnings=[*result.warnings, flaky] if count >= _FLAKY_COMEBACKS else result.warnings,
        history=[spell.shown() for spell in spells] if is_telling else [],
    )
