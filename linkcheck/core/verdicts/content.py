"""What a person would read on a page: its title, headings and main text, without scripts, menus or hidden parts."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from lxml import etree

from linkcheck.core.documents.page import Page

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

LONG_TEXT = 5000  # characters; past this a page is plainly about something, and is read no closer

_SENTENCE = 40
_LONG_INDEX = 300  # links
_MARKED_MAIN = re.compile(rb"""role\s*=\s*["']?main""")
_LINE_BREAK = "\ue000"  # a private character, since line breaks in the source mean nothing
_UNSEEN = ("script", "style", "noscript", "template", "svg", "select", "textarea", "iframe", "dialog")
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
_BLOCKS = ("p", "div", "li", "br", "td", "tr", "section", "dd", "dt", "header", "h1", "h2", "h3", "h4", "h5", "h6")


@dataclass(slots=True)
class Content:
    title: str
    headings: list[str]  # the topmost ones
    lines: list[str]  # the main text without links, block by block; empty for a long page
    length: int
    link_texts: list[str]  # in the main content
    has_scripts: bool
    has_password_field: bool
    has_media: bool
    canonical: str | None
    noindex: bool

    @property
    def text(self) -> str:
        return " ".join(self.lines)

    @property
    def is_script_only(self) -> bool:
        return (
            self.has_scripts and self.length < 30 and len(self.link_texts) < 3 and not (self.headings or self.has_media)
        )


def _text(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def _words(element: Element) -> str:
    return " ".join(_text(element)[:2000].split())


def read(page: Page, closely: bool = False) -> Content:
    """Takes the page's tree apart as it goes, so links and anchors must be taken first."""
    root = page.root
    content = Content("", [], [], 0, [], False, False, False, None, False)
    for element in root.iter("title", "script", "input", "link", "meta"):
        _note(content, element, page)
    etree.strip_elements(root, "head", "title", *_UNSEEN, with_tail=False)
    main = next(root.iter("main"), None)
    if main is None and _MARKED_MAIN.search(page.source):  # far cheaper than searching the tree in vain
        main = root.find(".//*[@role='main']")
    main = root if main is None else main
    if not closely and _is_plainly_long(main, is_marked=main is not root):
        content.headings, content.length = _headings(main), LONG_TEXT
        return content
    _read_closely(content, root)
    return content


def _is_plainly_long(main: Element, is_marked: bool) -> bool:
    """Spares most pages the close reading, which costs several times the parsing."""
    prose = 0
    unseen: dict[Element, bool] = {}
    for paragraph in main.iter("p"):
        if (length := len(_text(paragraph))) > _SENTENCE and not _is_unseen(paragraph, unseen):
            prose += length
            if prose > LONG_TEXT:
                return True
    return is_marked and next(islice(main.iter("a"), _LONG_INDEX, None), None) is not None


def _is_unseen(element: Element, known: dict[Element, bool]) -> bool:
    for each in (element, *element.iterancestors())[:-2]:  # the body's own classes say nothing
        if each not in known:
            known[each] = _is_hidden(each) or _is_frame(each)
        if known[each]:
            return True
    return False


def _note(content: Content, element: Element, page: Page) -> None:
    tag = element.tag
    if tag == "script":
        content.has_scripts = True
    elif tag == "title":
        content.title = content.title or (
            "" if next(element.iterancestors("svg"), None) is not None else _words(element)
        )
    elif tag == "input":
        content.has_password_field |= element.get("type", "").lower() == "password"
    elif tag == "link":
        if element.get("rel", "").lower() == "canonical":
            content.canonical = page.absolute(element.get("href", ""))
    elif element.get("name", "").lower() == "robots":
        content.noindex = "noindex" in element.get("content", "").lower()


def _read_closely(content: Content, root: Element) -> None:
    for element in [each for each in root.iterfind("body//*") if _is_hidden(each) or _is_frame(each)]:
        element.clear(keep_tail=True)
    marked = (each for each in root.iterfind("body//*") if each.tag == "main" or each.get("role") == "main")
    main = next((each for each in marked if _text(each).strip()), root)
    content.headings = _headings(main) or _headings(root)
    content.link_texts = [_words(link) for link in main.iter("a") if not link.get("href", "#").startswith("#")]
    content.has_media = next(main.iter("img", "video", "audio", "frame", "object", "embed", "form"), None) is not None
    for link in list(main.iter("a")):
        # A link that wraps whole blocks is more likely an unclosed tag than a menu entry.
        if link.get("href") is not None and len(link) < 3:
            link.clear(keep_tail=True)
    for sample in main.iter("code", "pre", "q", "blockquote", "kbd", "samp"):
        _surround(sample, "“", "”")
    for block in main.iter(*_BLOCKS):
        _surround(block, _LINE_BREAK, _LINE_BREAK)
    for inline in main.iter("span"):
        _surround(inline, " ", " ")  # often styled as a block
    lines = (" ".join(line.split()) for line in _text(main).split(_LINE_BREAK))
    content.lines = [line for line in lines if any(map(str.isalnum, line))]
    content.length = sum(map(len, content.lines))


def _surround(element: Element, before: str, after: str) -> None:
    try:
        element.text, element.tail = before + (element.text or ""), after + (element.tail or "")
    except ValueError:
        return  # lxml reads control characters, yet refuses to be given them back


def _headings(scope: Element) -> list[str]:
    found: list[str] = []
    for tag in ("h1", "h2", "h3"):
        found += [words for each in scope.iter(tag) if (words := _words(each)) and not _is_a_link(each)][:3]
        if found:
            break
    return found


def _is_a_link(heading: Element) -> bool:
    """True of a site's name, and of the entries in a list of articles."""
    links = [*heading.iterancestors("a"), *(link for link in heading.iter("a") if len(_words(link)) > 2)]
    return any(not link.get("href", "#").startswith("#") for link in links)


def _is_hidden(element: Element) -> bool:
    if not (attributes := element.attrib):
        return False
    if "hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style", "")):
        return True
    classes = attributes.get("class", "")
    return not _HIDDEN_CLASSES.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes)


def _is_frame(element: Element) -> bool:
    if element.tag not in _FRAME_TAGS and element.get("role") not in _FRAME_ROLES:
        names = f"{element.get('id', '')} {element.get('class', '')}".lower()
        if len(names) < 4 or not _FRAME_NAME.search(_STATE_NAME.sub("", names)):
            return False
    # Wrappers are often named after the sidebar that they make room for.
    return all(each.tag == "h1" and _is_a_link(each) for each in element.iter("main", "article", "h1"))
