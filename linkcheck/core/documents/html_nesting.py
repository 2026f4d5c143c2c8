"""Keeping the time to parse a page in step with its size.

The standard's parser looks through all open elements for many of the tags that it meets. After thousands of unclosed
tags, that takes minutes. Browsers stop nesting at 512 levels, so closing the excess changes nothing that they show.
"""

import re
from collections import defaultdict

HARMLESS_TAG_COUNT = 10_000  # a page with fewer is parsed quickly enough, however they nest
_DEEPEST = 500  # open elements of one name
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)")
# These have no end tag, or are closed by the next of their kind.
_NEVER_PILE_UP = re.compile(
    "a|area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|source|td|th|tr|track|wbr"
)


def flattened(source: str) -> str:
    """The source with an end tag before each start tag that would nest too deep. No line is added."""
    depths: defaultdict[str, int] = defaultdict(int)
    pieces, copied = [], 0
    for tag in _TAG.finditer(source):
        is_end, name = tag.groups()
        name = name.lower()
        if is_end:
            depths[name] = max(depths[name] - 1, 0)
        elif depths[name] < _DEEPEST:
            depths[name] += 1
        elif not _NEVER_PILE_UP.fullmatch(name):
            pieces += [source[copied : tag.start()], f"</{name}>"]
            copied = tag.start()
    return "".join([*pieces, source[copied:]]) if pieces else source
