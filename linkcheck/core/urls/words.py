"""Reading the names in an address as words."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from linkcheck.core.urls.parsing import Location

# A number, a code such as INV-1042, or a hash. A title with a number in it is none.
ID = re.compile(r"[0-9]+|[A-Z]{1,5}-?[0-9][0-9-]*|(?=.*[0-9])(?:[0-9a-fA-F-]{8,}|\w{16,}|(?=.*[A-Z])[\w-]{16,})")
FILE = re.compile(r"\.(?:css|js|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|pdf|zip|gz|mp[34]|docx?|xlsx?|pptx?)$", re.I)
_SCRIPTS = "php[0-9]?|aspx?|ashx|cgi|pl|jsp|do|action|cfm|jsf|jspa"
SCRIPT_ENDING = re.compile(rf"\.(?:{_SCRIPTS})$", re.I)
PAGE_ENDING = re.compile(rf"\.(?:{_SCRIPTS}|x?html?|json|xml)$", re.I)
_WORD, _HUMP = re.compile(r"[^\W\d_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case. `markAsRead` has three."""
    return tuple(_WORD.findall(_HUMP.sub(" ", text[:200]).lower()))


def link_names(url: str, text: str) -> list[str]:
    """A link's text and each part of its URL, reduced to lower-case letters: "Log in" gives "login"."""
    return ["".join(words_of(name)) for name in (text.lower(), *re.split("[/:=&?.]", unquote(url)))]


def path_segments(location: Location) -> list[str]:
    """The decoded segments, without parameters such as `;jsessionid=1`."""
    return [segment.partition(";")[0] for segment in unquote(location.path).split("/") if segment]


def query_pairs(location: Location) -> list[tuple[str, str]]:
    return parse_qsl(location.query.replace(";", "&"), keep_blank_values=True) if location.query else []
