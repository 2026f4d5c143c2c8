"""The sibling probe (Bar-Yossef and others, 2004): ask for a made-up name beside the link, and compare."""

import hashlib
import re
import zlib
from urllib.parse import unquote

from linkcheck.core.model.task import Sketch
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import phrases
from linkcheck.core.verdicts.content import Content

_NUMBER = re.compile(r"(?<![%0-9])(?<!%[0-9a-fA-F])[0-9]+")
_SHINGLES = 64
_ALIKE = 0.8


def sibling(target: str, seed: str) -> tuple[str, str]:
    """The folder pattern that a probe covers, and its URL. Numbers are changed too: many sites route by id alone."""
    location = Location(target)
    folder = location.path.rstrip("/").rpartition("/")[0] + "/"
    pattern = location.origin + _NUMBER.sub("0", folder)
    digest = hashlib.sha256(f"{seed} {pattern}".encode()).hexdigest()
    name = digest[:20].translate(str.maketrans("0123456789", "ghijklmnop"))
    return pattern, location.origin + _NUMBER.sub(f"9{int(digest[20:28], 16) % 10**8:08}", folder) + name


def sketch(asked: str, final_url: str, status: int, content: Content | None) -> Sketch:
    """A fingerprint of a page for comparison. It omits the URL's words, which not-found pages often echo."""
    drawn = Sketch(status, final_url.partition("?")[0], redirected=final_url != asked)
    if content is not None:
        echoed = set(phrases.fold(unquote(asked.partition("://")[2])).split()) | {"http", "https"}
        drawn.title = _without(echoed, content.title)[:200]
        text = _without(echoed, " ".join([*content.headings, content.text[:4000]]))
        shingles = {zlib.crc32(text[n : n + 6].encode()) for n in range(max(len(text) - 5, 1))}
        drawn.shingles = sorted(shingles)[:_SHINGLES] if text else []
    return drawn


def _without(echoed: set[str], text: str) -> str:
    words = phrases.fold(text).split()
    return " ".join(
        word for word in words if word not in echoed and not (len(word) > 5 and not word.isalpha() and word.isascii())
    )


def likeness(page: Sketch, probe: Sketch) -> str:
    """The evidence that the page is what the site returns for any unknown URL, or ""."""
    if not 200 <= probe.status < 300:
        return ""
    if page.redirected and probe.redirected and page.url == probe.url:
        return "a made-up URL beside it ends on the same page"
    if not page.redirected and page.url == probe.url:
        return ""  # the link points straight at the page to which unknown URLs redirect
    if page.title == probe.title and page.shingles and _overlap(page.shingles, probe.shingles) >= _ALIKE:
        return "a made-up URL beside it gets the same page"
    return ""


def _overlap(one: list[int], other: list[int]) -> float:
    smallest = sorted({*one, *other})[:_SHINGLES]
    return len(set(smallest).intersection(one, other)) / len(smallest)
