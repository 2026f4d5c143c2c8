"""Checking the syntax of mailto: and tel: links."""

import re
from urllib.parse import unquote

_ADDRESS = re.compile(r'(?:[^<>]*<)?(?:"[^"]*"|[^\s@<>:/]+)@(?:[^\s@<>.:/]+(?:\.[^\s@<>.:/]+)*|\[[^\]]+\])>?')


def fault(url: str) -> str | None:
    scheme, _, rest = url.partition(":")
    recipients, _, query = rest.partition("#")[0].partition("?")
    if scheme == "tel" and not re.search(r"[0-9]", unquote(rest)):
        return "It has no telephone number."
    if scheme == "mailto":
        addresses = [each.strip() for each in re.split("[,;]", unquote(recipients)) if each.strip()]
        if not addresses and not query:
            return "It has no mail address."
        if not all(_ADDRESS.fullmatch(each[:1000]) for each in addresses):
            return "It is no mail address of the form name@domain."
    return None
