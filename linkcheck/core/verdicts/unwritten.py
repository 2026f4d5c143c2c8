"""A wiki's links to pages that nobody has written. They lead to an editor, so only their markup can tell."""

import re

from linkcheck.core.documents.page import Page
from linkcheck.core.urls.words import words_of
from linkcheck.core.verdicts import phrases
from linkcheck.core.verdicts.visibility import Visibility

_MISSING = ("new", "missing", "absent", "nonexistent", "create")
_CANDIDATES = ", ".join([*(f"a[href][class*={word}]" for word in _MISSING), "a[title][href*=edit]"])
_OPENS_AN_EDITOR = re.compile(r"[?&;]\w+=(?:edit|create)(?![^&;#])")


def links(page: Page) -> list[str]:
    """Their URLs. Each needs two signs, and a place in the text: a menu's link to an empty talk page is no fault."""
    found, visibility = [], Visibility()
    for link in page.root.select(_CANDIDATES):
        href, classes = link.attr("href") or "", words_of(link.attr("class") or "")
        signs = (
            not set(_MISSING).isdisjoint(classes),
            "wiki" in classes or _OPENS_AN_EDITOR.search(href) is not None,
            phrases.says_absent(link.attr("title") or "") and not phrases.says_absent(link.text[:300]),
        )
        if sum(signs) >= 2 and visibility.shows(link) and (url := page.absolute(href)):
            found.append(url.partition("#")[0])
    return found
