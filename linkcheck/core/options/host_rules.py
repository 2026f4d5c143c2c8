"""Per-host overrides: the `[hosts."name"]` tables of the config file. A table named by an origin holds credentials."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from linkcheck.core.options import values
from linkcheck.core.urls import Location

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
SECRET_KEYS = ("headers", "cookies", "basic_auth")


@dataclass(frozen=True)
class HostRule:
    """What the user has set for one host. None leaves it to the job's options."""

    rate: float | None = None
    concurrency: int | None = None
    user_agent: str | None = None
    soft_404: bool | None = None
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies: dict[str, str] = field(default_factory=dict, repr=False)
    basic_auth: str | None = field(default=None, repr=False)

    @property
    def has_secrets(self) -> bool:
        return bool(self.headers or self.cookies or self.basic_auth)


class HostSettings(NamedTuple):
    rate: float  # the most requests a second; 0 for no limit
    concurrency: int
    user_agent: str
    soft_404: bool


NO_RULE = HostRule()


def rule_for(rules: Mapping[str, HostRule], host: str) -> HostRule:
    """The rule for this very host, or else for the nearest `*.domain` above it."""
    if not rules:
        return NO_RULE
    name = host
    while name not in rules:
        parent = name.removeprefix("*.").partition(".")[2]
        if not parent:
            return NO_RULE
        name = "*." + parent
    return rules[name]


def login_for(rules: Mapping[str, HostRule], location: Location) -> HostRule:
    """The rule with the credentials for this URL: its origin's, or else its host's if it is HTTPS on port 443."""
    if not rules:
        return NO_RULE
    is_usual = location.origin == f"https://{location.host}"
    return rules.get(location.origin) or (rule_for(rules, location.host) if is_usual else NO_RULE)


def has_login_on_host(rules: Mapping[str, HostRule], host: str) -> bool:
    """Whether credentials are set for the host, under any scheme or port."""
    return rule_for(rules, host).has_secrets or any("://" in name and Location(name).host == host for name in rules)


def parse_rules(value: object) -> dict[str, HostRule]:
    if not isinstance(value, Mapping):
        raise ValueError("must be a table of host names")
    return {_name(str(name)): _rule(str(name), table) for name, table in value.items()}


def _name(given: str) -> str:
    if "://" not in given:
        return ("*." if given.startswith("*.") else "") + values.domain(given)
    url = values.web_url(given)
    if url != f"{Location(url).origin}/":
        raise ValueError("a table is named by a host, or by an origin such as http://example.com:8080, without a path")
    return Location(url).origin


def _rule(host: str, table: object) -> HostRule:
    if isinstance(table, HostRule):
        return table
    if not isinstance(table, Mapping):
        raise ValueError(f"{host!r} must be a table")
    parsed: dict[str, Any] = {}
    for key, value in table.items():
        if key not in _PARSERS:
            raise ValueError(f"{host!r} has an unknown key {key!r}; the keys are {', '.join(_PARSERS)}")
        if "://" in host and key not in SECRET_KEYS and value is not None:
            raise ValueError(f"{key} holds for a whole host, so its table is named without a scheme, unlike {host!r}")
        try:
            if value is not None:
                parsed[key] = _PARSERS[key](value)
        except ValueError as error:
            raise ValueError(f"{key} of {host!r} {error}") from None
    return HostRule(**parsed)


def _pairs(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(_TOKEN.fullmatch(str(name)) for name in value):
        raise ValueError("must be a table whose names hold no spaces or separators")
    return {name: values.header_text(content) for name, content in value.items()}


def _cookies(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or any(re.search(r"[\s;=]|^$", values.header_text(name)) for name in value):
        raise ValueError("must be a table whose names hold no spaces, semicolons or equals signs")
    return {name: values.header_text(content) for name, content in value.items()}


def header_line(value: object) -> str:
    """Errors here and below must not repeat the value, which is a secret."""
    name, colon, _ = values.header_text(value).partition(":")
    if not colon or not _TOKEN.fullmatch(name.strip()):
        raise ValueError("must be like 'X-Token: abc'")
    return values.header_text(value)


def cookies_in(line: str) -> dict[str, str]:
    """Parses cookies as copied from a browser's developer tools, with or without "Cookie:"."""
    pairs = [pair.partition("=") for pair in re.sub(r"(?i)^\s*cookie:", "", line).split(";") if pair.strip()]
    if not pairs or not all(equals and name.strip() for name, equals, _ in pairs):
        raise ValueError("must be like 'session=abc; theme=dark'")
    return {name.strip(): content.strip() for name, _, content in pairs}


def cookie_line(value: object) -> str:
    cookies_in(values.header_text(value))
    return values.header_text(value)


def login(value: object) -> str:
    if ":" not in values.header_text(value):
        raise ValueError("must be user:password")
    return values.header_text(value)


_PARSERS: dict[str, values.Parser[object]] = {
    "rate": values.rate,
    "concurrency": values.integer(1, 1000),
    "user_agent": values.header_text,
    "soft_404": values.boolean,
    "headers": _pairs,
    "cookies": _cookies,
    "basic_auth": login,
}
