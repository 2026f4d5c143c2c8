"""When a page needs a browser, which of its requests are sent, and when what the browser shows can be trusted."""

import re
from dataclasses import dataclass, field

from linkcheck.core import urls
from linkcheck.core.urls import actions

_SCRIPT = re.compile(rb"<script[\s>]", re.I)
_LEAVES = re.compile(rb"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\s*\(")
_STUB = 3000  # bytes; a longer page that sets its location mostly does so on a click
_CODE_AND_DATA = ("script", "xhr", "fetch")
_ANSWERS = (404, 410, 400, 422)  # by which an API says that a thing is not there


def has_scripts(body: bytes) -> bool:
    return _SCRIPT.search(body) is not None


def is_a_stub(body: bytes) -> bool:
    """A page whose script sends the visitor on."""
    return len(body) < _STUB and _LEAVES.search(body) is not None


def refusal(method: str, url: str, kind: str, is_signed_in: bool, follows_actions: bool) -> str:
    """Why a page's request is not sent, if it is not. `kind` is Chromium's name for what it is for."""
    if not urls.is_web(url) or kind not in (*_CODE_AND_DATA, "document"):
        return "it is not needed"
    # Apps read data by POST too, but with credentials that can't be told from a change.
    if method not in ("GET", "HEAD") and (method != "POST" or is_signed_in or kind == "document"):
        return f"a {method} might change something"
    if not follows_actions and kind != "script" and actions.evidence(url, is_signed_in=False):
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
