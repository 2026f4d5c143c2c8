"""The addresses that Jekyll gives to pages, and to the documents of collections such as posts."""

import posixpath
import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from linkcheck.repository import site_config
from linkcheck.repository.site_config import Table

DATED = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)-(.+)")
_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_DATE_PARTS = {
    "year": "%Y", "short_year": "%y", "month": "%m", "short_month": "%b", "long_month": "%B", "day": "%d",
    "y_day": "%j", "w_year": "%G", "week": "%V", "w_day": "%u", "short_day": "%a", "long_day": "%A",
    "hour": "%H", "minute": "%M", "second": "%S",
}  # fmt: skip


def as_served(permalink: str) -> str:
    address = re.sub("/+", "/", unquote(permalink)).lstrip("/")
    address += "" if address.endswith(("/", ".html", ".htm")) or not address else ".html"
    return re.sub(r"(?<![^/])index\.html$", "", address)


def of_page(pattern: str, style: str, path: str) -> str:
    folder, stem = posixpath.split(path)
    usual = "/:path/" if stem == "index" else "/:path/:basename" + _ending(style)
    return _filled(pattern or usual, {"path": folder, "basename": stem})


def of_document(pattern: str, style: str, collection: str, path: str, matter: Table, zone: str) -> str:
    stem = posixpath.basename(path)
    slug = site_config.text(matter.get("slug"), dated[4] if (dated := DATED.match(stem)) else stem)
    categories = path.partition("/_posts/")[0].split("/") if "/_posts/" in path else []
    given = matter.get("categories")
    categories += given.split() if isinstance(given, str) else site_config.texts(given)
    categories = [*dict.fromkeys(each.lower() for each in categories + site_config.texts(matter.get("category")))]
    values = {"collection": collection, "path": path, "name": _slug(stem).lower(), "slug": _slug(slug).lower()}
    values |= {"title": _slug(slug, "._~!$&'()+,;=@"), "categories": "/".join(categories)}
    values["slugified_categories"] = "/".join(map(_slug, categories))
    if date := date_of(path, matter):
        is_instant = re.search(r":\d\d(?::| ?[-+Z])", str(matter.get("date")))  # other dates are in the site's zone
        with suppress(KeyError, ValueError, OSError, OverflowError):  # no such zone
            date = date.astimezone(ZoneInfo(zone or "UTC")) if is_instant else date
        values |= {name: date.strftime(form) for name, form in _DATE_PARTS.items()}
        values |= {"i_month": str(date.month), "i_day": str(date.day)}
    usual = _STYLES.get(style, style) if collection == "posts" else "/:collection/:path" + _ending(style)
    return _filled(pattern or usual, values)


def date_of(path: str, matter: Table) -> datetime | None:
    dated = DATED.match(posixpath.basename(path))
    written = re.sub(r" (?=[+-]\d)", "", site_config.text(matter.get("date")))
    return site_config.moment(written) or site_config.moment(dated and f"{dated[1]}-{dated[2]:0>2}-{dated[3]:0>2}")


def _ending(style: str) -> str:
    return "/" if _STYLES.get(style, style).endswith("/") else ".html"


def _slug(text: str, signs: str = "") -> str:
    spaced = (
        each if each in signs or unicodedata.category(each).startswith(("L", "M", "Nd")) else " " for each in text
    )
    return "-".join("".join(spaced).split())


def _filled(pattern: str, values: dict[str, str]) -> str:
    values |= {"output_ext": ".html"}
    return as_served(re.sub(r":([a-z]+(?:_[a-z]+)?)", lambda token: values.get(token[1], token[0]), pattern))
