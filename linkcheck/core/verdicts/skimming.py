"""The cheap look that settles most pages: enough ordinary text under ordinary headings shows that a page is alive."""

import re

from linkcheck.core.verdicts import absence, parking, walls
from linkcheck.core.verdicts.content import Content, is_small_print
from linkcheck.core.verdicts.reading import Reader

_PARAGRAPH = re.compile(rb"<p(?: [^<>]*+)?>(?:<(?:span|strong|em|b|i)\b[^<>]*+>)?([^<]{40,})")
_BODY = re.compile(rb"<body[^<>]*+>")
_NOT_SHOWN = ((b"<script", b"</script"), (b"<!--", b"-->"), (b"<template", b"</template"))
_REFRESH = re.compile(rb"http-equiv=.?refresh", re.I)
# Characters of text that settle it:
_PROSE = 1500  # in paragraphs, wherever they stand
_OPENING = 600  # from the start of the main text
_WITH_IDENTITY = 400  # either way, on a page with an address or metadata of its own
_MARGIN = 100  # read beyond that, since small print does not count
_LONGEST_MESSAGE = 300
_WORTH_CUTTING = 8000  # bytes
_WINDOW = 60_000


def excerpt(body: bytes) -> bytes:
    """The head of a page and the start of its main content, since parsing the rest would be most of the work.

    Empty where that saves little. It serves only to show that a page is alive: in doubt, the whole page is read.
    """
    body_tag = _BODY.search(body) if len(body) > _WORTH_CUTTING else None
    if body_tag is None:
        return b""
    start = _start_of_content(body, body_tag.end())
    end, prose = min(start + _WINDOW, len(body)), 0
    for paragraph in _PARAGRAPH.finditer(body, start, end):
        text = paragraph[1]
        prose += len(text) if text.isascii() else len(text.decode(errors="replace"))
        if prose > _PROSE + 3 * _MARGIN:  # some of it may be white space, or small print
            end = paragraph.end()
            break
    if len(body) - (end - start) - body_tag.end() < _WORTH_CUTTING:
        return b""
    refresh = body.find(b"http-equiv", body_tag.end())
    if refresh >= 0 and _REFRESH.search(body, refresh):
        return b""
    # An end in the middle of a character would mislead the guess at the encoding.
    return body[: body_tag.end()] + body[start : max(body.rfind(b"<", start, end + 1), start)]


def _start_of_content(body: bytes, earliest: int) -> int:
    for tag in (b"<main", b"<h1"):
        found = body.find(tag, earliest)
        if found >= 0 and not any(_is_inside(body, found, earliest, *marks) for marks in _NOT_SHOWN):
            return found
    return earliest


def _is_inside(body: bytes, at: int, earliest: int, opening: bytes, closing: bytes) -> bool:
    opened = body.rfind(opening, earliest, at)
    return opened >= 0 and body.find(closing, opened, at) < 0


def is_plainly_alive(url: str, reader: Reader, is_redirected: bool) -> bool:
    """False where only a close reading can tell."""
    content = reader.content
    # A redirect may end on a sign-in, consent or error page of some length, and such pages ask not to be indexed.
    is_in_doubt = is_redirected or content.noindex
    has_identity = not is_in_doubt and (content.is_published or absence.has_own_address(content))
    enough = _WITH_IDENTITY if has_identity else _PROSE
    if _length(reader.read_paragraphs(enough + _MARGIN)) < enough:
        enough = _WITH_IDENTITY if has_identity else _PROSE if is_in_doubt else _OPENING
        if _length(reader.read_opening(enough + _MARGIN)) < enough:
            return False
    # A long paragraph is no error message.
    lines = (line for line in content.lines if len(line) < _LONGEST_MESSAGE)
    opening = " ".join([content.title, *content.headings, *content.subheadings, *lines]).lower()
    return not (
        absence.is_hinted_at(content, opening)
        or parking.is_hinted_at(url, opening)
        or walls.is_hinted_at(content, opening)
    )


def _length(content: Content) -> int:
    return sum(len(line) for line in content.lines if not is_small_print(line))
