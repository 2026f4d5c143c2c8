"""The options for a report's appearance: title, logo and appended columns."""

from __future__ import annotations

import io
import re
import struct
from collections.abc import Collection
from dataclasses import dataclass

from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.jobs.assessment.source import Source

_LARGEST_LOGO = 2_000_000
_PICTURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}
SVG = "image/svg+xml"
_NAMESPACES = {b"xmlns": b"http://www.w3.org/2000/svg", b"xmlns:xlink": b"http://www.w3.org/1999/xlink"}


@dataclass(frozen=True)
class Logo:
    media_type: str
    content: bytes


@dataclass(frozen=True)
class Look:
    title: str | None = None
    logo: Logo | None = None
    columns: tuple[str, ...] = ()  # the result columns to append; if empty, the default ones

    @classmethod
    def of(cls, options: Options) -> Look:
        columns = tuple(dict.fromkeys(("verdict", *options.append))) if options.append else ()
        return cls(options.title, _logo(options.logo) if options.logo else None, columns)

    def for_job(self, source: Source, named: Collection[str] = ()) -> Look:
        """With the title and logo that the job was started with, except for the options `named` for this report."""
        title = None if "title" in named else source.spec.options.title
        content = None if "logo" in named else source.logo()
        logo = Logo(_picture_type(content) or SVG, content) if content else None
        return Look(title or self.title, logo or self.logo, self.columns)


def _picture_type(content: bytes) -> str | None:
    return next((media_type for mark, media_type in _PICTURES.items() if content.startswith(mark)), None)


def _check_size(path: str, content: bytes) -> None:
    """Fails now if XlsxWriter can't read the picture's size, rather than after the whole job has run."""
    from xlsxwriter.exceptions import XlsxWriterException
    from xlsxwriter.image import Image

    try:
        Image(io.BytesIO(content))
    except (XlsxWriterException, struct.error):
        raise UsageError(f"the logo {path} is damaged") from None


def _standalone_svg(path: str, content: bytes) -> bytes:
    """An SVG that was copied out of a web page may lack its namespaces, and a browser shows no such file."""
    from lxml import etree

    opening = re.search(rb"<svg\b[^>]*", content)
    for name, address in _NAMESPACES.items():
        if opening and not re.search(rb"\s%b\s*=" % name, opening[0]):
            content = re.sub(rb"<svg(?=[\s/>])", b'<svg %b="%b"' % (name, address), content, count=1)
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        raise UsageError(f"the logo {path} is damaged") from None
    if etree.QName(root).localname != "svg":
        raise UsageError(f"the logo {path} is no PNG, JPEG or SVG picture")
    return content


def _logo(path: str) -> Logo:
    try:
        with open(path, "rb") as file:
            content = file.read(_LARGEST_LOGO + 1)
    except OSError as error:
        raise UsageError(f"can't read the logo {path}: {error.strerror}") from None
    if len(content) > _LARGEST_LOGO:
        raise UsageError(f"the logo {path} is larger than {_LARGEST_LOGO:,} bytes")
    if media_type := _picture_type(content):
        _check_size(path, content)
        return Logo(media_type, content)
    if b"<svg" in content[:2000]:
        return Logo(SVG, _standalone_svg(path, content))
    raise UsageError(f"the logo {path} is no PNG, JPEG or SVG picture")
