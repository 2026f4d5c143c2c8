"""Documents that have pages or slides in place of lines."""

from collections.abc import Iterable

from msgspec.structs import replace

from linkcheck.core import urls
from linkcheck.core.documents.registry import Document
from linkcheck.core.documents.scans import label
from linkcheck.core.model.findings import Link
from linkcheck.core.text import encodable


def paged_document(url: str, unit: str, targets: Iterable[tuple[str, str, int]]) -> Document:
    """Builds a document from (target, text, page) triples. The page number is stored as the link's line."""
    links = []
    # Drop duplicates: files store a link that wraps over two lines twice.
    for target, text, number in dict.fromkeys(targets):
        written = encodable(target).strip()
        link = Link(written, label(text), f"{unit} {number}", number, written=written)
        if not written or written.lower().startswith(("#", "javascript:", "data:", "about:")):
            continue
        if written.startswith("www."):  # viewers take it for a web address
            link = replace(link, url="http://" + written)
        try:
            links.append(replace(link, url=urls.resolve(url, link.url)) if url else link)
        except urls.InvalidUrlError:
            links.append(replace(link, url=written[:2000], valid=False))
    return Document(links)
