"""The addresses that a site has or may have, and which of them are named like a dead one."""

from collections.abc import Hashable

from linkcheck.core.moves import terms
from linkcheck.core.moves.address import Address
from linkcheck.core.moves.index import Index

_SHORTLIST, _MOST_LEADS = 12, 64
_LONG_NAME = 3  # terms; so many are seldom shared by chance
_CLEAR_LEAD = 0.08
_FEW_REPEATS = 0.03  # the share of a site's pages that are named as another is


class Listing:
    def __init__(self) -> None:
        self.by_key: dict[str, Address] = {}
        self._index = Index()
        self._section_terms: set[str] = set()
        self._repeats = 0

    def add(self, address: Address) -> None:
        if address.key not in self.by_key:
            namesakes = self._index.holders(("name", address.spelling))
            self._repeats += bool(namesakes) and self.by_key[namesakes[-1]].place != address.place
            self.by_key[address.key] = address
            self._index.add(address.key, _features(address))
            self._section_terms.update(address.section)

    def overlap(self, old: Address, new: Address) -> float:
        """How much of each address is in the other, from 0 to 1. Names and rare terms count for more."""
        in_old, in_new = {*old.name, *old.section}, {*new.name, *new.section}
        is_same = old.spelling == new.spelling
        kept, explained = (1, 1) if is_same else (self._share(old.name, in_new), self._share(new.name, in_old))
        sections = self._share(old.section, in_new) + self._share(new.section, in_old)
        return (2 * kept + 2 * explained + sections) / 6

    def resembles(self, old: Address, new: Address) -> bool:
        """Too little by itself, but enough where the pages' texts are alike too."""
        return self.overlap(old, new) > 0.7 and self._keeps_section(old, new)

    def allows_move(self, old: Address, new: Address) -> bool:
        """On a site that gives one name to pages in several sections, a name says little outside its section."""
        return self._repeats <= _FEW_REPEATS * len(self.by_key) or self._keeps_section(old, new)

    def namesake(self, old: Address, ruled_out: set[str]) -> tuple[float, Address] | None:
        """The one address that bears the old one's name, with how well it fits, up to about 1."""
        fits = [
            (self.overlap(old, new) + 0.1 * (old.spelling == new.spelling) + 0.1 * (old.query == new.query), new)
            for new in self._near(old, frozenset(), _SHORTLIST)
            if new.key not in ruled_out and self._bears_name(old, new) and not _is_above(new, old)
        ]
        fits.sort(reverse=True)
        return fits[0] if fits and (len(fits) == 1 or fits[0][0] - fits[1][0] >= _CLEAR_LEAD) else None

    def leads(self, old: Address, hints: frozenset[str], folders: list[str]) -> list[tuple[float, Address]]:
        """Addresses worth a look, the best first. `hints` are its terms, and `folders` where its siblings went."""
        beside = (key for folder in folders for key in self._index.holders(("folder", folder))[:_MOST_LEADS])
        candidates = self._near(old, hints, _MOST_LEADS) | {self.by_key[key] for key in beside}
        known, hinted = {*old.name, *old.section, *hints}, tuple(hints)

        def promise(new: Address) -> float:
            as_hinted = self._share(hinted, {*new.name}) * self._share(new.name, {*hints}) if hints else 0
            by_terms = max(self.overlap(old, new), as_hinted) + self._share(new.name, known) / 3
            return by_terms + 0.25 * (new.folder in folders) + any(each in new.ids for each in old.ids)

        return sorted(((promise(new), new) for new in candidates if new.file_type == old.file_type), reverse=True)

    def _near(self, old: Address, hints: frozenset[str], most: int) -> set[Address]:
        keys = self._index.nearest(_features(old) | hints, most) + self._index.holders(("name", old.spelling))[:most]
        return {new for key in keys if (new := self.by_key[key]).file_type == old.file_type}

    def _bears_name(self, old: Address, new: Address) -> bool:
        """A move respells a name, or adds or drops words. Where one word stands for another, it is another page."""
        name, new_name = frozenset(old.name), frozenset(new.name)
        shared = len(terms.telling(old.name) & new_name)
        if not set(old.ids).isdisjoint(new.ids):
            return 2 * shared >= min(len(name), len(new_name)) or len(name) == 1
        is_same = bool(name) and old.spelling == new.spelling
        if not (shared or is_same) or _has_other_values(old, new) or (old.ids and (new.ids or len(name) == 1)):
            return False
        is_regrouped = name <= {*new_name, *new.section} and new_name <= {*name, *old.section}
        fewer, more = sorted([name, new_name], key=len)
        is_trimmed = fewer < more and shared >= _LONG_NAME and 3 * len(fewer) >= 2 * len(more)
        if not (is_same or is_regrouped or (is_trimmed and not terms.numbers(more - fewer))):
            return False
        is_only_redated = is_same and shared >= _LONG_NAME and not terms.numbers(name)
        if _has_other_numbers(old, new) and not is_only_redated:
            return False
        return self.allows_move(old, new) if shared > 1 or old.file_type else self._keeps_section(old, new)

    def _keeps_section(self, old: Address, new: Address) -> bool:
        """While the site has folders that are named as the old ones were, the page belongs in those."""
        still_used = tuple(term for term in old.section if term in self._section_terms)
        return self._share(still_used, {*new.name, *new.section}) > 0.8

    def _share(self, some: tuple[str, ...], among: set[str]) -> float:
        wanted = terms.telling(some)
        if wanted <= among or wanted.isdisjoint(among):
            return wanted <= among
        return self._index.weight(wanted & among) / self._index.weight(wanted)


def have_one_name(old: Address, new: Address) -> bool:
    """Wherever the pages stand."""
    is_same = old.spelling == new.spelling and old.ids == new.ids
    return is_same and not _has_other_values(old, new) and not _has_other_numbers(old, new)


def _features(address: Address) -> set[Hashable]:
    return {*address.name, *address.section, *address.ids, ("name", address.spelling), ("folder", address.folder)}


def _is_above(new: Address, old: Address) -> bool:
    """Whether it is one of the old page's folders, even if that has moved too."""
    name = set(new.name)
    return old.place.startswith(new.place + "/") or (name <= set(old.section) and not name <= set(new.section))


def _has_other_values(old: Address, new: Address) -> bool:
    values = dict(new.query)
    return any(values.get(name, value) != value for name, value in old.query)


def _has_other_numbers(old: Address, new: Address) -> bool:
    """As in another year, version or episode."""
    before, after = (terms.numbers(frozenset(each.name + each.section)) for each in (old, new))
    return bool(before - after and after - before)
