"""The parts of a page whose links are marked as not to be checked."""

import re
from bisect import bisect_right

import turbohtml
from turbohtml import Element

from linkcheck.core.documents.page import INERT, Page

_CONTAINERS = f"{INERT}, [data-linkcheck-ignore], [data-proofer-ignore]"
_DIRECTIVE = re.compile(r"\s*(?:linkcheck|markdown-link-check)-(enable|disable(?:-next-line|-line)?)(?:\s|$)")


class Ignored:
    def __init__(self, page: Page) -> None:
        self._containers = page.root.select_one(_CONTAINERS) is not None
        self._lines: set[int] = set()
        self._switches: list[tuple[int, int]] = []  # line and column of each comment that turns checking off or on
        if "check-disable" in page.source:
            self._read_comments(page.source)
        self.is_empty = not (self._containers or self._lines or self._switches)

    def covers(self, element: Element, line: int, column: int) -> bool:
        """Whether the link at this position is ignored. A comment about the element's first line covers it too."""
        is_switched_off = bisect_right(self._switches, (line, column)) % 2
        if is_switched_off or line in self._lines or element.source_line in self._lines:
            return True
        return bool(self._containers and element.closest(_CONTAINERS))

    def _read_comments(self, source: str) -> None:
        for token in turbohtml.tokenize(source, capture_attributes=False):
            if token.type is turbohtml.TokenType.COMMENT and (match := _DIRECTIVE.match(text := token.data or "")):
                is_off = len(self._switches) % 2 == 1
                if match[1] == "disable-line":
                    self._lines.add(token.line)
                elif match[1] == "disable-next-line":
                    self._lines.add(token.line + text.count("\n") + 1)
                elif is_off == (match[1] == "enable"):
                    self._switches.append((token.line, token.col + 1))
