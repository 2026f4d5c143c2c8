"""Rewriting site generators' Markdown extensions as CommonMark. Every character keeps its offset."""

import re

from linkcheck.core.documents.scans import Dialect, blank

FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n(?!\s*\n\s*[^\w\s#])(.*?\n|)(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.S)
_EXPRESSION = r"\{\{[^\n]{0,300}?\}\}|\{%[^\n]{0,300}?%\}|`r [^`\n]*`"
_TEMPLATED_TARGET = re.compile(rf"(\]\( ?|\]:[ \t]+)([^\s(){{`]*+(?:(?:{_EXPRESSION})[^\s(){{`]*+)+)")
# An admonition's body is indented like a list item's, so its marker is replaced by a list marker.
_ADMONITION = re.compile(r"^([ \t>]*)(?:(?:!!!|\?\?\?\+?|===[+!]{0,2}) +(?=\S)|: {3}(?=\S))", re.M)
_TIGHT_HEADING = re.compile(r"^(#{1,6})(?=[^\s#!])([^\r\n]*)", re.M)
_HOLDS_MARKDOWN = re.compile(r"<(?=\w+\s(?:[^<>]*\s)?markdown[\s=>])")
_CODE_TAGS = re.compile(
    r"\{%-?\s*(highlight|comment|codeblock)\b.{0,20000}?\{%-?\s*end\1\s*-?%\}"
    r"|\{\{[<%]\s*(highlight|code|code-toggle|mermaid|katex)\b(?:(?!\{\{[<%]\s*\2).){0,20000}?\{\{[<%]\s*/\s*\2\s*[>%]\}\}",
    re.S,
)
_JSX_COMMENT = re.compile(r"\{/\*(?!\s*#|\s*(?:linkcheck|markdown-link-check)-)(?:(?!\{/\*|\*/\})[^`])*+\*/\}")
# Paradox's directives look like links, and name a class or the like.
_DIRECTIVE = re.compile(r"(@(?:scaladoc|javadoc|apidoc|extref|github):?)\[")
_MARKER_BEFORE_FENCE = re.compile(r"^([ \t]*)([-*+]|[0-9]+[.)])(?= +(?:```|~~~))", re.M)
_INDENT = re.compile(r"(\r?\n)([ \t]+)")
_TAG_OPENS_LINE = re.compile(r"^<(?!!--|pre\b|script|style|https?:)", re.M)
_EXPORT = re.compile(r"^export (?:const|function|default)\b.*(?:\n.*\S.*)*", re.M)
# A fence that holds Markdown, and not code.
_LIVE_FENCE = re.compile(
    r"^([ \t]*)(`{3,})(mdx-code-block|\{(?:note|tip|hint|warning|caution|important|attention|danger|error|seealso|"
    r"admonition|dropdown|margin|sidebar|tab[\w-]*|card|grid[\w-]*|toctree|figure|image|include|only)\})"
    r"((?:(?!^[ \t]*\2).)*+)^([ \t]*)\2[ \t]*\r?$",
    re.M | re.S,
)


def without_front_matter(text: str) -> str:
    return FRONT_MATTER.sub(lambda match: blank(match[0]), text, count=1)


def as_commonmark(text: str, dialect: Dialect) -> str:
    extensions = dialect.extensions
    if "{" in text or "`r " in text:
        if "liquid" in extensions:
            text = _CODE_TAGS.sub(lambda match: blank(match[0]), text)
        text = _TEMPLATED_TARGET.sub(lambda match: match[1] + blank(match[2], "x"), text)
    text = _DIRECTIVE.sub(r"\1?", text)
    if "attributes" in extensions or "admonitions" in extensions:
        text = _HOLDS_MARKDOWN.sub("?", text)
    if "admonitions" in extensions:
        text = _ADMONITION.sub(lambda match: match[1] + "-   ".ljust(len(match[0]) - len(match[1]), "."), text)
    if "jsx" in extensions or "roles" in extensions:
        text = _LIVE_FENCE.sub(_opened_fence, text)
    if "jsx" in extensions:
        # MDX has neither indented code nor blocks of raw HTML. Indentation moves to the end of the line before.
        text = _MARKER_BEFORE_FENCE.sub(lambda match: blank(match[0]), text)
        text = _TAG_OPENS_LINE.sub("?", _INDENT.sub(r"\2\1", text))
    return text


def _opened_fence(match: re.Match[str]) -> str:
    return match[1] + ":" * len(match[2]) + match[3] + match[4] + blank(match[0][match.end(4) - match.start() :])


def without_scripts(prose: str, dialect: Dialect) -> str:
    """Blanks MDX's exports and comments. Code must be blanked already."""
    if "jsx" not in dialect.extensions:
        return prose
    return _EXPORT.sub(lambda match: blank(match[0]), _JSX_COMMENT.sub(lambda match: blank(match[0]), prose))


def tight_headings(prose: str, dialect: Dialect) -> list[tuple[int, str]]:
    """Headings with no space after the hashes, which parsers older than CommonMark accept."""
    if "admonitions" not in dialect.extensions:
        return []
    return [(match.start(), match[2].rstrip("# ")) for match in _TIGHT_HEADING.finditer(prose)]
