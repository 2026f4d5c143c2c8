"""How much a page has of the remembered one, by its title and by its words."""

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.verdicts import fingerprints, phrases

_ENOUGH_WORDS = 12  # fewer don't tell one page from another
_OF_A_TEXT = 0.5  # of the remembered words; two pages of one site share up to 0.4, by their subject and template
_OF_A_TITLE = 0.6
_WORDS_IN_A_NAME = 3
_STRETCH = 1500  # characters; a long text has most words somewhere


def has_text(page: Fingerprint) -> bool:
    return len(page.words) >= 2 * _ENOUGH_WORDS


def opens_alike(old: Fingerprint, new: Fingerprint) -> bool:
    if (old.words, old.title) == (new.words, new.title):
        return True
    wanted = set(fingerprints.unpacked(old.words))
    return has_text(old) and _share(wanted, fingerprints.unpacked(new.words)) >= _OF_A_TEXT


def is_within(old: Fingerprint, text: str) -> bool:
    """Whether the remembered words still stand together somewhere in the text."""
    wanted = set(fingerprints.unpacked(old.words))
    stretches = (text[start : start + _STRETCH] for start in range(0, len(text), _STRETCH // 2))
    return has_text(old) and any(_share(wanted, _digests(each)) >= _OF_A_TEXT for each in stretches)


def has_same_subject(old: Fingerprint, new: Fingerprint, headings: list[str]) -> bool:
    """Whether either title fits the other page. One that is only the site's name fits any."""
    old_parts, new_parts = phrases.title_parts(old.title), phrases.title_parts(new.title)
    shared = set(map(phrases.fold, old_parts)) & set(map(phrases.fold, new_parts))
    own = (" ".join(part for part in parts if phrases.fold(part) not in shared) for parts in (old_parts, new_parts))
    # Short words count only where there are no others, as in a manual's "Net" or "git-am".
    was, now = (set(_digests(each) or fingerprints.digests(phrases.fold(each).split())) for each in own)
    # What both titles have is the site's name, unless it is long and outweighs the rest.
    if not (was and now) or len(_digests(" ".join(shared))) > max(len(was), len(now), _WORDS_IN_A_NAME):
        return True
    return (
        2 * len(was & now) >= min(len(was), len(now))
        or _share(was, [*now, *_digests(" ".join(headings)), *fingerprints.unpacked(new.words)]) >= _OF_A_TITLE
        or _share(now, [*was, *fingerprints.unpacked(old.words)]) >= _OF_A_TITLE
    )


def have_one_site_name(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether the titles share a part, as "Home | Potters" and "Prices | Potters" do."""
    was, now = ({*map(phrases.fold, phrases.title_parts(each.title))} for each in (old, new))
    return any(part.strip() for part in was & now)


def shared_title(old: Fingerprint, new: Fingerprint) -> float:
    """The share of the new title's words that the old title had."""
    was, now = _digests(old.title), set(_digests(new.title))
    return _share(now, was) if now else float(old.title == new.title)


def _digests(text: str) -> list[int]:
    return fingerprints.digests(fingerprints.words_in(text))


def _share(wanted: set[int], found: list[int]) -> float:
    return len(wanted.intersection(found)) / len(wanted)
