"""Grouping a crawl's findings that have one cause, and so one mend."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from linkcheck.core import urls
from linkcheck.core.crawling import views
from linkcheck.core.model.results import Result
from linkcheck.core.text import excerpt
from linkcheck.core.urls.words import FILE

_A_FLOOD = 25
_OF_A_WHOLE_HOST = (
    *("no_such_domain", "parked", "certificate_", "connection_refused", "dns_error", "tls_error", "host_down"),
    *("bot_wall", "consent_wall", "rate_limited", "login_required", "incomplete_chain", "legacy_tls"),
)


def of(findings: Iterable[Result]) -> dict[str, str]:
    """The name of each URL's group. Findings with the same name and reason belong together; a lone one has none."""
    left = [each for each in findings if _is_groupable(each)]
    grouped = _by(_causes, left, fewest=2)
    return grouped | _by(_lists, [each for each in left if each.url not in grouped], fewest=_A_FLOOD)


def _by(names: Callable[[Result], Iterable[str]], findings: list[Result], fewest: int) -> dict[str, str]:
    """Each finding joins the largest of the groups that it could."""
    possible = {each.url: [(each.reason, name) for name in names(each)] for each in findings}
    sizes = Counter(key for keys in possible.values() for key in keys)
    chosen = {url: max(keys, key=sizes.__getitem__) for url, keys in possible.items() if keys}
    sizes = Counter(chosen.values())
    return {url: key[1] for url, key in chosen.items() if sizes[key] >= fewest}


def last_name(url: str) -> str:
    """What a relative link keeps when its page is shown at another address."""
    target, mark, fragment = url.partition("#")
    name = re.sub(r"/index\.\w+$|/$", "", target).rpartition("/")[2]
    file = name.partition("?")[0]
    return mark + fragment or (file if FILE.search(file) else name)


def _is_groupable(result: Result) -> bool:
    return result.reason != "invalid_url" and urls.is_web(result.url) and bool(result.referrers)


def _causes(result: Result) -> Iterator[str]:
    url, place = urls.without_userinfo(result.url), result.referrers[0]
    host = urls.Location(url).authority
    if result.reason.startswith(_OF_A_WHOLE_HOST):
        yield f"Links to {urls.Location(result.final_url or url).authority}"
        return
    text = urls.without_password(place.text)
    links = f"“{excerpt(text)}” links" if text else "Links"
    yield f"{links} to {host}/…/{excerpt(last_name(url), 200)}"
    if text and "#" not in url and urls.is_web(place.url) and views.Subject(place.url).is_in(url):
        yield f"{links} to {views.pattern(url)}"


def _lists(result: Result) -> Iterator[str]:
    """So many like queries on one page, or on the pages of one list, were put there by a program."""
    if "?" in result.url and urls.is_web(page := result.referrers[0].url):
        yield f"Links to {views.pattern(result.url)} on {views.pattern(page) if '?' in page else excerpt(page, 200)}"
