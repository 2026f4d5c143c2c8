"""Tells what may be meant for a plugin that we don't know from what is a plain mistake.

A plugin can do anything, but it needs a syntax of its own. So whatever looks like an ordinary path, or like the anchor
of an ordinary heading, is judged as if there were no plugin.
"""

import re
from collections.abc import Iterable

from linkcheck.core.documents import likeness
from linkcheck.core.documents.fragments import AnchorSet

# Only endings that are no common words, since a name such as `items.mod` or `patterns.rest` may be a plugin's.
_FILE = re.compile(
    r"\.(?:mdx?|markdown|[qr]md|rst|ipynb|html?|png|jpe?g|gif|svg|webp|avif|ico|mp[34]|webm|pdf|epub|docx|xlsx|pptx|"
    r"zip|t?gz|csv|txt|json|ya?ml|toml|xml|css|js|py|rs|sh)$",
    re.I,
)
_ODD_IN_A_PATH = re.compile(r"^[^\w./(]|[:|*{}]")
_MARK = re.compile(r"(?<![\w\]])(\w*+)[\[{(]#?([^\s\[\]{}()#]++)[\]})]")


def may_rewrite(name: str) -> bool:
    """Whether a link's target is something other than a path: `kiln.ramp`, `@api/fire`, `my_crate::Pot`."""
    return bool(_ODD_IN_A_PATH.search(name)) or not ("/" in name or _FILE.search(name))


def may_define(label: str) -> bool:
    """Whether a reference link's label is a name, and neither a phrase nor a number."""
    return " " not in label and not label.isdigit()


def may_add(name: str, anchors: AnchorSet, marked: frozenset[str]) -> bool:
    """Whether a missing anchor may be a plugin's. `marked` is what `marked_names` finds in the page."""
    if likeness.letters(name) in marked:
        return True
    is_like_a_headings = name == name.lower() and re.fullmatch(r"[\w-]+", name)
    return not is_like_a_headings and likeness.letters(name) not in anchors.by(likeness.letters)


def marked_names(text: str) -> frozenset[str]:
    """The names in marks such as `r[kiln.ramp]`, `@rule(ramp)` or `{#ramp}`, with and without the first word."""
    marks = (mark.groups() for mark in _MARK.finditer(text) if mark[1] or mark[0].startswith("{#"))
    return frozenset(likeness.letters(each) for prefix, name in marks for each in (name, prefix + name))


def is_called(plugins: Iterable[str], text: str) -> bool:
    """Whether a comment, fence or tag in the page begins with a plugin's name, so that the plugin writes there."""
    names = "|".join(map(re.escape, plugins))
    return re.search(rf"(?:<!--|```|~~~|:::|\{{[{{%]|@)[ #{{]{{0,3}}(?:{names})\b", text) is not None
