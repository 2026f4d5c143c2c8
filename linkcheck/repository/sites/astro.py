"""Astro. The addresses of src/pages and of Starlight's docs are known. Those of other collections are up to code."""

import os
import posixpath
import re
from collections.abc import Iterator

from linkcheck.core.documents import slugs
from linkcheck.repository import js_config, site_config
from linkcheck.repository.site import is_source
from linkcheck.repository.sites.node import NodeSite
from linkcheck.repository.targets import OnDisk, Reference, Target, unknowable
from linkcheck.repository.tree import is_within, joined

_LOCALE = re.compile(r"[a-z]{2}(?:-\w+)?")


class Astro(NodeSite):
    def configure(self) -> None:
        script = js_config.Script(self.tree, self.top, self.mark)
        self.read_base(script.get("base"))
        source = joined(self.folder, site_config.text(script.get("srcDir"), "src"))
        self._docs, self._routed = joined(source, "content/docs"), joined(source, "pages")
        self._is_starlight = "@astrojs/starlight" in (*script.packages, *js_config.dependencies(self.tree, self.folder))
        self.content = dict.fromkeys([self._docs, joined(source, "content"), self._routed], "")
        self.static = [joined(self.folder, site_config.text(script.get("publicDir"), "public"))]
        self.output = [joined(self.folder, "dist")]
        self._makes_files = script.get("format") == "file"
        self._locales = [name for each in script.all("locales") for name in site_config.table(each)]
        if not all(map(js_config.is_literal, script.all("locales"))):
            self._locales += filter(_LOCALE.fullmatch, self.tree.listing(self._docs))
        self._default_locale = site_config.text(script.get("defaultLocale"), "root")
        self.note_plugins(script.names("remarkPlugins", "rehypePlugins", "mdastPlugins", "hastPlugins"))
        self._may_rewrite_links = bool(self.unknown_plugins)
        self.note_plugins(script.names("integrations", "plugins"))
        self.makes_pages = bool(self.unknown_plugins)
        redirects = script.get("redirects") or {}
        self.moved |= {old.strip("/"): "" for old in site_config.table(redirects)}
        self.generated += ("^" + re.escape(old.partition("[")[0]) for old in self.moved if "[" in old)
        has_own_ids = "generateId" in self.tree.text(joined(source, "content.config.ts"))
        if has_own_ids or not js_config.is_literal(redirects) or not self._is_starlight:
            self.give_up_on_addresses()

    def is_page(self, path: str) -> bool:
        is_code = path.endswith((".astro", ".js", ".ts", ".html")) and is_within(path, self._routed)
        return is_code or path.endswith((".md", ".mdx", ".mdoc", ".markdown"))

    def is_left_out(self, path: str) -> bool:
        return (is_within(path, self._routed) and "/_" in path.removeprefix(self._routed)) or super().is_left_out(path)

    def _has_known_address(self, page: str) -> bool:
        return self.content_of(page) == self._routed or (self.content_of(page) == self._docs and self._is_starlight)

    def pages(self) -> Iterator[str]:
        return filter(self._has_known_address, super().pages())

    def addresses(self, page: str, name: str) -> list[str]:
        own = posixpath.splitext(name)[0]
        if name.endswith((".js", ".ts")):
            return [own]
        if not is_within(page, self._routed):
            slugged = "/".join(slugs.slug(part, "github") for part in own.split("/"))
            own = site_config.text(self.front_matter(page).get("slug"), slugged)
        own = re.sub(r"(?<![^/])index$", "", own).strip("/")
        return [own and own + (".html" if self._makes_files else "/")]

    def at(self, source: str, address: str) -> OnDisk | None:
        """A page that is not translated is shown in the default language."""
        locale, _, rest = address.removesuffix(".html").partition("/")
        if (found := super().at(source, address)) or locale not in self._locales:
            return found
        found = super().at(source, rest if self._default_locale == "root" else f"{self._default_locale}/{rest}")
        return found if found and self.content_of(found.path) == self._docs else None

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        yield from super().files_for(source, reference)
        if reference.name.startswith("/src/"):
            yield joined(self.folder, reference.name)

    def locate(self, source: str, reference: Reference) -> Target:
        found = super().locate(source, reference)
        if not isinstance(found, OnDisk) or found.reason != "not_found" or reference.element != "a":
            return found
        if is_source(reference.name):
            if self.tree.is_file(found.path) and (self._may_rewrite_links or not self._is_starlight):
                return unknowable(found.path, "A plugin may turn the file's name into the page's address.")
        elif not reference.name.startswith("/") and not self._has_known_address(source):
            return unknowable(found.path, f"The address of {os.path.basename(source)} is up to the site's code.")
        return found
