"""Turning the references of one document into absolute URLs, as a browser does."""

import re
from functools import lru_cache
from urllib.parse import quote

from linkcheck.core import urls
from linkcheck.core.text import encodable

NOT_LINKS = ("javascript:", "data:", "about:", "blob:")
_CONTROLS_AND_SPACE = "".join(map(chr, range(33)))  # browsers strip these, and keep a no-break space
_FROM_THE_ROOT = ("/", "https://", "http://")
_FROM_THE_FOLDER = re.compile(r"[\w.][^:]*+$")
_LONGEST_CACHED = 400
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_LONGEST_INVALID = 2000


class Resolver:
    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self._base, self._encoding = base, encoding
        is_web = urls.is_web(base)
        self._root, self._folder = (urls.resolve(base, "/"), urls.resolve(base, "./")) if is_web else (base, base)

    def __call__(self, reference: str) -> tuple[str, bool]:
        """The URL and whether it is valid. The URL is empty for what leads nowhere, such as `javascript:`."""
        reference = reference.strip(_CONTROLS_AND_SPACE)
        if reference in ("", "#") or reference.startswith("data:"):
            return "", True
        return self._resolve(reference)

    def without_fragment(self, target: str) -> tuple[str, bool]:
        """Resolves the part before the # of a link without white space. An empty target is the page itself."""
        return self._resolve(target) if not target.startswith("data:") else ("", True)

    def _resolve(self, reference: str) -> tuple[str, bool]:
        if not reference.isascii():
            url, valid = _join(self._base, self._with_encoded_query(reference))
            return (url if valid else encodable(reference[:_LONGEST_INVALID])), valid
        # Resolve against the shortest base that gives the same URL, so that menu links hit the cache on every page.
        if reference.startswith(_FROM_THE_ROOT):
            base = self._root
        else:
            base = self._folder if _FROM_THE_FOLDER.match(reference) else self._base
        return (_cached_join if len(base) + len(reference) < _LONGEST_CACHED else _join)(base, reference)

    def _with_encoded_query(self, reference: str) -> str:
        """Browsers send a query in the page's own encoding, and the rest of a URL in UTF-8."""
        if self._encoding.startswith("utf") or reference.lower().startswith(("mailto:", "tel:")):
            return reference

        def escaped(run: re.Match[str]) -> str:
            return quote(run[0], safe="", encoding=self._encoding, errors="xmlcharrefreplace")

        target, hash_sign, fragment = reference.partition("#")
        path, question_mark, query = target.partition("?")
        try:
            return path + question_mark + _NOT_ASCII.sub(escaped, query) + hash_sign + fragment
        except LookupError:
            return reference  # the standard has two encodings that Python lacks


def _join(base: str, reference: str) -> tuple[str, bool]:
    try:
        url = urls.resolve(base, reference)
    except urls.InvalidUrlError:
        return reference[:_LONGEST_INVALID], False
    return ("" if url.startswith(NOT_LINKS) or "/cdn-cgi/l/email-protection" in url else url), True


_cached_join = lru_cache(16_384)(_join)
