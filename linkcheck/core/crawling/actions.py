"""Guessing whether fetching a link would change something, from conventions that many web applications share.

Each sign has a weight. An anonymous crawl can do little harm, so it skips a link only on strong evidence. With
credentials any sign is enough, and `shapes` adds stricter rules.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from linkcheck.core import data_files
from linkcheck.core.crawling import sign_out
from linkcheck.core.urls.parsing import Location
from linkcheck.core.urls.words import FILE, ID, SCRIPT_ENDING, link_names, path_segments, query_pairs, words_of

_WEAK, _STRONG = 1, 2
_DATA = data_files.load("actions")
_VERBS, _NOUNS, _TEXTS, _SIGN_IN = (frozenset(_DATA[name]) for name in ("verbs", "nouns", "texts", "sign_in"))

_TOKEN = re.compile(
    r"nonce|csrf|xsrf|^(?:sesskey|sectok|authenticity_token|_token|form_key|form_token|sesc)$|post_?key$", re.I
)
_ACTION_KEY = re.compile(r"(?:\w+[_-])?(?:action2?|do|act|op|cmd|task|mode|func|_method)", re.I)
_PAGE_KEYS = frozenset({"title", "route", "r", "controller"})  # their values are paths
_WEAK_PAGE_KEYS = frozenset({"q", "p", "page", "view", "module", "go"})  # their values are paths or searches
_FORMAT = re.compile(r"\.(?:x?html?|json|xml)$", re.I)
_ID = re.compile(rf"{ID.pattern}|(?=.*[0-9])[\w-]{{16,}}")  # beside a verb, any long name with a digit counts too
_ADMIN_AREA = re.compile("|".join(_DATA["admin_areas"]), re.I)


def evidence(url: str, text: str = "", is_marked: bool = False, is_signed_in: bool = False) -> str:
    """Why the link must not be fetched, or "". `is_marked`: its markup asks for a confirmation or a non-GET method."""
    signs = sorted(_signs(Location(url), text, is_marked, is_signed_in), reverse=True)
    if sum(weight for weight, _ in signs) < (_WEAK if is_signed_in else _STRONG):
        return ""
    return f"Fetching it might change something: {signs[0][1]}."


def signs_in(url: str, text: str) -> bool:
    return not _SIGN_IN.isdisjoint(link_names(url, text))


def _signs(location: Location, text: str, is_marked: bool, is_signed_in: bool) -> Iterator[tuple[int, str]]:
    query, segments = query_pairs(location), path_segments(location)
    has_object = bool(query) or any(map(_ID.fullmatch, segments))
    if is_marked:
        yield _STRONG, "a click on it asks for a confirmation, or sends another method"
    if is_signed_in and (verb := _verb_before_a_name(segments)):
        yield _WEAK, f"its path says “{verb}”"
    if FILE.search(location.path):
        # A token on a file's URL only authorises the download, but file managers do take `?action=delete` there.
        if action := next((value for key, value in query if _ACTION_KEY.fullmatch(key) and _acts(value)), ""):
            yield _STRONG, f"its action is “{action[:40]}”"
        return
    yield from _in_query(query, segments, is_signed_in)
    if is_signed_in and (sign := _weak_sign_in_path(segments)):
        yield _WEAK, sign
    if is_signed_in and _ADMIN_AREA.search(unquote(f"{location.path}?{location.query}")):
        yield _STRONG, "it leads to an editor or an administration area"
    if sign_out.ends_path(segments):
        yield _STRONG, "it signs out"
    # A manual's page about `delete` has the word in both its path and its link text, so count only one of them.
    elif verb := _verb_in_path(segments, has_object):
        yield _STRONG if has_object else _WEAK, f"its path says “{verb}”"
    elif text and _is_a_command(text, has_object):
        yield _STRONG if query else _WEAK, f"its text is “{text}”"


def _in_query(query: list[tuple[str, str]], segments: list[str], is_signed_in: bool) -> Iterator[tuple[int, str]]:
    keys = {key.lower() for key, _ in query}
    actions = [value for key, value in query if _ACTION_KEY.fullmatch(key) and value]
    only_reads = any("download" in each.lower() for each in (*actions, *segments[-2:], *keys))
    is_sign_in = "client_id" in keys  # OpenID Connect sends a nonce along
    for key, value in query:
        if _TOKEN.search(key) and value and not (only_reads or is_sign_in):
            yield _STRONG, f"it carries the form token {key[:40]}"
        elif key.lower() in _PAGE_KEYS and sign_out.ends_path(re.split("[/:]", value)):
            yield _STRONG, "it signs out"
        elif key.lower() in _WEAK_PAGE_KEYS and is_signed_in and _route_acts(value):
            yield _WEAK, f"its route is “{value[:40]}”"
        elif key.lower() in _PAGE_KEYS and "/" in value and _verb_in_path(value.split("/"), has_object=True):
            yield _STRONG, f"its route is “{value[:40]}”"
        elif _acts(key) and len(words_of(key)) <= 2 and (not value or _ID.fullmatch(value) or value in ("true", "yes")):
            yield _STRONG, f"its query says “{key[:40]}”"
        elif key.lower() in _DATA["acting_keys"]:
            yield _STRONG, f"its query says “{key}”"
        elif is_signed_in and key.lower() in _VERBS and value not in ("0", "false", "no"):
            yield _WEAK, f"its query says “{key}”"
    for action in actions:
        if _acts(action):
            yield _STRONG, f"its action is “{action[:40]}”"
        elif is_signed_in and not action.lower().lstrip("_").startswith(tuple(_DATA["reading_actions"])):
            yield _WEAK, f"its action “{action[:40]}” is not known only to read"


def _acts(name: str) -> bool:
    """Whether an identifier names an action, as `deleteComment`, `trashcomment` and `post.delete` do."""
    words = words_of(name)
    glued = "".join(words)
    if not _VERBS.isdisjoint(words) or glued in sign_out.WORDS:
        return True
    return any(glued.endswith(noun) and glued.removesuffix(noun) in _VERBS for noun in _NOUNS)


def _verb_in_path(segments: list[str], has_object: bool) -> str:
    """The action verb in the last segment (ignoring a trailing id), or "". Longer names are taken for slugs."""
    named = segments[:-1] if segments and _ID.fullmatch(segments[-1]) else segments
    last = SCRIPT_ENDING.sub("", named[-1]) if named else ""
    words = words_of(last)
    if len(words) == 1 and last.lower() in _VERBS:
        return last
    is_compound = len(words) <= 2 and _acts(last) and (len(words) == 1 or not _NOUNS.isdisjoint(words))
    return last if is_compound and has_object and "." not in last else ""


def _verb_before_a_name(segments: list[str]) -> str:
    """The verb in a path like /users/delete/ann. Few verbs count here, since a folder may be called `install`."""
    return next((each for each in segments[-3:-1] if each.lower() in _DATA["verbs_before_a_name"]), "")


def _weak_sign_in_path(segments: list[str]) -> str:
    """Describes a weak sign of an action, which a documentation page could show too, or returns ""."""
    if not segments:
        return ""
    *before, last = segments
    last = _FORMAT.sub("", last)
    has_sign_out_suffix = "_" in last and last.rpartition("_")[2] in sign_out.WORDS
    if sign_out.ends_path([*before, last]) or sign_out.ends_path(before) or has_sign_out_suffix:
        return "it may sign out"
    follows_object = bool(before) and (_ID.fullmatch(before[-1]) is not None or before[-1].lower() in _NOUNS)
    if follows_object and (last.lower() in _VERBS or last.lower() in _DATA["verbs_after_a_thing"]):
        return f"its path says “{last}”"
    return ""


def _route_acts(route: str) -> bool:
    segments = route.split("/")
    return sign_out.ends_path(segments) or (len(segments) > 1 and bool(_verb_in_path(segments, has_object=True)))


def _is_a_command(text: str, has_object: bool) -> bool:
    words = words_of(text.lower())
    if " ".join(words) in _TEXTS or "".join(words) in sign_out.WORDS:
        return True
    # "Delete this comment", "Beitrag löschen"
    others = [word for word in words if word not in _TEXTS]
    return has_object and len(others) < len(words) <= 3 and _NOUNS.issuperset(others)
