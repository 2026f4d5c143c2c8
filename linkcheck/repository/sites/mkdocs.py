"""MkDocs, with the plugins that change where pages are. Zensical has the same settings, in TOML."""

import copy
import os
import re
from collections.abc import Iterator
from functools import cached_property

from linkcheck.repository import site_config
from linkcheck.repository.site import Site
from linkcheck.repository.sites import mkdocs_settings
from linkcheck.repository.targets import OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import below, is_within, joined

_MAKE_PAGES = re.compile(r"gen-|api|repo|doxy|typedoc|coverage|simple|gallery|blog|tags|versioning|mike|external")
_REWRITE_LINKS = re.compile(r"abs|links|urls")
_LINK_BY_NAME = ("autolinks", "ezlinks", "roamlinks")


class MkDocs(Site):
    adds_base = False

    def configure(self) -> None:
        config = self.load(self.mark)
        self._is_zensical = os.path.basename(self.mark).startswith("zensical")
        if self.mark.endswith(".toml"):
            config = site_config.table(config.get("project", config))
        self._fallbacks = []  # folders to search for the files that a translation lacks
        if parent := site_config.text(config.get("INHERIT")):
            config = mkdocs_settings.merged(self.load(joined(self.folder, parent)), config)
            self._fallbacks.append(joined(os.path.dirname(joined(self.folder, parent)), "docs"))
        docs = joined(self.folder, site_config.text(config.get("docs_dir"), "docs"))
        self.content = {docs: ""}
        self.output = [joined(self.folder, site_config.text(config.get("site_dir"), "site"))]
        self.set_base(site_config.text(config.get("site_url")))
        self._has_folders = site_config.is_on(config.get("use_directory_urls", True))
        if custom := site_config.text(site_config.table(config.get("theme")).get("custom_dir")):
            self.templates, self.static = [joined(self.folder, custom)], [joined(self.folder, custom)]
        for key in ("exclude_docs", "draft_docs"):
            self.left_out += map(str.strip, re.sub(r" #.*", "", site_config.text(config.get(key))).splitlines())
        self._take_plugins(config, docs)
        validation = site_config.table(config.get("validation"))
        rule = site_config.table(validation.get("links")).get("absolute_links", validation.get("absolute_links"))
        self._rewrites_from_root = (
            rule == "relative_to_docs" or bool(config.get("hooks")) or any(map(_REWRITE_LINKS.search, self._plugins))
        )
        extensions = mkdocs_settings.extensions(config, self._is_zensical)
        self._snippets = site_config.texts(extensions.get("pymdownx.snippets", {}).get("base_path"))
        self.dialect = mkdocs_settings.dialect(self.dialect, extensions)
        self.defines_labels = "auto_append" in extensions.get("pymdownx.snippets", {}) or any(
            name in self._plugins for name in ("mkdocstrings", "autorefs")
        )

    def config_text(self, path: str) -> str:
        return mkdocs_settings.without_tags(self.tree.text(path))

    def _take_plugins(self, config: site_config.Table, docs: str) -> None:
        listed = site_config.named(config.get("plugins"))
        self._plugins = plugins = {name.rpartition("/")[2]: own for name, own in listed.items()}
        self.makes_pages = bool(config.get("hooks")) or any(map(_MAKE_PAGES.search, plugins))
        self.note_plugins(plugins)
        self.unknown_plugins += site_config.texts(config.get("hooks"))
        self.left_out += site_config.texts(plugins.get("exclude", {}).get("glob"))
        given = plugins.get("i18n", {}).get("languages")
        languages = given if isinstance(given, list | dict) else []
        self._locales = [site_config.text(site_config.table(each).get("locale", each)) for each in languages]
        is_default = [site_config.is_on(site_config.table(each).get("default")) for each in languages]
        self._default_locale = self._locales[is_default.index(True)] if any(is_default) else ""
        self.generated += (f"^{re.escape(locale)}/" for locale in self._locales)
        for old, new in site_config.table(plugins.get("redirects", {}).get("redirect_maps")).items():
            page = joined(docs, site_config.text(new).partition("#")[0])
            self.moved[self.addresses(old, old)[0].strip("/")] = page if self.tree.is_file(page) else ""
        if "blog" in plugins:
            self.generated.append(f"^{re.escape(site_config.text(plugins['blog'].get('blog_dir'), 'blog'))}/")

    def is_left_out(self, path: str) -> bool:
        folder, name = os.path.split(path)
        gives_way = name == "README.md" and "index.md" in self.tree.listing(folder) and self.content_of(path)
        return bool(gives_way) or super().is_left_out(path)

    def locate(self, source: str, reference: Reference) -> Target:
        found = self._locate(source, reference)
        if self._zensical and isinstance(found, OnDisk):
            other = self._zensical._locate(source, reference)
            if isinstance(other, OnDisk) and (other.reason == "ok") != (found.reason == "ok"):
                return unknowable(found.path, "It depends on whether MkDocs or Zensical builds the site.")
        return found

    @cached_property
    def _zensical(self) -> "MkDocs | None":
        """The same site as Zensical would build it, if the project names that. It reads mkdocs.yml too."""
        folders = {self.folder, self.top, self.root, joined(self.top, ".github/workflows")}
        paths = (os.path.join(folder, name) for folder in folders for name in self.tree.listing(folder))
        tooling = (path for path in paths if path.endswith((".txt", ".toml", ".yml", ".yaml", "/Makefile")))
        if self._is_zensical or not any(
            "zensical" in os.path.basename(each) + self.tree.text(each) for each in tooling
        ):
            return None
        twin = copy.copy(self)
        twin._is_zensical = True
        return twin

    def _address(self, source: str, name: str) -> str | None:
        # Zensical takes every relative link to start from the source's folder, and not from the page's.
        is_deeper = self._is_zensical and self._has_folders and not self._is_index(source) and self.is_page(source)
        return super()._address(source, f"../{name}" if is_deeper and not name.startswith("/") else name)

    def _locate(self, source: str, reference: Reference) -> Target:
        found = super().locate(source, reference)
        is_from_root = reference.name.startswith("/") and reference.name.endswith(".md")
        is_passed_on = is_from_root and not self._rewrites_from_root and os.path.basename(source) != "README.md"
        if is_passed_on and isinstance(found, OnDisk) and found.reason == "ok" and self.content_of(found.path):
            return missing(found.path, "The file exists, but MkDocs leaves a link from / as it is, with its .md.")
        return found

    def addresses(self, page: str, name: str) -> list[str]:
        stem, locale = os.path.splitext(os.path.splitext(name)[0])
        if locale and locale[1:] in self._locales:
            name = f"{locale[1:]}/{stem}.md"
        own = super().addresses(page, name.removeprefix(f"{self._default_locale}/"))[0]
        return [own if self._has_folders or self._is_index(name) else own.rstrip("/") + ".html"]

    def _is_index(self, path: str) -> bool:
        return os.path.splitext(os.path.basename(path))[0] in self.generator.indexes

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        for path in super().files_for(source, reference._replace(is_markup=False) if self._is_zensical else reference):
            yield path
            if not is_within(path, self.root):
                continue
            name = below(path, self.root)
            yield from (joined(folder, name) for folder in self._fallbacks)
            stem, ending = os.path.splitext(path)
            for locale in self._locales:
                yield from (f"{stem}.{locale}{ending}", joined(self.root, f"{locale}/{name.partition('/')[2]}"))
            if "/" not in reference.name and any(each in self._plugins for each in _LINK_BY_NAME):
                yield from (each for each in self.tree.files(self.root) if each.endswith("/" + reference.name))

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        if self.content_of(path) is None:
            return self.makes_pages or any(path.startswith(folder) for folder in self._fallbacks)
        for locale in self._locales:  # a translation is built only with its own language's pages
            if reference.name.endswith(f".{locale}.md") and locale != self._default_locale:
                return source.endswith(f".{locale}.md")
        # A README.md beside index.md is not published, but links to it work, since both have the same address.
        return not super().is_left_out(path)

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address)
        fallbacks = (joined(folder, address) for folder in self._fallbacks)
        return found or next((OnDisk(path) for path in fallbacks if self.tree.is_file(path)), None)

    def included(self, source: str, name: str) -> list[str]:
        return [*(joined(joined(self.folder, each), name) for each in self._snippets), *super().included(source, name)]
