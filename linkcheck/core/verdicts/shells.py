"""Recognising an app shell: a page whose content comes only once its scripts have run."""

import re

from linkcheck.core import data_files
from linkcheck.core.documents.page import Page
from linkcheck.core.verdicts import phrases
from linkcheck.core.verdicts.content import Content, is_small_print
from linkcheck.core.verdicts.visibility import Visibility

_DATA = data_files.load("shells")
_MOUNT_POINTS = ", ".join(_DATA["mount_points"])
_WAITING = phrases.PhraseList(_DATA["waiting"])
_ENABLE_SCRIPTS = phrases.PhraseList(_DATA["pleas"])
_JAVASCRIPT = re.compile(r"java\s?script", re.I)
_BUNDLE = re.compile(
    r"(?:^|/)(?:src/[\w-]+\.[jt]sx?|(?:main|index|app|runtime|bundle)[.-][\w-]{8,}(?:\.chunk)?\.js|bundle\.js)$"
)
_NEXT_TO_NOTHING = 30  # characters
_LITTLE = 200
_FEW_LINKS = 15
_MANY_HEADINGS = 8
_MENU = 5  # links to other pages of the site


def is_shell(page: Page, content: Content) -> bool:
    if not content.has_scripts or content.has_media or content.has_password_field or content.length > 3 * _LITTLE:
        return False
    placeholders = [line for line in content.lines if _is_placeholder(line)]
    text = sum(len(line) for line in content.lines if line not in placeholders and not is_small_print(line))
    if text < _LITTLE and len(content.link_texts) <= _FEW_LINKS and has_empty_mount_point(page):
        return True
    # A heading that only repeats the title is the app's name.
    headings = [each for each in content.headings if each not in placeholders]
    if text >= _NEXT_TO_NOTHING or content.fields or any(each not in content.title for each in headings):
        return False
    if not placeholders and _is_a_short_list(page, content):
        return False
    if placeholders or _JAVASCRIPT.search(content.noscript):
        return len(content.link_texts) <= _FEW_LINKS
    return not (text or headings or content.images) and len(content.link_texts) < 3


def _is_a_short_list(page: Page, content: Content) -> bool:
    """Whether the server has written all there is: a list's few entries, or a menu around a list that has none.

    A request to enable scripts says nothing then, since such a site has it on every page.
    """
    shows = Visibility().shows
    if any(map(shows, page.root.select(":is(li, td) a[href]:not([href^='#'])")[:200])):
        return True
    is_left_for_a_script = not content.lines and any(map(shows, page.root.select("div[id]:empty")[:50]))
    return content.own_links >= _MENU and not is_left_for_a_script


def may_be_filled_in(page: Page, content: Content) -> bool:
    """Whether it is a site's frame with an empty middle, which a script may fill in from the path."""
    is_empty = not is_ruled_out(content.length, len(content.link_texts) + len(content.images))
    has_no_subject = all(each in content.title for each in content.headings) and not content.subheadings
    # A front page of tiles has no main text either, since all of it is in links.
    has_tiles = len(page.root.select("h1, h2, h3")) >= _MANY_HEADINGS
    return is_empty and has_no_subject and not has_tiles and page.root.select_one("script[src]") is not None


def has_an_app(page: Page) -> bool:
    """Whether a framework's scripts take the page over, however much of it was rendered in advance."""
    return page.root.select_one(_MOUNT_POINTS) is not None or _loads_a_bundle(page)


def _loads_a_bundle(page: Page) -> bool:
    return any(_BUNDLE.search(script.attr("src") or "") for script in page.root.select("script[src]")[:50])


def is_ruled_out(length: int, links: int) -> bool:
    """Whether a page with that much main text, or that many links in it, is certainly no shell."""
    return length >= _LITTLE or links > _FEW_LINKS


def _is_placeholder(line: str) -> bool:
    """Whether the line is a placeholder, such as "Loading…" or a request to enable JavaScript."""
    if len(line) > _LITTLE:
        return False
    if _JAVASCRIPT.search(line):
        return bool(_ENABLE_SCRIPTS.found_in(phrases.fold(line)))
    first_sentence = phrases.fold(re.split(r"[.…!]", line)[0])
    return len(first_sentence.split()) <= 4 and bool(_WAITING.found_in(first_sentence))


def has_empty_mount_point(page: Page) -> bool:
    """Whether the page has an empty mount point. If it loads an app bundle, that element may have any name."""
    points = page.root.select(_MOUNT_POINTS)[:5]
    if _loads_a_bundle(page):
        outermost = page.root.select("body > *")[:50]
        if any("-" in each.tag for each in outermost):
            return True  # a custom element
        points += [
            each for each in outermost if each.tag in ("div", "main") and each.attr("id") not in (None, "fb-root")
        ]
    points = [each for each in points if not each.find("a")]
    texts = (" ".join(each.remove("script, style, svg, noscript").text.split()) for each in points)
    return any(not text or _is_placeholder(text) for text in texts)
