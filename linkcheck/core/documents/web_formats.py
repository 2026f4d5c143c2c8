"""HTML and CSS as documents."""

from linkcheck.core.documents import links
from linkcheck.core.documents.html_encoding import decode_text
from linkcheck.core.documents.page import Page
from linkcheck.core.documents.registry import Document
from linkcheck.core.documents.scans import Dialect


def read_html(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    page = Page(url, body, content_type)
    return Document(links.from_page(page), page.anchors(), leads_to=page.immediate_refresh())


def read_css(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    return Document(links.from_style_sheet(url, decode_text(body, content_type)[1]))
