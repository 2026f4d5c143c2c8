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
_OF_A_BUTTON = frozenset({"new", "create", "add", "btn", "button"})


def links(page: Page) -> list[str]:
    """Their URLs. Only those in the text count: a menu's link to an empty talk page is no fault."""
    visibility = Visibility()
    marked = (link for link in page.root.select(_CANDIDATES) if _is_marked(link) and visibility.shows(link))
    return [url.partition("#")[0] for link in marked if (url := page.absolute(link.attr("href") or ""))]


def _is_marked(link: Element) -> bool:
    href, title, classes = link.attr("href") or "", link.attr("title") or "", set(words_of(link.attr("class") or ""))
    has_class, opens_an_editor = not classes.isdisjoint(_MISSING), _OPENS_AN_EDITOR.search(href) is not None
    if phrases.says_absent(title[:300]) and not phrases.says_absent(link.text[:300]):
        return has_class or opens_an_editor
    # A button that makes a new page has the same class, but says so in its text or its URL too.
    is_a_button = not _OF_A_BUTTON.isdisjoint([*(classes - {"new"}), *words_of(link.text)[:1], *words_of(href)[-1:]])
    is_remarked_on = opens_an_editor and title.endswith((")", "）"))  # in a language that we lack
    return has_class and not is_a_button and ("wiki" in classes or is_remarked_on)
