"""The fast path for most pages: enough ordinary text under ordinary headings shows that a page is a real one."""

import re
from collections.abc import Iterator

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from linkcheck.core.verdicts import absence, parking, shells, walls
from linkcheck.core.verdicts.content import Content, is_small_print
from linkcheck.core.verdicts.reading import Reader

_PARAGRAPH = re.compile(rb"<p(?: [^<>]*+)?>(?:<(?:span|strong|em|b|i)\b[^<>]*+>)?([^<]{40,})")
_HEADING = re.compile(rb".{,2000}?</h1>", re.S)
_CODE = {b"<script": b"</script", b"<style": b"</style"}
_NOT_SHOWN = _CODE | {b"<!--": b"-->", b"<template": b"</template"}
_MARKS = [b"<body", b"<main", b"<h1", b"canonical", b"http-equiv", *_NOT_SHOWN, *_NOT_SHOWN.values()]
_FINDER = BytesAhoCorasick(_MARKS, matchkind=MatchKind.LeftmostFirst)  # this match kind enables SIMD search
_ENCLOSES = re.compile(rb"(?:\s[^<>]*+)?(?<!/)>")  # after a tag's name. In SVG, <style/> ends at once
_REFRESH = re.compile(rb"http-equiv=.?refresh", re.I)
# How many characters of text show that a page works:
_PROSE = 1500  # in paragraphs, wherever they stand
_OPENING = 600  # from the start of the main text
_WITH_IDENTITY = 400  # by either measure, if the page has its own canonical URL or article metadata
_MARGIN = 100  # extra to read, since small print does not count
_LONGEST_MESSAGE = 300
_WORTH_CUTTING = 8000  # bytes
_WINDOW = 60_000


def excerpt(body: bytes) -> bytes:
    """The head of a page and the start of its main content, since parsing the rest would be most of the work.

    Empty if cutting saves little. An excerpt can only show that a page works; in doubt, the whole page is read.
    """
    found, code = _landmarks(body) if len(body) > _WORTH_CUTTING else ({}, [])
    if b"<body" not in found or found.get(b"refresh", 0) > found[b"<body"]:
        return b""
    head_end = body.find(b">", found[b"<body"]) + 1
    start = max(found.get(b"<main") or found.get(b"<h1", 0), head_end)
    # More is taken than is needed, since some of it may be white space, hidden or small print.
    wanted = 2 * _WITH_IDENTITY if b"canonical" in found else _PROSE + 3 * _MARGIN
    end = _end_of_prose(body, start, wanted)
    # Cut at a tag, since half a character would mislead the encoding detection.
    end = max(body.rfind(b"<", start, end + 1), start)
    banner = _HEADING.match(body, found[b"<h1"], start) if head_end <= found.get(b"<h1", 0) < start else None
    kept = b"".join(
        [*_without(code, body, 0, head_end), banner[0] if banner else b"", *_without(code, body, start, end)]
    )
    return kept if len(body) - len(kept) >= _WORTH_CUTTING else b""


def _without(code: list[tuple[int, int]], body: bytes, start: int, end: int) -> Iterator[bytes]:
    """That part of the body, with its scripts and style sheets emptied."""
    for opened, closed in code:
        if start <= opened and closed <= end:
            yield body[start:opened] + b">"
            start = closed
    yield body[start:end]


def _landmarks(body: bytes) -> tuple[dict[bytes, int], list[tuple[int, int]]]:
    """The first offset of each marker outside code, comments and templates; for a meta refresh, the last. And where
    each script or style sheet lies, between the names of its tags."""
    found: dict[bytes, int] = {}
    code, awaited, opened = [], None, 0
    for index, start, end in _FINDER.find_matches_as_indexes(body):
        mark = _MARKS[index]
        if mark == awaited:
            code += [(opened, start)] if opened else []
            awaited = None
        elif awaited:
            continue
        elif mark in _NOT_SHOWN:
            opened = end if mark in _CODE and _ENCLOSES.match(body, end) else 0
            awaited = _NOT_SHOWN[mark] if opened or mark != b"<style" else None
        elif mark != b"http-equiv":
            found.setdefault(mark, start)
        elif _REFRESH.match(body, start):
            found[b"refresh"] = start
    return found, code


def _end_of_prose(body: bytes, start: int, wanted: int) -> int:
    for paragraph in _PARAGRAPH.finditer(body, start, start + _WINDOW):
        wanted -= len(paragraph[1].decode(errors="replace"))
        if wanted < 0:
            return paragraph.end()
    return min(start + _WINDOW, len(body))


def is_ordinary(url: str, reader: Reader, is_redirected: bool) -> bool:
    """Whether the page is clearly no error page, wall, placeholder or shell. If not, it must be read in full."""
    content = reader.content
    # A redirect may end on a sign-in, consent or error page of some length, and such pages ask not to be indexed.
    is_in_doubt = is_redirected or content.noindex
    has_identity = not is_in_doubt and (content.is_published or absence.has_own_address(content))
    enough = _WITH_IDENTITY if has_identity else _PROSE
    if _length(reader.read_paragraphs(enough + _MARGIN)) < enough:
        enough = _WITH_IDENTITY if has_identity else _PROSE if is_in_doubt else _OPENING
        length = _length(reader.read_opening(enough + _MARGIN))
        # A short page with its own canonical URL or metadata is ordinary, unless it is an app shell.
        if length < enough and not (has_identity and shells.is_ruled_out(length, reader.links_passed)):
            return False
    # A long paragraph is no error message.
    lines = (line for line in content.lines if len(line) < _LONGEST_MESSAGE)
    opening = " ".join([content.title, *content.headings, *content.subheadings, *lines]).lower()
    return not (
        absence.is_hinted_at(content, opening)
        or parking.is_hinted_at(url, content, opening)
        or walls.is_hinted_at(content, opening)
    )


def _length(content: Content) -> int:
    return content.length - sum(len(line) for line in content.lines if is_small_print(line))
