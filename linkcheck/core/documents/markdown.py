"""Links and anchors in Markdown and its relatives: MDX, MyST, Quarto and R Markdown."""

import re
from collections.abc import Iterator
from html import unescape

from linkcheck.core.documents import autolinks, embedded_html, markdown_extensions, roles, slugs
from linkcheck.core.documents.markdown_events import Parser
from linkcheck.core.documents.scans import TEMPLATE, Dialect, Place, Scan, blanked

_ATTRIBUTES_AT_END = re.compile(r"\s*(?:\\?\{(?::|\s*[#.-]|/\*|\s*[\w-]+=)[^{}]*\}|\[#[\w-]+\]|:id=\S+)\s*$")
_OWN_ID = re.compile(
    r"""\{(?::|/\*)?(?:[^{}#\n]{0,200}\s)?#([^\s{}*]+)[^{}]{0,500}\}|\{:?[^{}\n]{0,200}\bid=["']?([^\s"'{}]+)"""
    r"|:id=(\S+)|\[#([\w-]+)\]"
)
_LABELS = re.compile(r"^\(([^\s()]+)\)=|^(?:#\| *label|:name|:label): *(\S+)", re.M)
_FOOTNOTE = re.compile(r"^ {0,3}\[\^([^\]\s]+)\]:", re.M)
_TERM = re.compile(r"^(\S.*)\n(?:\r?\n)?: ", re.M)
_FOOTNOTE_PREFIXES = ("fn:", "fn-", "fnref:", "fnref-", "footnote-", "")


def scan(source: str, dialect: Dialect) -> Scan:
    source = markdown_extensions.without_front_matter(source)
    respelled = markdown_extensions.as_commonmark(source, dialect)
    parsed = Parser(respelled, "wikilinks" in dialect.extensions, "dashes" in dialect.extensions).parse()
    if "unparsed-headings" in dialect.extensions:
        parsed.headings = [(at, source[at : at + 1000].partition("\n")[0].strip("# \r")) for at, _ in parsed.headings]
    prose = blanked(source, parsed.code + list(_left_blank(source, respelled, dialect)))
    prose = markdown_extensions.without_scripts(prose, dialect)
    markup = embedded_html.read(prose)
    visible = blanked(prose, markup.comments + markup.ignored)
    places = [_with_expressions(place, source, respelled) for place in parsed.places] + markup.places
    places += autolinks.find(blanked(visible, parsed.not_prose + markup.not_prose))
    places = [place for place in places if not visible[place.offset].isspace()]
    if "roles" in dialect.extensions:
        places += roles.in_myst(source, prose, parsed.code)

    written = sorted(parsed.headings + markup.headings + markdown_extensions.tight_headings(prose, dialect))
    headings = [text for _, text in written]
    titles = [_ATTRIBUTES_AT_END.sub("", text[:1000]) for text in headings]
    if dialect.is_exact:
        sections, anchors = _exactly(sorted(set(written) - set(markup.headings)), parsed.levels, source, prose, dialect)
        anchors += markup.ids
    else:
        anchors = [*slugs.anchors(titles, dialect.slugs), *markup.ids]
        anchors += slugs.anchors(headings, dialect.slugs) if titles != headings else ()
        sections = [
            (offset, own[own.lastindex or 0] if (own := _OWN_ID.search(text)) else name)
            for (offset, text), name in zip(written, slugs.numbered(titles, dialect.slugs[0]), strict=True)
        ]
    anchors += _declared_ids(source, prose, headings, dialect)
    is_templated = dialect != Dialect() and any(TEMPLATE.search(title) for title in titles if "{" in title)
    is_templated &= not dialect.slugs[0].startswith("docsify")  # it has marks in braces, but no templates
    return Scan(
        sorted(places, key=lambda place: place.offset), anchors, parsed.undefined, sections, prose, is_templated
    )


def _exactly(
    headings: list[tuple[int, str]], levels: dict[int, int], source: str, prose: str, dialect: Dialect
) -> tuple[list[tuple[int, str]], list[str]]:
    """The sections and the anchors of the headings and terms."""
    if "terms" in dialect.extensions:
        terms = (match for match in _TERM.finditer(source) if prose[match.end(1) : match.end()].strip())
        parsed = ((match.start(), Parser(f"# {match[1]}", False).parse().headings) for match in terms)
        headings = sorted(headings + [(offset, text) for offset, found in parsed for _, text in found])
    own_ids, titles = {}, {}
    for offset, text in headings:
        at_end = _ATTRIBUTES_AT_END.search(text[:1000]) if "attributes" in dialect.extensions else None
        line = source[offset : offset + 1000].partition("\n")[0].rstrip()
        if own := (at_end and _OWN_ID.search(at_end[0])) or (dialect.own_id and re.search(dialect.own_id, line)):
            own_ids[offset] = own[own.lastindex or 0]
            continue
        title = text[: at_end.start()] if at_end else text
        if "entities" in dialect.extensions:  # they count as they are written
            entities = {unescape(entity): entity for entity in re.findall(r"&#?\w+;", line)}
            title = "".join(entities.get(each, each) for each in title)
        titles[offset] = _as_drawn(title, prose[offset : offset + 1000].partition("\n")[0], dialect)
    shallow = {offset: title for offset, title in titles.items() if levels.get(offset, 1) <= dialect.depth}
    named = list(own_ids.items())
    for number, style in enumerate(dialect.slugs):
        own_titles = titles if number else shallow
        named += zip(own_titles, slugs.numbered(own_titles.values(), style), strict=True)
    named = [(offset, name) for offset, name in named if dialect.names_titles or levels.get(offset) != 1]
    return sorted(dict(reversed(named)).items()), [name for _, name in named]


def _as_drawn(title: str, outside_code: str, dialect: Dialect) -> str:
    def drawn(match: re.Match[str]) -> str:
        # An icon leaves no text, and a sign leaves one character that every style drops.
        return match[0] if match[0] not in outside_code else "" if match[0].startswith(":") else "©"

    return re.sub(dialect.drawn, drawn, title) if dialect.drawn else title


def _left_blank(source: str, respelled: str, dialect: Dialect) -> Iterator[tuple[int, int]]:
    """The spans of code inside Liquid tags, which `as_commonmark` has blanked."""
    if "liquid" in dialect.extensions and source != respelled:
        yield from (match.span() for match in re.finditer(r"\s{20,}", respelled))


def _with_expressions(place: Place, source: str, respelled: str) -> Place:
    """Restores a template expression in the target. It was masked because the parser ends a target at a space."""
    written = source[place.start : place.end]
    return place if written == respelled[place.start : place.end] else place._replace(target=written)


def _declared_ids(source: str, prose: str, headings: list[str], dialect: Dialect) -> Iterator[str]:
    has_attributes = "attributes" in dialect.extensions
    for text in (prose,) if has_attributes else () if dialect.is_exact else headings:
        yield from (match[match.lastindex or 0].replace("\\", "") for match in _OWN_ID.finditer(text))
    if has_attributes:
        for match in _LABELS.finditer(source):
            yield from (name := match[1] or match[2], slugs.slug(name, "docutils"))
    for number, name in enumerate(_FOOTNOTE.findall(prose), 1):
        yield from (f"{prefix}{each}" for prefix in _FOOTNOTE_PREFIXES for each in (name, number))
