"""The URLs of a web app manifest. All are relative to the manifest, and a member of the wrong type is ignored."""

import json
from bisect import bisect_right
from collections.abc import Iterator

from linkcheck.core.documents.html_encoding import decode_text
from linkcheck.core.documents.html_references import IMAGE, JSON_STRING
from linkcheck.core.documents.html_resolving import Resolver
from linkcheck.core.documents.markdown_extensions import without_front_matter
from linkcheck.core.documents.registry import Document, UnreadableError
from linkcheck.core.documents.scans import Dialect, starts_of_lines
from linkcheck.core.model.findings import Link

# The ways to each URL; * is any item. `id` and `scope` are never fetched, and other handlers' URLs need data.
_MEMBERS = (
    *("icons.*.src", "icons_localized.*.*.src", "screenshots.*.src", "shortcuts.*.icons.*.src"),
    *("start_url", "shortcuts.*.url", "related_applications.*.url", "file_handlers.*.action"),
    "file_handlers.*.icons.*.src",
)


def read(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    text = without_front_matter(decode_text(body)[1])  # Jekyll fills in a file that has some
    try:
        whole = json.loads(text)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"It is no valid JSON: see line {error.lineno}, column {error.colno}.") from None
    ways = [member.split(".") for member in _MEMBERS]
    wanted = {(way[-1], value) for way in ways for value in _strings(whole, way)}
    links, resolve, starts, key = [], Resolver(url), starts_of_lines(text), ""
    for literal in JSON_STRING.finditer(text):
        value = json.loads(literal[1])
        if not literal[2] and (key, value) in wanted:
            target, valid = resolve(value)
            line = bisect_right(starts, literal.start())
            column, expects = literal.start() - starts[line - 1] + 2, IMAGE if key == "src" else ""
            links.append(Link(target, "", "manifest", line, valid, literal[1][1:-1], column, expects=expects))
        key = value if literal[2] else ""
    return Document([link for link in links if link.url])


def _strings(node: object, way: list[str]) -> Iterator[str]:
    if not way:
        yield from [node] if isinstance(node, str) else ()
    elif way[0] == "*":
        for item in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from _strings(item, way[1:])
    elif isinstance(node, dict):
        yield from _strings(node.get(way[0]), way[1:])
