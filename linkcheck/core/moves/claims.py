"""Weighing the evidence: which working page each dead link has a claim to, and whose claim is the better."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from linkcheck.core.moves import link_texts, terms
from linkcheck.core.moves.evidence import Claim, Missing, Working
from linkcheck.core.moves.likeness import said_by
from linkcheck.core.moves.listing import Listing, have_one_name
from linkcheck.core.moves.remembering import Recogniser

_SEVERAL = 2  # siblings
_CLEAR_LEAD = 0.02  # two claims that differ by less are equally good


class Judge:
    """Made anew whenever more pages are known. Pages and addresses go by their keys."""

    def __init__(
        self,
        missing: list[Missing],
        working: Mapping[str, Working],
        listing: Listing,
        failed: set[str],
        taken: set[str],
    ) -> None:
        """`failed` were fetched in vain, and `taken` are known to have come from elsewhere."""
        self._missing, self._working, self._listing = missing, working, listing
        self._failed, self._taken = failed, taken
        self._by_texts: dict[str, Claim | None] = {}  # kept, since `decide` runs again with new predictions

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser(self._missing, self._working, self._listing)

    @cached_property
    def _titles(self) -> link_texts.Titles:
        return link_texts.Titles(self._working.values())

    def decide(self) -> dict[str, Claim]:
        """For each dead page that has one. A claim by address alone may be to one that is yet to be fetched."""
        claimants: defaultdict[str, list[tuple[Claim, Missing]]] = defaultdict(list)
        for lost in self._missing:
            if claim := max(self._claims(lost), key=lambda each: (each.is_sure, each), default=None):
                claimants[claim.address.key].append((claim, lost))
        return {lost.address.key: claim for rivals in claimants.values() for claim, lost in _winners(rivals)}

    def _claims(self, lost: Missing) -> Iterator[Claim]:
        if lost.page and (unchanged := self._recogniser.unchanged(lost, lost.page)):
            yield unchanged
            return
        by_address = self._by_pattern(lost) or self._by_name(lost)
        if (key := lost.address.key) not in self._by_texts:
            self._by_texts[key] = self._by_link_text(lost)
        others = [each for each in (by_address, self._by_texts[key]) if each and self._holds(lost, each)]
        yield from others
        if lost.page:
            for claim in self._recogniser.edited(lost, lost.page, by_address.address.key if by_address else ""):
                is_backed = any(each.is_sure and each.address.key == claim.address.key for each in others)
                yield claim._replace(is_sure=claim.is_sure or is_backed)

    def _holds(self, lost: Missing, claim: Claim) -> bool:
        seen = self._working.get(claim.address.key)
        if seen is None:
            return True
        if lost.page and self._recogniser.contradicts(lost, seen):
            return False
        return seen.page is None or not link_texts.contradict(lost.texts, seen.address, seen.page)

    def _by_pattern(self, lost: Missing) -> Claim | None:
        known = [each for each in lost.predicted if each[1].key in self._listing.by_key]
        known = [each for each in known if each[1].key not in self._failed]
        if not known or (len(known) > 1 and known[0][0] < 2 * known[1][0]):
            return None
        siblings, address = known[0]
        is_sure = siblings >= _SEVERAL and len(known) == 1
        return Claim(0.7, address, is_sure, "other pages of the site have moved in the same way")

    def _by_name(self, lost: Missing) -> Claim | None:
        found = self._listing.namesake(lost.address, self._failed)
        if found is None or found[1].key in self._taken:
            return None
        return Claim(found[0] / 2, found[1], False, "it has much the same name")

    def _by_link_text(self, lost: Missing) -> Claim | None:
        old, claims = lost.address, []
        for text in () if old.file_type else lost.texts:
            titled = self._titles.of(text)
            named = [new for new in titled if have_one_name(old, new) and self._listing.allows_move(old, new)]
            is_telling = len(terms.telling(terms.of(text))) > 1  # "Download" alone says too little
            if len(named) == 1:
                claims.append(
                    Claim(0.9, named[0], is_telling, "it has the same name, and the link's text as its title")
                )
            elif len(titled) == 1 and is_telling:
                claims.append(Claim(0.62, titled[0], False, "its title is the link's text"))
        best = max(claims, default=None)
        is_disputed = best and any(each.is_sure == best.is_sure and each.address != best.address for each in claims)
        return None if is_disputed else best


def _winners(rivals: list[tuple[Claim, Missing]]) -> list[tuple[Claim, Missing]]:
    """A page has one predecessor, though that may have had several addresses."""
    best, holder = max(rivals, key=lambda rival: rival[0].strength)
    equals = [(claim, lost) for claim, lost in rivals if best.strength - claim.strength < _CLEAR_LEAD]
    if not all(_is_alias(lost, holder) for _, lost in equals):
        return []
    # Of several copies of a page, one may have moved and the others been deleted.
    is_clear = all(lost.address.place == holder.address.place for _, lost in equals)
    return [
        (claim if is_clear and lost.address.place == holder.address.place else claim._replace(is_sure=False), lost)
        for claim, lost in rivals
        if _is_alias(lost, holder)
    ]


def _is_alias(one: Missing, other: Missing) -> bool:
    if one.page and other.page:
        return said_by(one.page) == said_by(other.page)
    first, second = one.address, other.address
    return have_one_name(first, second) and (first.place == second.place or len(first.name) > 2)
