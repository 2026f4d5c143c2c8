"""Recognising a remembered page among the working ones, without taking its twin for it."""

from collections.abc import Iterable, Iterator, Mapping

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves import terms
from linkcheck.core.moves.address import Address
from linkcheck.core.moves.evidence import Claim, Missing, Working
from linkcheck.core.moves.likeness import Likeness, Pages
from linkcheck.core.moves.listing import Listing, have_one_name

_UNRELATED, _RELATED, _RECOGNISED = 0.18, 0.42, 0.6  # likenesses of whole pages
_SAME_TITLE = 0.9
_ENOUGH = 0.56  # of the text, the title and the address together


class Recogniser:
    def __init__(self, missing: Iterable[Missing], working: Mapping[str, Working], listing: Listing) -> None:
        self._working, self._listing = working, listing
        pages = {key: each.page for key, each in working.items() if each.page}
        self._pages = Pages(pages, (each.page for each in missing if each.page))

    def unchanged(self, lost: Missing, old: Fingerprint) -> Claim | None:
        """The only page that says exactly the same. With passages, that tells it even from its older copies."""
        copies = [self._working[key] for key in self._pages.copies(old)]
        new = [each for each in copies if not lost.stood_beside(each)]
        if len(new) != 1 or (len(copies) > 1 and not old.passages):
            return None
        strength = 3 + self._listing.overlap(lost.address, new[0].address)
        return Claim(strength, new[0].address, True, "it has the same title and text")

    def edited(self, lost: Missing, old: Fingerprint, namesake: str) -> Iterator[Claim]:
        """`namesake` is the key of the page that the address alone points to, if any."""
        near = (self._working.get(key) for key in {namesake, *self._pages.nearest(old)})
        alike = [(seen, self._pages.compare(old, seen.page)) for seen in near if seen and seen.page]
        for seen, likeness in alike:
            if likeness.whole >= _UNRELATED and not self.contradicts(lost, seen):
                next_best = max((each.whole for other, each in alike if not _is_view(other, seen)), default=0)
                if claim := self._claim(lost.address, seen.address, likeness, next_best, namesake):
                    yield claim

    def contradicts(self, lost: Missing, seen: Working) -> bool:
        if lost.stood_beside(seen):
            return True
        if lost.page is None or seen.page is None:
            return False
        likeness = self._pages.compare(lost.page, seen.page)
        keeps_title = likeness.title > _SAME_TITLE and not all(map(self._pages.is_usual, terms.of(seen.page.title)))
        is_unrelated = likeness.whole < _UNRELATED and not keeps_title
        return is_unrelated or self._is_twin(lost.address, lost.page.title, seen.address, seen.page.title)

    def _claim(self, old: Address, new: Address, likeness: Likeness, next_best: float, namesake: str) -> Claim | None:
        whole = likeness.whole
        strength = whole + 0.15 * likeness.title + 0.3 * self._listing.overlap(old, new)
        # Among pages that are nearly the same, what counts is how much less this one differs.
        stands_out = whole > 1.7 * next_best or 1 - whole < 0.55 * (1 - next_best)
        is_named = new.key == namesake or self._listing.resembles(old, new)
        if strength < _ENOUGH or not (whole >= next_best if is_named else stands_out):
            return None
        is_titled = likeness.title > _SAME_TITLE
        needed = _RELATED if is_named and is_titled else _RECOGNISED
        is_sure = (new.key == namesake or is_titled) and whole >= needed and whole > next_best
        why = "it has the same title and much the same text" if is_titled else "it has much the same text"
        return Claim(1 + strength, new, is_sure, why)

    def _is_twin(self, old: Address, old_title: str, new: Address, new_title: str) -> bool:
        """Whether the same is said of another subject: the titles differ in a number, or as the pages' names do."""
        before, after = frozenset(terms.of(old_title)), frozenset(terms.of(new_title))
        dropped, added = before - after, frozenset(term for term in after - before if not self._pages.is_usual(term))
        if terms.numbers(dropped) and terms.numbers(added):
            return not have_one_name(old, new)
        was_about = dropped.intersection(old.name).difference(new.name, new.section)
        is_about = added.intersection(new.name).difference(old.name, old.section)
        are_titled_by_name = before.issuperset(old.name) and after.issuperset(new.name)
        return bool((was_about and is_about) or (are_titled_by_name and (was_about or is_about)))


def _is_view(other: Working, seen: Working) -> bool:
    """True of the page itself, and of its URL with a query."""
    return other is seen or (other.address.place == seen.address.place and not seen.address.query)
