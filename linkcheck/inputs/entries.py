"""The URLs in one line of a list or one cell of a table, where people also put titles and further URLs.

A space may be part of a URL, as in `/Annual Report (2).pdf`. So words after a URL are dropped only on clear evidence.
"""

import re
from collections.abc import Sequence

from linkcheck.core import urls
from linkcheck.core.documents import autolinks
from linkcheck.core.text import excerpt
from linkcheck.inputs.limits import InputError

_MAY_HOLD_MORE = re.compile(r"[\s;|\]]")
_BULLET = re.compile(r"^(?:[-*•]|[0-9]+[.)])\s+")
_STARTS_AS_A_URL = re.compile(r"[a-z]+:/|www\.|/\S|[\w.:-]+\.[\w:-]+(?:/|[,;]\s)", re.I)  # a mistyped one too
# Not a bare comma, which is common within URLs, and also before one that is nested in another.
_BEFORE_A_URL = re.compile(r"(?<=[\s;|])(?=https?://)|(?<=\s)(?=www\.)|(?<=[,;] )(?=/\S|[\w-]++\.[\w.-]++/)", re.I)
_NESTS_URLS = re.compile(r"=http|;[^;]")  # as a parameter, or at the end of a click tracker's path
_BAR = re.compile(r"\s\|(?:\s|$)")
_SEPARATORS = " \u00a0,;|"
_IS_COMPLETE = re.compile(r"(?:\w+://)?[^/]*$|.*(?:[/;]|\.(?:html?|php|aspx?|pdf))$")
_GOES_ON = re.compile(r"[/=#%]|\.[A-Za-z]\w{1,4}$")  # what follows a space is still a path or a file's name
_FEW_STRAYS = 4


def urls_in(text: str) -> list[str]:
    """Text in which no URL is found comes back as it is, to be reported as invalid."""
    if not _MAY_HOLD_MORE.search(text):
        return [text]
    found = []
    *lines, last = text.splitlines()
    for line in (*(each.rstrip(_SEPARATORS) for each in lines), last):
        for place, part in enumerate(line.split("\t")):
            part = urls.unwrap(_BULLET.sub("", part.strip()))
            hosts = [host.strip() for host in re.split("[,;|]", part) if host.strip()]
            if _STARTS_AS_A_URL.match(part):
                found += _in_a_row(part)
            elif "://" in part:
                found += (part[each.start : each.end] for each in autolinks.find(part))
            elif not (place and found) and all(map(urls.looks_like_url, hosts)):  # after a tab, Node.js is a title
                found += hosts
    return list(dict.fromkeys(found)) or [text]


def _in_a_row(text: str) -> list[str]:
    first, *title = _BAR.split(text)
    if not all(urls.is_web(part) and " " not in part for part in title):
        text = first  # a page's title may itself look like a host name
    parts: list[list[str]] = []
    for part in _BEFORE_A_URL.split(text):
        is_a_parameter = parts and _NESTS_URLS.search(parts[-1][0]) and not parts[-1][-1][-1].isspace()
        parts += [] if is_a_parameter else [[]]
        parts[-1].append(part)
    *others, last = map("".join, parts)  # the last may end in a sign of its own, as the /; of a radio stream does
    return [*map(_without_remark, [*(each.rstrip(_SEPARATORS) for each in others), last])]


def _without_remark(text: str) -> str:
    url, _, rest = text.partition(" ")
    is_a_remark = rest and (_IS_COMPLETE.match(url) or (rest.startswith(" ") and not _GOES_ON.search(rest)))
    is_in_a_password = url.count("/") == 2 and "@" in rest
    return url.rstrip(_SEPARATORS) if is_a_remark and not is_in_a_password else text


def require_a_list(sample: Sequence[str]) -> None:
    """Refuses what is only taken for a list since its format is unknown. Each line would be a false finding."""
    strays = [entry for entry in sample if _is_a_stray(entry)]
    if len(strays) > max(_FEW_STRAYS, len(sample) / 3):
        raise InputError(
            f"its format is not known: {len(strays):,} of its first {len(sample):,} entries are not just a URL, "
            f"such as {excerpt(urls.without_password(strays[0]), 60)!r}. To check each as it stands, name the --column"
        )


def _is_a_stray(entry: str) -> bool:
    """A mistyped URL is none."""
    url, _, rest = entry.partition(" ")
    if rest:
        return not (_STARTS_AS_A_URL.match(url) and ("?" in url or _GOES_ON.search(rest)))
    return not re.search(r"\w[./:]+\w|^/", entry)
