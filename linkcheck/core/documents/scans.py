"""Types and helpers shared by the Markdown, reStructuredText and notebook readers."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

# An expression that a generator fills in: Liquid, Jinja, Go templates, ERB, JavaScript, inline R, a shell's variable.
TEMPLATE = re.compile(r"\{\{|\{%|<%|<\?|\$\{|`r |%\(\w+\)s|%[A-Z_]{3,}%|\$[A-Z_]{3,}|^\$|\{[\w.$-]*\}")
_WITHIN_A_LINE = re.compile(r"[^\r\n]+")
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Dialect:
    """The markup dialect of one site generator. The defaults are GitHub's."""

    slugs: tuple[str, ...] = ("github",)  # the styles of `slugs.py` in which headings may be named
    any_case: bool = True  # a fragment finds its anchor in any case
    extensions: tuple[str, ...] = ()  # "admonitions", "jsx", "attributes", "wikilinks", "roles", "liquid", "terms"
    includes: tuple[str, ...] = ()  # patterns whose one group names a file that is pulled in
    generates: tuple[str, ...] = ()  # patterns for what may add anchors that the source doesn't show
    is_exact: bool = False  # a heading has only the one anchor that each style gives it, or else its own id
    own_id: str = ""  # a pattern for a heading's own id in an exact dialect that has no "attributes"
    drawn: str = ""  # a pattern for what an exact dialect draws as an icon or sign, which is no part of an anchor
    depth: int = 6  # in an exact dialect, the first style names only headings down to this level
    names_titles: bool = True  # False if a heading of the first level has no anchor, although it uses up its name


class Place(NamedTuple):
    """A link in a text. `start` and `end` enclose its target as it is written."""

    target: str  # with its escapes undone
    start: int
    end: int
    text: str = ""
    element: str = "a"
    used_at: int | None = None  # for a reference-style link, the offset where it is used
    is_markup: bool = False  # it is in an HTML tag, which most generators pass on untouched

    @property
    def offset(self) -> int:
        """Where a reader sees the link."""
        return self.start if self.used_at is None else self.used_at


@dataclass
class Scan:
    places: list[Place] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    undefined: list[Place] = field(default_factory=list)  # references whose label has no definition
    sections: list[tuple[int, str]] = field(default_factory=list)  # each heading's offset and main anchor
    prose: str = ""  # the text with its code blanked out, so that offsets hold
    has_unknown_anchors: bool = False


def blank(text: str, filler: str = " ") -> str:
    """Replaces every character but line ends with `filler`, so that offsets stay valid."""
    if "\r" in text:
        return _WITHIN_A_LINE.sub(lambda match: filler * len(match[0]), text)
    return "\n".join([filler * len(line) for line in text.split("\n")])


def starts_of_lines(text: str) -> list[int]:
    return [0, *map(re.Match.end, _LINE_END.finditer(text))]


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    chunks, at = [], 0
    for start, end in sorted(spans):
        if end > at:
            start = max(start, at)
            chunks += [text[at:start], blank(text[start:end])]
            at = end
    return "".join([*chunks, text[at:]])


def label(text: str) -> str:
    return " ".join(text[:400].split())[:80]
