"""Turning the references of one document into absolute URLs, as a browser does."""

import re
from urllib.parse import quote

from linkcheck.core import urls
from linkcheck.core.text import encodable

_NOT_LINKS = ("javascript:", "data:", "about:", "blob:")
_CONTROLS_AND_SPACE = "".join(map(chr, range(33)))  # browsers strip these, and keep a no-break space
_PLAIN_FRAGMENT = re.compile(r"[\w.:/%-]{1,200}", re.A)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_LONGEST_INVALID = 2000


class Resolver:
    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self._base, self._encoding = base, encoding
        self._known: dict[str, tuple[str, bool]] = {"": ("", True), "#": ("", True)}
        self._stems: dict[str, tuple[str, bool]] = {}

    def __call__(self, reference: str) -> tuple[str, bool]:
        """The URL and whether it is valid. The URL is empty for what leads nowhere, such as `javascript:`."""
        reference = reference.strip(_CONTROLS_AND_SPACE)
        if known := self._known.get(reference):
            return known
        # Most links of a long page differ only in their fragment, so the rest is resolved once.
        target, _, fragment = reference.partition("#")
        if _PLAIN_FRAGMENT.fullmatch(fragment):
            if target not in self._stems:
                self._stems[target] = self._resolve(target + "#")
            stem, valid = self._stems[target]
            return stem and stem + fragment, valid
        known = self._known[reference] = self._resolve(reference)
        return known

    def _resolve(self, reference: str) -> tuple[str, bool]:
        if reference.startswith("data:"):
            return "", True
        try:
            url = urls.resolve(self._base, reference if reference.isascii() else self._with_encoded_query(reference))
        except urls.InvalidUrlError:
            return encodable(reference[:_LONGEST_INVALID]), False
        return ("" if url.startswith(_NOT_LINKS) or "/cdn-cgi/l/email-protection" in url else url), True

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
