"""Weighing the evidence: which working page each dead link has a claim to, and whose claim is the better."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves import link_texts, terms
from linkcheck.core.moves.address import Address
from linkcheck.core.moves.likeness import Pages
from linkcheck.core.moves.listing import Listing, may_succeed

# Likenesses of a page to the remembered one.
_UNRELATED, _RELATED, _RECOGNISED = 0.18, 0.42, 0.6
_SEVERAL = 2  # siblings
_SO_STRONG = 0.02  # two claims that differ by less are equally good


@dataclass(slots=True)
class Missing:
    """A dead page, with what all the spellings of its URL know of it."""

    address: Address
    urls: list[str] = field(default_factory=list)
    page: Fingerprint | None = None
    texts: list[str] = field(default_factory=list)
    predicted: dict[str, tuple[int, Address]] = field(default_factory=dict)  # by key, with how many siblings moved so


class Working(NamedTuple):
    address: Address
    page: Fingerprint | None
    first_seen: int


class Claim(NamedTuple):
    strength: float
    address: Address
    is_sure: bool
    why: str


class Judge:
    """Made anew whenever more pages are known."""

    def __init__(
        self, missing: list[Missing], working: Mapping[str, Working], listing: Listing, failed: set[str]
    ) -> None:
        self._missing, self._working, self._listing, self._failed = missing, working, listing, failed
        self._fingerprints = {key: each.page for key, each in working.items() if each.page}

    @cached_property
    def _pages(self) -> Pages:
        return Pages(self._fingerprints, (each.page for each in self._missing if each.page))

    @cached_property
    def _titles(self) -> link_texts.Titles:
        return link_texts.Titles(self._fingerprints)

    def decide(self, taken: set[str]) -> dict[str, Claim]:
        """By the dead page's key. A claim by address alone may be to one that is yet to be fetched.

        `taken` are the keys of pages that are known to have come from elsewhere.
        """
        claimants: defaultdict[str, list[tuple[Claim, Missing]]] = defaultdict(list)
        for lost in self._missing:
            if claim := max(self._claims(lost, taken), default=None):
                claimants[claim.address.key].append((claim, lost))
        return {lost.address.key: claim for rivals in claimants.values() for claim, lost in _winners(rivals)}

    def _claims(self, lost: Missing, taken: set[str]) -> Iterator[Claim]:
        by_address = self._by_pattern(lost) or self._by_name(lost, taken)
        if lost.page:
            yield from self._by_content(lost, lost.page, by_address)
        for claim in filter(None, [by_address, self._by_link_text(lost)]):
            seen = self._working.get(claim.address.key)
            if seen is None or (seen.page is None and not _coexisted(lost, seen)):
                yield claim
            elif seen.page and self._is_plausible(lost, seen, seen.page):
                is_titled = claim is by_address and link_texts.is_title(lost.texts, seen.page)
                why = "it has the same name, and the link's text as its title"
                yield Claim(claim.strength + 0.2, claim.address, True, why) if is_titled else claim

    def _is_plausible(self, lost: Missing, seen: Working, page: Fingerprint) -> bool:
        if not lost.page:
            return not link_texts.contradict(lost.texts, seen.address, page)
        if _coexisted(lost, seen):
            return False
        return self._pages.compare(lost.page, seen.address.key).whole >= _UNRELATED

    def _by_pattern(self, lost: Missing) -> Claim | None:
        known = sorted(each for key, each in lost.predicted.items() if self._may_work(key))
        if not known or (len(known) > 1 and known[-1][0] < 2 * known[-2][0]):
            return None
        siblings, address = known[-1]
        is_sure = siblings >= _SEVERAL and len(known) == 1
        return Claim(0.7, address, is_sure, "other pages of the site were redirected in the same way")

    def _may_work(self, key: str) -> bool:
        return key in self._listing.by_key and key not in self._failed

    def _by_name(self, lost: Missing, taken: set[str]) -> Claim | None:
        found = self._listing.namesake(lost.address, self._failed)
        if found is None or found[1].key in taken:
            return None
        return Claim(found[0] / 2, found[1], False, "it has the same name")

    def _by_link_text(self, lost: Missing) -> Claim | None:
        # One word, such as "Download", says too little.
        texts = [text for text in lost.texts if len(terms.telling(terms.of(text))) > 1]
        keys = self._titles.named_by(texts) if texts else set()
        if len(keys) != 1 or not may_succeed(lost.address, address := self._working[keys.pop()].address):
            return None
        return Claim(0.62, address, False, "its title is the link's text")

    def _by_content(self, lost: Missing, old: Fingerprint, by_address: Claim | None) -> Iterator[Claim]:
        named = by_address.address.key if by_address else ""
        keys = self._fingerprints.keys() & {named, *self._pages.nearest(old)}
        alike = {key: self._pages.compare(old, key) for key in keys}
        for key, likeness in alike.items():
            seen, new = self._working[key], self._fingerprints[key]
            if likeness.whole < _UNRELATED or _coexisted(lost, seen):
                continue
            rivals = (each.whole for other, each in alike.items() if not _is_view(self._working[other], seen))
            next_best = max(rivals, default=0)
            why = f"it has {'the same' if likeness.whole == 1 else 'much the same'} "
            why += "title and text" if likeness.title > 0.9 else "text"
            if key == named:
                is_sure = likeness.whole >= (_RELATED if likeness.title > 0.9 else _RECOGNISED)
                if likeness.whole + 0.15 >= next_best:
                    yield Claim(1.2 + likeness.whole * 0.8, seen.address, is_sure and likeness.whole >= next_best, why)
            elif _stands_out(likeness.whole, next_best) and not _is_twin(lost.address, old, seen.address, new):
                support = (likeness.title + self._listing.overlap(lost.address, seen.address).score) / 2
                if likeness.whole + 0.25 * support >= _RELATED + 0.06:
                    is_sure = likeness.whole >= _RECOGNISED and likeness.title > 0.9
                    yield Claim(1 + likeness.whole, seen.address, is_sure, why)


def _stands_out(likeness: float, next_best: float) -> bool:
    """Among pages that are nearly the same, what counts is how much less it differs."""
    return likeness > 1.7 * next_best or 1 - likeness < 0.55 * (1 - next_best)


def _coexisted(lost: Missing, seen: Working) -> bool:
    is_older = lost.page is not None and 0 < seen.first_seen <= lost.page.seen_at
    return is_older and seen.address.place != lost.address.place


def _is_view(other: Working, seen: Working) -> bool:
    """True of the page itself, and of its URL with a query."""
    return other is seen or (other.address.place == seen.address.place and not seen.address.query)


def _is_twin(old_address: Address, old: Fingerprint, new_address: Address, new: Fingerprint) -> bool:
    """Whether the same is said of another subject: the titles swap a number, or words that are the pages' names."""
    before, after = frozenset(terms.of(old.title)), frozenset(terms.of(new.title))
    dropped, added = before - after, after - before
    if terms.numbers(dropped) and terms.numbers(added):
        return True
    old_name, new_name = set(old_address.name), set(new_address.name)
    is_beside = old_address.folder == new_address.folder or bool(old_name & new_name)
    return is_beside and bool(dropped & (old_name - new_name)) and bool(added & (new_name - old_name))


def _winners(rivals: list[tuple[Claim, Missing]]) -> Iterable[tuple[Claim, Missing]]:
    """A page has one predecessor, though that may have had several addresses."""
    best, holder = max(rivals, key=lambda rival: rival[0].strength)
    aliases = [rival for rival in rivals if _is_alias(rival[1], holder)]
    equals = (lost for claim, lost in rivals if best.strength - claim.strength < _SO_STRONG * (best.strength < 2))
    return aliases if all(_is_alias(lost, holder) for lost in equals) else []


def _is_alias(one: Missing, other: Missing) -> bool:
    if one.page and other.page:
        return all(getattr(one.page, part) == getattr(other.page, part) for part in ("title", "words", "passages"))
    first, second = one.address, other.address
    return one is other or (first.name == second.name and (first.place == second.place or len(first.name) > 2))
