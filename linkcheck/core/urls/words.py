"""Reading the names in an address as words."""

import re
from functools import lru_cache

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
