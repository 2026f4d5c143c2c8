"""Turning failing results into messages: where each link stands, and whose it is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from msgspec import structs

from linkcheck.core import urls
from linkcheck.core.model.announcements import Item, Message, Place
from linkcheck.core.model.findings import REASONS, WARNINGS, Referrer
from linkcheck.core.model.results import Result, position, shown
from linkcheck.core.model.seeds import TableHead, from_cell
from linkcheck.core.model.status_names import describe
from linkcheck.core.text import excerpt
from linkcheck.jobs.assessment.stored_source import StoredSource
from linkcheck.monitoring.audiences import Audiences
from linkcheck.reports.source import by_group, likes, shown_text

_MOST_ITEMS, _MOST_PLACES, _MOST_REMINDERS = 50, 5, 5
_LONGEST_URL = 500

Places = dict[str, list[Place]]  # by audience


def places(source: StoredSource, results: Sequence[Result], audiences: Audiences) -> dict[str, Places]:
    """By URL, where each link stands."""
    found: dict[str, Places] = {result.url: defaultdict(list) for result in results}
    for url, place, texts in _occurrences(source, results) if audiences.by_audience else ():
        for audience in audiences.of_place(texts):
            found[url][audience].append(place)
    return found


def _occurrences(source: StoredSource, results: Sequence[Result]) -> Iterator[tuple[str, Place, list[str]]]:
    """Each link's URL and place, and the texts that an owner's pattern is matched with."""
    for result in results:
        firsts: dict[str, Referrer] = {}
        for referrer in result.referrers:
            firsts.setdefault(referrer.url, referrer)
        for page, first in firsts.items():
            # An editor never sees a web page's lines.
            where = "" if urls.is_web(page) and position(first).startswith("line ") else position(first)
            yield result.url, Place(shown(page), where, excerpt(shown_text(first))), [page]
    if not (listed := {result.url for result in results if not result.referrers}):
        return
    unplaced, head, name = set(listed), TableHead("", []), ", ".join(source.spec.sources)
    for chunk in source.tables():
        head = chunk.head or head
        sheet = name if head.hidden or head.name in name else f"{name}, {head.name}"
        left_out = {*head.hidden_columns, *(column for column, _ in head.checked)}
        for number, cells in enumerate(chunk.rows):
            for url in listed.intersection(url for cell in chunk.in_row(number) for url in cell):
                unplaced.discard(url)
                texts = [urls.without_password(str(from_cell(cell) or "")) for cell in cells]
                others = [text for column, text in enumerate(texts) if text and column not in left_out]
                text = "" if head.hidden else excerpt(" · ".join(others))
                yield url, Place(sheet, f"row {chunk.first_row + number + 1}", text), texts
    for number, url in enumerate(source.listed() if unplaced and not source.spec.audit else (), 1):
        if url in unplaced:
            unplaced.discard(url)
            yield url, Place("the list" if "://" in name else name, f"entry {number}"), [url]
    yield from ((url, Place(name), [url]) for url in unplaced)


def messages(
    source: StoredSource,
    news: Mapping[str, Sequence[Result]],
    where: Mapping[str, Places],
    audiences: Audiences,
    still_open: Mapping[str, Sequence[Result]],
) -> Iterator[Message]:
    """`news` and `still_open` are by audience."""
    job, spec = source.job, source.spec
    site = audiences.title or ", ".join(spec.sources)
    for audience, results in news.items():
        groups, older = list(islice(by_group(results), _MOST_ITEMS)), still_open.get(audience, ())
        items = [_item(source, group, where[group[0].url][audience]) for group in groups]
        if spec.crawls:
            items.sort(key=lambda item: item.places[0].page)
        message = Message(audience, site, job.store.now(), spec.schedule, job.uid, items=items, new=len(results))
        message.still_open = len(older)
        message.reminders = [shown(result.url)[:_LONGEST_URL] for result in older[:_MOST_REMINDERS]]
        yield from audiences.on_each_channel(message)


def _item(source: StoredSource, group: list[Result], found_on: list[Place]) -> Item:
    result, named = group[0], found_on[:_MOST_PLACES]
    titles = (excerpt(page.title or "") if page else "" for page in source.look_up([place.page for place in named]))
    problem, detail = REASONS[result.reason][1], excerpt(urls.without_password(result.detail), 300)
    if result.status_code and detail == f"{describe(result.status_code)}.":
        problem, detail = f"{problem} ({result.status_code})", ""
    if result.has_changed:
        change = next(notice for notice in result.warnings if notice.code == "content_changed")
        problem, detail = WARNINGS[change.code], excerpt(change.detail, 300)
    return Item(
        shown(result.url)[:_LONGEST_URL],
        problem,
        detail,
        [structs.replace(place, title=title) for place, title in zip(named, titles, strict=True)],
        max(len(found_on) - _MOST_PLACES, 0),
        shown(result.suggestion)[:_LONGEST_URL] if result.suggestion and result.is_broken else None,
        result.last_ok if result.is_broken else None,
        len(group),
        likes(group),
    )
