"""Reading a page again and whole, where its opening leaves a doubt about what it has become."""

from dataclasses import dataclass
from itertools import islice

from linkcheck.core.documents.page import Page
from linkcheck.core.model.reply import Reply
from linkcheck.core.verdicts import reading
from linkcheck.core.verdicts.content import Content

_MOST_BYTES, _MOST_PIECES, _MOST_TEXT = 2_000_000, 5000, 40_000
_NOT_SAID = "head, script, style, svg, template, select, textarea"


@dataclass(frozen=True)
class WholePage:
    content: Content
    text: str  # with menus, links and the names of pictures, which may be all that spam has
    has_translations: bool


def read(url: str, reply: Reply) -> WholePage:
    # Cut at a tag, since half a character would mislead the encoding detection.
    body = reply.body if len(reply.body) <= _MOST_BYTES else reply.body[:_MOST_BYTES].rpartition(b"<")[0]
    page = Page(url, body, reply.headers.get("content-type", ""), located=False)
    content = reading.read(page)
    has_translations = page.root.select_one("[hreflang]") is not None
    page.root.remove(_NOT_SAID)
    pictures = (each.attr("alt") or "" for each in islice(page.root.iter_elements("img"), 100))
    pieces = [*islice(page.root.stripped_strings, _MOST_PIECES), *pictures]
    return WholePage(content, " ".join(" ".join(pieces)[: 4 * _MOST_TEXT].split())[:_MOST_TEXT], has_translations)
