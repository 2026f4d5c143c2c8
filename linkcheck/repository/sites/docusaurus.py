"""Docusaurus. Its configuration is JavaScript, so only settings written as literals are read."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from linkcheck.core.documents.scans import Dialect
from linkcheck.repository import js_config, site_config
from linkcheck.repository.ignore_files import Patterns
from linkcheck.repository.site_config import Table
from linkcheck.repository.sites.node import NodeSite
from linkcheck.repository.targets import OnDisk, Reference, Target, unknowable
from linkcheck.repository.tree import below, joined

_NUMBER_PREFIX = re.compile(r"^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")
_DATED = re.compile(r"^(.*)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?")
_ID_IN_A_COMMENT = r"<!--\s*#([^\s>]+?)(?: [^>]*)?-->$"
_DEFAULTS = {"docs": ("docs", "docs"), "blog": ("blog", "blog"), "pages": ("src/pages", "")}  # folder and address


class _Instance(NamedTuple):
    """One use of the plugin for docs, a blog or pages."""

    kind: str
    options: Table


def _instances(script: js_config.Script) -> list[_Instance]:
    found = {}
    for kind in _DEFAULTS:  # those of the preset; the theme's settings have the same keys
        tables = map(site_config.table, script.all(kind))
        found[kind, "default"] = {key: value for each in tables for key, value in each.items()}
    entries = [entry for each in script.all("plugins") if isinstance(each, list) for entry in each]
    listed = {id(entry[-1]): js_config.name_of(entry) for entry in entries if isinstance(entry, list) and entry}
    in_preset = {id(each) for kind in _DEFAULTS for each in script.all(kind)}
    for options in script.objects:
        named = re.search(r"content-(docs|blog|pages)", listed.get(id(options), ""))
        if named or ("routeBasePath" in options and id(options) not in in_preset):
            found[named[1] if named else "docs", site_config.text(options.get("id"), "default")] = options
    return [_Instance(kind, options) for (kind, _), options in found.items()]


class Docusaurus(NodeSite):
    def configure(self) -> None:
        script = js_config.Script(self.tree, self.top, self.mark)
        self.read_base(script.get("baseUrl"))
        self._trailing_slash = script.get("trailingSlash")
        self.note_plugins(script.names("plugins"))
        self.makes_pages = bool(self.unknown_plugins)
        self.note_plugins(script.names("remarkPlugins", "rehypePlugins", "beforeDefaultRemarkPlugins"))
        self.output = [joined(self.folder, "build")]
        if script.get("maintainCase") is True:
            self.dialect = replace(self.dialect, slugs=("github-cased",))
        self._originals: dict[str, str] = {}  # a translation's folder -> the folder that it falls back on
        self._instance_of: dict[str, _Instance] = {}
        self._excluded: dict[str, Patterns] = {}
        self._has_ids_in_comments = cache(lambda page: re.search(r"<!--\s*#", self.tree.text(page)))
        self.content, self.left_out = {}, []
        for instance in _instances(script):
            self._add(instance)
        versions = joined(self.folder, "versioned_docs")
        self.templates += {joined(versions, name) for name in self.tree.listing(versions)} - self.content.keys()
        self.moved |= {old.strip("/"): "" for each in script.all("from") for old in site_config.texts(each)}
        is_computed = not all(map(js_config.is_literal, script.all("redirects") + script.all("from")))
        self.generated += ["."] if is_computed or script.all("createRedirects") or script.all("fromExtensions") else []
        self.generated += (f"^{re.escape(each)}/" for each in self.tree.listing(joined(self.folder, "i18n")))
        self.static += (joined(self.folder, name) for name in site_config.texts(script.get("staticDirectories")))

    def _add(self, instance: _Instance) -> None:
        kind, options = instance
        name = site_config.text(options.get("id"), "default")
        folder = joined(self.folder, site_config.text(options.get("path"), _DEFAULTS[kind][0]))
        top = options.get("routeBasePath")
        top = top.strip("/") if isinstance(top, str) else _DEFAULTS[kind][1]
        parts = self._versions(name, options, folder) if kind == "docs" else {"": (folder, "")}
        plugin = f"docusaurus-plugin-content-{kind}" + ("" if name == "default" else f"-{name}")
        excluded = ["/" + each for each in site_config.texts(options.get("exclude"))] or self.generator.left_out
        for part, (original, below_top) in parts.items():
            if part.startswith("version-") and not self.tree.is_folder(original):  # a script makes it
                self.generated.append("^" + re.escape(posixpath.join(top, below_top)))
            locales = self.tree.listing(joined(self.folder, "i18n"))
            translated = (joined(self.folder, f"i18n/{locale}/{plugin}/{part}") for locale in locales)
            translations = dict.fromkeys(filter(self.tree.is_folder, translated), original)
            self._originals |= translations
            for each in (original, *translations):
                self.content[each], self._instance_of[each] = posixpath.join(top, below_top).strip("/"), instance
                self._excluded[each] = Patterns(each, excluded)
        if kind == "blog":
            self.moved |= dict.fromkeys([top, f"{top}.html"] if self._trailing_slash is False else [top], "")
        if isinstance(options.get("numberPrefixParser"), js_config.Code):
            self.give_up_on_addresses()

    def _versions(self, name: str, options: Table, current: str) -> dict[str, tuple[str, str]]:
        """Maps the name of each version's folder of translations to its own folder and its part of the address."""
        prefix = "" if name == "default" else f"{name}_"
        listed = re.findall(r'"([^"]+)"', self.tree.text(joined(self.folder, f"{prefix}versions.json")))
        last = site_config.text(options.get("lastVersion"), next(iter(listed), "current"))
        found = {}
        for version in ("current", *listed):
            part = version if version == "current" else f"version-{version}"
            folder = current if version == "current" else joined(self.folder, f"{prefix}versioned_docs/{part}")
            own = site_config.table(site_config.table(options.get("versions")).get(version)).get("path")
            usual = "" if version == last else "next" if version == "current" else version
            found[part] = folder, own.strip("/") if isinstance(own, str) else usual
        return found

    def is_left_out(self, path: str) -> bool:
        folder = self.content_of(path)
        return super().is_left_out(path) or bool(folder and self._excluded[folder].verdict(path))

    def href(self, reference: Reference) -> str:
        name = reference.name
        if self._trailing_slash is False and reference.element == "a":
            name = name.rstrip("/") or name
        return name if (name + "/").startswith(self.base) else self.with_base(name)

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        return not self.is_page(path) or not self.is_left_out(path)

    def locate(self, source: str, reference: Reference) -> Target:
        if reference.name.endswith(".html") and self._trailing_slash is not False:
            bare = super().locate(source, reference._replace(name=reference.name.removesuffix(".html")))
            if isinstance(bare, OnDisk) and bare.reason == "ok" and self.is_page(bare.path):
                return unknowable(bare.path, "The page's address has no .html, but the site's script may find it.")
        return super().locate(source, reference)

    def dialects_for(self, target: OnDisk) -> tuple[Dialect, ...]:
        """Whether an HTML comment names its heading depends on the version, and on settings for older pages."""
        other = replace(self.dialect, own_id=f"{self.dialect.own_id}|{_ID_IN_A_COMMENT}")
        return (self.dialect, other) if self._has_ids_in_comments(target.path) else (self.dialect,)

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        if target.startswith("@site/"):
            return os.path.relpath(joined(self.folder, target[6:]), os.path.dirname(source)), element
        return target.removeprefix("pathname://"), element

    def included(self, source: str, name: str) -> list[str]:
        return super().included(source, name.removeprefix("@site"))

    def is_page(self, path: str) -> bool:
        if path.endswith((".js", ".jsx", ".ts", ".tsx")) and (folder := self.content_of(path)):
            return self._instance_of[folder].kind == "pages"
        return path.endswith((".md", ".mdx"))

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        name, folder = reference.name, self.content_of(source) or self.root
        yield (path := self.by_file(source, name))
        if not name.startswith(("./", "../")):
            yield from (joined(folder, name), joined(self.folder, name))
        if folder in self._originals:
            yield os.path.normpath(os.path.join(self._originals[folder], os.path.relpath(path, folder)))

    def addresses(self, page: str, name: str) -> list[str]:
        folder = self.content_of(page) or os.path.dirname(page)
        kind, options = self._instance_of.get(folder, ("pages", {}))
        path, matter = posixpath.splitext(below(page, folder))[0], self.front_matter(page)
        slug = site_config.text(matter.get("slug"))
        if kind == "docs":
            *folders, stem = path.split("/")
            is_index = stem.lower() in ("index", "readme", *(each.lower() for each in folders[-1:]))
            if options.get("numberPrefixParser") is not False and matter.get("parse_number_prefixes") != "false":
                *folders, stem = (_NUMBER_PREFIX.sub("", part) for part in (*folders, stem))
            own = posixpath.join("/", *folders, slug or ("" if is_index else site_config.text(matter.get("id"), stem)))
        elif kind == "blog":
            own = slug or _DATED.sub(r"\2/\3/\4/\1", path).removesuffix("/index")
        else:
            own = slug or re.sub(r"(?i)(?<![^/])index$", "", path)
        bare = posixpath.normpath(f"/{self.content.get(folder, '')}/{own}").strip("/")
        if self._trailing_slash is False:
            return [bare, f"{bare or 'index'}.html"]
        return [f"{bare}/" if bare and (own.endswith("/") or self._trailing_slash is True) else bare, f"{bare}/"]

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address)
        folder = self.content_of(source) or ""
        if found and folder in self._originals and self.content_of(found.path) == self._originals[folder]:
            translated = joined(folder, below(found.path, self._originals[folder]))
            return OnDisk(translated) if self.tree.is_file(translated) else found
        return found
