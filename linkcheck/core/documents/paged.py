"""Documents that have pages or slides in place of lines."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from linkcheck.core import urls
from linkcheck.core.documents import local_paths
from linkcheck.core.documents.html_resolving import NOT_LINKS
from linkcheck.core.documents.registry import Document
from linkcheck.core.documents.scans import label
from linkcheck.core.model.findings import Link
from linkcheck.core.text import encodable


class Found(NamedTuple):
    written: str
    number: int | None  # of its page or slide; None for a bookmark
    text: str = ""
    base: str = ""  # what the document itself says that it is relative to
    escaped: str = ""  # as a URL has it, if `written` is a plain file name


def paged_document(url: str, unit: str, targets: Iterable[Found]) -> Document:
    """The page number is stored as the link's line."""
    links = []
    # Drop duplicates: files store a link that wraps over two lines twice.
    for found in dict.fromkeys(targets):
        written, target = encodable(found.written).strip(), encodable(found.escaped or found.written).strip()
        if not target or target.lower().startswith(("#", *NOT_LINKS)):
            continue
        element = f"{unit} {found.number}" if found.number else "bookmark"
        link = Link(_reference(target, found.base), label(found.text), element, found.number, written=written)
        try:
            links.append(replace(link, url=urls.resolve(url, link.url)) if url else link)
        except urls.InvalidUrlError:
            links.append(replace(link, url=written[:2000], valid=False))
    return Document(links)


def _reference(target: str, base: str) -> str:
    if target.startswith("www."):  # viewers take it for a web address
        return "http://" + target
    reference = local_paths.as_reference(target)
    with suppress(urls.InvalidUrlError):  # a base that is no absolute URL is ignored
        return urls.resolve(local_paths.as_reference(encodable(base)), reference) if base else reference
    return reference
