"""Sphinx, with reStructuredText or MyST. conf.py is never run: only its literal lists are read."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from linkcheck.core.documents.scans import Dialect
from linkcheck.repository import site_config
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import below, is_within, joined

_MAKE_PAGES = re.compile(
    r"autosummary|apidoc|autoapi|autodoc2|gallery|automodapi|breathe|exhale|def setup|subprocess|ablog"
)
_ADD_LABELS = re.compile(r"intersphinx|autosectionlabel|autodoc|numpydoc|def setup|rst_(?:epi|pro)log")
_LABEL = re.compile(r"(?m)^[ \t]*(?:\.\. +_`?([^:`\n]+)`?:\s*$|\(([^\s()]+)\)=|:(?:name|label): +(.*\S))")
_ADD_NOTHING = re.compile(
    r"sphinx\.ext\..*|myst_parser|notfound\..*|sphinx_(?:copybutton|design|inline_tabs|tabs\..*|togglebutton|sitemap|"
    r"favicon|\w*theme|autodoc_typehints|issues)|sphinxext\.opengraph|sphinxcontrib\.(?:mermaid|spelling|jquery)"
)
_BUILT_IN_LABELS = ("genindex", "modindex", "search", "py-modindex")


class Sphinx(Site):
    def configure(self) -> None:
        self._config = re.sub(r"(?m)^[ \t]*#.*", "", self.tree.text(self.mark))
        self.left_out += (f"/{pattern}" for pattern in self._listed("exclude_patterns"))
        self.templates += (joined(self.folder, name) for name in self._listed("templates_path", "html_theme_path"))
        self.static = [joined(self.folder, name) for name in self._listed("html_extra_path")]
        self._static = self._listed("html_static_path")
        self.output = [joined(self.folder, name) for name in ("_build", "build")]
        self.makes_pages = _MAKE_PAGES.search(self._config) is not None or self.mark.endswith(".yml")
        self.defines_labels = re.search(r"rst_(?:epi|pro)log", self._config) is not None
        self._asks_other_projects = (
            re.search(r"intersphinx_disabled_reftypes.{0,50}= *\[\s*\]", self._config) is not None
        )
        self.generated += [r"^_static/"] if self._static != ["_static"] else []
        self._has_unknown_extensions = not all(map(_ADD_NOTHING.fullmatch, self._listed("extensions")))
        hosting = "".join(self.tree.text(joined(self.top, f".readthedocs.{each}")) for each in ("yaml", "yml"))
        self._has_folders = re.search(r"(?m)^[^#\n]*\b(?:dirhtml|htmldir)\b", hosting) is not None
        self._both_dialects = (self.dialect, replace(self.dialect, slugs=("myst", "docutils")))
        self._may_hide_settings = self._has_unknown_extensions or "import *" in self._config
        if "heading_slug_func" in self._config:
            self.dialect = replace(self.dialect, generates=("^",))
        elif re.search(r"heading_anchors\W+[1-9a-zA-Z]", self._config) or self.mark.endswith(".yml"):
            depth = re.search(r"(?m)^myst_heading_anchors *= *([1-6]) *(?:#|$)", self._config)
            self.dialect = replace(self._both_dialects[1], depth=int(depth[1]) if depth else 6)

    def dialects_for(self, target: OnDisk) -> tuple[Dialect, ...]:
        """MyST replaces its names for headings in links to a source. Only new releases put them in the built page."""
        is_unsure = target.by_address if "myst" in self.dialect.slugs else self._may_hide_settings
        is_unsure = is_unsure or "heading_anchors" in site_config.table(self.front_matter(target.path).get("myst"))
        return (self.dialect, *self._both_dialects) if is_unsure else (self.dialect,)

    def _listed(self, *names: str) -> list[str]:
        lists = re.findall(rf"(?m)^(?:{'|'.join(names)}) *\+?= *\[([^\]]*)", self._config)
        return [name for listed in lists for name in re.findall(r"""['"]([^'"]+)['"]""", listed)]

    def addresses(self, page: str, name: str) -> list[str]:
        own = super().addresses(page, name)
        return [own[0].removesuffix(".html") + "/"] if self._has_folders and len(own) == 1 else own

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address)
        if found and self.is_page(found.path):
            return found._replace(by_address=True)
        # Of the other files, Sphinx copies only those in folders that conf.py names.
        places = [joined(folder, address) for folder in self.static]
        if address.startswith("_static/"):
            places += [joined(self.folder, each + address.removeprefix("_static")) for each in self._static]
        return next((OnDisk(path) for path in places if self.tree.is_file(path)), None)

    def not_found(self, source: str, reference: Reference, address: str | None) -> OnDisk:
        found = super().not_found(source, reference, address)
        if found.reason != "not_found" or address is None or reference.element in ("doc", "include", "download"):
            return found
        if self.tree.is_file(found.path) and not self.is_page(found.path):
            if self._has_unknown_extensions or "html_extra_path" in self._config or self.makes_pages:
                return unknowable(found.path, "The file exists, but only the build can tell whether it is copied.")
            return missing(found.path, "The file exists, but Sphinx does not copy it for such a link.")
        # The dirhtml builder may be chosen where we can't see it. It puts each page one folder deeper.
        for name in (address, self._address(source, reference.name.removeprefix("../")) or ""):
            if not name.endswith(".html") and not self._has_folders and self.at(source, name.rstrip("/") + ".html"):
                return unknowable(found.path, "It works only if Sphinx's dirhtml builder is used.")
        return found

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        # In reStructuredText only roles and directives name sources. A plain link is passed on as it is.
        if reference.element != "a" or not (source.endswith(".rst") or reference.is_markup):
            yield from super().files_for(source, reference)
        if reference.element == "doc":
            if not reference.name.startswith("/"):  # a document's name stops at the top, however far it climbs
                name = os.path.join("/", below(os.path.dirname(source), self.root), reference.name)
                yield from super().files_for(source, reference._replace(name=os.path.normpath(name)))
            stem = os.path.basename(path := self.by_file(source, reference.name))
            names = self.tree.listing(os.path.dirname(path))
            yield from (path + name[len(stem) :] for name in names if os.path.splitext(name)[0] == stem)

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        return reference.element in ("include", "download") or super().may_link(source, reference, path)

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        target = re.sub(r"^(?:project|path):", "", target)
        if target.startswith("#") and not source.endswith(".rst") and self._by_label(target[1:]):
            target, element = target[1:], "ref"  # MyST finds a label on any page
        if element == "doc" and target.endswith((".rst", ".md")):
            return target, "doc with an ending"
        element = "doc" if element == "toctree" else element
        if element == "ref" or (element == "doc" and not re.match(r"[\w.-]*:?//|mailto:", target)):
            return re.sub(r"[%:#?]", lambda match: f"%{ord(match[0]):02X}", target), element
        if source.endswith(".md") and re.match(r"[^:#?]*(?:\.md|/)(?:#|$)", target) and not self._has_folders:
            target = re.sub("%(?=2[46BC]|3[BD]|40)", "%25", target)  # MyST doesn't decode $&+,;=@ in a source's name
        return target, element

    def locate(self, source: str, reference: Reference) -> Target:
        name = reference.name
        if reference.element in ("ref", "doc") and name in _BUILT_IN_LABELS:
            return unknowable(joined(self.root, name), "Sphinx makes it.")
        if reference.element == "doc with an ending":
            return missing(self.by_file(source, name), "The doc role takes a name without the file's ending.")
        if reference.element == "ref":
            return self._by_label(name) or self._without_label(name)
        found = super().locate(source, reference)
        if isinstance(found, OnDisk) and found.by_address and reference.element in ("doc", "include", "download"):
            found = self.not_found(source, reference, None)
        if not isinstance(found, OnDisk) or found.reason == "ok":
            return found
        is_plain = reference.element == "a" and not name.endswith((".md", ".rst", ".html", ".ipynb"))
        may_be_label = is_plain and not source.endswith(".rst")
        if may_be_label and (labelled := self._by_label(name)):
            return labelled
        if found.reason != "not_found":
            return found
        if is_plain and os.path.basename(name) in self._named_by_own_extensions:
            return unknowable(found.path, "It has no source, but one of the project's extensions names it.")
        if may_be_label and "/" not in name:
            return self._without_label(name)
        if "*" in name or (reference.element == "doc" and (":" in name or self._asks_other_projects)):
            return unknowable(found.path, "Sphinx chooses the file, or finds it in another project.")
        return found

    @cached_property
    def _named_by_own_extensions(self) -> set[str]:
        """File names that occur in the project's own extensions, which may generate those files."""
        modules = tuple(f"/{name.replace('.', '/')}.py" for name in self._listed("extensions"))
        texts = (self.tree.text(path) for path in self.tree.files(self.folder) if path.endswith(modules))
        return {name for text in texts for name in re.findall(r"""['"/]([\w-]+\.\w+)['"]""", text)}

    def _by_label(self, name: str) -> OnDisk | None:
        page = self._labels.get(" ".join(name.lower().split()))
        return OnDisk(page) if page else None

    def _without_label(self, name: str) -> OnDisk:
        path = joined(self.root, name.replace("/", "-"))
        if self.makes_pages or self._has_unknown_extensions or _ADD_LABELS.search(self._config):
            return unknowable(path, "No page has this label, but an extension of Sphinx may add it.")
        return OnDisk(path, "not_found", "No page has this label.")

    def adds_anchor(self, page: str, name: str) -> bool:
        """MyST finds a label by its own spelling, and the name of any object that is documented."""
        if page.endswith(".md") and re.search(r"[A-Z._:]", name) and _ADD_LABELS.search(self._config):
            return True
        if re.fullmatch(r"(?:id|index-)[0-9]+", name):  # for index entries, and headings that repeat or have no ASCII
            return True
        return self._labels.get(name.lower()) == page

    @cached_property
    def _labels(self) -> dict[str, str]:
        files = [path for path in self.tree.files(self.root) if not self.is_output(path)]
        pages = [path for path in files if self.is_page(path) or path.endswith((".inc", ".txt"))]
        found: dict[str, str] = {}
        for page in pages:
            text = self.tree.text(page)
            pulled_in = (joined(os.path.dirname(page), name) for name in re.findall(r"include(?:::|\}) +(\S+)", text))
            text += "".join(self.tree.text(path) for path in pulled_in if is_within(os.path.realpath(path), self.top))
            found |= {" ".join("".join(groups).lower().split()): page for groups in _LABEL.findall(text)}
        return found
