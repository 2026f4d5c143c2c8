"""Hexo, with its default renderer. A post's address is made from a pattern, and its date."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from linkcheck.core.documents import slugs
from linkcheck.repository import js_config, site_config
from linkcheck.repository.ignore_files import Patterns
from linkcheck.repository.sites.node import NodeSite
from linkcheck.repository.targets import OnDisk, Reference
from linkcheck.repository.tree import is_within, joined

_FIELD = re.compile(r":(\w*[^_\W])")
_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)")
_CASES = {"1": "hexo-lower", "2": "hexo-upper"}


class Hexo(NodeSite):
    def configure(self) -> None:
        config = self.load(self.mark)
        self.set_base(site_config.text(config.get("root")) or site_config.text(config.get("url")))
        source = joined(self.folder, site_config.text(config.get("source_dir"), "source"))
        self._posts = joined(source, "_posts")
        self.content = {source: "", self._posts: ""}
        self.output = [joined(self.folder, site_config.text(config.get("public_dir"), "public"))]
        self._permalink = site_config.text(config.get("permalink"), ":year/:month/:day/:title/")
        self._has_dated_names = site_config.text(config.get("new_post_name")).startswith(":year-:month-:day-")
        self._has_asset_folders = site_config.is_on(config.get("post_asset_folder"))
        self._copied = Patterns(source, ("/" + each for each in site_config.texts(config.get("skip_render"))))
        folders = [site_config.text(config.get(f"{kind}_dir")) for kind in ("archive", "tag", "category", "pagination")]
        self.generated += (rf"^{re.escape(name)}(/|$)" for name in folders if name)
        theme = joined(self.folder, f"themes/{site_config.text(config.get('theme'), 'landscape')}/source")
        self.static.append(theme)
        self.generated += [] if self.tree.is_folder(theme) else [r"^(css|js|img|images|fonts?|lib|assets)/"]
        packages = [name for name in js_config.dependencies(self.tree, self.folder) if name.startswith("hexo-")]
        self.note_plugins(packages)
        scripts = map(self.tree.text, self.tree.files(joined(self.folder, "scripts")))
        self.makes_pages = any("generator" in each for each in (*self.unknown_plugins, *scripts))
        case = site_config.text(site_config.table(config.get("marked")).get("modifyAnchors"))
        self.dialect = replace(self.dialect, slugs=(_CASES.get(case, "hexo"),))
        self.has_own_slugs = any(re.search("renderer-(?:markdown|pandoc|kramed|multi)", each) for each in packages)

    def is_page(self, path: str) -> bool:
        is_template = path.endswith((".ejs", ".njk", ".pug", ".swig", ".html"))
        return (is_template or super().is_page(path)) and not self._copied.verdict(path)

    def addresses(self, page: str, name: str) -> list[str]:
        matter = self.front_matter(page) or site_config.parse(self.head(page).partition("\n---")[0], ".yaml") or {}
        own = site_config.text(matter.get("permalink"))
        if not own and is_within(page, self._posts):
            own = self._of_post(posixpath.splitext(name)[0], matter)
        own = own.lstrip("/")
        return [own if own.endswith(("/", ".html")) else own + "/"] if own else super().addresses(page, name)

    def _of_post(self, title: str, matter: site_config.Table) -> str:
        """A field whose value is not known becomes a parameter, as in `[category]`."""
        named = _DATE.match(title) if self._has_dated_names else None
        if self._has_dated_names:
            title = title[named.end() + 1 :] if named else slugs.slug(title, "hexo")
        fields = {**matter, "title": title, "name": posixpath.basename(title), "category": None}
        if date := _DATE.match(site_config.text(matter.get("date"))) or named:
            for field, value in zip(("year", "month", "day"), date.groups(), strict=True):
                fields |= {field: value.zfill(2), f"i_{field}": value.lstrip("0")}
        return _FIELD.sub(lambda field: site_config.text(fields.get(field[1]), f"[...{field[1]}]"), self._permalink)

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        if reference.element != "a" or self.is_page(reference.name):
            yield from super().files_for(source, reference)
        if reference.element != "a" and self._has_asset_folders:
            yield joined(os.path.splitext(source)[0], reference.name)

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address)
        if found and not self.is_page(found.path) and is_within(found.path, self._posts):
            return None
        folder, name = posixpath.split(address)
        post = self._pages.get(folder + "/") or self._pages.get(folder + ".html")
        if not found and post and self._has_asset_folders:
            asset = joined(os.path.splitext(post)[0], name)
            return OnDisk(asset) if self.tree.is_file(asset) else None
        return found
