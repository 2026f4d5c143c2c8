"""One page of a job's findings, from its index."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from linkcheck.core.model.results import Result
from linkcheck.core.urls.userinfo import without_passwords
from linkcheck.server.findings.filters import OF_PROBLEMS_ONLY, PROBLEMS, REMOVED, SHOWN, SHOWN_WITH_ACCEPTED, Search
from linkcheck.server.findings.index import REMOVED_DETAIL, Index, cause_of, shown_place
from linkcheck.server.findings.models import MOST_IN_AN_ENTRY, Entries, LinkEntry, PageEntry, Places, Selection

Row = dict[str, Any]
_SORT_KEYS = {"worst": "rank", "url": "url", "evidence": "evidence", "pages": "-pages"}
_URL = "coalesce(stored_url, url)"
_BATCH = 1000


def of(index: Index, selection: Selection) -> Entries:
    query = _Query(index, selection)
    entries, total, results = query.by_page() if selection.by == "page" else query.by_link()
    unread = index.unread(PROBLEMS) if selection.show in OF_PROBLEMS_ONLY else index.unread()
    return Entries(entries=entries, total=total, is_grouped=selection.by == "cause" and results > total, unread=unread)


class _Query:
    """What the user has typed reaches SQL only as parameters."""

    def __init__(self, index: Index, selection: Selection) -> None:
        self._index, self._selection, self._search = index, selection, Search(selection.search)
        self._values: dict[str, object] = {}
        self._direction = "DESC" if selection.reverse else "ASC"
        conditions = [self._of_kinds()]
        if self._search.host:
            conditions.append(f"host = {self._value(self._search.host)}")
        if selection.group:
            conditions.append(f"cause = {self._value(cause_of(selection.reason, selection.group))}")
        self._filter = " AND ".join(conditions)

    def _value(self, value: object) -> str:
        self._values[name := f"v{len(self._values)}"] = value
        return f":{name}"

    def _run(self, statement: str, **values: object) -> list[Any]:
        return self._index.database.execute(statement, self._values | values).fetchall()

    def _of_kinds(self) -> str:
        show, reason, counts = self._selection.show, self._selection.reason, self._index.counts
        kinds = [kind for kind in counts if SHOWN[show](kind) and reason in ("", kind.reason)]
        kinds = [kind for kind in kinds if show in SHOWN_WITH_ACCEPTED or not kind.is_accepted]
        # A plus sign keeps SQLite from using the index. It helps only to find few rows, and not within a group.
        are_few = 4 * sum(counts[kind] for kind in kinds) < counts.total()
        column = "kind" if are_few and not self._index.has_groups else "+kind"
        return f"{column} IN ({','.join(str(self._index.kinds[kind]) for kind in kinds)})"

    def _has_words(self, *columns: str) -> str:
        def has(spellings: Iterable[str]) -> str:
            return " OR ".join(f"instr({each}, {word})" for word in map(self._value, spellings) for each in columns)

        # A list, since SQLite refuses a long chain of ANDs.
        return f"0 NOT IN ({','.join(map(has, self._search.words))})"

    def _window(self, entries: str, order: str) -> tuple[list[Any], int, int]:
        """The entries that were asked for, the number of all, and the sum of their sizes, which must come first."""
        offset, limit = self._selection.offset, self._selection.limit
        found = self._run(f"{entries} ORDER BY {order} LIMIT :limit OFFSET :offset", limit=limit, offset=offset)
        if not offset and len(found) < limit:
            return found, len(found), sum(each[0] for each in found)
        ((total, sizes),) = self._run(f"SELECT count(*), coalesce(sum(size), 0) FROM ({entries})")
        return found, total, sizes

    def by_link(self) -> tuple[list[LinkEntry], int, int]:
        words = self._has_words("text")
        if self._search.words and self._index.has_referrers:
            words += f" OR EXISTS (SELECT 1 FROM places WHERE row = id AND {self._has_words('text', 'words')})"
        matching = f"FROM rows WHERE {self._filter} AND ({words})"
        is_grouped = self._selection.by == "cause" and self._index.has_groups
        # Beside `min`, SQLite takes the other columns from the same row.
        members = "count(*) AS size, min(id) AS first" if is_grouped else "1 AS size, id AS first"
        entries = f"SELECT {members}, {_URL}, cause, is_accepted {matching}"
        entries += " GROUP BY is_accepted, coalesce(cause, id)" if is_grouped else ""
        order = f"is_accepted, {_SORT_KEYS[self._selection.sort]} {self._direction}, size, first"
        found, total, results = self._window(entries, order)
        alike = f"SELECT {_URL} {matching} AND cause = :cause AND is_accepted = :is_accepted AND id > :first"
        alike += f" ORDER BY id LIMIT {MOST_IN_AN_ENTRY}"
        likes = {
            url: [each for (each,) in self._run(alike, cause=cause, is_accepted=is_accepted, first=first)]
            for size, first, url, cause, is_accepted in found
            if size > 1
        }
        rows = self._rows([url for group in likes.values() for url in group])
        leads = zip(found, self._results([each[2] for each in found]), strict=True)
        shown = [
            LinkEntry(
                row=self._row(url, result),
                places=self._places(result),
                likes=[rows[each] for each in likes.get(url, ())],
                size=size,
            )
            for (size, _, url, *_), result in leads
        ]
        return shown, total, results

    def by_page(self) -> tuple[list[PageEntry], int, int]:
        page = "coalesce(page, '')"
        matching = f"FROM rows LEFT JOIN places ON row = id WHERE {self._filter} AND {self._has_words('text', 'words')}"
        columns = f"count(*) AS size, {page} AS name, sum(is_finding) AS findings, sum(is_accepted), min(id) AS first"
        key = "name" if self._selection.sort == "url" else "-findings"
        order = f"{key} {self._direction}, first, name"
        found, total, results = self._window(f"SELECT {columns} {matching} GROUP BY name", order)
        links: dict[str, list[tuple[str, bytes | None]]] = {each[1]: [] for each in found}
        rank = f"row_number() OVER (PARTITION BY {page} ORDER BY is_finding DESC, is_accepted DESC, id, number)"
        on_these = f"{matching} AND {page} IN ({','.join(map(self._value, links))})"
        ranked = f"SELECT {page} AS name, {_URL} AS link, place, {rank} AS nth {on_these}"
        for name, url, place in self._run(f"SELECT name, link, place FROM ({ranked}) WHERE nth <= {MOST_IN_AN_ENTRY}"):
            links[name].append((url, place))
        rows = self._rows(list({url for on_page in links.values() for url, _ in on_page}))
        shown = [
            PageEntry(
                url=name,
                links=[(rows[url], msgspec.json.decode(place or b'{"url":""}')) for url, place in links[name]],
                size=size,
                findings=findings,
                accepted=accepted,
            )
            for size, name, findings, accepted, _ in found
        ]
        return shown, total, results

    def _results(self, stored_urls: Sequence[str]) -> Iterable[Result | None]:
        run, unseal = self._index.run, self._index.job.store.vault.unseal
        for start in range(0, len(stored_urls), _BATCH):
            found = run.source.look_up([*map(unseal, stored_urls[start : start + _BATCH])])
            yield from (result and run.marked(result, all_referrers=True) for result in found)

    def _rows(self, stored_urls: Sequence[str]) -> dict[str, Row]:
        return {url: self._row(url, each) for url, each in zip(stored_urls, self._results(stored_urls), strict=True)}

    def _row(self, stored_url: str, result: Result | None) -> Row:
        if result is None:
            url = self._index.job.store.vault.unseal(stored_url)
            row = {"url": url, "verdict": REMOVED.verdict, "reason": REMOVED.reason, "change": REMOVED.change}
            row["detail"] = REMOVED_DETAIL
        else:
            more: Row = {"history": result.history, "new_pages": len(self._index.run.new_pages(result))}
            row = replace(result, referrers=result.referrers[:1]).to_dict() | more
        return dict(without_passwords({name: value for name, value in row.items() if value}))

    def _places(self, result: Result | None) -> Places:
        if result is None:
            return Places(shown=[], count=0, pages=0, is_narrowed=False)
        found, new_pages = self._search.places_of(result), set(self._index.run.new_pages(result))
        first = sorted(found, key=lambda place: place.url not in new_pages)[:MOST_IN_AN_ENTRY]
        return Places(
            shown=[shown_place(place, new_pages) for place in first],
            count=len(found),
            pages=len({place.url for place in found}),
            is_narrowed=len(found) < len(result.referrers),
        )
