"""Parsers for option values, which arrive as text (flags, environment) or typed (TOML, JSON, Python).

msgspec's conversion is not used because it rejects values such as "yes", "on" and ".5".
"""

import codecs
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from linkcheck.core import urls
from linkcheck.core.model.findings import REASONS, WARNINGS, Verdict
from linkcheck.core.text import printable

T = TypeVar("T")
Parser = Callable[[object], T]

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_BYTES = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9}
_AMOUNT = re.compile(r"\s*([0-9]{1,12}(?:\.[0-9]+)?)\s*([a-z]*)\s*")


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text")
    if any(printable(part) != part for part in value.split("\t")):
        raise ValueError("must not hold line breaks or control characters")
    return value


def encoding(value: object) -> str:
    try:
        "a".encode(name := text(value))  # Python also has codecs that are not for text, such as zlib
    except LookupError:
        raise ValueError("must be an encoding such as utf-8, windows-1250 or shift_jis") from None
    return codecs.lookup(name).name


def header_text(value: object) -> str:
    """Stricter than `text`: in a header, a no-break space or an invisible character is a slip in pasting."""
    line = text(value)
    if not line.replace("\t", " ").isprintable():
        raise ValueError("must not hold no-break spaces or invisible characters")
    return line


def boolean(value: object) -> bool:
    word = str(value).lower()
    if word not in ("true", "1", "yes", "on", "false", "0", "no", "off"):
        raise ValueError("must be true or false")
    return word in ("true", "1", "yes", "on")


def number(least: float, most: float) -> Parser[float]:
    def parse(value: object) -> float:
        try:
            amount = float(str(value))
        except ValueError:
            amount = math.nan
        if not least <= amount <= most:
            raise ValueError(f"must be a number from {least:g} to {most:g}")
        return amount

    return parse


def rate(value: object) -> float:
    """All jobs share a host's pacing, so a tiny rate in one job would stall the others."""
    amount = number(0, 100_000)(value)
    if 0 < amount < 0.01:
        raise ValueError("must be at least 0.01, or 0 for no ceiling")
    return amount


def integer(least: int, most: int) -> Parser[int]:
    def parse(value: object) -> int:
        if not re.fullmatch(r"[0-9]{1,12}", str(value)) or not least <= int(str(value)) <= most:
            raise ValueError(f"must be a whole number from {least} to {most:,}")
        return int(str(value))

    return parse


def duration(value: object) -> float:
    return _amount(value, _SECONDS, "a duration such as 90s, 15m, 12h or 30d")


def size(value: object) -> int:
    return int(_amount(value, _BYTES, "a size such as 500kB, 16MB or 2GB"))


def _amount(value: object, units: dict[str, int], expected: str) -> float:
    match = _AMOUNT.fullmatch(str(value).lower())
    if not match or match[2] not in units:
        raise ValueError(f"must be {expected}")
    return float(match[1]) * units[match[2]]


def one_of(*choices: str) -> Parser[str]:
    def parse(value: object) -> str:
        if value not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return str(value)

    return parse


def several(parse_one: Parser[T], commas: bool = False) -> Parser[tuple[T, ...]]:
    def parse(value: object) -> tuple[T, ...]:
        items: Iterable[object] = value if isinstance(value, list | tuple | set | frozenset) else [value]
        if commas:
            items = [part.strip() for item in items for part in str(item).split(",") if part.strip()]
        return tuple(parse_one(item) for item in items)

    return parse


def pairs(parse_one: Parser[str], between: str) -> Parser[tuple[str, ...]]:
    """Several lines of a name and a value, which Python and TOML may also give as a mapping."""

    def parse(value: object) -> tuple[str, ...]:
        if isinstance(value, Mapping):
            value = [f"{name}{between}{text(content)}" for name, content in value.items()]
        return several(parse_one)(value)

    return parse


def pattern(value: object) -> str:
    try:
        written = re.compile(text(value)).pattern
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{value!r} is not a regular expression: {error}") from None
    # The matcher writes counted repeats out before its time limit starts, and those of groups may multiply.
    counts = [(closer, int(count)) for closer, count in re.findall(r"(\)?)\s*\{([1-9][0-9]*)", written)]
    innermost = max((count for closer, count in counts if not closer), default=1)
    if math.prod(count for closer, count in counts if closer) * innermost > 1_000_000:
        raise ValueError(f"{value!r} repeats its parts over a million times")
    return written


def domain(value: object) -> str:
    name = text(value).strip().removeprefix("*.").strip(".")
    try:
        if not name or re.search(r"[/?#@*]", name):
            raise ValueError(name)
        return urls.Location(urls.resolve("about:blank", f"http://{name}/")).host
    except ValueError:
        raise ValueError(f"{urls.without_userinfo(name)!r} is not a domain such as example.com") from None


def status_range(value: object) -> str:
    match = re.fullmatch(r"([1-9][0-9]{2})(?:-([1-9][0-9]{2}))?", str(value).replace(" ", ""))
    if not match or match[1] > (match[2] or match[1]):
        raise ValueError(f"{value!r} is not a status or a range such as 403 or 500-599")
    return match[0]


def web_url(value: object) -> str:
    try:
        url = urls.resolve("about:blank", text(value))
    except urls.InvalidUrlError:
        url = ""
    if not urls.is_web(url):
        raise ValueError("must be an http or https URL")
    return url


def remapping(value: object) -> str:
    if len(text(value).split(maxsplit=1)) != 2:
        raise ValueError("must be a URL prefix and its replacement, with a space between")
    return text(value)


def result_filter(value: object) -> str:
    if value not in (*Verdict, *REASONS, *WARNINGS, "warning"):
        raise ValueError(f"{value!r} is not a verdict, a reason, a warning's code or 'warning'")
    return str(value)


def failure_rule(value: object) -> str:
    if value not in (*Verdict, *REASONS, *WARNINGS, "warning", "new", "none"):
        raise ValueError(f"{value!r} is not a verdict, a reason, a warning's code, 'warning', 'new' or 'none'")
    return str(value)
