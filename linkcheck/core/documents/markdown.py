"""Links and anchors in Markdown, as GitHub renders it."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from linkcheck.core.documents import links
from linkcheck.core.documents.page import Page
from linkcheck.core.model.findings import Link

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\r?\n.*?\n\1\r?\n", re.S)
_OWN_ID = re.compile(r"\{:? *#([^\s{}]+)[^{}]*\}\s*$")
_FOOTNOTE = re.compile(r"^\[\^", re.M)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("gfm-like")
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    assert parser.linkify is not None
    parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
    return parser


class Document:
    def __init__(self, url: str, text: str) -> None:
        self._url = url
        text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text)
        # A footnote's first word would pass for a link's target.
        self._tokens = _parser().parse(_FOOTNOTE.sub(r"\\[^", text))

    def links(self) -> list[Link]:
        found: dict[str, Link] = {}
        for line, token, siblings in self._walk():
            if token.type.startswith("html_"):
                for link in links.from_page(Page(self._url, token.content.encode())):
                    found.setdefault(link.url, link._replace(line=line + (link.line or 1) - 1))
            elif token.type in ("link_open", "image"):
                url, valid = links.resolved(self._url, str(token.attrs.get("href") or token.attrs.get("src") or ""))
                text = token.content if token.type == "image" else _link_text(siblings)
                if url:
                    found.setdefault(url, Link(url, text[:80], "img" if token.type == "image" else "a", line, valid))
        return list(found.values())

    def anchors(self) -> list[str]:
        found: list[str] = []
        seen = Counter[str]()
        for opening, token in zip(self._tokens, self._tokens[1:], strict=False):
            if opening.type == "heading_open":
                text = "".join(child.content for child in token.children or () if child.type in ("text", "code_inline"))
                slug = "".join(filter(_stays_in_slugs, text.strip().lower())).replace(" ", "-")
                found += [f"{slug}-{seen[slug]}" if seen[slug] else slug, *_OWN_ID.findall(text)]
                seen[slug] += 1
        for _, token, _ in self._walk():
            found += Page(self._url, token.content.encode()).anchors() if token.type.startswith("html_") else []
        # With GitHub's prefix, they match in any case, as they do there.
        return [f"user-content-{name}" for name in found]

    def _walk(self) -> Iterator[tuple[int, Token, list[Token]]]:
        """Each token with its line, and for a link the tokens that follow it."""
        line = 1
        for block in self._tokens:
            line = block.map[0] + 1 if block.map else line
            yield line, block, []
            children, down = block.children or [], 0
            for index, child in enumerate(children):
                yield line + down, child, children[index + 1 : index + 20] if child.type == "link_open" else []
                down += child.type.endswith("break") or child.content.count("\n")


def _stays_in_slugs(character: str) -> bool:
    return character in "-_ " or unicodedata.category(character)[0] in "LMN"


def _link_text(tokens: list[Token]) -> str:
    end = next((index for index, token in enumerate(tokens) if token.type == "link_close"), len(tokens))
    return " ".join("".join(token.content or " " * token.type.endswith("break") for token in tokens[:end]).split())
