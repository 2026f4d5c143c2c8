"""Taking links from HTML and CSS as a browser does, one for each place where a link stands."""

import re
from functools import lru_cache
from operator import itemgetter
from urllib.parse import quote

from turbohtml import Element

from linkcheck.core import urls
from linkcheck.core.documents import css, html_references
from linkcheck.core.documents.html_ignoring import Ignored
from linkcheck.core.documents.html_places import places
from linkcheck.core.documents.html_references import srcset
from linkcheck.core.documents.page import Page
from linkcheck.core.model.findings import Link
from linkcheck.core.text import encodable

__all__ = ["from_page", "from_style_sheet", "resolved", "srcset"]

_NOT_LINKS = ("javascript:", "data:", "about:", "blob:")
_CONTROLS_AND_SPACE = "".join(map(chr, range(33)))  # browsers strip these, and keep a no-break space
_PLAIN_FRAGMENT = re.compile(r"[\w.:/%-]+", re.A)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_TEXT_LENGTH = 80
_WRITTEN_LENGTH = 2000


def from_page(page: Page) -> list[Link]:
    """In the order of the source. Line and column, both from 1, are those of the first character of `written`."""
    found = []
    ignored, lines = Ignored(page), _Lines(page.source)
    own_url = page.url.partition("#")[0]
    for offset, written, reference, element, acts in sorted(places(page), key=itemgetter(0)):
        url, valid = resolved(page.base, _with_encoded_query(reference.value, page.encoding))
        line, column = lines.position(offset)
        if url and (ignored.is_empty or not ignored.covers(element, line, column)):
            # A placeholder such as src="#none" is the page itself, which must not be taken for a faulty image.
            expects = "" if reference.expects and url.partition("#")[0] == own_url else reference.expects
            known_column = column if written and page.has_true_columns else None
            found.append(Link(url, _label(element), element.tag, line, valid, written, known_column, acts, expects))
    return found


def from_style_sheet(url: str, text: str) -> list[Link]:
    found, lines = [], _Lines(text)
    for reference in css.references(text):
        absolute, valid = resolved(url, reference.value)
        if absolute:
            line, column = lines.position(reference.offset)
            expects = html_references.expected_in_css(reference)
            found.append(Link(absolute, "", "style", line, valid, reference.written, column, expects=expects))
    return found


def resolved(base: str, reference: str) -> tuple[str, bool]:
    """The absolute URL and whether it is valid. The URL is empty for what leads nowhere, such as `javascript:`."""
    reference = reference.strip(_CONTROLS_AND_SPACE)
    if reference in ("", "#") or reference.startswith("data:"):
        return "", True
    try:
        url = _resolve(base, reference)
    except urls.InvalidUrlError:
        return encodable(reference[:_WRITTEN_LENGTH]), False
    return ("" if url.startswith(_NOT_LINKS) or "/cdn-cgi/l/email-protection" in url else url), True


def _resolve(base: str, reference: str) -> str:
    """Most links of a page differ only in their fragment, so the rest is resolved once."""
    target, _, fragment = reference.partition("#")
    if len(reference) > _WRITTEN_LENGTH or "#" in base:
        return urls.resolve(base, reference)
    if target == reference:
        return _resolve_cached(base, reference)
    if _PLAIN_FRAGMENT.fullmatch(fragment):
        return _resolve_cached(base, target + "#") + fragment
    return urls.resolve(base, reference)


_resolve_cached = lru_cache(maxsize=1024)(urls.resolve)


def _with_encoded_query(reference: str, encoding: str) -> str:
    """Browsers send a query in the page's own encoding, and the rest of a URL in UTF-8."""
    if reference.isascii() or encoding.startswith("utf") or reference.lower().startswith(("mailto:", "tel:")):
        return reference

    def escaped(run: re.Match[str]) -> str:
        return quote(run[0], safe="", encoding=encoding, errors="xmlcharrefreplace")

    target, hash_sign, fragment = reference.partition("#")
    path, question_mark, query = target.partition("?")
    try:
        return path + question_mark + _NOT_ASCII.sub(escaped, query) + hash_sign + fragment
    except LookupError:
        return reference  # the standard has two encodings that Python lacks


def _label(element: Element) -> str:
    text = ""
    if element.tag == "a":
        text = element.text
        if not text.strip():
            image = element.find("img")
            text = element.attr("aria-label") or (image.attr("alt") if image else "") or ""
    text = (text or element.attr("alt") or element.attr("title") or "").lstrip()
    return " ".join(text[:400].split())[:_TEXT_LENGTH]


class _Lines:
    """Turns offsets, given in rising order, into lines and columns."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line, self._line_start = text, 0, 1, 0

    def position(self, offset: int) -> tuple[int, int]:
        if line_ends := self._text.count("\n", self._offset, offset):
            self._line += line_ends
            self._line_start = self._text.rindex("\n", self._offset, offset) + 1
        self._offset = offset
        return self._line, offset - self._line_start + 1
