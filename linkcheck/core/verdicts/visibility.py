"""Telling a page's main content from its frame (menus, sidebars, footers) and from what is hidden."""

import re
from functools import lru_cache

from ahocorasick_rs import AhoCorasick
from turbohtml import DocumentFragment, Element

_UNSEEN = frozenset({"head", "title", "script", "style", "noscript", "svg", "select", "noframes", "dialog"})
_FRAME_TAGS = frozenset({"nav", "aside", "footer", "menu", "button", "label"})
_FRAME_ROLES = frozenset({"navigation", "contentinfo", "complementary", "search", "dialog", "menu", "banner"})
_FRAME_HINT = AhoCorasick(["nav", "menu", "sidebar", "footer", "breadcrumb", "cookie", "modal", "widget", "comments"])
_FRAME_NAME = re.compile(
    r"(?:^|\s)(?:[a-z]+[-_])?(?:nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?|cookies?|modal|widget|comments)"
    r"(?:[-_](?:area|bar|banner|container|wrap|wrapper|notice|consent|info))?(?:\s|$)"
)
# Class names that look like frame names but wrap content: "has-sidebar", or a page builder's "widget".
_MISLEADING_NAME = re.compile(r"(?:^|\s)(?:(?:has|with|no|without|hide|show)[-_]|elementor-widget|so-widget)\S*")
_HIDDEN_CLASSES = frozenset({"hidden", "d-none", "hide", "is-hidden", "sr-only", "visually-hidden"})
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid)")
# Elements with these attributes are shown only conditionally, and often hold error messages.
_CONDITIONS = frozenset({"hidden", "ng-if", "ng-show", "v-if", "v-else", "v-show", "x-show"})
_RELEVANT_ATTRIBUTES = frozenset({"class", "id", "style", "role", *_CONDITIONS})
_HIDES, _FRAMES = "hides", "frames"
_LONGEST_VALUE = 500


def is_left_out(element: Element) -> bool:
    """Whether this element is hidden or part of the frame, whatever its ancestors are."""
    tag = element.tag
    if tag in _UNSEEN or (tag == "template" and not element.attr("shadowrootmode")):
        return True
    is_frame = tag in _FRAME_TAGS
    if tag not in ("body", "html"):  # their classes describe the whole page
        for name in element.attrs:
            if name in _RELEVANT_ATTRIBUTES:
                effect = _effect(name, (element.attr(name) or "")[:_LONGEST_VALUE])
                # React streams parts of a page in hidden blocks with such ids, and shows them at once.
                if effect is _HIDES and not (element.attr("id") or "").startswith("S:"):
                    return True
                is_frame = is_frame or effect is _FRAMES
    # An element named like a sidebar may wrap the main content, so keep it if it contains any.
    return is_frame and all(
        each.tag == "h1" and is_a_link(each) for each in element.iter_elements(("main", "article", "h1"), True)
    )


@lru_cache(maxsize=4096)
def _effect(attribute: str, value: str) -> str | None:
    if attribute == "role":
        return _FRAMES if value in _FRAME_ROLES else None
    if attribute in _CONDITIONS:
        return _HIDES
    if attribute == "style":
        return _HIDES if _HIDDEN_STYLE.search(value.lower()) else None
    if attribute == "class" and not _HIDDEN_CLASSES.isdisjoint(value.split()) and not _SHOWN_WHEN_WIDE.search(value):
        return _HIDES
    names = value.lower()
    if _FRAME_HINT.find_matches_as_indexes(names) and _FRAME_NAME.search(_MISLEADING_NAME.sub("", names)):
        return _FRAMES
    return None


def is_a_link(heading: Element) -> bool:
    """Whether a heading is a link, as a site's name or an entry in a list of articles is."""
    links = [heading.closest("a"), *(link for link in heading.iter_elements("a") if len(link.text.strip()) > 2)]
    return any(link and not (link.attr("href", "#") or "").startswith("#") for link in links)


class Visibility:
    """Tells whether an element is visible main content, given its ancestors. Each element's answer is cached."""

    def __init__(self) -> None:
        self._known: dict[Element, bool] = {}

    def shows(self, element: Element) -> bool:
        path, is_shown = [], True
        node: object = element
        while isinstance(node, Element):
            if node in self._known:
                is_shown = self._known[node]
                break
            path.append(node)
            node = node.parent
            if isinstance(node, DocumentFragment):  # the content of a template
                node = node.parent
        for each in reversed(path):
            is_shown = self._known[each] = is_shown and not is_left_out(each)
        return is_shown
