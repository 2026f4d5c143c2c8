"""Writes a new link target in the style of the old one, escaped for the file's format."""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from linkcheck.core.documents import registry
from linkcheck.core.model.findings import Link
from linkcheck.repository.publishers import Publisher
from linkcheck.repository.site import Site, is_source
from linkcheck.repository.sites.unknown import UnknownSite
from linkcheck.repository.tree import below, is_within

# Characters that end a link, or begin markup or a template expression, in at least one format.
_NEVER_BARE = re.compile(r"""[\x00-\x20\x7f"'<>`{}|\\^]|(?<!//)\[|\](?![:/][0-9]*(?:/|$))|\$(?=[A-Z_]{3})""")
_SPECIAL_IN_A_NAME = re.compile(r"""[\x00-\x1f\x7f"'<>`{}|\\^\[\]()%#?&:$*,\ud800-\udfff]""")
_NAMES_A_FILE_ITSELF = ("doc", "toctree", "include", "download")  # their target is a file name, not a URL
_INDEX = re.compile(r"(?:^|(?<=/))(?:_?index|README)\.\w+$")


def safe_url(url: str) -> str:
    return _NEVER_BARE.sub(lambda match: quote(match[0], safe=""), url)


def in_syntax(target: str, old: str, path: str, is_markup: bool) -> list[str]:
    """The ways to escape a URL, or part of one, in place of `old`. `Verifier` finds out which of them works."""
    reader = registry.for_file(path)
    is_html = reader is registry.HTML or is_markup
    escapes_first = "&amp;" in old or (is_html and "&" not in old)
    plain = [target.replace("&", "&amp;"), target] if escapes_first else [target, target.replace("&", "&amp;")]
    found = [*plain, *(re.sub(r"[()]|_$", r"\\\g<0>", each) for each in plain)]
    if reader is registry.NOTEBOOK:
        found = [json.dumps(each, ensure_ascii="\\u" in old)[1:-1] for each in found]
        found = [each.replace("/", "\\/") for each in found] if "\\/" in old else found
    return list(dict.fromkeys(found))


def escaped(name: str, old: str, element: str) -> list[str]:
    """Percent-encodes a path or anchor. Spaces and non-ASCII letters are written as in `old` where possible."""
    if element in _NAMES_A_FILE_ITSELF:
        return [name]
    strict = quote(os.fsencode(name), safe="/@+=!~")
    bare = _SPECIAL_IN_A_NAME.sub(lambda match: quote(os.fsencode(match[0]), safe=""), name)
    if re.search(r"%[89A-Fa-f][0-9A-Fa-f]", old):
        return [strict]
    return list(dict.fromkeys([bare if " " in old else bare.replace(" ", "%20"), strict]))


def path_span(written: str, name: str) -> tuple[int, int]:
    """The offsets of the path in a written link, even inside a template tag. `name` is the path's last segment."""
    if "{{" in written or "{%" in written:
        tokens = re.finditer(r"""[^\s"'`{}<>%|#?=]+""", written)
        return next((each.span() for each in tokens if name and name in unquote(each[0])), (0, 0))
    match = re.match(r"(?:(?:https?:)?//[^/]*|#!?(?=/))?((?:&#\w+;|[^?#])*)", written)
    assert match is not None
    return match.span(1)


def paths_to(file: str, source: str, publisher: Publisher, link: Link, old: str, is_markup: bool) -> Iterator[str]:
    """Paths that may lead from the source to the file, in the form of `old`, the likeliest first."""
    if isinstance(publisher, UnknownSite) and not publisher.can_rewrite(source, old):
        return
    site = publisher if isinstance(publisher, Site) else None
    ending = posixpath.splitext(old)[1]
    has_same_ending = ending.lower() == os.path.splitext(file)[1].lower()
    is_by_name = not old or has_same_ending or (is_source(old) and is_source(file))
    by_file = [_with_ending(each, old, is_by_name) for each in _by_file(file, source, publisher, old)]
    by_address = list(_by_address(file, source, site, old)) if site and link.element not in _NAMES_A_FILE_ITSELF else []
    # A link to a page's source stays one. Other links are addresses, unless the generator rewrites them.
    is_rewritten = is_by_name and not is_markup and (is_source(file) or not (site and site.generator.prefers_addresses))
    is_address_first = not is_source(old) and (not is_rewritten or old.startswith("/"))
    for path in by_address + by_file if is_address_first else by_file + by_address:
        yield "./" + path if old.startswith("./") and not path.startswith(("/", "./", "../")) else path


def _by_file(file: str, source: str, publisher: Publisher, old: str) -> Iterator[str]:
    roots = [publisher.by_file(source, "/"), *(publisher.static if isinstance(publisher, Site) else ())]
    from_roots = [below(file, root) for root in roots if is_within(file, root)]
    relative = os.path.relpath(file, os.path.dirname(source))
    if old.startswith("/"):
        yield from ("/" + each for each in from_roots)
        yield from [relative] if is_source(old) else []  # unlike an address, it also works on GitHub
    else:
        yield from (relative, *from_roots)


def _with_ending(path: str, old: str, is_by_name: bool) -> str:
    if is_by_name and (not old.endswith("/") or path.endswith("/")):
        return path
    if old.endswith(".html"):
        return posixpath.splitext(path)[0] + ".html"
    bare = _INDEX.sub("", path) if old.endswith("/") else path
    bare = posixpath.splitext(bare)[0] if registry.for_file(bare) else bare
    return (bare.rstrip("/") or ".") + "/" if old.endswith("/") and bare != "/" else bare


def _by_address(file: str, source: str, site: Site, old: str) -> Iterator[str]:
    if not site.builds_pages:
        return
    static = (below(file, folder) for folder in site.static if is_within(file, folder))
    address = next(static, None) or (site.addresses_of(file)[0] if site.content_of(file) else None)
    if address is None:
        return
    if address.endswith(".html") and not old.endswith((".html", "/")) and old and site.is_page(file):
        address = address.removesuffix(".html")
    elif old.endswith(".html") and (address.endswith("/") or not address):
        address += "index.html"
    slash = "/" if address.endswith("/") and (not old or old.endswith("/")) else ""
    if old.startswith("/"):
        yield (site.base if old.startswith(site.base) else "/") + address.rstrip("/") + slash
    else:
        yield posixpath.relpath("/" + address, "/" + posixpath.dirname(site.addresses_of(source)[0])) + slash
