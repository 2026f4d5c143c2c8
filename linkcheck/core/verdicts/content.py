"""What a person would read on a page: its title, headings and main text, without scripts, menus or hidden parts."""

import re
from dataclasses import dataclass, field

from ahocorasick_rs import AhoCorasick

_YEAR = re.compile(r"(?<![0-9])(?:19[89]|20[0-4])[0-9](?![0-9])")
_SMALL_PRINT = AhoCorasick(
    [
        "cookie",
        "ciasteczk",
        "©",
        "(c)",
        "copyright",
        "trademark",
        "rights reserved",
        "prawa zastrze",
        "rechte vorbehalten",
        "droits r",
    ]
)


@dataclass(slots=True)
class Content:
    """A page's visible content and its metadata."""

    title: str = ""
    headings: list[str] = field(default_factory=list)  # of the highest level that the page has
    subheadings: list[str] = field(default_factory=list)  # the first few of each lower level
    lines: list[str] = field(default_factory=list)  # the main text without links, block by block
    length: int = 0  # of the main text, as far as it was read
    link_texts: list[str] = field(default_factory=list)  # in the main content
    all_links: int = 0  # on the whole page, menus too
    own_links: int = 0  # how many other pages of its own host those lead to
    fields: int = 0  # the number of form fields to fill in
    images: list[str] = field(default_factory=list)  # their `src` values
    frames: list[str] = field(default_factory=list)  # likewise
    has_media: bool = False  # a player or a frame
    has_scripts: bool = False
    has_password_field: bool = False
    noscript: str = ""  # what it tells a browser without scripts
    body_classes: str = ""
    description: str = ""  # for search engines
    canonical: str | None = None
    shared_as: str | None = None  # its Open Graph URL
    is_published: bool = False  # its metadata call it an article, a product or the like
    noindex: bool = False
    nofollow: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.lines)

    @property
    def is_dated(self) -> bool:
        """Articles and their lists carry dates. Error pages seldom do, apart from a copyright line."""
        return any(_YEAR.search(line) and not is_small_print(line) for line in self.lines)


def is_small_print(line: str) -> bool:
    """True of a copyright line or a notice about cookies, which any page may carry."""
    return len(line) < 700 and bool(_SMALL_PRINT.find_matches_as_strings(line.lower()))
