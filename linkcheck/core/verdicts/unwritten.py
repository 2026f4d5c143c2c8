"""A wiki's links to pages that nobody has written. They lead to an editor, so only their markup can tell."""

import re

from turbohtml import Element

from linkcheck.core.documents.page import Page
from linkcheck.core.urls.words import words_of
from linkcheck.core.verdicts import phrases
from linkcheck.core.verdicts.visibility import Visibility

_MISSING = ("new", "missing", "absent", "nonexistent")
_CANDIDATES = ", ".join([*(f"a[href][class*={word}]" for word in _MISSING), "a[title][href*=edit]"])
_OPENS_AN_EDITOR = re.compile(r"[?&;]\w+=(?:edit|create)(?![^&;#])")
_END_OF_A_REMARK = (")", "\N{FULLWIDTH RIGHT PARENTHESIS}")
_OF_A_BUTTON = frozenset({"new", "create", "add", "btn", "button"})


def links(page: Page) -> dict[str, bool]:
    """Their URLs, and whether the mark is beyond doubt. A menu's link, as to an empty talk page, does not count."""
    visibility = Visibility()
    marks = ((link, _mark(link)) for link in page.root.select(_CANDIDATES))
    marked = ((link.attr("href") or "", mark) for link, mark in marks if mark is not None and visibility.shows(link))
    return {url.partition("#")[0]: mark for href, mark in marked if (url := page.absolute(href))}


def _mark(link: Element) -> bool | None:
    href, title, classes = link.attr("href") or "", link.attr("title") or "", set(words_of(link.attr("class") or ""))
    has_class, opens_an_editor = not classes.isdisjoint(_MISSING), _OPENS_AN_EDITOR.search(href) is not None
    if phrases.says_absent(title[:300]) and not phrases.says_absent(link.text[:300]):
        return has_class or opens_an_editor or None
    # A button that makes a new page has the same class, but says so in its text or its URL too.
    if not has_class or not _OF_A_BUTTON.isdisjoint(
        [*(classes - {"new"}), *words_of(link.text)[:1], *words_of(href)[-1:]]
    ):
        return None
    if opens_an_editor and title.endswith(_END_OF_A_REMARK):
        return True  # in a language that we lack
    return "new" not in classes if "wiki" in classes else None  # "new" may also be a badge
