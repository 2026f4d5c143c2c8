"""Docusaurus. Its configuration is JavaScript, so only settings written as literals are read."""

import os
import posixpath
import re
from collections.abc import Iterator

from linkcheck.repository import site_config
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference
from linkcheck.repository.tree import below, joined

_COMMENT = re.compile(r"(?m)^[ \t]*//.*|^[ \t]*/\*(?s:.*?)\*/")
_INNERMOST_OBJECT = re.compile(r"(?:\b(\w+)\s*:\s*)?\{([^{}]*)\}")
_NUMBER_PREFIX = re.compile(r"^\d+\s*[-_.]+\s*(?=[^-_.\s\d])")
_DATE = re.compile(r"(?:^|(?<=/))(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?")
_CONTENT_PLUGINS = ("docs", "blog", "pages")


def _setting(text: str, name: str) -> str | None:
    match = re.search(rf"""\b{name}\s*:\s*['"`]([^'"`$]*)['"`]""", text)
    return match[1] if match else None


class Docusaurus(Site):
    def configure(self) -> None:
        config = _COMMENT.sub("", self.tree.text(self.mark))
        self.set_base(_setting(config, "baseUrl") or "/")
        self._ends_in_slash = re.search(r"trailingSlash\s*:\s*true", config) is not None
        self.makes_pages = re.search(r"\bplugins\b(?!\s*:\s*\[\s*\])", config) is not None
        self.output = [joined(self.folder, "build")]
        self._originals: dict[str, str] = {}  # a translation's folder -> the folder that it falls back on
        self.content = {}
        instances = {"docs": ("docs", "docs"), "blog": ("blog", "blog"), "pages": ("src/pages", "")}
        for name, body in self._objects(config):
            path, top = _setting(body, "path"), _setting(body, "routeBasePath")
            if name in _CONTENT_PLUGINS:
                instances[name] = (path or instances[name][0], instances[name][1] if top is None else top)
            elif top is not None:
                instances[_setting(body, "id") or "docs"] = (path or "docs", top)
        is_current_shown = "lastVersion: 'current'" in config.replace('"', "'")
        for name, (path, top) in instances.items():
            self._add_instance(name, joined(self.folder, path), top.strip("/"), is_current_shown)
        versions = joined(self.folder, "versioned_docs")
        self.templates += {joined(versions, name) for name in self.tree.listing(versions)} - self.content.keys()
        self._blog = joined(self.folder, instances["blog"][0])
        self._pages_folder = joined(self.folder, instances["pages"][0])
        self.moved[instances["blog"][1].strip("/")] = ""
        for listed in re.findall(r"\bfrom\s*:\s*(\[[^\]]*\]|\S+)", config):
            self.moved |= {old.strip("/"): "" for old in re.findall(r"""['"`](/[^'"`]*)""", listed)}
        self.generated += ["."] if re.search(r"createRedirects|fromExtensions|redirects\s*[,}]", config) else []
        self.generated += (f"^{re.escape(each)}/" for each in self.tree.listing(joined(self.folder, "i18n")))
        for listed in re.findall(r"staticDirectories\s*:\s*\[([^\]]*)\]", config):
            self.static += (joined(self.folder, name) for name in re.findall(r"""['"]([^'"]+)['"]""", listed))

    @staticmethod
    def _objects(config: str) -> list[tuple[str, str]]:
        """Each object literal's key, and its text without the objects within it."""
        found: list[tuple[str, str]] = []
        for _ in range(30):
            found += _INNERMOST_OBJECT.findall(config)
            config = _INNERMOST_OBJECT.sub("", config)
        return found

    def _add_instance(self, name: str, folder: str, top: str, is_current_shown: bool) -> None:
        prefix = "" if name == "docs" else f"{name}_"
        listed = re.findall(r'"([^"]+)"', self.tree.text(joined(self.folder, f"{prefix}versions.json")))
        versions = {f"version-{each}": joined(self.folder, f"{prefix}versioned_docs/version-{each}") for each in listed}
        tops = {path: posixpath.join(top, each.removeprefix("version-")) for each, path in versions.items()}
        if listed and not is_current_shown:
            self.content |= {folder: posixpath.join(top, "next"), **tops, next(iter(tops)): top}
        else:
            self.content |= {folder: top, **tops}
        plugin = f"docusaurus-plugin-content-{name if name in _CONTENT_PLUGINS else 'docs-' + name}"
        parts = {"": folder} if name in ("blog", "pages") else {"current": folder, **versions}
        for locale in self.tree.listing(joined(self.folder, "i18n")):
            for part, original in parts.items():
                translated = joined(self.folder, f"i18n/{locale}/{plugin}/{part}")
                if self.tree.is_folder(translated):
                    self.content[translated], self._originals[translated] = self.content[original], original

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        if target.startswith("@site/"):
            return os.path.relpath(joined(self.folder, target[6:]), os.path.dirname(source)), element
        return target.removeprefix("pathname://"), element

    def included(self, source: str, name: str) -> list[str]:
        return super().included(source, name.removeprefix("@site"))

    def is_page(self, path: str) -> bool:
        is_component = path.endswith((".js", ".jsx", ".ts", ".tsx")) and path.startswith(self._pages_folder)
        return is_component or path.endswith((".md", ".mdx"))

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        name, folder = reference.name, self.content_of(source) or self.root
        yield (path := self.by_file(source, name))
        if not name.startswith(("./", "../")):
            yield from (joined(folder, name), joined(self.folder, name))
        if folder in self._originals:
            yield os.path.normpath(os.path.join(self._originals[folder], os.path.relpath(path, folder)))

    def addresses(self, page: str, name: str) -> list[str]:
        folder = self.content_of(page) or os.path.dirname(page)
        top, matter = self.content.get(folder, ""), self.front_matter(page)
        *folders, stem = posixpath.splitext(below(page, folder))[0].split("/")
        is_index = stem.lower() in ("index", "readme", *(each.lower() for each in folders[-1:]))
        slug = site_config.text(matter.get("slug"))
        if self._originals.get(folder, folder) == self._blog:
            dated = _DATE.sub(r"\1/\2/\3/", "/".join(folders if is_index else [*folders, stem]))
            own = "/" + (slug or dated)
        else:
            *folders, stem = (_NUMBER_PREFIX.sub("", part) for part in (*folders, stem))
            own = posixpath.join("/", *folders, slug or ("" if is_index else site_config.text(matter.get("id"), stem)))
        own = posixpath.normpath(f"/{top}/{own}").strip("/") + ("/" if own.endswith("/") or self._ends_in_slash else "")
        bare = own.strip("/")
        return [own.lstrip("/"), bare, f"{bare}/", f"{bare}.html"]

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address)
        folder = self.content_of(source) or ""
        if found and folder in self._originals and self.content_of(found.path) == self._originals[folder]:
            translated = joined(folder, below(found.path, self._originals[folder]))
            return OnDisk(translated) if self.tree.is_file(translated) else found
        return found
