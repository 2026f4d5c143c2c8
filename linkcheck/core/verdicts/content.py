"""What a person would read on a page: its title, headings and main text, without scripts, menus or hidden parts."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Node, Text

from linkcheck.core.documents.page import INERT, Page

LONG_TEXT = 5000  # characters; past this a page is plainly about something, and is read no closer

_SENTENCE = 40
_LONG_INDEX = 300  # links
_UNSEEN = f"head, title, script, style, noscript, svg, select, textarea, iframe, noframes, dialog, {INERT}"
_MAIN = "main, [role=main i]"
_FRAME_TAGS = frozenset({"nav", "aside", "footer", "menu", "button", "label"})
_FRAME_ROLES = frozenset({"navigation", "contentinfo", "complementary", "search", "dialog", "menu", "banner"})
_FRAME_NAME = re.compile(
    r"(?:^|\s)(?:[a-z]+[-_])?(?:nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?|cookies?|modal|widget|comments)"
    r"(?:[-_](?:area|bar|banner|container|wrap|wrapper))?(?:\s|$)"
)
_STATE_NAME = re.compile(r"(?:^|\s)(?:has|with|no|without|hide|show)[-_]\S*")
_HIDDEN_CLASSES = frozenset({"hidden", "d-none", "hide", "is-hidden", "sr-only", "visually-hidden"})
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid)")
_BLOCKS = frozenset(
    {"p", "div", "li", "br", "td", "tr", "section", "dd", "dt", "header", "h1", "h2", "h3", "h4", "h5", "h6"}
)


@dataclass(slots=True)
class Content:
    """What a page shows. For a long one, only the title and headings are read."""

    title: str = ""
    headings: list[str] = field(default_factory=list)  # the topmost ones
    lines: list[str] = field(default_factory=list)  # the main text without links, block by block
    length: int = 0
    link_texts: list[str] = field(default_factory=list)  # in the main content
    has_scripts: bool = False
    has_password_field: bool = False
    has_media: bool = False
    canonical: str | None = None
    noindex: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.lines)

    @property
    def is_script_only(self) -> bool:
        return (
            self.has_scripts and self.length < 30 and len(self.link_texts) < 3 and not (self.headings or self.has_media)
        )


def _words(element: Element) -> str:
    return " ".join(element.text.lstrip()[:2000].split())


def read(page: Page, closely: bool = False) -> Content:
    """Takes the page's tree apart as it goes, so links and anchors must be taken first."""
    root = page.root
    content = Content()
    for element in root.iter_elements(("title", "script", "input", "link", "meta")):
        _note(content, element, page)
    root.remove(_UNSEEN)
    main = root.select_one(_MAIN) or root
    if not closely and _is_plainly_long(main, is_marked=main is not root):
        content.headings, content.length = _headings(main), LONG_TEXT
        return content
    _read_closely(content, root)
    return content


def _is_plainly_long(main: Node, is_marked: bool) -> bool:
    prose = 0
    for paragraph in main.iter_elements("p"):
        if (length := len(paragraph.text)) > _SENTENCE and not _is_unseen(paragraph):
            prose += length
            if prose > LONG_TEXT:
                return True
    return is_marked and next(islice(main.iter_elements("a"), _LONG_INDEX, None), None) is not None


def _is_unseen(element: Element) -> bool:
    around = [each for each in (element, *element.ancestors) if isinstance(each, Element)]
    return any(_is_hidden(each) or _is_frame(each) for each in around[:-2])  # the body's own classes say nothing


def _note(content: Content, element: Element, page: Page) -> None:
    tag = element.tag
    if tag == "script":
        content.has_scripts = True
    elif tag == "title":
        content.title = content.title or ("" if element.closest("svg") else _words(element))
    elif tag == "input":
        content.has_password_field |= (element.attr("type") or "").lower() == "password"
    elif tag == "link":
        if (element.attr("rel") or "").lower() == "canonical":
            content.canonical = page.absolute(element.attr("href") or "")
    elif (element.attr("name") or "").lower() == "robots":
        content.noindex = "noindex" in (element.attr("content") or "").lower()


def _read_closely(content: Content, root: Node) -> None:
    for element in [each for each in root.select("body *") if _is_hidden(each) or _is_frame(each)]:
        element.clear()
    main = next((each for each in root.select(_MAIN) if each.text.strip()), root)
    content.headings = _headings(main) or _headings(root)
    links = main.select("a[href]")
    content.link_texts = [_words(link) for link in links if not (link.attr("href") or "").startswith("#")]
    content.has_media = main.select_one("img, video, audio, frame, object, embed, form") is not None
    for link in links:
        # A link that wraps whole blocks is more likely an unclosed tag than a menu entry.
        if sum(isinstance(child, Element) for child in link) < 3:
            link.clear()
    for sample in reversed(main.select("code, pre, q, blockquote, kbd, samp")):
        sample.insert(0, Text("“"))
        sample.append(Text("”"))
    content.lines = _lines(main)
    content.length = sum(map(len, content.lines))


def _lines(main: Node) -> list[str]:
    pieces = []
    for node in main.descendants:
        before = node.previous_sibling
        for each in (before, node):
            if isinstance(each, Element):
                pieces.append("\0" if each.tag in _BLOCKS else " " if each.tag == "span" else "")
        if isinstance(node, Text):
            pieces.append(node.data)
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\0"))
    return [line for line in lines if any(map(str.isalnum, line))]


def _headings(scope: Node) -> list[str]:
    for tag in ("h1", "h2", "h3"):
        found = (words for each in scope.iter_elements(tag) if (words := _words(each)) and not _is_a_link(each))
        if headings := list(islice(found, 3)):
            return headings
    return []


def _is_a_link(heading: Element) -> bool:
    """True of a site's name, and of the entries in a list of articles."""
    links = [heading.closest("a"), *(link for link in heading.iter_elements("a") if len(_words(link)) > 2)]
    return any(link and not (link.attr("href", "#") or "").startswith("#") for link in links)


def _is_hidden(element: Element) -> bool:
    if element.attr("hidden") is not None or _HIDDEN_STYLE.search(element.attr("style") or ""):
        return True
    classes = element.attr("class") or ""
    return not _HIDDEN_CLASSES.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes)


@lru_cache(maxsize=4096)
def _names_a_frame(names: str) -> bool:
    return _FRAME_NAME.search(_STATE_NAME.sub("", names.lower())) is not None


def _is_frame(element: Element) -> bool:
    names = f"{element.attr('id', '')} {element.attr('class', '')}"[:300]
    if element.tag not in _FRAME_TAGS and element.attr("role") not in _FRAME_ROLES and not _names_a_frame(names):
        return False
    # Wrappers are often named after the sidebar that they make room for.
    return all(each.tag == "h1" and _is_a_link(each) for each in element.iter_elements(("main", "article", "h1"), True))
