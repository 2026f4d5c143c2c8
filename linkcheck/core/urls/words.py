"""Splitting a URL into segments and words."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from linkcheck.core.urls.parsing import Location

# An id is a number, a code such as INV-1042, or a hash. A slug that merely contains a number is not an id.
ID = re.compile(r"[0-9]+|[A-Z]{1,5}-?[0-9][0-9-]*|(?=.*[0-9])(?:[0-9a-fA-F-]{8,}|\w{16,}|(?=.*[A-Z])[\w-]{16,})")
FILE = re.compile(r"\.(?:css|js|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|pdf|zip|gz|mp[34]|docx?|xlsx?|pptx?)$", re.I)
_SCRIPTS = "php[0-9]?|aspx?|ashx|cgi|pl|jsp|do|action|cfm|jsf|jspa"
SCRIPT_ENDING = re.compile(rf"\.(?:{_SCRIPTS})$", re.I)
PAGE_ENDING = re.compile(rf"\.(?:{_SCRIPTS}|x?html?|json|xml)$", re.I)
_WORD, _CAMEL_CASE = re.compile(r"[^\W\d_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """The words in lower case: `markAsRead` gives "mark", "as" and "read"."""
    return tuple(_WORD.findall(_CAMEL_CASE.sub(" ", text[:200]).lower()))


def link_names(url: str, text: str) -> list[str]:
    """A link's text and each part of its URL, reduced to lower-case letters: "Log in" gives "login"."""
    return ["".join(words_of(name)) for name in (text.lower(), *re.split("[/:=&?.]", unquote(url)))]


def path_segments(location: Location) -> list[str]:
    """The decoded segments, without parameters such as `;jsessionid=1`."""
    return [segment.partition(";")[0] for segment in unquote(location.path).split("/") if segment]


def query_pairs(location: Location) -> list[tuple[str, str]]:
    return parse_qsl(location.query.replace(";", "&"), keep_blank_values=True) if location.query else []
