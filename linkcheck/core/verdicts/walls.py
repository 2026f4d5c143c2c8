"""Recognising a bot wall or a consent page. It is reported, never solved."""

import re
from dataclasses import dataclass, field
from functools import cache

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from linkcheck.core import data_files
from linkcheck.core.model.reply import PAGE_TYPES, Reply
from linkcheck.core.text import excerpt
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import absence, phrases
from linkcheck.core.verdicts.content import Content

MOST_TEXT = 1500  # characters; a page with more text is not a wall
_BODY_WINDOW = 16_384  # bytes searched at each end of the body, since inline styles may come first
_LARGEST_WALL = 600_000
_TINY = 12_000
_TERSE = 600
_CONSENT_URL = re.compile(
    r"(?:^|[/._-])(?:consent|cookie-?(?:wall|gate|consent)|privacy-?(?:wall|gate)|zustimmung)", re.I
)


@dataclass(frozen=True)
class _Mark:
    kind: str
    vendor: str
    status: int = 0
    header: str = ""
    value: str = ""
    body: list[str] = field(default_factory=list)


class Marks:
    """The bot-protection signatures ("marks") in a reply, as kind to vendor. data/walls.toml describes the kinds."""

    def __init__(self, reply: Reply) -> None:
        headers, body = reply.headers, reply.body
        in_head, in_body, finder = _marks()
        self.in_head = {
            mark.kind: mark.vendor
            for mark in reversed(in_head)
            if reply.status == mark.status or (mark.header in headers and mark.value in headers[mark.header].lower())
        }
        self.in_body: dict[str, str] = {}
        if len(body) <= _LARGEST_WALL and reply.media_type in PAGE_TYPES:
            ends = body if len(body) <= 2 * _BODY_WINDOW else body[:_BODY_WINDOW] + body[-_BODY_WINDOW:]
            for index, _, _ in finder.find_matches_as_indexes(ends):
                self.in_body.setdefault(in_body[index].kind, in_body[index].vendor)
        if len(body) > _TINY:
            self.in_body.pop("lone_scripts", None)

    @property
    def vendor(self) -> str | None:
        """The bot-protection vendor to name for a refusal, if known."""
        return self.in_head.get("vendors") or self.in_body.get("refusals") or self.in_body.get("vendors")

    @property
    def need_a_look(self) -> bool:
        return any(kind != "vendors" for kind in self.in_body)

    def challenger(self, status: int, content: Content) -> str | None:
        """The vendor whose challenge page this is ("" if unnamed), or None if it is not a challenge."""
        found = self.in_body
        if "wordy_challenges" in found or content.length >= MOST_TEXT:
            return found.get("wordy_challenges")
        # An ordinary sign-in form may include a captcha.
        if "challenges" in found and not content.has_password_field:
            return found["challenges"]
        if "lone_scripts" in found and not (content.title or content.link_texts) and content.length < 200:
            return found["lone_scripts"]
        if status in (403, 429):
            return None
        return found.get("refusals") or (found.get("robot_errors") if status >= 500 else None)


def by_wording(target: str, content: Content, refusals_too: bool) -> str:
    """The evidence that the page's text is that of a bot wall, or ""."""
    if content.length >= MOST_TEXT or content.is_published:
        return ""
    kinds = ("challenge", "refusal") if refusals_too else ("challenge",)
    names = [*phrases.title_parts(content.title), *content.headings]
    # If the URL itself has such words, as a manual's page about "Forbidden" does, the text is expected.
    asked = phrases.fold(phrases.words_of_path(Location(target).path))
    if any(_wording(kind).found_in(asked) for kind in ("challenge_titles", "refusal_titles", "cues")):
        return ""
    # A sign-in form or a longer form is a real page, even if it mentions a captcha.
    lines = [] if content.has_password_field or content.fields > 2 else content.lines[:12]
    for kind in kinds:
        name = next((each for each in names if _wording(f"{kind}_titles").is_whole(each)), "")
        statements = _wording(f"{kind}s")
        said = [each for each in (*names, *lines) if statements.found_in(phrases.unquoted(each))]
        if content.length < _TERSE and not content.has_password_field and not content.is_dated:
            if name and (said or len(content.link_texts) < 10):
                return f"The page says “{excerpt(name)}”"
            if said:
                return f"The page says “{excerpt(said[0])}”"
        elif name and set(said) - {name}:
            return f"The page says “{excerpt(name)}”"
    return _by_cues(content, lines) if refusals_too else ""


def _by_cues(content: Content, lines: list[str]) -> str:
    """Catches unlisted wordings: two different cue words, such as "robot" and "blocked", on a short page."""
    if not lines or content.length >= _TERSE or len(content.link_texts) >= 10 or absence.has_own_address(content):
        return ""
    text = " ".join([content.title, *lines])
    cues = [cue.strip() for cue in _wording("cues").found_in(phrases.unquoted(text))]
    is_an_article = any(len(heading) > 30 and heading in content.title for heading in content.headings)
    if len(cues) < 2 or is_an_article or content.is_dated or phrases.mentions_absence(text):
        return ""
    return f"The page speaks of “{cues[0]}” and “{cues[1]}”"


def is_hinted_at(content: Content, opening: str) -> bool:
    names = [*phrases.title_parts(content.title), *content.headings]
    folded = phrases.fold(opening)
    return any(
        _wording(f"{kind}s").found_in(folded)
        or (_wording(f"{kind}_titles").found_in(folded) and any(map(_wording(f"{kind}_titles").is_whole, names)))
        for kind in ("challenge", "refusal")
    )


def asks_for_consent(target: str, final_url: str, content: Content) -> bool:
    """Whether the link redirected to a consent page. A cookie banner on the target itself does not count."""
    asked, landed = Location(target), Location(final_url)
    if not _CONSENT_URL.search(landed.host + landed.path) or _CONSENT_URL.search(asked.host + asked.path):
        return False
    # A consent page carries a return URL. An article about consent that has merely moved does not.
    has_return_url = re.search(r"=(?:https?(?::|%3A)|/|%2F)", landed.query, re.I) is not None
    if has_return_url or landed.host.startswith("consent."):
        return True
    text = phrases.fold(f"{content.title} {content.text}")
    return content.length < MOST_TEXT and not content.is_published and bool(_wording("consent").found_in(text))


@cache
def _marks() -> tuple[list[_Mark], list[_Mark], BytesAhoCorasick]:
    """The marks for status and headers, the marks for the body (one per search text), and a matcher for the texts."""
    data = data_files.load("walls")
    marks = [_Mark(kind, **mark) for kind in data if kind != "wordings" for mark in data[kind]]
    finder = BytesAhoCorasick(
        [text.encode() for mark in marks for text in mark.body],
        matchkind=MatchKind.LeftmostLongest,
        implementation=Implementation.DFA,
    )
    return [mark for mark in marks if not mark.body], [mark for mark in marks for _ in mark.body], finder


@cache
def _wording(kind: str) -> phrases.PhraseList:
    return phrases.PhraseList(data_files.load("walls")["wordings"][kind])
