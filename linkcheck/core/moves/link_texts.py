"""What the text of a link says about the page that it led to."""

from collections import defaultdict
from collections.abc import Iterable

from linkcheck.core import urls
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves import terms
from linkcheck.core.moves.address import Address
from linkcheck.core.moves.evidence import Working
from linkcheck.core.urls.sameness import COMMON_WORDS
from linkcheck.core.verdicts import fingerprints, phrases

_MOST_TEXTS, _MOST_NAMESAKES = 8, 8


class Titles:
    def __init__(self, pages: Iterable[Working]) -> None:
        self._titled: defaultdict[tuple[str, ...], list[Address]] = defaultdict(list)
        for each in pages:
            for wording in wordings(each.page.title) if each.page else ():
                self._titled[wording].append(each.address)

    def of(self, text: str) -> list[Address]:
        """The pages with this title, unless it is one that many share, such as the site's name."""
        found = self._titled.get(terms.of(text), [])
        return found if len(found) <= _MOST_NAMESAKES else []


def descriptive(texts: Iterable[str]) -> list[str]:
    """Without bare URLs and the likes of "read more"."""
    said = (text for text in dict.fromkeys(texts) if not urls.looks_like_url(text))
    return [text for text in said if not COMMON_WORDS.issuperset(terms.of(text))][:_MOST_TEXTS]


def contradict(texts: Iterable[str], address: Address, page: Fingerprint) -> bool:
    """True if all the texts speak of something that the page does not. One word, such as "click", is too little."""
    verdicts = [_is_about_another(text, address, page) for text in texts if len(terms.telling(terms.of(text))) > 1]
    return bool(verdicts) and all(verdicts)


def _is_about_another(text: str, address: Address, page: Fingerprint) -> bool:
    said, title = terms.telling(terms.of(text)), terms.telling(terms.of(phrases.title_parts(page.title)[0]))
    if title <= said:
        return False
    if terms.numbers(said - title) and terms.numbers(title - said):
        return True
    opening = set(fingerprints.unpacked(page.words))
    words = fingerprints.words_in(text)
    in_opening = (word for word, digest in zip(words, fingerprints.digests(words), strict=True) if digest in opening)
    unknown = said.difference(terms.of(page.title), address.name, address.section, terms.of(" ".join(in_opening)))
    return 2 * len(unknown) >= len(said)


def wordings(title: str) -> set[tuple[str, ...]]:
    return set(map(terms.of, [title, *phrases.title_parts(title)]))
