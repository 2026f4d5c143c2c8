"""The URLs in one line of a list or one cell of a table, where people also put titles and further URLs."""

import re
from collections.abc import Sequence

from linkcheck.core import urls
from linkcheck.core.documents import autolinks
from linkcheck.core.text import excerpt
from linkcheck.inputs.limits import InputError

_MAY_HOLD_MORE = re.compile(r"[\s;|\]]")
# Not a bare comma, which is common within URLs, and also before one that is nested in another.
_BEFORE_A_URL = re.compile(r"(?<=[\s;|])(?=https?://|www\.)", re.I)
_BAR = re.compile(r"\s\|\s")
_BETWEEN_HOSTS = re.compile(r"[,;|]\s*|\s+")
_SEPARATORS = " \t\u00a0,;|"
_ENDS_AS_A_FILE = re.compile(r"\.[A-Za-z]\w{1,4}$")
_IS_COMPLETE = re.compile(r"(?:\w+://)?[^/]*$|.*(?:[/;]|\.(?:html?|php|aspx?|pdf))$")
_OPENS_A_REMARK = re.compile(r"\s*[-–—(\[#\"“]|\s\s")
_FEW_STRAYS = 4


def urls_in(text: str) -> list[str]:
    """Text in which no URL is found comes back as it is, to be reported as invalid."""
    if not _MAY_HOLD_MORE.search(text):
        return [text]
    found = [url for line in text.splitlines() for url in _in_line(urls.unwrap(line))]
    return list(dict.fromkeys(found)) or [text]


def _in_line(line: str) -> list[str]:
    if "/" not in line and all(map(urls.looks_like_url, hosts := [*filter(None, _BETWEEN_HOSTS.split(line))])):
        return hosts
    if not urls.looks_like_url(line.partition(" ")[0]):
        return [line[place.start : place.end] for place in autolinks.find(line)]
    first, *title = _BAR.split(line)
    if not all(urls.is_web(part) and " " not in part for part in title):
        line = first  # a page's title may itself look like a host name
    parts: list[list[str]] = []
    for part in _BEFORE_A_URL.split(line):
        is_a_parameter = parts and "=http" in parts[-1][0] and not parts[-1][-1][-1].isspace()
        parts += [] if is_a_parameter else [[]]
        parts[-1].append(part)
    return [_without_remark("".join(part).rstrip(_SEPARATORS)) for part in parts]


def _without_remark(text: str) -> str:
    """A space may also be part of a URL, as in the name of a file."""
    text = text.partition("\t")[0]
    url, space, rest = text.partition(" ")
    is_a_remark = _IS_COMPLETE.match(url) or (_OPENS_A_REMARK.match(space + rest) and not _ENDS_AS_A_FILE.search(rest))
    return url.rstrip(_SEPARATORS) if space and is_a_remark else text


def require_a_list(sample: Sequence[str]) -> None:
    """Refuses what is only taken for a list since its format is unknown. Each line would be a false finding."""
    strays = [entry for entry in sample if _is_a_stray(entry)]
    if len(strays) > max(_FEW_STRAYS, len(sample) / 3) and any(map(urls.looks_like_url, sample)):
        raise InputError(
            f"its format is not known: {len(strays):,} of its first {len(sample):,} entries are not just a URL, "
            f"such as {excerpt(urls.without_password(strays[0]), 60)!r}. To check each as it stands, name the --column"
        )


def _is_a_stray(entry: str) -> bool:
    """A mistyped URL is none."""
    if " " in entry:
        return not (urls.looks_like_url(entry) and _ENDS_AS_A_FILE.search(entry))
    return not re.search(r"\w[./:]+\w|^/", entry)
