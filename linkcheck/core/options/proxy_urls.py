"""Reading one line of a proxy list, in any of the forms that vendors export."""

import re
from urllib.parse import quote, unquote

_SCHEMES = {"http": "http", "https": "https", "socks5": "socks5h", "socks5h": "socks5h"}
_ENDPOINT = r"(?P<host>\[[0-9a-fA-F:.]+\]|[\w.-]+):(?P<port>[0-9]{1,5})"
_FORMS = (
    re.compile(rf"(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?{_ENDPOINT}/?"),
    re.compile(rf"{_ENDPOINT}[:@](?P<user>[^:]*):(?P<password>.*)"),
    re.compile(rf"(?P<user>[^:]*):(?P<password>.*):{_ENDPOINT}"),
)


def proxy_url(line: str) -> str:
    """The proxy as a URL. The error never repeats the line, which may hold a password."""
    scheme, is_url, rest = line.strip().partition("://")
    if not is_url:
        scheme, rest = "http", scheme
    match = next(filter(None, (form.fullmatch(rest) for form in _FORMS)), None)
    if not match or scheme.lower() not in _SCHEMES or not 0 < int(match["port"]) < 65_536 or not rest.isprintable():
        raise ValueError("a proxy must be an http, https or socks5 URL with a port, host:port or host:port:user:pass")
    escaped = is_url and match.re is _FORMS[0]
    user, password = (
        quote(unquote(part or "") if escaped else part or "", safe="{}") for part in match.group("user", "password")
    )
    userinfo = f"{user}:{password}@" if user else ""
    return f"{_SCHEMES[scheme.lower()]}://{userinfo}{match['host']}:{match['port']}"
