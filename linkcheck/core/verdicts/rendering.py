"""When a page needs a browser, which of its requests are sent, and when what the browser shows can be trusted."""

import json
import re
from dataclasses import dataclass, field

from linkcheck.core import urls
from linkcheck.core.crawling import actions, shapes

_SCRIPT = re.compile(rb"<script[\s>]", re.I)
_SCRIPT_REDIRECT = re.compile(rb"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\s*\(")
_STUB = 3000  # bytes; a longer page that sets its location mostly does so on a click
_TIME_OR_RANDOM = re.compile(r"(?<![0-9.])(?:([0-9]{10})(?:[0-9]{3})?|0\.[0-9]{10,})(?![0-9])")
_JUST_NOW = 300  # seconds
_RELATIVE_IMPORT = re.compile(rb"""\b(?:from|import)\s*["']\.{0,2}/""")
_DATA_FILE = re.compile(r"\.(?:md|markdown|json|ya?ml|txt|csv|xml)$", re.I)
_METHOD_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
_CODE_AND_DATA = ("script", "xhr", "fetch")
_NOT_FOUND_STATUSES = (404, 410, 400, 422)  # statuses that mean "no such thing" from an API, and not a failed request


def has_scripts(body: bytes) -> bool:
    return _SCRIPT.search(body) is not None


def is_a_stub(body: bytes) -> bool:
    """Whether this is a small page whose script redirects."""
    return len(body) < _STUB and _SCRIPT_REDIRECT.search(body) is not None


def without_cache_buster(url: str, now: float) -> str:
    """Removes the current time or a random number from a URL, so that repeated polls count as one request."""

    def kept(number: re.Match[str]) -> str:
        return "" if not number[1] or abs(int(number[1]) - now) < _JUST_NOW else number[0]

    return _TIME_OR_RANDOM.sub(kept, url)


def stand_in_for_module(body: bytes, final_url: str) -> bytes | None:
    """A stub that re-exports a redirected JavaScript module, so its relative imports resolve from its final URL."""
    if not _RELATIVE_IMPORT.search(body):
        return None
    there = json.dumps(final_url)
    return f"export * from {there}; import * as all from {there}; export default all.default;".encode()


def is_a_missing_file(url: str, body: bytes, page: bytes) -> bool:
    """Whether the app has asked for a data file and got its own page, which its server gives for any path it lacks."""
    return body == page and _DATA_FILE.search(urls.Location(url).path) is not None


def meant_method(method: str, headers: dict[str, str]) -> str:
    """The method after override headers, with which frameworks send a DELETE as a POST."""
    named = (headers[name].upper() for name in _METHOD_OVERRIDES if name in headers)
    return next((each for each in named if each not in ("GET", "HEAD")), method)


def refusal(
    method: str, url: str, kind: str, is_signed_in: bool, sends_credentials: bool, follows_actions: bool
) -> str:
    """Why a rendered page's request must not be sent, or "". `kind` is Chromium's resource type."""
    if not urls.is_web(url) or kind not in (*_CODE_AND_DATA, "document"):
        return "it is not needed"
    # Apps also read data by POST, but with credentials a POST might be a write, so it is refused.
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
    """The scripts and data that a rendered page failed to load. Without them it may show an error although it works."""

    page_url: str
    scripts_loaded: int = 0
    own: list[str] = field(default_factory=list)  # from the page's site
    foreign_scripts: list[str] = field(default_factory=list)
    foreign_data: list[str] = field(default_factory=list)

    def note(self, method: str, url: str, kind: str, status: int, why: str) -> None:
        if kind not in _CODE_AND_DATA or not urls.is_web(url) or method not in ("GET", "POST"):
            return
        if 200 <= status < 400 or (status in _NOT_FOUND_STATUSES and kind != "script"):
            self.scripts_loaded += kind == "script"
            return
        hosts = (urls.Location(each).host for each in (url, self.page_url))
        is_own = len(set(map(urls.registrable_domain, hosts))) == 1
        lost = self.own if is_own else self.foreign_scripts if kind == "script" else self.foreign_data
        lost.append(f"{urls.without_userinfo(url).partition('?')[0][:200]} ({why})")

    def doubt(self) -> str:
        """A failed request that may explain an error page, or "". Third-party scripts count only if none loaded."""
        lost = [*self.own, *self.foreign_data, *([] if self.scripts_loaded else self.foreign_scripts)]
        return f"It did not get {lost[0]}" if lost else ""
