"""The search for the new places of one site's dead pages. The caller fetches; this decides what, and what it means."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves import address, link_texts, patterns, terms
from linkcheck.core.moves.address import Address
from linkcheck.core.moves.claims import Judge
from linkcheck.core.moves.evidence import Claim, Missing, Working
from linkcheck.core.moves.listing import Listing

_MOST_TRIES = 7  # requests for one dead page
_MOST_GUESSES = 3  # of those, for addresses that nothing lists
_MOST_BY_TEXT = 2  # likewise, for a page of which only a link's text is known
_ENOUGH_TO_COMPARE = 6  # until so many pages are known, a mere resemblance settles nothing
_DEEPEST = 12  # folders
_SMALL_SITE = 10  # so few addresses are all tried for a remembered page, whatever their names
_FOR_A_LINK, _SMALL_SITE_AT_MOST = 3, 60  # more dead links have the budget for more
_MANY_SIBLINGS, _FEW_RENAMED = 10, 0.1  # moves out of one folder, and a share of them


class Lost(Struct):
    """A dead link."""

    url: str
    page: Fingerprint | None = None
    texts: list[str] = []  # of the links to it


class Successor(NamedTuple):
    url: str
    is_sure: bool  # enough to rewrite a link, or to redirect, unseen
    why: str  # a clause for the user, such as "it has the same title and text"


class Search:
    def __init__(self, lost: Sequence[Lost], redirects: Sequence[tuple[str, str]]) -> None:
        """`redirects` are the site's working ones, each from a link to where it ended."""
        self._missing = _by_page(lost)
        self._dead = {each.url for each in lost}
        ends = ((address.parse(old), address.parse(new)) for old, new in redirects)
        self._moves = [(old, new) for old, new in ends if old.key != new.key]
        self._listing = Listing()
        self._working: dict[str, Working] = {}  # by key, as are the next two
        self._asked: set[str] = set()
        self._tries: Counter[str] = Counter()
        self._round: Iterator[str] = iter(())
        self._has_a_sitemap = False
        self._linked_as: dict[tuple[str, ...], Address] = {}  # by the terms of a link's text
        self._predict(self._moves)

    def add_listed(self, listed: Iterable[str]) -> None:
        """Takes in the normalised addresses of a sitemap."""
        for url in listed:
            if url not in self._dead:
                self._listing.add(address.parse(url))
                self._has_a_sitemap = True

    def add_links(self, links: Iterable[tuple[str, str]]) -> None:
        """Takes in a page's links, each a normalised address and a text."""
        for url, text in links:
            if url not in self._dead:
                self._listing.add(new := address.parse(url))
                self._linked_as[terms.of(text)] = new

    def rule_out_older(self, first_seen: Callable[[list[str]], Iterable[float]]) -> None:
        """Spares the requests for addresses that worked while all the dead pages did, and so are other pages."""
        if not (before := min((each.page.seen_at if each.page else 0 for each in self._missing), default=0)):
            return
        places = {each.address.place for each in self._missing}
        others = [each for each in self._listing.by_key.values() if each.place not in places]
        times = zip(others, first_seen([each.url for each in others]), strict=True)
        self._asked.update(each.key for each, since in times if 0 < since <= before)

    def add_page(self, url: str, page: Fingerprint | None, first_seen: float = 0) -> None:
        """Takes in an address that has been seen to work. `first_seen` is when it first did, if in an earlier job."""
        if url in self._dead or not self._missing:
            return
        new = address.parse(url)
        self._listing.add(new)
        known = self._working.get(new.key)
        if known is None or _plainness(url) > _plainness(known.address.url):
            self._working[new.key] = Working(new, _if_telling(page), first_seen)

    def next_to_fetch(self, most: int) -> list[str]:
        """The most promising addresses that have not been seen. Each is named once. Empty when none is left."""
        return list(islice(self._round, most)) or list(islice(self._start_round(), most))

    def successors(self) -> dict[str, Successor]:
        """By dead URL. Only addresses that were seen to work are given."""
        claims = self._decide()
        moves = self._moves + self._found(claims)
        known = Counter(folder for old, _ in moves for folder in _folders(old))
        renamed = Counter(folder for old, new in moves if old.spelling != new.spelling for folder in _folders(old))

        def is_believable(old: Address, claim: Claim) -> bool:
            """Where nearly all pages kept their names, a match of another name is more likely a twin."""
            shares = (renamed[each] / known[each] for each in _folders(old) if known[each] >= _MANY_SIBLINGS)
            return claim.is_sure or old.spelling == claim.address.spelling or next(shares, 1) > _FEW_RENAMED

        return {
            url: Successor(seen.address.url, claim.is_sure, claim.why)
            for each in self._missing
            if (claim := claims.get(each.address.key)) and (seen := self._working.get(claim.address.key))
            if is_believable(each.address, claim)
            for url in each.urls
        }

    def _decide(self) -> dict[str, Claim]:
        failed, taken = self._asked - self._working.keys(), {new.key for _, new in self._moves}
        judge = Judge(self._missing, self._working, self._listing, failed, taken)
        claims = judge.decide()
        # A remembered page that is surely recognised shows a rule as well as a redirect does.
        shown = self._found({key: claim for key, claim in claims.items() if claim.is_sure and claim.strength > 1})
        self._predict(self._moves + shown)
        return judge.decide() if shown else claims

    def _predict(self, moves: list[tuple[Address, Address]]) -> None:
        rules = patterns.Patterns((old.url, new.url) for old, new in moves)
        for each in self._missing:
            made = rules.apply(each.address.url).most_common()
            each.predicted = [(siblings, address.parse(url)) for url, siblings in made if url not in self._dead]

    def _found(self, claims: dict[str, Claim]) -> list[tuple[Address, Address]]:
        return [(each.address, claim.address) for each in self._missing if (claim := claims.get(each.address.key))]

    def _start_round(self) -> Iterator[str]:
        """A round asks for one address for each page that is not settled, so that all get their best chance first."""
        claims = self._decide()
        destinations = self._destinations(claims)
        wanted: list[tuple[float, Address]] = []
        chosen = self._asked | self._working.keys()
        unseen = len(self._listing.by_key.keys() - chosen)
        is_small = unseen <= min(_SMALL_SITE + _FOR_A_LINK * (len(self._missing) - 1), _SMALL_SITE_AT_MOST)
        for lost in self._missing:
            leads = self._leads(lost, claims.get(lost.address.key), destinations, is_small)
            if lead := next((each for each in leads if each[1].key not in chosen), None):
                self._tries[lost.address.key] += 1
                wanted.append(lead)
                chosen.add(lead[1].key)
        self._round = (self._ask(new) for _, new in sorted(wanted, reverse=True))
        return self._round

    def _ask(self, new: Address) -> str:
        self._asked.add(new.key)
        return new.url

    def _leads(
        self, lost: Missing, claim: Claim | None, destinations: dict[str, Counter[str]], is_small: bool
    ) -> Iterator[tuple[float, Address]]:
        """The addresses that are worth a request, each with how promising it is."""
        tries = self._tries[lost.address.key]
        if tries >= (_SMALL_SITE if is_small else _MOST_TRIES):
            return
        if claim:
            yield 2 + claim.strength, claim.address
            if claim.is_sure or not lost.page or len(self._working) >= _ENOUGH_TO_COMPARE:
                return
        names = [*(link_texts.wordings(lost.page.title) if lost.page else ()), *map(terms.of, lost.texts)]
        yield from ((1.8, self._linked_as[name]) for name in names if name and name in self._linked_as)
        if tries < _MOST_GUESSES:
            guesses = [new for _, new in lost.predicted]
            if not self._has_a_sitemap:
                guesses += (address.parse(url) for url in patterns.respellings(lost.address.url))
                yield from ((1.5, new) for new in guesses if new.url not in self._dead)
            elif not tries:
                yield from ((0.5, new) for new in guesses[:1])
        if lost.page or (lost.texts and tries < _MOST_BY_TEXT):
            hints = frozenset(terms.of(" ".join([lost.page.title if lost.page else "", *lost.texts])))
            went = next((destinations[each] for each in _folders(lost.address) if each in destinations), Counter())
            leads = self._listing.leads(lost.address, hints, [folder for folder, _ in went.most_common(3)])
            yield from (lead for lead in leads if lost.page or hints.intersection(lead[1].name))
        if lost.page and is_small:
            yield from ((0, new) for new in self._listing.by_key.values())

    def _destinations(self, claims: dict[str, Claim]) -> dict[str, Counter[str]]:
        """For each old folder, the folders that pages below it have gone to."""
        went: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for old, new in self._moves + self._found(claims):
            for folder in _folders(old):
                went[folder][new.folder] += 1
        return went


def _by_page(lost: Sequence[Lost]) -> list[Missing]:
    found: dict[str, Missing] = {}
    for each in sorted(lost, key=lambda each: _plainness(each.url), reverse=True):
        parsed = address.parse(each.url)
        missing = found.setdefault(parsed.key, Missing(parsed))
        missing.urls.append(each.url)
        missing.page = missing.page or _if_telling(each.page)
        missing.texts = link_texts.descriptive(missing.texts + each.texts)
    return list(found.values())


def _plainness(url: str) -> tuple[bool, bool, int]:
    """Which of a URL's spellings to prefer."""
    return "?" not in url, url.startswith("https:"), -len(url)


def _if_telling(page: Fingerprint | None) -> Fingerprint | None:
    return page if page and (page.title or page.words or page.passages) else None


def _folders(old: Address) -> list[str]:
    """Its own, and then those above."""
    parts = old.folder.split("/")[:_DEEPEST]
    return ["/".join(parts[:depth]) for depth in range(len(parts), 0, -1)]
