"""Stricter rules for crawls with credentials: URLs that look like an action, a token or a settings page.

No list of verbs is complete, so such a URL is fetched only if its words are known to be read-only.
A `Doubt` is the suspicious word and an explanation for the user.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from linkcheck.core import data_files
from linkcheck.core.urls.parsing import Location
from linkcheck.core.urls.words import FILE, ID, PAGE_ENDING, path_segments, query_pairs, words_of

Doubt = tuple[str, str]

_DATA = {name: frozenset(text.split()) for name, text in data_files.load("shapes").items()}
_VERBS = _DATA["commands"] | frozenset(data_files.load("actions")["verbs"])
_NOUNS = frozenset(data_files.load("actions")["nouns"]) | {"as", "read"}
_SAYS = "its path says “{}”"
_ROUTING_KEYS = ("route", "r", "q", "title", "controller", "page", "p", "view", "tab", "section", "module")
_SECRET_KEY = re.compile(r"token|secret|nonce|key$|hash$|^sig|signature|^auth|^code$|^otp$|session|^sid$|confirm")
_RANDOM = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[\w+/=.:-]{8,}")
_YEAR, _YES_OR_NO = re.compile(r"(?:19|20)[0-9]{2}"), re.compile(r"0|1|true|false|yes|no|on|off", re.I)
_SETTINGS_WORD = re.compile("(?:settings|preferences|tokens?|[-_]keys|password|password_(?:change|reset))$", re.I)
_PREPOSITIONS = ("as", "to", "from")  # as in mark-as-paid


def switches_in(url: str) -> set[str]:
    """The parts of its query that would choose a language, a theme or the like, as written."""
    pairs = url.partition("#")[0].partition("?")[2].split("&")
    return {pair for pair in pairs if pair.partition("=")[0].lower() in _DATA["switching_keys"]}


def present_switches(links: Collection[str]) -> set[str]:
    """Those that most of a page's links carry along. They are the present choice, so they change nothing."""
    counts = Counter(switch for url in links for switch in switches_in(url))
    return {switch for switch, count in counts.items() if 2 * count > len(links) > 4}


def of_an_action(location: Location) -> Iterator[Doubt]:
    if not FILE.search(location.path):
        for segments in _paths(location):
            yield from _in_path(segments)


def commands(location: Location) -> Iterator[Doubt]:
    """Only known commands. Used for a rendered page's own requests, whose API paths are full of unlisted words."""
    return (doubt for doubt in of_an_action(location) if _is_a_command(doubt[0]))


def has_token_in_path(location: Location) -> bool:
    segments = path_segments(location)
    return any(_passes_a_token(name, segments[place + 1 :]) for place, name in enumerate(segments))


def of_any_kind(location: Location) -> Iterator[Doubt]:
    if FILE.search(location.path):
        return
    paths = list(_paths(location))
    for doubts_in in (_in_path, _settings):
        for segments in paths:
            yield from doubts_in(segments)
    yield from _in_query(query_pairs(location), paths[0])


def _paths(location: Location) -> Iterator[list[str]]:
    """Yields the path's segments, then those of each route in the query, such as `?r=user/delete`."""
    yield [PAGE_ENDING.sub("", each) for each in path_segments(location)]
    for key, value in query_pairs(location):
        is_a_search = key in ("q", "title") and not re.search("[/:]", value)
        if key in _ROUTING_KEYS and not is_a_search and " " not in value:
            yield [each for each in re.split("[/:]", value) if each]


def _is(kind: str, name: str) -> bool:
    """Whether the name, singular or plural, is in the list `kind` of data/shapes.toml."""
    name = name.lower()
    return not _DATA[kind].isdisjoint((name, name.removesuffix("s"), name.removesuffix("ies") + "y"))


def _is_verb(word: str) -> bool:
    return word in _VERBS or word.removeprefix("un") in _VERBS


def _reads(word: str) -> bool:
    is_plural = word.endswith("s") and not word.endswith(("ss", "us"))
    return word in _DATA["reading_words"] or (is_plural and not _is_verb(word))


def _is_a_command(name: str) -> bool:
    """True for `pay`, `mark-paid` or `doRestart`. Longer names are taken for titles."""
    words = words_of(name)
    is_short = len(words) <= 3 or (len(words) == 4 and "-" not in name and name[0].islower())
    is_camel_case = name.isalpha() and name[:1].islower()
    has_a_verb = any(map(_is_verb, words if is_camel_case else words[:1]))
    return is_short and has_a_verb and " " not in name and not ID.fullmatch(name)


def _is_known_to_read(name: str, may_be_a_title: bool) -> bool:
    """Whether the segment that follows an id is known to be read-only."""
    words = words_of(name)
    if not words or ID.fullmatch(name) or "." in name:
        return True
    if len(words) == 1:
        return _reads(words[0]) or len(name) <= 2  # as in /4/en
    if len(words) == 3 and words[1] in _PREPOSITIONS and not may_be_a_title:
        return False
    is_a_slug = "-" in name or " " in name or name[0].isupper()
    is_a_title = is_a_slug and (may_be_a_title or len(words) > 2 or words[-1].endswith("ing"))
    return is_a_title or (_reads(words[-1]) and not _is_verb(words[-1]))


def _in_path(segments: list[str]) -> Iterator[Doubt]:
    is_manual = any(each.lower() in _DATA["manuals"] for each in segments[:-1]) and not any(map(ID.fullmatch, segments))
    for place, name in enumerate(segments):
        before, after = segments[:place], segments[place + 1 :]
        owner, previous = ["", "", *before][-2:]
        is_named_record = _is("records", owner) and not _is("records", previous) and not is_manual
        if _passes_a_token(name, after):
            clause = "“{}” is followed by what looks like a token"
        elif name in _DATA["switching_keys"] and len(after) == 1 and after[0].isalpha() and not before:
            clause = _SAYS
        elif _is_dated(before):
            clause = _SAYS if name.lower() in _VERBS else ""
        elif ID.fullmatch(previous) or is_named_record:
            clause = _after_an_id(name, after, may_be_a_title=not owner or _is("articles", owner))
        elif _is("records", previous) and _is_given_an_id(name, after):
            clause = "“{}” is given an id, and is not known only to read"
        else:
            is_about_it = is_manual or _is_a_title_there(name, previous) or _is_dated([name, *after[:1]])
            clause = _SAYS if not is_about_it and _is_a_bare_command(name, previous, after) else ""
        if clause:
            yield name, clause.format(name[:60])


def _passes_a_token(name: str, after: list[str]) -> bool:
    words = words_of(name)
    takes_one = 0 < len(words) <= 2 and any(_is_verb(word) or _is("taking_tokens", word) for word in words)
    return takes_one and any(_RANDOM.fullmatch(each) and len(each) >= 10 and "." not in each for each in after[:2])


def _is_a_title_there(name: str, collection: str) -> bool:
    """Whether the name is a topic or title, as in /tags/security and /t/delete-a-user/991."""
    return _is("labels", collection) or (_is("articles", collection) and "-" in name)


def _after_an_id(name: str, after: list[str], may_be_a_title: bool) -> str:
    words = words_of(name)
    is_a_title = may_be_a_title and len(words) > 2 and "-" in name and words[1] not in _PREPOSITIONS
    sets_a_value = name in _DATA["filtering_keys"] and len(after) == 1 and not _reads(after[0])  # /4/status/paid
    if (_is_a_command(name) and not is_a_title) or sets_a_value:
        return _SAYS
    leads_on = len(after) > 1 or any(map(_reads, after))
    is_known = leads_on or _is_known_to_read(name, may_be_a_title)
    return "" if is_known else "“{}” follows an id or a name, and is not known only to read"


def _is_a_bare_command(name: str, previous: str, after: list[str]) -> bool:
    """Whether a name that follows no id is a command: `clear-cache` and `sendAll` are, `start-here` is not."""
    takes_an_id = any(map(ID.fullmatch, after[:2]))
    is_a_slug = "-" in name and not _NOUNS.issuperset(words_of(name)[1:])
    return _is_a_command(name) and (takes_an_id or not after) and (not is_a_slug or _is("records", previous))


def _is_given_an_id(name: str, after: list[str]) -> bool:
    """True for an unknown word before an id, as in /orders/ship/4, but not for /orders/view/4."""
    is_known = _reads(name.lower()) or _is("records", name) or _is("articles", name)
    return name.isalpha() and not is_known and len(after) == 1 and after[0].isdigit()


def _is_dated(before: list[str]) -> bool:
    """Whether the numbers at the end are a date, as in /blog/2021/05, and no record's id."""
    place = next((n for n in range(max(len(before) - 3, 0), len(before)) if _YEAR.fullmatch(before[n])), None)
    if place is None or not all(each.isdigit() for each in before[place:]):
        return False
    return place == 0 or place < len(before) - 1 or _is("articles", before[place - 1])


def _settings(segments: list[str]) -> Iterator[Doubt]:
    is_manual = False
    for segment in segments:
        namespace, _, name = segment.rpartition(":")  # Special:Preferences is a settings page even under /wiki/
        words = words_of(name)
        is_compound = len(words) <= 2 and _SETTINGS_WORD.search(name) is not None
        if (is_compound or re.sub("[-_]", "", name.lower()) in _DATA["settings"]) and (namespace or not is_manual):
            yield name, "it leads to settings, and opening those may make a token"
        is_manual |= name.lower() in _DATA["manuals"] or _is("labels", name)


def _in_query(query: list[tuple[str, str]], segments: list[str]) -> Iterator[Doubt]:
    named = [(key, "".join(words_of(key.partition("[")[0])), value) for key, value in query]
    names = {name for _, name, _ in named}
    values = [value for _, name, value in named if name in ("action", "do")]
    if any("download" in each.lower() for each in (*segments[-2:], *names, *values)):
        return
    is_one_thing = "id" in names or any(ID.fullmatch(each) for each in segments[-1:])
    is_a_search = not names.isdisjoint(_DATA["searching_keys"]) or "search" in "/".join(segments).lower()
    for key, name, value in named:
        is_an_id = words_of(key)[-1:] in (("id",), ("ids",)) and not _SECRET_KEY.search(name)
        if name in _DATA["reading_keys"] or name in _DATA["searching_keys"] or is_an_id:
            continue
        if _RANDOM.fullmatch(value) or (_SECRET_KEY.search(name) and value):
            yield key, f"its {key[:40]} looks like a token"
        elif name in _DATA["switching_keys"] or (_is_a_command(key) and not (is_a_search and _is_a_facet(value))):
            yield key, f"its query says “{key[:40]}”"
        elif not (is_a_search or _only_selects(key, name, value, is_one_thing)):
            yield key, f"“{key[:40]}” in its query is not known only to read"


def _is_a_facet(value: str) -> bool:
    return value.isalpha() and not _YES_OR_NO.fullmatch(value)


def _only_selects(key: str, name: str, value: str, is_one_thing: bool) -> bool:
    if name in _DATA["filtering_keys"] or not _DATA["reading_keys"].isdisjoint(words_of(key)[:1]):
        return not is_one_thing
    is_a_noun = len(name) <= 2 or any(_is(kind, name) for kind in ("records", "articles", "reading_words"))
    return value.isdigit() and (is_a_noun or not _YES_OR_NO.fullmatch(value))
