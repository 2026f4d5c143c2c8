"""Sphinx, with reStructuredText or MyST. conf.py is never run: only its literal lists are read."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from linkcheck.core.documents import slugs
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference, Target, unknowable
from linkcheck.repository.tree import is_within, joined

_MAKE_PAGES = re.compile(
    r"autosummary|apidoc|autoapi|autodoc2|gallery|automodapi|breathe|exhale|def setup|subprocess|ablog"
)
_ADD_LABELS = re.compile(r"intersphinx|autosectionlabel|autodoc|numpydoc|def setup|rst_(?:epi|pro)log")
_LABEL = re.compile(r"(?m)^[ \t]*(?:\.\. +_`?([^:`\n]+)`?:\s*$|\(([^\s()]+)\)=|:(?:name|label): +(.*\S))")
_BUILT_IN_LABELS = ("genindex", "modindex", "search", "py-modindex")


class Sphinx(Site):
    def configure(self) -> None:
        self._config = re.sub(r"(?m)^[ \t]*#.*", "", self.tree.text(self.mark))
        self.left_out += (f"/{pattern}" for pattern in self._listed("exclude_patterns"))
        self.templates += (joined(self.folder, name) for name in self._listed("templates_path", "html_theme_path"))
        self.static = [joined(self.folder, name) for name in self._listed("html_extra_path")]
        self.output = [joined(self.folder, name) for name in ("_build", "build")]
        self.makes_pages = _MAKE_PAGES.search(self._config) is not None or self.mark.endswith(".yml")
        self.defines_labels = re.search(r"rst_(?:epi|pro)log", self._config) is not None
        self._asks_other_projects = re.search(r"intersphinx_disabled_reftypes.*= *\[\s*\]", self._config) is not None
        self.generated += [r"^_static/"] if self._listed("html_static_path") != ["_static"] else []

    def _listed(self, *names: str) -> list[str]:
        lists = re.findall(rf"(?m)^(?:{'|'.join(names)}) *\+?= *\[([^\]]*)\]", self._config)
        return [name for listed in lists for name in re.findall(r"""['"]([^'"]+)['"]""", listed)]

    def addresses(self, page: str, name: str) -> list[str]:
        own = super().addresses(page, name)
        return [*own, os.path.splitext(name)[0] + "/"]  # where the dirhtml builder puts it

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        # In reStructuredText only roles and directives name sources. A plain link is passed on as it is.
        if reference.element != "a" or not source.endswith(".rst"):
            yield from super().files_for(source, reference)
        if reference.element == "doc":
            stem = os.path.basename(path := self.by_file(source, reference.name))
            names = self.tree.listing(os.path.dirname(path))
            yield from (path + name[len(stem) :] for name in names if os.path.splitext(name)[0] == stem)

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        return reference.element in ("include", "download") or super().may_link(source, reference, path)

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        if element == "ref" or (element == "doc" and re.match(r"[\w.-]+:(?!//)", target)):
            return re.sub(r"[%:#?]", lambda match: f"%{ord(match[0]):02X}", target), element
        return re.sub(r"^(?:project|path):", "", target), element

    def locate(self, source: str, reference: Reference) -> Target:
        name = reference.name
        if reference.element in ("ref", "doc") and name in _BUILT_IN_LABELS:
            return unknowable(joined(self.root, name), "Sphinx makes it.")
        if reference.element == "ref":
            return self._by_label(name) or self._without_label(name)
        found = super().locate(source, reference)
        if not isinstance(found, OnDisk) or found.reason == "ok":
            return found
        is_plain = reference.element == "a" and not name.endswith((".md", ".rst", ".html", ".ipynb"))
        may_be_label = is_plain and not source.endswith(".rst") and "/" not in name
        if may_be_label and (labelled := self._by_label(name)):
            return labelled
        if found.reason != "not_found":
            return found
        if is_plain and os.path.basename(name) in self._named_by_own_extensions:
            return unknowable(found.path, "It has no source, but one of the project's extensions names it.")
        if may_be_label:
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
        if self.makes_pages or _ADD_LABELS.search(self._config):
            return unknowable(path, "No page has this label, but an extension of Sphinx may add it.")
        return OnDisk(path, "not_found", "No page has this label.")

    def adds_anchor(self, page: str, name: str) -> bool:
        """MyST finds a label on any page, and the name of any object that is documented."""
        if page.endswith(".md") and re.search(r"[A-Z._:]", name) and _ADD_LABELS.search(self._config):
            return True
        return name.lower() in self._labels or slugs.slug(name, "docutils") in self._labels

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
