"""A page's gist: digests of its longest texts, by which a crawl tells whether the page says anything new."""

import re
import zlib
from bisect import bisect_left

from linkcheck.core.crawling.views import DATE
from linkcheck.core.documents.page import Page

ENOUGH = 60  # new bytes that make a page one of its own, as in views.lua
_TEXTS, _SHORTEST, _LONGEST = 32, 12, 300
_NOT_SAID = "head, script, style, svg, noscript, template, select, textarea"
# What changes by itself: counts, times and hashes.
_CHANGING = re.compile(r"[a-f]*[0-9][0-9a-f]*")
_DIGIT = re.compile("[0-9]")  # far quicker to look for


def of(page: Page) -> list[int]:
    """It changes the tree."""
    page.root.remove(_NOT_SAID)
    by_length = sorted(set(page.root.stripped_strings), key=len)
    # Among texts of one length the order must not be left to chance, but sorting them all by it would be slow.
    first = bisect_left(by_length, len(by_length[-_TEXTS:][0]), key=len) if by_length else 0
    longest = sorted(by_length[first:], key=lambda text: (len(text), text))[-_TEXTS:]
    texts = (text[:_LONGEST] for text in longest if len(text) >= ENOUGH or not DATE.search(text))
    steady = {" ".join((_CHANGING.sub("", text) if _DIGIT.search(text) else text).split()) for text in texts}
    return sorted(digest(text, size) for text in steady if (size := len(text.encode(errors="replace"))) >= _SHORTEST)


def digest(text: str, weight: int = 0) -> int:
    """A checksum, times 100, plus what the text counts for if it is new."""
    return zlib.crc32(text.encode(errors="replace")) * 100 + min(weight, ENOUGH)
