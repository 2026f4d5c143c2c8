"""Fingerprints of pages, which tell whether a link and a made-up URL get the same page."""

import re
import zlib
from urllib.parse import unquote

from linkcheck.core.documents.page import Page
from linkcheck.core.model.inquiry import Sketch
from linkcheck.core.urls import Location, is_web
from linkcheck.core.urls.words import PAGE_ENDING
from linkcheck.core.verdicts import naming

_MOST_PIECES = 400
_LONGEST_PIECE = 255  # its length is kept in one byte
_MOST_TEXT = 200_000
_NOT_SHOWN = "script, style, svg, noscript, template"
_DESCRIPTIONS = "meta[property='og:title'], meta[name='twitter:title'], meta[name=description]"
# Times, durations and the ids of requests.
_CHANGING = re.compile(r"[0-9](?:[0-9]*+(?:(?:[:.,][0-9]++)++|(?= ?ms\b))|[0-9a-f-]{7,}+)")
_ECHO = "*"  # stands for the URL that was asked for
_BREAK = "\0"  # the parser leaves none in text
# How much of a page's text the other may lack:
_LITTLE, _LITTLE_AT_MOST = 0.02, 60  # as a share, and in characters
_TEASERS = 0.25  # where both say that they are the same page, whose teasers may change with each request


def draw(asked: list[str], page: Page) -> Sketch:
    """Takes in all text, menus and pictures too, since two pages may differ in nothing else. It changes the tree."""
    root, echo = page.root, re.compile("|".join(map(_echo_of, asked)))
    names = [each.attr("content") or "" for each in root.select(_DESCRIPTIONS)[:3]]
    canonical = _canonical(page)
    root.remove(_NOT_SHOWN)
    names += [each.text for tag in ("title", "h1") for each in root.select(tag)[:1]]
    sources = ((each.attr("src") or "")[:300] for each in root.iter_elements(("img", "iframe", "frame", "source")))
    texts = [*(source.partition("?")[0] for source in sources), *root.stripped_strings]
    text = _CHANGING.sub("", _BREAK.join(texts)[:_MOST_TEXT].lower())
    pieces = {_digest(piece): piece for piece in set(text.split(_BREAK)) if piece}
    kept = sorted(pieces)[:_MOST_PIECES]
    quoting = [digest for digest in kept if echo.search(pieces[digest])] if echo.search(text) else []
    named = _CHANGING.sub("", " ".join(" ".join(names)[:2000].lower().split()))
    return Sketch(
        url=page.url,
        canonical=canonical,
        leads_below=_leads_below(page),
        names=[_digest(named), _digest(echo.sub(_ECHO, named))],
        pieces=kept,
        echoes={digest: _digest(echo.sub(_ECHO, pieces[digest])) for digest in quoting},
    )


def are_alike(page: Sketch, probe: Sketch, is_suspect: bool) -> bool:
    """Whether the page has next to nothing that the probe's page lacks."""
    has_same_address = page.canonical == probe.canonical and page.leads_below == probe.leads_below
    if not has_same_address or set(page.names).isdisjoint(probe.names):
        return False
    known = {*probe.pieces, *probe.echoes.values()}
    # Of a long page only the lowest digests are kept, so nothing is known of those above.
    limit = probe.pieces[-1] if len(probe.pieces) == _MOST_PIECES else float("inf")
    compared = [each for each in page.pieces if each <= limit]
    new = sum(_length(each) for each in compared if each not in known and page.echoes.get(each) not in known)
    total = sum(map(_length, compared))
    if is_suspect and page.canonical not in ("", _ECHO):
        return new <= _TEASERS * total
    return new <= min(_LITTLE * total, _LITTLE_AT_MOST)


def _echo_of(asked: str) -> str:
    """A pattern for the path or its last segment in a text, also with spaces for its hyphens."""
    path = _CHANGING.sub("", Location(asked).path[:500].lower())
    name = PAGE_ENDING.sub("", unquote(path).rstrip("/").rpartition("/")[2])
    spellings = [re.escape(path), re.escape(unquote(path)), "[-_+ .]+".join(re.findall(r"[^\W_]+", name))]
    return "|".join(filter(None, spellings))


def _canonical(page: Page) -> str:
    """The address that the page gives as its own. Any page that names the URL it was served at gives the same mark."""
    element = page.root.select_one("link[rel=canonical i]") or page.root.select_one("meta[property='og:url']")
    url = page.absolute(element.attr("href") or element.attr("content") or "") if element else None
    if not (url and is_web(url)):
        return ""
    return _ECHO if naming.address(url) == naming.address(page.url) else naming.address(url)[:300]


def _leads_below(page: Page) -> bool:
    """Whether it names files in the folder that it was served at, and so is at home there."""
    folder = Location(page.url).path.removesuffix("index.html").rstrip("/")
    return bool(folder) and re.search(rf"""=["']?{re.escape(folder[:500])}/\w""", page.source) is not None


def _digest(piece: str) -> int:
    return zlib.crc32(piece.encode(errors="replace")) << 8 | min(len(piece), _LONGEST_PIECE)


def _length(digest: int) -> int:
    return digest & _LONGEST_PIECE
