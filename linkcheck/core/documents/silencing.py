"""Comments that turn checking off in a source text: ours, and markdown-link-check's."""

import re

_DIRECTIVE = re.compile(
    r"(?:<!--|\{/\*|\.\.|%)\s*(?:linkcheck|markdown-link-check)-(enable|disable(?:-next-line|-line)?)(?![\w-])"
)
_NEXT_LINE = re.compile(r".*\n\s*(.*)")


def spans(prose: str) -> list[tuple[int, int]]:
    """The spans whose links are not checked."""
    found: list[tuple[int, int]] = []
    off_since = None
    line_ends: dict[str, int] = {}  # of the last directive of each kind, since one more on its line changes nothing
    for match in _DIRECTIVE.finditer(prose) if "check-disable" in prose else ():
        if match[1].endswith("-line"):
            if match.end() <= line_ends.get(match[1], 0):
                continue
            end = prose.find("\n", match.end())
            line_ends[match[1]] = len(prose) if end < 0 else end
        if match[1] == "disable-line":
            found.append((prose.rfind("\n", 0, match.start()) + 1, line_ends[match[1]]))
        elif match[1] == "disable-next-line":
            found += [line.span(1)] if (line := _NEXT_LINE.match(prose, match.end())) else []
        elif match[1] == "disable":
            off_since = match.start() if off_since is None else off_since
        elif off_since is not None:
            found.append((off_since, match.end()))
            off_since = None
    return found if off_since is None else [*found, (off_since, len(prose))]
