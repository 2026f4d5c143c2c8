"""The short summary after a run, grouped by cause."""

from collections.abc import Sequence
from typing import IO

from linkcheck.cli.terminal import duration, say, styled
from linkcheck.core.model.findings import REASONS, WARNINGS, Verdict
from linkcheck.core.model.results import Result, shown, shown_place
from linkcheck.core.text import counted, excerpt
from linkcheck.reports.source import Report, by_group, likes, shown_text
from linkcheck.reports.tally import EXAMPLES, SHOW_ALL_UP_TO

_HINTS = {"action_link": ". These were left alone; --include-action REGEX fetches those that match"}


def show(report: Report, files: Sequence[str], out: IO[str]) -> None:
    tally = report.tally
    causes, warnings, accepted = tally.causes, tally.warnings, tally.accepted
    ranked = sorted(causes, key=lambda reason: (list(Verdict).index(REASONS[reason][0]), -causes[reason]))
    quiet = () if report.only else (Verdict.OK, Verdict.SKIPPED)
    listed = [reason for reason in ranked if REASONS[reason][0] not in quiet and reason != "not_checked"]
    groups = {
        reason: [[each] for each in tally.examples(reason)] if report.only else [*by_group(tally.examples(reason))]
        for reason in listed
    }
    most = None if report.only or sum(map(len, groups.values())) <= SHOW_ALL_UP_TO else EXAMPLES
    for reason in listed:
        verdict, meaning = REASONS[reason]
        print(f"{styled(verdict, verdict, out)}: {meaning} ({causes[reason]:,})", file=out)
        for group in groups[reason][:most]:
            _example(group[0], report.all_referrers, out)
            if len(group) > 1:
                say(f"    {likes(group)}", "quiet", out)
        if left_out := causes[reason] - sum(map(len, groups[reason][:most])):
            say(f"  and {left_out:,} more", "quiet", out)
    for reason in ranked:
        if REASONS[reason][0] is Verdict.SKIPPED and reason not in listed:
            say(f"skipped: {REASONS[reason][1]} ({causes[reason]:,}){_HINTS.get(reason, '')}", "quiet", out)
    if accepted:
        _accepted(accepted, out)
    for code, count in warnings.most_common():
        say(f"warning: {WARNINGS[code]} ({count:,})", "quiet", out)
        for result in tally.changed if code == "content_changed" else ():
            _example(result, report.all_referrers, out)
    if listed or warnings or accepted:
        print(file=out)
    _totals(report, files, out)
    if most and not files:
        command = f"linkcheck report {report.status.id}" if report.status.id else "run it again with"
        say(f"For all of them: {command} -o report.html", "quiet", out)


def _accepted(accepted: list[Result], out: IO[str]) -> None:
    say(f"accepted: These don't fail the run ({len(accepted):,})", "quiet", out)
    for result in accepted[:EXAMPLES]:
        note = "" if result.accepted == "accepted" else f": {result.accepted}"
        say(f"  {_target(result)} ({result.reason}){note}", "quiet", out)
    if len(accepted) > EXAMPLES:
        say(f"  and {len(accepted) - EXAMPLES:,} more; --only accepted lists them", "quiet", out)


def _target(result: Result) -> str:
    """A path on its author's disk stays as it was written, or it would pass for a file that was audited."""
    written = result.referrers[0].written if result.reason == "local_path" and result.referrers else ""
    return excerpt(written or shown(result.url), 300)


def _example(result: Result, all_referrers: bool, out: IO[str]) -> None:
    change = {"new": " (new)", "still": f" (since {(result.failing_since or '')[:10]})"}.get(result.change or "", "")
    say(f"  {_target(result)}{change}", out=out)
    say(f"    {' '.join([result.detail, *(notice.detail for notice in result.warnings)])}", "quiet", out)
    if result.suggestion and result.reason != "missing_fragment":
        say(f"    try {shown(result.suggestion)}", "quiet", out)
    places = result.referrers if all_referrers else result.referrers[:1]
    left_out = result.referrer_count - len({place.url for place in places})
    for place in places:
        more = f", and {counted(left_out, 'more page')}" if left_out > 0 and place is places[-1] else ""
        text = f" (“{shown_text(place)}”)" if place.text else ""
        say(f"    on {shown_place(place)}{text}{more}", "quiet", out)


def _totals(report: Report, files: Sequence[str], out: IO[str]) -> None:
    status = report.status
    tally = ", ".join(styled(f"{count:,} {verdict}", verdict, out) for verdict, count in status.counts.items() if count)
    if accepted := report.run.accepted_failures:
        tally += f"; {accepted:,} accepted"
    job = f" Job {status.id}." if status.id else ""
    print(f"{counted(status.total, 'URL')} in {duration(status.elapsed_s)}: {tally or 'no results'}.{job}", file=out)
    if changes := report.changes:
        say(f"Since {changes.old}: {changes.tally}.", out=out)
    if status.proxy_bytes:
        traffic = ", ".join(f"{label} {amount / 1e6:,.2f} MB" for label, amount in status.proxy_bytes.items())
        say(f"Proxy traffic: {traffic}.", out=out)
    for notice in report.notices:
        say(f"Note: {notice}", "loud", out)
    if files:
        say(f"Wrote {', '.join(files)}.", out=out)
