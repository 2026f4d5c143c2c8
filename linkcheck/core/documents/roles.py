"""Sphinx's roles and directives that name a document, a file or a label, in reStructuredText and in MyST.

A place's element says how its target is meant: "doc" has no ending, "toctree" may have one, and "ref" is a label
anywhere in the project.
"""

import re
from collections.abc import Iterator

from linkcheck.core.documents.scans import Place, label

ELEMENTS = {"doc": "doc", "download": "download", "ref": "ref"}
FILE_DIRECTIVES = {"image": "img", "figure": "img", "include": "include", "literalinclude": "include"}
_TITLED = re.compile(r"(.*?)\s*<([^<>]+)>\s*$", re.S)
_MYST_ROLE = re.compile(r"\{(doc|download|ref)\}$")
_MYST_DIRECTIVE = re.compile(r"^[ \t]*(?:`{3,}|:{3,})\{(image|figure|include|toctree)\}[ \t]*(\S*)", re.M)
_MYST_END = re.compile(r"^[ \t]*(?:```|:::)|\Z", re.M)
_ENTRY = re.compile(r"^[ \t]*(?!\.\. |---|[\w-]+: |\w+:\s*$)([^\s:#%].*?)[ \t\r]*$", re.M)


def titled(text: str, start: int, end: int, element: str) -> Place:
    """Parses `target` or `Title <target>`."""
    if text[end - 1] == ">" and (match := _TITLED.match(text, start, end)):
        return Place(" ".join(match[2].split()), *match.span(2), label(match[1]), element)
    return Place(" ".join(text[start:end].split()), start, end, "", element)


def toctree(text: str, start: int, end: int) -> Iterator[Place]:
    for entry in _ENTRY.finditer(text, start, end):
        place = titled(text, *entry.span(1), "toctree")
        if place.target != "self" and not re.search(r"[*?\[]", place.target):
            yield place


def in_myst(source: str, prose: str, code: list[tuple[int, int]]) -> Iterator[Place]:
    for start, end in code:
        if source[start] == "`" and (role := _MYST_ROLE.search(prose, max(0, start - 10), start)):
            yield titled(source, start + 1, end - 1, ELEMENTS[role[1]])
    for directive in _MYST_DIRECTIVE.finditer(prose):
        if directive[1] == "toctree":
            closing = _MYST_END.search(prose, directive.end())
            assert closing is not None
            yield from toctree(prose, directive.end(), closing.start())
        elif directive[2]:
            yield Place(directive[2], *directive.span(2), "", FILE_DIRECTIVES[directive[1]])
