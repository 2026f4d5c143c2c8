"""Whether a page that is unlike the remembered one has replaced it. Many differ for a harmless reason."""

import re
import unicodedata
from collections import Counter
from functools import cache

from linkcheck.core import data_files
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.urls import Location
from linkcheck.core.urls.words import PAGE_ENDING, query_pairs
from linkcheck.core.verdicts import likeness, naming, phrases, soft404
from linkcheck.core.verdicts.content import Content
from linkcheck.core.verdicts.rereading import WholePage

_DATA = data_files.load("changes")
_PAGE_NUMBER = re.compile(r"[/?&](?:page|pagina|seite|strona)[/=_-]?[0-9]{1,3}(?![^/?&.])", re.I)
_LANGUAGE = re.compile(rb"""<html\s(?:[^<>]{0,500}?[\s:])?lang=["']?([a-z]{2,3})\b""", re.I)
_LITTLE = 300  # characters of main text
_MODEST = 1500
_SUMMARY, _HEADLINE = 60, 25  # characters
_TEASERS = 14  # links as long as a headline that make a page a list of others


def declared_language(body: bytes) -> str:
    return match[1].decode().lower() if (match := _LANGUAGE.search(body, 0, 3000)) else ""


def may_stand_in(content: Content) -> bool:
    """Whether it may be a notice, an error or a sign-in form, shown for a while instead of the page."""
    is_an_article = content.is_published and len(content.description) >= _SUMMARY and not content.noindex
    is_slight = content.length < (_MODEST if content.has_password_field or content.noindex else _LITTLE)
    return (is_slight and not is_an_article) or any(map(names_a_stand_in, [content.title, *content.headings[:1]]))


def is_possible(target: str, url: str, old: Fingerprint, new: Fingerprint, content: Content) -> bool:
    """The quick part: whether the link stands for one page, and the title is that of another."""
    return likeness.has_text(old) and not (
        likeness.has_same_subject(old, new, content.headings)
        or (old.is_alias and new.is_alias)
        or _is_meant_to_change(target)
        or soft404.is_front_page(url)
        or names_a_stand_in(old.title)
        or naming.is_in_title(target, content)
    )


def is_borne_out(old: Fingerprint, new: Fingerprint, whole: WholePage) -> bool:
    teasers = sum(len(text) >= _HEADLINE for text in whole.content.link_texts)
    is_a_listing = teasers >= _TEASERS * (2 if whole.content.is_published else 1)
    return not (is_a_listing or _may_be_translated(old, new, whole) or likeness.is_within(old, whole.text))


def _is_meant_to_change(url: str) -> bool:
    location, segments = Location(url), naming.segments(url)
    # Only the end of a path counts, since /latest/install and /category/tea/sencha are single pages.
    last = [PAGE_ENDING.sub("", each).lower().rpartition(":")[2] for each in segments[-2:]]
    words = [*re.split("[-_]", last[-1])[:1], *last] if last and last[-1].count("-") < 2 else last[-1:]
    return (
        soft404.is_front_page(url)
        or _PAGE_NUMBER.search(f"{location.path}?{location.query}") is not None
        or any(word in _DATA["changing_segments"] for word in words)
        or any(name.lower() in _DATA["changing_parameters"] for name, _ in query_pairs(location))
    )


def _may_be_translated(old: Fingerprint, new: Fingerprint, whole: WholePage) -> bool:
    """Sites choose a language by where the request comes from, and not all of them declare it."""
    if _script(old.title) != _script(new.title):
        return True
    if len({old.language, new.language} - {""}) < 2:
        return False
    # Within one script a site's name is seldom translated, so titles that name their sites should share a word.
    name_their_sites = any(len(phrases.title_parts(each.title)) > 1 for each in (old, new))
    are_apart = set(phrases.fold(old.title).split()).isdisjoint(phrases.fold(new.title).split())
    return whole.has_translations or new.is_alias or not (name_their_sites and are_apart)


def _script(title: str) -> str:
    """The script that the title uses most beside Latin, in which a site's name often stays."""
    scripts = Counter(unicodedata.name(each, "").partition(" ")[0] for each in title if each.isalpha())
    return next((name for name, count in scripts.most_common() if name != "LATIN" and count > 1), "")


def names_a_stand_in(name: str) -> bool:
    return bool(_stand_ins().found_in(phrases.fold(name))) or any(
        phrases.is_error_heading(part) or phrases.is_bare_error(part) or phrases.fold(part) == " maintenance "
        for part in phrases.title_parts(name)
    )


@cache
def _stand_ins() -> phrases.PhraseList:
    return phrases.PhraseList(_DATA["stand_ins"])
