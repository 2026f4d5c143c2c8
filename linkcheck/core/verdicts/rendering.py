"""When a page needs a browser, which of its requests are sent, and when what the browser shows can be trusted."""

import json
import re
from dataclasses import dataclass, field

from linkcheck.core import urls
from linkcheck.core.crawling import actions, shapes

_SCRIPT = re.compile(rb"<script[\s>]", re.I)
_LEAVES = re.compile(rb"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\s*\(")
_STUB = 3000  # bytes; a longer page that sets its location mostly does so on a click
_TIME_OR_RANDOM = re.compile(r"(?<![0-9.])(?:([0-9]{10})(?:[0-9]{3})?|0\.[0-9]{10,})(?![0-9])")
_JUST_NOW = 300  # seconds
_RELATIVE_IMPORT = re.compile(rb"""\b(?:from|import)\s*["']\.{0,2}/""")
_METHOD_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
_CODE_AND_DATA = ("script", "xhr", "fetch")
_ANSWERS = (404, 410, 400, 422)  # by which an API says that a thing is not there


def has_scripts(body: bytes) -> bool:
    return _SCRIPT.search(body) is not None


def is_a_stub(body: bytes) -> bool:
    """A page whose script sends the visitor on."""
    return len(body) < _STUB and _LEAVES.search(body) is not None


def without_cache_buster(url: str, now: float) -> str:
    """A page that polls adds the time or a random number to its URL, and still asks for the same."""

    def kept(number: re.Match[str]) -> str:
        return "" if not number[1] or abs(int(number[1]) - now) < _JUST_NOW else number[0]

    return _TIME_OR_RANDOM.sub(kept, url)


def stand_in_for_module(body: bytes, final_url: str) -> bytes | None:
    """For a module that has moved: its relative imports must start from where it is, so it is imported from there."""
    if not _RELATIVE_IMPORT.search(body):
        return None
    there = json.dumps(final_url)
    return f"export * from {there}; import * as all from {there}; export default all.default;".encode()


def meant_method(method: str, headers: dict[str, str]) -> str:
    """Frameworks send a DELETE as a POST with a header that says so."""
    named = (headers[name].upper() for name in _METHOD_OVERRIDES if name in headers)
    return next((each for each in named if each not in ("GET", "HEAD")), method)


def refusal(
    method: str, url: str, kind: str, is_signed_in: bool, sends_credentials: bool, follows_actions: bool
) -> str:
    """Why a page's request is not sent, if it is not. `kind` is Chromium's name for what it is for."""
    if not urls.is_web(url) or kind not in (*_CODE_AND_DATA, "document"):
        return "it is not needed"
    # Apps read data by POST too, but with credentials that can't be told from a change.
    if method not in ("GET", "HEAD") and (method != "POST" or is_signed_in or kind == "document"):
        return f"a {method} might change something"
    # Code is often kept in folders named for what it does, so only a strong sign stops a script.
    is_wary = sends_credentials and kind != "script"
    has_a_command = is_wary and any(shapes.commands(urls.Location(url)))
    if not follows_actions and (has_a_command or actions.evidence(url, is_signed_in=is_wary)):
        return "it might change something"
    return ""


@dataclass
class Losses:
    """The code and data that a page asked for and did not get. What it then shows may be its own error page."""

    page_url: str
    scripts_loaded: int = 0
    own: list[str] = field(default_factory=list)  # from the page's site
    foreign_scripts: list[str] = field(default_factory=list)
    foreign_data: list[str] = field(default_factory=list)

    def note(self, method: str, url: str, kind: str, status: int, why: str) -> None:
        if kind not in _CODE_AND_DATA or not urls.is_web(url) or method not in ("GET", "POST"):
            return
        if 200 <= status < 400 or (status in _ANSWERS and kind != "script"):
            self.scripts_loaded += kind == "script"
            return
        hosts = (urls.Location(each).host for each in (url, self.page_url))
        is_own = len(set(map(urls.registrable_domain, hosts))) == 1
        lost = self.own if is_own else self.foreign_scripts if kind == "script" else self.foreign_data
        lost.append(f"{urls.without_userinfo(url).partition('?')[0][:200]} ({why})")

    def doubt(self) -> str:
        """What speaks against calling the page dead. Trackers fail all the time, and prove nothing."""
        lost = [*self.own, *self.foreign_data, *([] if self.scripts_loaded else self.foreign_scripts)]
        return f"It did not get {lost[0]}" if lost else ""
