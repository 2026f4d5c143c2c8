"""When a failing link is announced."""

from dataclasses import replace

from linkcheck.core.model.announcements import Watch
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.history import OF_LATE
from linkcheck.core.model.results import Result
from linkcheck.core.options.declarations import Options
from linkcheck.core.verdicts.recognition import WARNED_FOR

_LASTING = 3  # a failure in this many runs in a row is announced, however often the link has come back before
_SEEN_IN_THE_PAGE = ("mixed_content", "never_written")


def can_look_again(result: Result) -> bool:
    """Whether a request would show the fault. Some are in how the page links, such as an invalid URL."""
    return result.checked_at is not None and result.reason not in _SEEN_IN_THE_PAGE


def is_due(watch: Watch, result: Result, options: Options, now: float) -> bool:
    """Whether it has failed for long enough."""
    if (
        result.matches(["flaky"])
        and not watch.kind
        and now - watch.last_told < OF_LATE
        and watch.runs < _LASTING
        and not watch.told
    ):
        return False
    if result.has_changed:  # an outage in between does not make it another change
        return bool(watch.told) or now - watch.change_told >= WARNED_FOR
    if result.verdict is Verdict.BROKEN:
        return True
    return now - watch.since >= options.unreachable_grace if options.unreachable_grace else watch.runs >= 2


def confirmed(watch: Watch, result: Result, look: Result | None, options: Options, now: float) -> Result | None:
    """The result to announce, if any. `look` is that of the second look, where there was one."""
    if result.has_changed and look and look.verdict is Verdict.OK:
        is_confirmed = look.has_changed or watch.runs >= _LASTING
    elif look and look.is_broken and not result.has_changed:
        is_confirmed = True
        if look.verdict is not result.verdict:
            result = replace(result, verdict=look.verdict, reason=look.reason, detail=look.detail)
    elif look and look.verdict is Verdict.OK:
        # Some links fail in a crawl and work when checked alone. A second look must not hide those for ever.
        is_confirmed = result.verdict is Verdict.BROKEN and watch.runs >= _LASTING
    else:
        has_lasted = watch.runs >= 2 and now - watch.since >= options.confirm_after
        is_confirmed = has_lasted or not (options.confirm_after and can_look_again(result))
    return result if is_confirmed and is_due(watch, result, options, now) else None


def note_kind(watch: Watch, result: Result) -> None:
    """A link that turns to spam is news, though its failure was announced. So is the start or the end of a change."""
    if result.has_changed:
        kind = "content_changed"
    else:  # an outage of the spam does not end a takeover
        kind = "taken_over" if "taken_over" in (result.reason, watch.kind) else ""
    if kind != watch.kind:
        watch.runs, watch.told, watch.kind = 0, [], kind


def has_worked(watch: Watch) -> None:
    watch.runs, watch.told, watch.kind = 0, [], ""
