"""From a link in a file to its target: a file, a URL to check, or something that can't be checked."""

import os
import re
from html import unescape
from urllib.parse import quote, unquote

from msgspec.structs import replace

from linkcheck.core import urls
from linkcheck.core.crawling import screening
from linkcheck.core.documents import contacts, local_paths
from linkcheck.core.documents.scans import TEMPLATE
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.findings import Finding, Link
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.text import encodable
from linkcheck.repository.example_domains import is_placeholder
from linkcheck.repository.publishers import Publisher, StaticHost
from linkcheck.repository.site import Site
from linkcheck.repository.targets import Elsewhere, OnDisk, Reference, Target
from linkcheck.repository.tree import Tree, below, is_within, joined

# HTML and CSS are parsed with a made-up base URL. Once resolved, a relative link starts with _MARKER, while a link
# from the root starts with only _ORIGIN.
_ORIGIN = "https://files.invalid"
_MARKER = _ORIGIN + "/-on-disk-"
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_THIS_MACHINE = re.compile(r"(?:.*\.)?localhost\.?|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]")
_LONGEST_ROW = 2000


class Locator:
    def __init__(self, tree: Tree, options: Options, ignore: IgnorePolicy) -> None:
        self._tree, self._options, self._ignore = tree, options, ignore
        self._base = options.base_url and options.base_url.rstrip("/") + "/"
        self._remaps: list[tuple[str, str | StaticHost]] = []
        for prefix, replacement in (remap.split(maxsplit=1) for remap in options.remap):
            is_web = urls.is_web(replacement)
            if not is_web and not os.path.isdir(replacement):
                raise UsageError(f"remap: {replacement} is neither an http or https URL nor a folder")
            self._remaps.append((prefix, replacement if is_web else StaticHost(tree, os.path.abspath(replacement))))
        self._on_the_web: dict[str, Elsewhere] = {}

    def url_of(self, path: str, publisher: Publisher) -> str:
        """The base URL for parsing an HTML or CSS file."""
        if self._base and isinstance(publisher, StaticHost) and is_within(path, publisher.root):
            return self._base + quote(os.fsencode(below(path, publisher.root)))
        return _MARKER + quote(os.fsencode(path))

    def in_page(self, source: str, publisher: Publisher, link: Link) -> tuple[Target, str]:
        """Returns the target and fragment of a link in HTML or CSS, which the parser has already made absolute."""
        if isinstance(publisher, Site) or TEMPLATE.search(link.written):
            return self.in_text(source, publisher, replace(link, url=unescape(link.written) or link.url), True)
        if not link.valid:
            return self._invalid(link.url), ""
        return self.at_url(source, publisher, link.url)

    def at_url(self, source: str, publisher: Publisher, url: str) -> tuple[Target, str]:
        target, _, fragment = url.partition("#")
        reference = Reference("", fragment, query=target.partition("?")[2])
        if target.startswith(_MARKER):
            path = _name(target.removeprefix(_MARKER))
            relative = os.path.relpath(path, os.path.dirname(source)) + ("/" if path.endswith("/") else "")
            return self._local(source, publisher, reference._replace(name=relative)), fragment
        if target.startswith(_ORIGIN + "/"):
            return self._from_root(source, publisher, target.removeprefix(_ORIGIN), reference), fragment
        return self._absolute(source, publisher, target, reference), fragment

    def in_text(self, source: str, publisher: Publisher, link: Link, is_markup: bool) -> tuple[Target, str]:
        """Returns the target and fragment of a link in a source format such as Markdown, which may be relative."""
        written, element = publisher.expand(source, link.url, link.element)
        if TEMPLATE.search(written):
            row = encodable(link.url[:_LONGEST_ROW])
            return Elsewhere(row, Finding("generated", "It holds an expression that is filled in later.")), ""
        if _ABSOLUTE.match(written):
            try:
                written = urls.resolve(_ORIGIN, written)
            except urls.InvalidUrlError:
                written = _ORIGIN
            if written.startswith(_ORIGIN):  # invalid, or like `https:/host`, which a browser takes for a path
                return self._invalid(encodable(link.url[:_LONGEST_ROW])), ""
        target, _, fragment = written.partition("#")
        fragment = fragment and quote(fragment, safe="%/:?=&!$'()*+,;@~[]{}|^\\#", errors="replace")
        reference = Reference(_name(target), fragment, element, is_markup, target.partition("?")[2])
        if _ABSOLUTE.match(target):
            return self._absolute(source, publisher, target, reference), fragment
        fragment = publisher.built_fragment(reference)
        if target.startswith("/"):
            return self._from_root(source, publisher, target, reference), fragment
        return self._local(source, publisher, reference) if reference.name else OnDisk(source), fragment

    def _from_root(self, source: str, publisher: Publisher, target: str, reference: Reference) -> Target:
        if self._base and not isinstance(publisher, Site):
            return self._absolute(source, publisher, urls.resolve(self._base, target), reference)
        return self._remapped(target) or self._local(source, publisher, reference._replace(name=_name(target)))

    def _absolute(self, source: str, publisher: Publisher, url: str, reference: Reference) -> Target:
        if remapped := self._remapped(url):
            return remapped
        if self._base and (url.partition("?")[0] + "/").startswith(self._base):
            top = publisher.base if isinstance(publisher, Site) else "/"
            name = _name(url[len(self._base) :]) if url.startswith(self._base) else ""
            host = publisher if isinstance(publisher, Site | StaticHost) else StaticHost(self._tree, publisher.root)
            # No generator rewrites a whole URL, so it is like a link in a tag.
            return self._local(source, host, reference._replace(name=top + name, is_markup=True))
        return self._elsewhere(url)

    def _local(self, source: str, publisher: Publisher, reference: Reference) -> Target:
        found = publisher.locate(source, reference)
        if isinstance(found, OnDisk):
            is_personal = found.reason != "ok" and local_paths.PERSONAL.match(reference.name)
            return OnDisk(found.path, local_paths.FINDING.reason, local_paths.FINDING.detail) if is_personal else found
        try:
            return self._elsewhere(urls.resolve(_ORIGIN, found.url).partition("#")[0])  # a host redirect's target
        except urls.InvalidUrlError:
            return self._invalid(found.url)

    def _remapped(self, url: str) -> Target | None:
        for prefix, replacement in self._remaps:
            if url.startswith(prefix):
                rest = url.removeprefix(prefix)
                if isinstance(replacement, StaticHost):
                    name = _name(rest)
                    return replacement.served(
                        joined(replacement.root, name), name.endswith("/"), rest.partition("?")[2]
                    )
                try:
                    return self._elsewhere(urls.resolve(_ORIGIN, replacement + rest), was_asked_for=True)
                except urls.InvalidUrlError:
                    return self._invalid(replacement + rest)
        return None

    def _invalid(self, text: str) -> Elsewhere:
        return Elsewhere(text, screening.screen_invalid(text, "A browser can't read it.", self._ignore))

    def _elsewhere(self, url: str, was_asked_for: bool = False) -> Elsewhere:
        if url not in self._on_the_web:
            self._on_the_web[url] = Elsewhere(url, self._screen(url, was_asked_for))
        return self._on_the_web[url]

    def _screen(self, url: str, was_asked_for: bool) -> Finding | None:
        options = self._options
        if fault := contacts.fault(url):
            return screening.screen_invalid(url, fault, self._ignore)
        if finding := screening.screen(url, self._ignore):
            return finding
        location = urls.Location(url)
        is_own_host = self._base is not None and location.origin == urls.Location(self._base).origin
        if _THIS_MACHINE.fullmatch(location.host) and not (was_asked_for or is_own_host or options.allow_private):
            return Finding("private_address", "It is on the reader's own machine; --allow-private checks it.")
        if options.internal_only or options.offline:
            return Finding("external", "It is on the web, and no file.")
        if is_placeholder(url, options):
            return Finding("example_domain", "Its domain is reserved for examples; --include REGEX checks it.")
        return None


def _name(target: str) -> str:
    return unquote(target.partition("?")[0], errors="surrogateescape").replace("\0", "%00")
