"""XLSX. For a list: its tables, then a summary. For an audit: a summary, what to fix, then every link."""

import tempfile
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from linkcheck.core.model import report_columns
from linkcheck.core.model.findings import REASONS, Referrer
from linkcheck.core.model.results import Result, shown
from linkcheck.core.model.seeds import Value, from_cell
from linkcheck.reports import grids
from linkcheck.reports.sheets import Book, Table
from linkcheck.reports.source import Report, by_group, likes, shown_text

_SITE_WIDE = 10  # pages
_WARNINGS_TO_FIX = ("permanent_redirect", "redirected_to_home", "https_downgrade")
_PLACE_HEADINGS = (*report_columns.PLACE_HEADINGS, "suggestion", "pages", "change", "failing_since")


def write(report: Report, out: IO[bytes]) -> None:
    if original := report.source.workbook():
        from linkcheck.reports import kept_workbook

        kept_workbook.write(original, grids.grids(report), out)
        return
    try:
        with tempfile.TemporaryDirectory(prefix="linkcheck-") as scratch:
            _write_new(report, out, scratch)
    except (FileCreateError, OSError) as error:
        cause = error if isinstance(error, OSError) else error.args[0]
        traceback.clear_frames(cause.__traceback__)  # frees the half-written zip, which must close before `out` does
        raise OSError(cause.errno, f"{cause.strerror}, there or in TMPDIR") from None


def _write_new(report: Report, out: IO[bytes], scratch: str) -> None:
    settings = {"constant_memory": True, "remove_timezone": True, "use_zip64": True, "tmpdir": scratch}
    with xlsxwriter.Workbook(out, settings) as workbook:
        book, causes, is_audit = Book(workbook), Counter[str](), report.source.spec.audit
        found = grids.grids(report)
        summary = book.new_sheet("Summary") if is_audit else None
        if is_audit:
            _add_places(book, report)
        for grid in found:
            book.add_table(_table(grid, causes, for_people=is_audit))
        if report.source.spec.crawls and not is_audit:
            _add_places(book, report)
        book.fill_summary(summary or book.new_sheet("Summary"), _summary(report, causes), report.look.logo)


def _in_words(heading: str) -> str:
    return heading.replace("_", " ").capitalize().replace("url", "URL").replace("Url", "URL")


def _table(grid: grids.Grid, causes: Counter[str], for_people: bool) -> Table:
    head = grid.head

    def rows() -> Iterator[list[Value]]:
        for line in grid.lines:
            causes.update(result.reason for result in line.results if result)
            yield line.cells + [None] * (len(head.columns) - len(line.cells)) + grid.our_cells(line)

    headings = [*head.columns, *grids.headings(grid.appended, head.columns)]
    ours = list(enumerate((name for name, _ in grid.appended), len(head.columns)))
    return Table(
        head.name,
        [*map(_in_words, headings)] if for_people else headings,
        rows(),
        verdicts_at=[at for at, name in ours if name == "verdict"],
        links_at=[0, *(at for at, name in ours if name == "suggestion")] if for_people else [],
        titles=[[*map(from_cell, row)] for row in head.titles],
        hidden=head.hidden,
        very_hidden=head.very_hidden,
        hidden_columns=head.hidden_columns,
    )


def _add_places(book: Book, report: Report) -> None:
    def needs_fixing(result: Result) -> bool:
        return not result.accepted and (
            result.is_broken or any(each.code in _WARNINGS_TO_FIX for each in result.warnings)
        )

    found = list(filter(needs_fixing, report.results(all_referrers=True)))
    found.sort(key=lambda result: (not result.is_broken, -result.referrer_count))
    site_wide = [result for result in found if result.group or _templates(result)]
    headings = [*map(_in_words, _PLACE_HEADINGS)] if report.source.spec.audit else list(_PLACE_HEADINGS)
    book.add_table(Table("Where to fix", headings, _where_to_fix(found), verdicts_at=[5], links_at=[0, 4, 7]))
    if site_wide:
        rows = (_row(result, place, 1) for result in site_wide for place in result.referrers)
        book.add_table(Table("Site-wide links", headings, rows, verdicts_at=[5], links_at=[0, 4, 7]))


def _templates(result: Result) -> dict[tuple[str, str], int]:
    """Page counts for each link text and element that occurs on many pages, as in a menu or footer."""
    pages = Counter(key[1:] for key in {(place.url, place.text, place.element) for place in result.referrers})
    return {key: count for key, count in pages.items() if count >= _SITE_WIDE}


def _where_to_fix(found: Iterable[Result]) -> Iterator[list[Value]]:
    # The faults come before the warnings, whether they are in groups or not.
    for group in sorted(by_group(found), key=lambda each: not each[0].is_broken):
        result = group[0]
        if len(group) > 1:
            pages = len({page for each in group for page in each.pages})
            yield _row(result, result.referrers[0], pages, f"{likes(group)} See “Site-wide links”.")
            continue
        templates, said = _templates(result), set()
        for place in result.referrers or [Referrer("")]:
            key = (place.text, place.element)
            if key not in said:
                pages = templates.get(key, 1)
                note = f"On {pages:,} pages, so probably in a template; see “Site-wide links”." if pages > 1 else ""
                yield _row(result, place, pages, note)
            if key in templates:
                said.add(key)


def _row(result: Result, place: Referrer, pages: int, note: str = "") -> list[Value]:
    detail = result.detail if result.is_broken else " ".join(notice.detail for notice in result.warnings)
    detail = f"{note} {detail}".lstrip()
    where: list[Value] = [shown(place.url), place.line, place.element, shown_text(place)]
    what: list[Value] = [shown(result.url), result.verdict.value, detail, shown(result.suggestion or "")]
    return [*where, *what, pages, result.change, result.failing_since]


def _summary(report: Report, causes: Counter[str]) -> Iterator[tuple[bool, Sequence[Value]]]:
    """Rows, each with whether it is a heading."""
    status = report.status
    yield True, [report_columns.SUMMARY_TITLE, report.look.title or status.id or " ", " "]
    yield False, ["Input", ", ".join(status.sources)]
    yield False, ["Started", status.created_at]
    yield False, ["Different URLs", status.total]
    if accepted := report.run.accepted_failures:
        yield False, ["Accepted findings", accepted]
    if report.only:
        yield False, ["Showing only", ", ".join(sorted(report.only))]
    yield from ((False, ["Note", notice]) for notice in report.notices)
    sections: dict[tuple[str, ...], Iterable[Sequence[Value]]] = {
        ("Verdict", "URLs", " "): status.counts.items(),
        ("Reason", "Rows", "Meaning"): ((reason, count, REASONS[reason][1]) for reason, count in causes.most_common()),
    }
    if report.changes:
        sections[report.changes.heading, "URLs", " "] = (
            (kind.replace("_", " "), count) for kind, count in report.changes.counts.items()
        )
    for heading, rows in sections.items():
        yield from ((False, []), (True, heading))
        yield from ((False, row) for row in rows)
