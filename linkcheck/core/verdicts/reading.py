"""Extracting a page's `Content` from its tree, reading only as much as the caller needs."""

import re
from itertools import islice

from turbohtml import Element, Node, Text

from linkcheck.core.documents import html_references
from linkcheck.core.documents.page import Page
from linkcheck.core.urls import Location, is_under_domain, is_web
from linkcheck.core.verdicts.content import Content
from linkcheck.core.verdicts.visibility import Visibility, is_a_link, is_left_out

LONG_TEXT = 4000  # characters; no page is read further

_SENTENCE = 40
_LONG_INDEX = 300  # stop after this many links inside <main>
_MOST_LINKS = 2000  # the limit without <main>, where menus may come before the content
_LINKS_SAMPLED = 60
_OUTLINE = ("title", "link", "meta", "body", "main", "h1", "h2", "h3")
_NO_TEXT = "script, style, svg, noscript"
_MEDIA = frozenset({"video", "audio", "frame", "iframe", "object", "embed"})
_NOTED = _MEDIA | {"img", "input", "textarea"}
_BLOCKS = ("p", "div", "li", "br", "td", "th", "tr", "section", "article", "dd", "dt", "header", "center", "hr")
_MORE_BLOCKS = ("h1", "h2", "h3", "h4", "h5", "h6", "form", "legend", "fieldset", "ul", "ol", "table", "address")
_LINE_BREAK = "\0"  # the parser leaves none in text
# The text inserted at an element's start and end. Spans get spaces, since they are often styled as blocks.
_EDGES = (
    dict.fromkeys((*_BLOCKS, *_MORE_BLOCKS), (_LINE_BREAK, _LINE_BREAK))
    | dict.fromkeys(("code", "pre", "q", "blockquote", "kbd", "samp"), ("“", "”"))
    | {"span": (" ", " ")}
)
_NOT_FILLED_IN = frozenset({"hidden", "submit", "button", "image", "search", "reset"})
_PUBLISHED_TYPES = re.compile(r"article|product|video|music|book|profile|event|recipe|place|:", re.I)


class Reader:
    """Fills in `content`: at once with title, headings and metadata, and then step by step with the text.

    Reading removes scripts from the tree, so extract links and anchors first.
    """

    def __init__(self, page: Page) -> None:
        self.content = Content()
        self._page, self._root, self._visibility = page, page.root, Visibility()
        outline: dict[str, list[Element]] = {tag: [] for tag in _OUTLINE}
        for element in page.root.iter_elements(_OUTLINE):
            outline[element.tag].append(element)
        self._note_metadata(outline, page)
        marked = outline["main"] or page.root.select("[role=main i]")
        shown = (each for each in marked[:10] if self._visibility.shows(each) and any(each.stripped_strings))
        main = next(shown, None)
        self._main: Node = main or page.root
        levels = self._headings([list(main.iter_elements(tag)) for tag in ("h1", "h2", "h3")]) if main else []
        levels = levels or self._headings([outline["h1"], outline["h2"], outline["h3"]])
        self.content.headings = levels[0] if levels else []
        self.content.subheadings = [heading for level in levels[1:] for heading in level]
        # The state of the walk through the main text, kept so that it can resume.
        self._pending: list[Node | str] = [self._main]
        self._chunks: list[str] = []
        self._links: list[Element] = []
        self._walked = 0
        self._most_links = _LONG_INDEX if main else _MOST_LINKS

    @property
    def links_passed(self) -> int:
        return len(self._links)

    def read_paragraphs(self, enough: int) -> Content:
        """Reads only <p> elements, up to about `enough` characters. This is the cheapest way to read."""
        content = self.content
        for paragraph in self._main.iter_elements("p"):
            if len(paragraph.text) > _SENTENCE and self._visibility.shows(paragraph):
                content.lines.append(line := _words(paragraph))
                content.length += len(line)
                if content.length >= enough:
                    break
        return content

    def read_opening(self, enough: int) -> Content:
        """Reads the main text in order, up to about `enough` characters."""
        content = self.content
        self._walk(enough)
        lines = map(_squeezed, filter(None, map(str.strip, "".join(self._chunks).split(_LINE_BREAK))))
        content.lines = [line[:LONG_TEXT] for line in lines if any(map(str.isalnum, line))]
        content.length = LONG_TEXT if len(self._links) >= self._most_links else sum(map(len, content.lines))
        return content

    def read_all(self) -> Content:
        content = self.read_opening(LONG_TEXT)
        content.link_texts = [_words(link) for link in self._links[:50]]
        self._count_links()
        for element in self._root.iter_elements(("script", "noscript", "input")):
            if element.tag == "script":
                content.has_scripts |= html_references.runs(element)
            elif element.tag == "input":
                content.has_password_field |= (element.attr("type") or "").lower() == "password"
            elif len(content.noscript) < 500:
                content.noscript += element.text[:500]
        return content

    def _count_links(self) -> None:
        links = self._root.select("a[href]")
        host = Location(self._page.url).host.removeprefix("www.")
        targets = (self._page.absolute(link.attr("href") or "") for link in links[:_LINKS_SAMPLED])
        places = (Location(target) for target in targets if target and is_web(target))
        own = {(each.path, each.query) for each in places if is_under_domain(each.host, host)}
        self.content.all_links, self.content.own_links = len(links), len(own - {("/", "")})

    def _walk(self, enough: int) -> None:
        pending, chunks = self._pending, self._chunks
        while pending and self._walked < enough and len(self._links) < self._most_links:
            node = pending.pop()
            if isinstance(node, Text):
                if (text := node.data).isspace():
                    chunks.append(" ")
                else:
                    chunks.append(text)
                    self._walked += len(_squeezed(text))
            elif isinstance(node, Element):
                if self._holds_main_text(node):
                    if edges := _EDGES.get(node.tag):
                        chunks.append(edges[0])
                        pending.append(edges[1])
                    pending += reversed(list(node))
            elif isinstance(node, str):
                chunks.append(node)
            else:
                pending += reversed(list(node))

    def _holds_main_text(self, element: Element) -> bool:
        """Whether to descend into the element. Also records links, form fields and media."""
        content, tag = self.content, element.tag
        if tag == "a" and (href := element.attr("href")) is not None:
            if not href.startswith("#"):
                self._links.append(element)
            # A link that wraps whole blocks is more likely an unclosed tag than a menu entry.
            wraps_blocks = len(element) >= 3 and sum(isinstance(child, Element) for child in element) >= 3
            return wraps_blocks and not is_left_out(element)
        if not len(element) and tag not in _NOTED:
            return tag in _EDGES
        if is_left_out(element):
            return False
        if tag == "img":
            content.images.append((element.attr("src") or "")[:300])
        elif tag in ("input", "textarea"):
            content.fields += (element.attr("type") or "").lower() not in _NOT_FILLED_IN
            return False
        elif tag in _MEDIA:
            content.has_media = True
            if tag.endswith("frame") and (source := element.attr("src")) and not source.startswith("about:"):
                content.frames.append(source)
            return False
        return True

    def _note_metadata(self, outline: dict[str, list[Element]], page: Page) -> None:
        content = self.content
        content.title = next((_words(title) for title in outline["title"] if not title.closest("svg")), "")
        for body in outline["body"]:
            content.body_classes = f"{body.attr('id', '')} {body.attr('class', '')}"
        for link in outline["link"]:
            if (link.attr("rel") or "").lower() == "canonical" and (href := link.attr("href")):
                content.canonical = page.absolute(href)
        for meta in outline["meta"]:
            name = (meta.attr("property") or meta.attr("name") or "").lower()
            if name == "robots":
                said = (meta.attr("content") or "").lower()
                content.noindex, content.nofollow = "noindex" in said, "nofollow" in said
            elif name == "description":
                content.description = (meta.attr("content") or "")[:300]
            elif name == "og:url":
                content.shared_as = meta.attr("content")
            elif name == "og:type":
                content.is_published |= _PUBLISHED_TYPES.search(meta.attr("content") or "") is not None
            elif name == "article:published_time":
                content.is_published = True

    def _headings(self, levels: list[list[Element]]) -> list[list[str]]:
        """The first three visible headings of each level that has any."""
        found = []
        for level in levels:
            shown = (each for each in level[:20] if self._visibility.shows(each) and not is_a_link(each))
            found.append(list(islice(filter(None, map(_words, shown)), 3)))
        return [level for level in found if level]


def read(page: Page) -> Content:
    return Reader(page).read_all()


def _words(element: Element) -> str:
    if element.select_one(_NO_TEXT):
        element.remove(_NO_TEXT)
    return _squeezed(element.text.lstrip()[:2000])


def _squeezed(text: str) -> str:
    """With single spaces between its words. Most text has only those, which is quicker to test than to split."""
    text = text.strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())
