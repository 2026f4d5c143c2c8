"""Asking the Wayback Machine for a copy of a broken link."""

import json
import re
import time
from typing import NamedTuple
from urllib.parse import unquote, urlencode

from linkcheck.core import urls
from linkcheck.core.crawling import shapes
from linkcheck.core.model.reply import REDIRECT_STATUSES, Reply, Trouble
from linkcheck.core.urls import Location, addresses, schemes, words

PACE_NAME = "wayback-api"  # rate-limited separately from a job's own links to the archive
RATE = 19 / 60  # no limit is published for this API; the archive's search allows 30 a minute
UNCHECKED = "archive_unchecked"  # the warning on a link that was not looked up

# The archive may hold such a link's dead page with status 200. A domain is often parked before it vanishes.
_DEAD_WITH_200 = frozenset({"soft_404", "parked", "taken_over", "no_such_domain"})
WORTH_ASKING = _DEAD_WITH_200 | {"not_found", "gone"}

_DAY = 86_400
_BEFORE_ALL_COPIES = 820_454_400  # 1996-01-01
_STEP_BACK = 180 * _DAY
_TOO_SHORT_TO_CHANGE_HANDS = 30 * _DAY  # for a domain to lapse, be parked, and get a new site

_PARAMETER = re.compile(r"[?&;]([^?&;=/]+)=(?=[^&;])")
_SECRET_NAME = re.compile(
    r"(?:token|secret|passw(?:or)?d|signature|credentials?|sess(?:ion)? ?id|(?:api|access|auth)key"
    r"|\b(?:key|sig|auth|authorization|pass|pwd|jwt|otp|nonce|session|sid|ticket|code|hmac))$"
)


class Copy(NamedTuple):
    url: str
    taken: str  # as YYYYMMDDhhmmss
    is_success: bool

    def shows_the_page(self, deadline: int) -> bool:
        return self.is_success and (not deadline or self.taken <= _timestamp(deadline))


class UnreadableAnswerError(ValueError):
    """The reply says neither that there is a copy nor that there is none."""


def why_withheld(api: str, url: str, is_on_intranet: bool, is_signed_in: bool) -> str:
    """Why the archive must not learn of this URL, or "". An archive that is on an intranet may learn of intranets."""
    location = Location(url)
    if is_signed_in:
        return "links that are checked with a login are kept from it"
    names = (" ".join(words.words_of(name)) for name in _PARAMETER.findall(unquote(url)))
    if any(map(_SECRET_NAME.search, names)) or shapes.has_token_in_path(location):
        return "URLs that seem to hold a secret are kept from it"
    if (is_on_intranet or _is_private(location.host)) and not _is_private(Location(api).host):
        return "links to private hosts are kept from it"
    return ""


def _is_private(host: str) -> bool:
    try:
        return not addresses.is_public(host.strip("[]"))
    except ValueError:
        return not urls.has_public_ending(host) or urls.is_under_domain(host, "home.arpa")


def question(api: str, url: str, reason: str = "", near: int = 0) -> str:
    """The API URL for the copy closest to a Unix time. With none: the newest, or the oldest if that may be dead too."""
    # The API often finds nothing for a URL that begins with https://, and its index ignores the scheme.
    query = {"url": urls.split_fragment(urls.without_userinfo(url))[0].removeprefix("https://")}
    if near or reason in _DEAD_WITH_200:
        query["timestamp"] = _timestamp(near or _BEFORE_ALL_COPIES)
    return f"{api}{'&' if '?' in api else '?'}{urlencode(query)}"


def questions(api: str, url: str, reason: str, last_worked: int) -> list[str]:
    """What to ask in turn, for as long as the answer is a copy that may not show the page."""
    times = (last_worked, last_worked - _STEP_BACK) if last_worked else (0,)
    return list(dict.fromkeys(question(api, url, reason, near) for near in (*times, _BEFORE_ALL_COPIES)))


def deadline(reason: str, last_worked: int) -> int:
    """The time after which a copy may show a parking page or the like. 0 if it is not known."""
    return last_worked and last_worked + (0 if reason in _DEAD_WITH_200 else _TOO_SHORT_TO_CHANGE_HANDS)


def closest_copy(answer: bytes) -> Copy | None:
    """None if the archive says that it has none."""
    try:
        closest = json.loads(answer)["archived_snapshots"].get("closest")
        if not closest or closest.get("available") is False:
            return None
        url = urls.resolve("about:blank", closest["url"])
        taken = str(closest.get("timestamp", "")).ljust(14, "9")  # a vague time counts as late
        is_success = str(closest["status"]).startswith("2")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise UnreadableAnswerError from None
    if not urls.is_web(url):
        raise UnreadableAnswerError
    # The API gives its copies as http://, though they are served by HTTPS.
    can_upgrade = url.startswith("http:") and urls.is_under_domain(Location(url).authority, "archive.org")
    return Copy(schemes.as_https(url) if can_upgrade else url, taken, is_success)


def diagnose(reply: Reply) -> tuple[Trouble | None, str]:
    """The API says "no copy" with status 200. So any error or unreadable reply is an outage, and is handled as one."""
    is_redirect = reply.status in REDIRECT_STATUSES and "location" in reply.headers
    if not reply.status or is_redirect:
        return reply.trouble, reply.evidence
    if reply.trouble:
        asks_to_wait = reply.trouble is Trouble.TOO_MANY_REQUESTS or "retry-after" in reply.headers
        return Trouble.TOO_MANY_REQUESTS if asks_to_wait else Trouble.UNAVAILABLE, reply.evidence
    try:
        closest_copy(reply.body)
    except UnreadableAnswerError:
        return Trouble.UNAVAILABLE, f"Its answer can't be read (status {reply.status})"
    return None, reply.evidence


def _timestamp(seconds: int) -> str:
    return time.strftime("%Y%m%d%H%M%S", time.gmtime(seconds))
