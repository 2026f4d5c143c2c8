"""One pass of the CommonMark parser, collecting links, headings and the spans of code."""

import re
from array import array
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

import pyromark
from pyromark import Options

from linkcheck.core.documents.scans import Place, label

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_MATH
_CONTINUATION_BYTE = re.compile(rb"[\x80-\xbf]")
_TARGET = re.compile(r"\s*(?:(?<=\n)[> ]+)?(?:<((?:\\.|[^>\\]++)*+)>|(\S*))")
_LABEL = re.compile(r"\[(?:\\.|[^\]\\]++)*+\]:", re.S)
_REFERENCES = ("Reference", "Collapsed", "Shortcut")


@dataclass
class Parsed:
    places: list[Place] = field(default_factory=list)
    headings: list[tuple[int, str]] = field(default_factory=list)  # each with its offset
    levels: dict[int, int] = field(default_factory=dict)  # of the headings, by offset
    undefined: list[Place] = field(default_factory=list)
    code: list[tuple[int, int]] = field(default_factory=list)
    not_prose: list[tuple[int, int]] = field(default_factory=list)  # links, definitions and blocks of HTML


@dataclass
class _OpenLink:
    details: dict[str, Any]
    element: str
    words: list[str] = field(default_factory=list)


def _is_in_image(links: list[_OpenLink]) -> bool:
    """An image's description becomes plain text, whatever markup it has."""
    return any(link.element == "img" for link in links)


def _typeset(text: str) -> str:
    text = text.replace("---", "—").replace("--", "–").replace("...", "…")
    text = re.sub(r"""(?<![^-—/([{\s])['"]""", lambda quote: "‘" if quote[0] == "'" else "“", text)
    return text.replace("'", "’").replace('"', "”")


class Parser:
    def __init__(self, text: str, wikilinks: bool, dashes: bool = False) -> None:
        self._text, self._found, self._dashes = text, Parsed(), dashes
        self._options = _OPTIONS | Options.ENABLE_WIKILINKS if wikilinks else _OPTIONS
        # The parser counts bytes of UTF-8, and we count characters.
        extra = () if text.isascii() else _CONTINUATION_BYTE.finditer(text.encode())
        self._extra_bytes = array("I", map(re.Match.start, extra))
        self._definitions: dict[str, tuple[int, int]] = {}

    def _at(self, byte: int) -> int:
        return byte - bisect_left(self._extra_bytes, byte)

    def _span(self, where: Any) -> tuple[int, int]:
        start, end = where["start"], where["end"]
        return (self._at(start), self._at(end)) if self._extra_bytes else (start, end)

    def parse(self) -> Parsed:
        if "]:" in self._text:
            self._read_definitions()
        found = self._found
        links: list[_OpenLink] = []
        heading: list[str] | None = None
        previous: Any = None
        value: Any
        events: Any = pyromark.events_with_range(
            self._text, options=self._options, broken_link_callback=self._undefined
        )
        for event, where in events:
            if not links and heading is None and "Text" in event:
                continue  # most of a document
            kind, value = event.popitem() if isinstance(event, dict) else (event, " ")
            if kind in ("Text", "Code", "InlineMath", "DisplayMath", "SoftBreak"):
                if kind not in ("Text", "SoftBreak"):
                    found.code.append(self._span(where))
                for link in links:
                    link.words.append(value)
                if heading is not None and not _is_in_image(links):
                    heading.append(_typeset(value) if self._dashes and kind == "Text" else value)
            elif kind == "InlineHtml" and _is_in_image(links):
                found.code.append(self._span(where))
            elif kind == "Start":
                if "Link" in value or "Image" in value:
                    name, details = value.popitem()
                    links.append(_OpenLink(details, "a" if name == "Link" else "img"))
                    where = {"end": where["start"]}  # nothing of its text has been passed yet
                elif "Heading" in value:
                    heading = []
                elif "CodeBlock" in value:
                    found.code.append(self._span(where))
                elif value == "HtmlBlock":
                    found.not_prose.append(self._span(where))
            elif kind == "End":
                if value in ("Link", "Image"):
                    link = links.pop()
                    if not _is_in_image(links):
                        self._close(link, *self._span(where), self._at(previous["end"]))
                elif heading is not None and "Heading" in value:
                    found.headings.append((self._at(where["start"]), "".join(heading)))
                    found.levels[found.headings[-1][0]] = int(value["Heading"][1])
                    heading = None
            previous = where
        return found

    def _read_definitions(self) -> None:
        for name, definition in pyromark.reference_definitions(self._text, options=self._options).items():
            start, end = self._span(definition["span"])
            self._found.not_prose.append((start, end))
            opening = _LABEL.search(self._text, start, end)
            self._definitions[name.casefold()] = self._target_span(opening.end() if opening else end, end)

    def _target_span(self, start: int, end: int) -> tuple[int, int]:
        match = _TARGET.match(self._text, start, end)
        assert match is not None
        return match.span(match.lastindex or 0)

    def _close(self, link: _OpenLink, start: int, end: int, text_end: int) -> None:
        kind, target, used_at = link.details["link_type"], link.details["dest_url"], None
        self._found.not_prose.append((start, end))
        if kind == "Inline":
            span = self._target_span(self._text.find("](", text_end, end) + 2, end - 1)
        elif kind in _REFERENCES:
            span, used_at = self._definitions.get(link.details["id"].casefold(), (start, start)), start
        elif kind in ("Autolink", "Email"):
            span, target = (start + 1, end - 1), "mailto:" + target if kind == "Email" else target
        else:
            # A wiki link. GitHub puts the page after the bar, while the parser expects it before.
            span = (max(self._text.rfind("|", start, end) + 1, start + 2), end - 2)
            target, link.words = self._text[span[0] : span[1]].strip(), [target]
        self._found.places.append(Place(target, *span, label("".join(link.words)), link.element, used_at))

    def _undefined(self, link: Any) -> None:
        start, end = self._span(link["span"])
        is_index = re.match(r"[\w\])\\]", self._text[start - 1 : start]) or re.match(r"\[[\d^]", self._text[start:end])
        if link["link_type"] in ("Reference", "Collapsed") and not is_index:  # matrix[i][j] is no link
            self._found.undefined.append(Place(link["reference"], start, end))
