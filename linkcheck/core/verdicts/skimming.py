"""The cheap look that settles most pages: enough ordinary text under ordinary headings shows that a page is alive."""

import re

from linkcheck.core.verdicts import absence, parking, walls
from linkcheck.core.verdicts.content import Content, is_small_print
from linkcheck.core.verdicts.reading import Reader

_PARAGRAPH = re.compile(rb"<p(?: [^<>]*+)?>(?:<(?:span|strong|em|b|i)\b[^<>]*+>)?([^<]{40,})")
_REFRESH = re.compile(rb"http-equiv=.?refresh", re.I)
# Characters of text that settle it:
_PROSE = 1500  # in paragraphs, wherever they stand
_OPENING = 600  # from the start of the main text
_WITH_IDENTITY = 400  # either way, on a page with an address or metadata of its own
_MARGIN = 100  # read beyond that, since small print does not count
_WORTH_CUTTING = 8000  # bytes


def opening(body: bytes) -> bytes:
    """The part of a page that likely holds enough prose, since parsing the rest would be most of the work."""
    prose = 0
    for paragraph in _PARAGRAPH.finditer(body, 0, max(len(body) - _WORTH_CUTTING, 0)):
        text = paragraph[1]
        prose += len(text) if text.isascii() else len(text.decode(errors="replace"))
        if prose > _PROSE * 1.2:  # some of it may be white space, or stand in a menu
            late_refresh = body.find(b"http-equiv", paragraph.end())
            return body if late_refresh >= 0 and _REFRESH.match(body, late_refresh) else body[: paragraph.end()]
    return body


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
    text = " ".join([content.title, *content.headings, *content.lines[:6]])[:1000]
    return not (absence.is_hinted_at(content) or parking.is_hinted_at(url, text) or walls.is_hinted_at(content, text))


def _length(content: Content) -> int:
    return sum(len(line) for line in content.lines if not is_small_print(line))
