"""Finding the URLs in CSS with one regular expression, since a tokenizer in Python takes seconds per megabyte."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_TOKEN = re.compile(
    rf"""/\*.*?(?:\*/|\Z)
    | (?P<string>{_STRING})
    | \\.
    | \((?<=url\()(?<![\w-]url\()\s*+(?:(?P<quoted>{_STRING})|(?P<bare>(?:[^\s"'()\\]++|\\.)*+)\s*+(?:\)|\Z))
    | \((?<=image-set\()(?P<image_set>)
    | @(?:(?P<import>import)(?:\s++|/\*.*?(?:\*/|\Z))*+|namespace(?:{_STRING}|[^;"'])*+)""",
    re.I | re.S | re.X | re.A,
)
_IMAGE_SET_END = re.compile(r"[;{}]")
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|\n|(.))", re.S)


class Reference(NamedTuple):
    value: str  # without CSS's escapes
    written: str
    offset: int
    is_import: bool


def references(css: str) -> Iterator[Reference]:
    lowered = css.lower()
    if not ("url(" in lowered or "@import" in lowered or "image-set(" in lowered):
        return
    import_at = previous_end = -1
    in_image_set = False
    for token in _TOKEN.finditer(css):
        kind, start = token.lastgroup, token.start()
        in_image_set = in_image_set and not _IMAGE_SET_END.search(css, previous_end, start)
        if kind == "import":
            import_at = token.end()
        elif kind == "image_set":
            in_image_set = True
        elif kind in ("bare", "quoted"):
            yield from _reference(token, kind, is_import=start - len("url") == import_at)
        elif kind == "string" and (start == import_at or (in_image_set and _starts_candidate(css[previous_end:start]))):
            yield from _reference(token, kind, is_import=start == import_at)
        previous_end = token.end()


def _starts_candidate(before: str) -> bool:
    """Whether a string after `before` is an image of an image-set. The one in `type("image/avif")` is not."""
    before = before.strip()
    return not before or before.endswith(",")


def _reference(token: re.Match[str], group: str, is_import: bool) -> Iterator[Reference]:
    written, offset = token[group], token.start(group)
    if group != "bare":
        written, offset = written[1:].removesuffix(written[0]), offset + 1
    # `url(#id)` points into the document that uses the sheet.
    if written and not written.startswith(("#", "data:")):
        yield Reference(_ESCAPE.sub(_unescaped, written), written, offset, is_import)


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1] is None:
        return escape[2] or ""
    code = int(escape[1], 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
