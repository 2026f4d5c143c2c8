"""What the text of a link says about the page that it led to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from linkcheck.core import urls
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves import terms
from linkcheck.core.moves.address import Address
from linkcheck.core.urls.sameness import COMMON_WORDS
from linkcheck.core.verdicts import fingerprints, phrases

_MOST_TEXTS = 8


class Titles:
    def __init__(self, pages: Mapping[str, Fingerprint]) -> None:
        self._keys: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for key, page in pages.items():
            for wording in _wordings(page.title):
                self._keys[wording].append(key)

    def named_by(self, texts: Iterable[str]) -> set[str]:
        """The pages that alone have one of these texts as their title."""
        found = (self._keys.get(terms.of(text), []) for text in texts)
        return {keys[0] for keys in found if len(keys) == 1}


def descriptive(texts: Iterable[str]) -> list[str]:
    """Without bare URLs and the likes of "read more"."""
    said = (text for text in dict.fromkeys(texts) if not urls.looks_like_url(text))
    return [text for text in said if not COMMON_WORDS.issuperset(terms.of(text))][:_MOST_TEXTS]


def is_title(texts: Iterable[str], page: Fingerprint) -> bool:
    return not _wordings(page.title).isdisjoint(map(terms.of, texts))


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


def _wordings(title: str) -> set[tuple[str, ...]]:
    return set(map(terms.of, [title, *phrases.title_parts(title)]))
