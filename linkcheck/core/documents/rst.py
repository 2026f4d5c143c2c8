"""Links and anchors in reStructuredText.

Docutils is not used: it keeps no columns, and drops the content of every directive that Sphinx or a project adds.
"""

import re
from collections.abc import Iterator

from linkcheck.core.documents import autolinks, embedded_html, roles, slugs
from linkcheck.core.documents.scans import Dialect, Place, Scan, blanked, label

_LINE = re.compile(r"^([ \t]*)(\S.*?)[ \t\r]*$", re.M)
_DIRECTIVE = re.compile(r"(?:[-*] +)*\.\. +(?:\|[^|]+\| +)?([\w:.+-]+?) ?::(?: +(.*))?$")
_NOT_A_COMMENT = re.compile(r"\.\. +[_\[|]")
_LIST_MARKER = re.compile(r"(?:[-*+] +|[0-9#]+[.)] +)*")
_HOLDS_CODE = re.compile(
    r"code.*|sourcecode|.*literal.*|math|doctest|test(?:code|output|setup|cleanup)|i?python.*|plot|graphviz|digraph|"
    r"mermaid|uml|jupyter.*|prompt|console|productionlist|autosummary|http:.*"
)
_INLINE = re.compile(
    r"``\S.{0,2000}?``|(?::(?P<role>[\w:.+-]{1,60}):)?(?<![\w`\\>])`"
    r"(?P<body>[^`\s](?:[^`\n]|\n(?![ \t\r]*\n)){0,2000}+)`(?P<mark>_{0,2})",  # it ends within its paragraph
    re.S,
)
_TARGET = re.compile(
    r"^([ \t]*)(?:\.\. +_(?P<name>`[^`]+`|(?:\\.|[^:\n\\])+):|__(?= ))(?P<target>.*(?:\n\1[ \t]+[^\s.].*)*)", re.M
)
_OPTION = re.compile(r"^[ \t]+:(target|name): +(\S+)", re.M)
_TITLE = re.compile(r"^[ \t]*(\S.*?)[ \t\r]*\n[ \t]*([!-/:-@\[-`{-~])\2+[ \t\r]*$", re.M)
_INLINE_TARGET = re.compile(r"(?<!\w)_`([^`]{1,200})`")
_ROLE_OR_TARGET = re.compile(r":[\w:-]{1,100}:(?=`)|\s<[^<>]*>(?=`(?!`))")


def scan(source: str, dialect: Dialect) -> Scan:
    found = Scan()
    has_roles = "roles" in dialect.extensions
    code, taken = _read_blocks(source, found, has_roles)
    found.prose = prose = blanked(source, code)
    headings = [match for match in _TITLE.finditer(prose) if re.search(r"\w", match[1])]
    titles = [_ROLE_OR_TARGET.sub("", match[1]).replace("`", "") for match in headings]
    starts = (match.start() for match in headings)
    found.sections = list(zip(starts, slugs.numbered(titles, dialect.slugs[0]), strict=True))
    names = _INLINE_TARGET.findall(prose)
    defined = set(map(_simple, titles))
    for match in _TARGET.finditer(prose):
        taken.append(match.span())
        name, place = (match["name"] or "").strip("`"), _uri(prose, *match.span("target"))
        defined.add(_simple(name))
        found.places += [place._replace(text=label(name.strip("_")))] if place else []
        names += [] if match["target"].strip() else [name]
    for match in _OPTION.finditer(prose):
        taken.append(match.span())
        names += [match[2]] if match[1] == "name" else []
        found.places += filter(None, [_uri(prose, *match.span(2))] if match[1] == "target" else [])
    references = []
    for match in _INLINE.finditer(blanked(prose, taken)):
        taken.append(match.span())
        place = roles.titled(prose, *match.span("body"), "a") if match["body"] else None
        if place and has_roles and match["role"] in roles.ELEMENTS:
            found.places.append(place._replace(element=roles.ELEMENTS[match["role"]]))
        elif place and match["mark"] and match["body"].endswith(">"):
            defined.add(_simple(place.text))
            found.places += [uri._replace(text=place.text) for uri in [_uri(prose, place.start, place.end)] if uri]
        elif place and match["mark"] == "_":
            references.append(place)
    defined.update(map(_simple, names))
    found.undefined = [place for place in references if _simple(place.target) not in defined]
    found.places += autolinks.find(blanked(prose, taken))
    found.places.sort(key=lambda place: place.start)
    found.anchors += (slugs.slug(name, "docutils") for name in titles + names)
    if not dialect.is_exact:
        found.anchors += [*slugs.anchors(titles, {"docutils", *dialect.slugs}), *names]
        found.anchors += (f"id{number}" for number in range(1, len(titles) + len(names) + 1))  # for names that repeat
    return found


def _simple(name: str) -> str:
    return " ".join(name.replace("\\", "").lower().split())


def _uri(text: str, start: int, end: int) -> Place | None:
    """The URI in this span, with white space removed. None if it ends in `_`, which refers to another target."""
    written = text[start:end].strip()
    if not written or (written.endswith("_") and not written.endswith("\\_") and "://" not in written):
        return None
    if "\n" in written and "|" in written:
        return None  # it runs over the lines of a table's cell, with other cells between its parts
    start = text.index(written, start)
    target = re.sub(r"\\(.)|\s+", lambda match: match[1] or "", written)
    if re.fullmatch(r"[^@:/]+@[^@:/]+", target):
        target = "mailto:" + target
    return Place(target, start, start + len(written))


def _read_blocks(source: str, found: Scan, has_roles: bool) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Adds the directives' links to `found`. Returns the spans of code, and the spans already read for links."""
    code, taken = [], []
    lines = list(_LINE.finditer(source))
    number = 0
    while number < len(lines):
        line = lines[number]
        number += 1
        directive = _DIRECTIVE.match(source, *line.span(2)) if "::" in line[2] else None
        name = directive[1].lower() if directive else ""
        is_comment = not directive and (line[2] + " ").startswith(".. ") and not _NOT_A_COMMENT.match(line[2])
        opens_literal = not directive and line[2].endswith("::")
        if directive and directive[2] and name in roles.FILE_DIRECTIVES and not directive[2].startswith("<"):
            found.places.append(Place(directive[2], *directive.span(2), "", roles.FILE_DIRECTIVES[name]))
            taken.append(directive.span(2))
        if line[2].startswith(">>>"):
            code.append(line.span())
        if is_comment or opens_literal or name in ("raw", "toctree") or _HOLDS_CODE.fullmatch(name):
            first, number = number, _end_of_block(lines, number, is_comment)
            block = (line.end(), lines[number - 1].end())
            is_about_checking = is_comment and "check-" in line[2]
            code.append((line.start(), block[1]) if is_comment and not is_about_checking else block)
            if number > first:
                found.places += _in_block(source, block, name, found, has_roles)
    return code, taken


def _end_of_block(lines: list[re.Match[str]], first: int, is_comment: bool) -> int:
    opener = lines[first - 1]
    marker = _LIST_MARKER.match(opener[2])
    depth = len(opener[1].expandtabs()) + (marker.end() if marker else 0)
    is_empty_comment = is_comment and opener[2] == ".." and first < len(lines)
    if is_empty_comment and opener.string.count("\n", opener.end(), lines[first].start()) > 1:
        return first  # it only ends what came before
    deeper = first
    while deeper < len(lines) and len(lines[deeper][1].expandtabs()) > depth:
        deeper += 1
    return deeper


def _in_block(source: str, block: tuple[int, int], name: str, found: Scan, has_roles: bool) -> Iterator[Place]:
    start, end = block
    if name == "toctree" and has_roles:
        yield from roles.toctree(source, start, end)
    elif name == "raw":
        markup = embedded_html.read(source[start:end])
        found.anchors += markup.ids
        yield from (place._replace(start=start + place.start, end=start + place.end) for place in markup.places)
