"""Finding bare URLs in prose, using GitHub's rules for where they end."""

import re
from collections.abc import Iterator

from linkcheck.core import urls
from linkcheck.core.documents.scans import Place

_BARE = re.compile(
    r"""(?:(?<![A-Za-z0-9])[Hh][Tt][Tt][Pp][Ss]?://|(?<![^\s*_~(])www\.(?=[\w-]+\.\w))[^\W_][^\s<>"`|，。；：！？（）、“”「」]*"""
)
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_ENTITY_AT_END = re.compile(r"&[A-Za-z0-9]+;$")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")


def find(prose: str) -> Iterator[Place]:
    if "://" not in prose and "www." not in prose:
        return
    for match in _BARE.finditer(prose):
        written = _trimmed(match[0][: urls.MAX_URL_LENGTH].partition("](")[0])
        target = _ESCAPED.sub(r"\1", written).replace("&amp;", "&")
        target = "http://" + target if target.startswith("www.") else target
        try:
            urls.resolve("about:blank", target)
        except urls.InvalidUrlError:
            continue  # such as http://host:port, which nobody meant as a link
        yield Place(target, match.start(), match.start() + len(written))


def _trimmed(url: str) -> str:
    unmatched = {closer: url.count(closer) - url.count(opener) for closer, opener in _CLOSERS.items()}
    end = len(url)
    while True:
        last = url[end - 1]
        if last == ";" and (entity := _ENTITY_AT_END.search(url, max(0, end - 40), end)):
            end = entity.start()
        elif last in "?!.,:;*_~'\\" or unmatched.get(last, 0) > 0:
            unmatched[last] = unmatched.get(last, 0) - 1
            end -= 1
        else:
            return url[:end]
