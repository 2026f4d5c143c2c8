"""HTML and JSX tags within a source text. A full HTML parser would repair and move them, and lose their offsets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape

from linkcheck.core.documents.scans import Place, label

_EXPRESSION = r"\{\{[^{}\n]*\}\}|\{%[^{}\n]*%\}"
_VALUE = rf""""(?:{_EXPRESSION}|[^"])*+"|'(?:{_EXPRESSION}|[^'])*+'|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*+\}}+|[^\s"'<>`]++"""
_ATTRIBUTE = re.compile(rf"([A-Za-z_:@][\w:.-]*+)(?:\s*=\s*({_VALUE}))?")
_TAG = re.compile(
    rf"<(?:!--.*?(?:-->|\Z)|(?<!\\<)(?P<end>/?)(?P<name>[A-Za-z][\w.-]*+)(?P<rest>(?:\s*+(?:{_ATTRIBUTE.pattern}))*+)\s*/?>)",
    re.S,
)
_QUOTED_IN_BRACES = re.compile(r"""\{\s*(?:require\(|useBaseUrl\()?(["'`])([^"'`]*)\1\)?(?:\.default)?\s*\}""")
_CANDIDATE = re.compile(r"(?:^|,)\s*([^\s,](?:\S*[^\s,])?)")
_TARGETS = {
    **dict.fromkeys(("a", "area", "link"), ("href",)),
    **dict.fromkeys(("audio", "embed", "iframe", "script", "track"), ("src",)),
    **dict.fromkeys(("img", "source"), ("src", "srcset")),
    "Link": ("to", "href"),
    "object": ("data",),
    "video": ("src", "poster"),
}
_VOID = frozenset({"area", "br", "embed", "hr", "img", "input", "link", "meta", "source", "track"})
_HOLD_NO_MARKUP = frozenset({"script", "style", "textarea"})
_HOLD_NO_BARE_URLS = frozenset({"a", "code", "pre", "Link"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_IGNORING = frozenset({"data-linkcheck-ignore", "data-proofer-ignore"})


@dataclass
class Markup:
    places: list[Place] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    headings: list[tuple[int, str]] = field(default_factory=list)  # each with its offset
    not_prose: list[tuple[int, int]] = field(default_factory=list)
    ignored: list[tuple[int, int]] = field(default_factory=list)
    comments: list[tuple[int, int]] = field(default_factory=list)


def read(text: str) -> Markup:
    found = Markup()
    # For each name, the elements that are open: their tag, whether they are ignored, and their first place.
    opened: dict[str, list[tuple[re.Match[str], bool, int]]] = {}
    for tag in _TAG.finditer(text):
        found.not_prose.append(tag.span())
        if not tag["name"]:
            found.comments.append(tag.span())
            continue
        name = tag["name"] if tag["name"] in _TARGETS else tag["name"].lower()
        if tag["end"]:
            if opened.get(name):
                _close(found, name, *opened[name].pop(), tag)
            continue
        attributes = {each[1].lower(): each for each in _ATTRIBUTE.finditer(text, *tag.span("rest"))}
        is_ignored = not _IGNORING.isdisjoint(attributes)
        if is_ignored:
            found.ignored.append(tag.span())
        if name not in _VOID and not tag[0].endswith("/>"):
            opened.setdefault(name, []).append((tag, is_ignored, len(found.places)))
        found.ids += [_value(attributes[each])[0] for each in ("id", "name") if each in attributes]
        found.places += _places(name, attributes)
    return found


def _close(found: Markup, name: str, start: re.Match[str], is_ignored: bool, first: int, end: re.Match[str]) -> None:
    inside = (start.end(), end.start())
    if is_ignored or name in _HOLD_NO_MARKUP:
        found.ignored.append(inside)
    if name in _HOLD_NO_BARE_URLS:
        found.not_prose.append(inside)
    if name in _HEADINGS or name in ("a", "Link"):
        words = unescape(_TAG.sub("", start.string[inside[0] : min(inside[1], inside[0] + 2000)]))
        if name in _HEADINGS:
            found.headings.append((start.start(), words))
        elif first < len(found.places) and found.places[first].start < start.end():
            found.places[first] = found.places[first]._replace(text=label(words))


def _value(attribute: re.Match[str]) -> tuple[str, int, int]:
    """An attribute's unquoted value and its span. For a JSX expression that is just a string, that string."""
    written, (start, end) = attribute[2] or "", attribute.span(2)
    if written[:1] in ("'", '"'):
        return written[1:-1], start + 1, end - 1
    if literal := _QUOTED_IN_BRACES.fullmatch(written):
        return literal[2], start + literal.start(2), start + literal.end(2)
    return ("{}" if written.startswith("{") and not written.startswith("{{") else written), start, end


def _places(name: str, attributes: dict[str, re.Match[str]]) -> Iterator[Place]:
    words = label(unescape(_value(attributes["alt"])[0])) if "alt" in attributes else ""
    relation = _value(attributes["rel"])[0].lower() if "rel" in attributes else ""
    if relation in ("preconnect", "dns-prefetch") or ("stylesheet" in relation and "disabled" in attributes):
        return
    for wanted in _TARGETS.get(name, ()):
        value, start, _ = _value(attributes[wanted]) if wanted in attributes else ("", 0, 0)
        is_set = wanted == "srcset" and "{" not in value
        for match in _CANDIDATE.finditer(value) if is_set else re.finditer(r"(\S(?:.*\S)?)", value, re.S):
            target = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), match[1])
            element = "a" if name == "Link" else name
            yield Place(target, start + match.start(1), start + match.end(1), words, element, is_markup=True)
