"""Keeping parse time linear for pages with very deep nesting.

The standard's parser looks through all open elements for many of the tags that it meets. After thousands of unclosed
tags, that takes minutes. Closing the excess early changes no text or link, and browsers also stop at 512 levels.
"""

import re
from collections import defaultdict

_HARMLESS_TAG_COUNT = 10_000  # a page with fewer is parsed quickly enough, however they nest
_WINDOW = 8192  # bytes
_HARMLESS_EXCESS = 1000  # tags opened and not closed
# The most open elements per tag name (a table adds three more). It halves for each further name that reaches it.
_DEEPEST = 80
_DEEPEST_AT_LEAST = 10
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)")
# These have no end tag, or are closed by the next of their kind.
_NEVER_PILE_UP = re.compile(
    "a|area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|source|td|th|tr|track|wbr"
)


def may_nest_deeply(body: bytes) -> bool:
    """A quick estimate: whether, anywhere in a large page, far more tags have been opened than closed."""
    if len(body) < 3 * _HARMLESS_TAG_COUNT or body.count(b"<") < _HARMLESS_TAG_COUNT:
        return False
    excess = 0
    for start in range(0, len(body), _WINDOW):
        opened = body.count(b"<", start, start + _WINDOW) - 2 * body.count(b"</", start, start + _WINDOW + 1)
        excess = max(excess + opened, 0)
        if excess > _HARMLESS_EXCESS:
            return True
    return False


def flattened(source: str) -> str:
    """The source with an end tag before each start tag that would nest too deep. No line is added."""
    depths: defaultdict[str, int] = defaultdict(int)
    piled_up: set[str] = set()
    chunks, copied, deepest = [], 0, _DEEPEST
    for tag in _TAG.finditer(source):
        is_end, name = tag.groups()
        name = name.lower()
        if is_end:
            depths[name] = max(depths[name] - 1, 0)
        elif depths[name] < deepest:
            depths[name] += 1
        elif not _NEVER_PILE_UP.fullmatch(name):
            chunks += [source[copied : tag.start()], f"</{name}>"]
            copied = tag.start()
            piled_up.add(name)
            deepest = max(_DEEPEST >> (len(piled_up) - 1), _DEEPEST_AT_LEAST)
    return "".join([*chunks, source[copied:]]) if chunks else source
