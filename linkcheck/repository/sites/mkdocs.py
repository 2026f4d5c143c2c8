"""MkDocs, with the plugins that change where pages are. Zensical has the same settings, in TOML."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from linkcheck.repository import site_config
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference, Target, missing
from linkcheck.repository.tree import below, joined

_MAKE_PAGES = re.compile(r"gen-|api|repo|doxy|typedoc|coverage|simple|gallery|blog|tags|versioning|mike|external")
_REWRITE_LINKS = re.compile(r"abs|links|urls")
_LINK_BY_NAME = ("autolinks", "ezlinks", "roamlinks")
_OTHER_SLUGS = ("python-markdown", "python-markdown-unicode", "pymdownx", "pymdownx-cased", "github-trimmed")


class MkDocs(Site):
    def configure(self) -> None:
        config = self.load(self.mark)
        if self.mark.endswith(".toml"):
            config = site_config.table(config.get("project", config))
        self._fallbacks = []  # folders to search for the files that a translation lacks
        if parent := site_config.text(config.get("INHERIT")):
            config = self.load(joined(self.folder, parent)) | config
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
            rule == "relative_to_docs"
            or bool(config.get("hooks"))
            or self.mark.endswith(".toml")
            or any(map(_REWRITE_LINKS.search, self._plugins))
        )
        extensions = site_config.named(config.get("markdown_extensions"))
        extensions |= {f"pymdownx.{name}": own for name, own in site_config.named(extensions.get("pymdownx")).items()}
        self._snippets = site_config.texts(extensions.get("pymdownx.snippets", {}).get("base_path"))
        if {"slugify", "separator"} & extensions.get("toc", {}).keys():
            self.dialect = replace(self.dialect, slugs=_OTHER_SLUGS)
        if "slugify" in extensions.get("pymdownx.tabbed", {}):
            self.dialect = replace(self.dialect, generates=(*self.dialect.generates, r'(?m)^[ \t]*===\S* +"'))
        self.defines_labels = "auto_append" in extensions.get("pymdownx.snippets", {}) or any(
            name in self._plugins for name in ("mkdocstrings", "autorefs")
        )

    def _take_plugins(self, config: site_config.Table, docs: str) -> None:
        listed = site_config.named(config.get("plugins"))
        self._plugins = plugins = {name.rpartition("/")[2]: own for name, own in listed.items()}
        self.makes_pages = bool(config.get("hooks")) or any(map(_MAKE_PAGES.search, plugins))
        self.left_out += site_config.texts(plugins.get("exclude", {}).get("glob"))
        for old, new in site_config.table(plugins.get("redirects", {}).get("redirect_maps")).items():
            page = joined(docs, site_config.text(new).partition("#")[0])
            self.moved[self.addresses(old, old)[0].strip("/")] = page if self.tree.is_file(page) else ""
        if "blog" in plugins:
            self.generated.append(f"^{re.escape(site_config.text(plugins['blog'].get('blog_dir'), 'blog'))}/")
        languages = plugins.get("i18n", {}).get("languages", ())
        self._locales = [site_config.text(site_config.table(each).get("locale", each)) for each in languages]
        self.generated += (f"^{re.escape(locale)}/" for locale in self._locales)

    def is_left_out(self, path: str) -> bool:
        folder, name = os.path.split(path)
        gives_way = name == "README.md" and "index.md" in self.tree.listing(folder) and self.content_of(path)
        return bool(gives_way) or super().is_left_out(path)

    def locate(self, source: str, reference: Reference) -> Target:
        found = super().locate(source, reference)
        is_from_root = reference.name.startswith("/") and reference.name.endswith(".md")
        is_passed_on = is_from_root and not self._rewrites_from_root and os.path.basename(source) != "README.md"
        if is_passed_on and isinstance(found, OnDisk) and found.reason == "ok" and self.content_of(found.path):
            return missing(found.path, "The file exists, but MkDocs leaves a link from / as it is, with its .md.")
        return found

    def addresses(self, page: str, name: str) -> list[str]:
        own = super().addresses(page, name)[0]
        is_index = os.path.splitext(os.path.basename(name))[0] in self.generator.indexes
        return [own if self._has_folders or is_index else own.rstrip("/") + ".html"]

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        for path in super().files_for(source, reference):
            yield path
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
        # A README.md beside index.md is not published, but links to it work, since both have the same address.
        return not super().is_left_out(path)

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address)
        fallbacks = (joined(folder, address) for folder in self._fallbacks)
        return found or next((OnDisk(path) for path in fallbacks if self.tree.is_file(path)), None)

    def included(self, source: str, name: str) -> list[str]:
        return [*(joined(joined(self.folder, each), name) for each in self._snippets), *super().included(source, name)]
