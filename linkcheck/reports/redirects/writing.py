"""Writes a job's gone pages as a redirect map, or as a server's rules."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.text import excerpt
from linkcheck.reports.redirects import FILE_ENDINGS, gone_pages, rules
from linkcheck.reports.redirects.gone_pages import GonePage, Kind
from linkcheck.reports.redirects.rules import LeftOutError
from linkcheck.reports.redirects.servers import SERVERS, Server
from linkcheck.store.jobs import Job

NOTHING_GONE = "No page that an earlier audit saw is gone. A site's first audit has none to compare with."
_LONGEST_RULE = 4000  # nginx can't read a word or a comment of over 4,096 bytes
_LONGEST_SHOWN = 500


@dataclass
class Redirects:
    text: str = ""
    described: dict[Kind, list[str]] = field(default_factory=lambda: {kind: [] for kind in Kind})  # a line a page

    @property
    def counts(self) -> dict[str, int]:
        return {kind.value: len(lines) for kind, lines in self.described.items()}


def write(job: Job, format_name: str, unsure: bool) -> Redirects:
    """With `unsure`, the unsure redirects are written in place of the sure ones."""
    if format_name not in FILE_ENDINGS:
        raise UsageError(f"format: {format_name[:40]!r} is not one of {', '.join(FILE_ENDINGS)}")
    pages, server = gone_pages.of(job), SERVERS.get(format_name)
    spell = _rule_speller(server, rules.Site(pages, gone_pages.verdicts_on_site(job, pages))) if server else _row
    written = Redirects()
    entries: dict[Kind, list[str]] = {Kind.SURE: [], Kind.UNSURE: []}
    for page in pages:
        kind, line = page.kind, " -> ".join(map(_shown, filter(None, (page.url, page.successor))))
        try:
            if page.successor:
                entries[kind].append(spell(page))
        except LeftOutError as why:
            kind, line = Kind.LEFT_OUT, f"{line} ({kind}): {why}"
        written.described[kind].append(line)
    in_force = entries[Kind.UNSURE if unsure else Kind.SURE]
    if server:
        sections = _sections(server, in_force, [] if unsure else entries[Kind.UNSURE], written)
        written.text = "\n\n".join(sections) + "\n"
    else:
        written.text = "".join(["old,new,status\r\n", *in_force])
    return written


def _shown(url: str) -> str:
    return excerpt(rules.inert(urls.without_userinfo(url)), _LONGEST_SHOWN)


def _row(page: GonePage) -> str:
    """Both URLs start with http, so a spreadsheet takes neither for a formula."""
    try:
        cells = [*map(urls.normalise, rules.public_urls(page))]
    except urls.InvalidUrlError:
        raise LeftOutError("`check` would not take an address for one URL") from None
    row = io.StringIO()
    csv.writer(row).writerow([*cells, 301])
    return row.getvalue()


def _rule_speller(server: Server, site: rules.Site) -> Callable[[GonePage], str]:
    def spell(page: GonePage) -> str:
        if len(rule := server.spell(site.rule_for(page))) > _LONGEST_RULE:
            raise LeftOutError("the rule would be too long")
        return rule

    return spell


def _sections(server: Server, in_force: list[str], offered: list[str], written: Redirects) -> Iterator[str]:
    yield f"# Redirects for gone pages, written by linkcheck.\n{server.opening}"
    if not any(written.counts.values()):
        yield f"# {NOTHING_GONE}"
    yield from dict.fromkeys(in_force)
    if offered:
        yield "# Unsure. If a successor is right, remove the # from every line of its rule."
        yield from ("#" + rule.replace("\n", "\n#") for rule in dict.fromkeys(offered))
    for kind, heading in ((Kind.LEFT_OUT, "Left out"), (Kind.NO_SUCCESSOR, "Gone, with no known successor")):
        if lines := written.described[kind]:
            yield "\n#   ".join([f"# {heading}:", *lines])
