"""The addresses that a site has or may have, and which of them are named like a dead one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from linkcheck.core.moves import terms
from linkcheck.core.moves.address import Address
from linkcheck.core.moves.index import Index

_SHORTLIST = 12
_LONG_NAME = 3  # terms; so many are seldom shared by chance
_CLEAR_LEAD = 0.08


class Overlap(NamedTuple):
    """Shares of two addresses' terms, where rare terms count for more."""

    kept: float  # of the old name, anywhere in the new address
    explained: float  # of the new name, anywhere in the old address
    section_kept: float
    section_explained: float

    @property
    def score(self) -> float:
        return (2 * self.kept + 2 * self.explained + self.section_kept + self.section_explained) / 6


class Listing:
    def __init__(self) -> None:
        self.by_key: dict[str, Address] = {}
        self._index = Index()
        self._folders: Counter[str] = Counter()

    def add(self, address: Address) -> None:
        if address.key not in self.by_key:
            self.by_key[address.key] = address
            self._index.add(address.key, _features(address))
            self._folders[address.folder] += 1

    def overlap(self, old: Address, new: Address) -> Overlap:
        in_old, in_new = {*old.name, *old.section}, {*new.name, *new.section}
        is_same = old.spelling == new.spelling
        return Overlap(
            1 if is_same else self._share(old.name, in_new),
            1 if is_same else self._share(new.name, in_old),
            self._share(old.section, in_new),
            self._share(new.section, in_old),
        )

    def namesake(self, old: Address, ruled_out: set[str]) -> tuple[float, Address] | None:
        """The one address that bears the old one's name, with how well it fits."""
        near = (self.by_key[key] for key in self._index.nearest(_features(old), _SHORTLIST))
        same = (self.by_key[key] for key in self._index.holders(("name", old.spelling))[:_SHORTLIST])
        fits = sorted(self._fits(old, {new for new in (*near, *same) if new.key not in ruled_out}), reverse=True)
        return fits[0] if fits and (len(fits) == 1 or fits[0][0] - fits[1][0] >= _CLEAR_LEAD) else None

    def leads(self, old: Address, hints: frozenset[str], folders: list[str]) -> list[tuple[float, Address]]:
        """Addresses worth a look, the best first. `hints` are its terms, and `folders` where its siblings went."""
        keys = self._index.nearest(_features(old) | hints, 8 * _SHORTLIST)
        keys += self._index.holders(("name", old.spelling))[:_SHORTLIST]
        keys += (key for folder in folders for key in self._index.holders(("folder", folder))[: 4 * _SHORTLIST])
        known = {*old.name, *old.section, *hints}
        leads = []
        for new in (self.by_key[key] for key in set(keys)):
            if may_succeed(old, new):
                promise = self.overlap(old, new).score + self._share(new.name, known) / 3
                promise += 0.25 * (new.folder in folders) + any(each in new.ids for each in old.ids)
                leads.append((promise, new))
        return sorted(leads, reverse=True)

    def _fits(self, old: Address, candidates: Iterable[Address]) -> Iterator[tuple[float, Address]]:
        for new in candidates:
            if may_succeed(old, new) and not _is_above(new, old):
                overlap = self.overlap(old, new)
                if self._bears_name(old, new, overlap):
                    is_as_spelled = old.spelling == new.spelling
                    yield overlap.score + 0.1 * is_as_spelled + 0.1 * (old.query == new.query), new

    def _bears_name(self, old: Address, new: Address, overlap: Overlap) -> bool:
        """A move respells a name, or adds or drops words. Where one word stands for another, it is another page."""
        name, new_name = terms.telling(old.name), terms.telling(new.name)
        shared = len(name & new_name)
        if set(old.ids) & set(new.ids):
            return 2 * shared >= min(len(name), len(new_name)) or len(name) == 1
        if not old.name or _has_other_values(old, new) or (old.ids and (new.ids or len(name) < 2)):
            return False
        is_same = old.spelling == new.spelling or name == new_name
        if is_same and shared >= _LONG_NAME and not terms.numbers(name):
            return True
        if _has_other_numbers(old, new):
            return False
        if is_same or (overlap.kept == overlap.explained == 1 and shared):
            is_deserted = not self._folders[old.folder]
            return max(overlap.section_kept, overlap.section_explained) > 0.8 or (is_same and is_deserted)
        if max(overlap.kept, overlap.explained) < 1 or terms.numbers(name ^ new_name):
            return False
        if shared >= _LONG_NAME and 3 * shared > 2 * max(len(name), len(new_name)):
            return True
        return old.folder != new.folder and shared > 1 and overlap.explained == 1 and overlap.section_kept > 0.8

    def _share(self, some: tuple[str, ...], among: set[str]) -> float:
        wanted = terms.telling(some)
        return 1 if wanted <= among else self._index.weight(wanted & among) / self._index.weight(wanted)


def may_succeed(old: Address, new: Address) -> bool:
    return old.file_type == new.file_type


def _features(address: Address) -> set[object]:
    return {*address.name, *address.section, *address.ids, ("name", address.spelling), ("folder", address.folder)}


def _is_above(new: Address, old: Address) -> bool:
    return old.place.startswith(new.place + "/")


def _has_other_values(old: Address, new: Address) -> bool:
    values = dict(new.query)
    return any(values.get(name, value) != value for name, value in old.query)


def _has_other_numbers(old: Address, new: Address) -> bool:
    """As in another year, version or episode."""
    before, after = (terms.numbers(frozenset(each.name + each.section)) for each in (old, new))
    return bool(before - after and after - before)
