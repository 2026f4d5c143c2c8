"""Who publishes a file: the nearest site that has it among its sources, or else GitHub or a static host."""

import os
import re
from collections.abc import Callable
from importlib import import_module
from itertools import islice

from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.repository import generators
from linkcheck.repository.generators import Generator
from linkcheck.repository.library import is_as_served
from linkcheck.repository.publishers import GitHub, LooseFiles, Publisher, StaticHost
from linkcheck.repository.site import Site
from linkcheck.repository.site_signs import OF_THE_REPOSITORY
from linkcheck.repository.sites.other import Other
from linkcheck.repository.tree import Tree, below, is_within, joined, lineage
from linkcheck.repository.walking import Source

_FOLDERS_SEARCHED = 4  # from the audited one up, where no repository marks the top
_TEST_DATA = re.compile(r"((?:(?!docs?/)[^/]+/)*?(?:_*(?:tests?|fixtures|snapshots)_*|testsuite|test[-_]?data))/(.+)")


class Publishers:
    def __init__(self, tree: Tree, options: Options) -> None:
        self._tree, self._base_url = tree, options.base_url
        self._root = options.root_dir and os.path.abspath(options.root_dir)
        if self._root and not os.path.isdir(self._root):
            raise UsageError(f"root_dir: {options.root_dir} is no folder")
        self._sites_in: dict[str, list[Site]] = {}
        self._others: dict[str, Other] = {}
        self._plain: dict[tuple[object, str], Publisher] = {}

    @property
    def sites(self) -> list[Site]:
        return [site for sites in self._sites_in.values() for site in sites]

    def top_of(self, source: Source) -> str:
        return self._tree.repository_of(source.folder) or source.folder

    def of(self, source: Source) -> tuple[Publisher, bool]:
        """Its publisher, and whether that leaves it out. What was named is read all the same."""
        publisher, is_left_out = self._by_sites(source)
        return publisher, is_left_out or self._is_test_data(source, publisher) or self._is_vendored(source)

    def _is_vendored(self, source: Source) -> bool:
        """A package manager copies parts of other projects there, and would undo any mend."""
        above, found, rest = ("/" + below(source.path, source.folder)).partition("/vendor/")
        if not found or source.is_named:
            return False
        vendor = joined(source.folder, above + "/vendor")
        marks = ("modules.txt", "autoload.php", rest.partition("/")[0] + "/.cargo-checksum.json")
        return any(self._tree.is_file(joined(vendor, mark)) for mark in marks)

    @staticmethod
    def _is_test_data(source: Source, publisher: Publisher) -> bool:
        """The samples of a program's tests are no one's reading, and their links are made up."""
        match = _TEST_DATA.match(below(source.path, source.folder))
        if not match or type(publisher) is StaticHost:
            return False
        is_in_it = is_within(publisher.root, joined(source.folder, match[1]))
        if isinstance(publisher, Site) and not is_in_it and publisher.generator.marks:
            return False  # a site's chapter on testing
        return is_in_it or "/" in match[2] or not OF_THE_REPOSITORY.search("/" + match[2])

    def _by_sites(self, source: Source) -> tuple[Publisher, bool]:
        path = source.path
        is_served = is_as_served(path)
        for site in self._sites_around(source):
            if site.is_output(path) and (is_served or site.is_output(source.folder)):
                built = next(folder for folder in site.output if is_within(path, folder))
                return self._shared(StaticHost, self._root or built), False
            if site.is_left_out(path):
                was_asked_for = source.is_named or site.is_left_out(os.path.join(source.folder, "any name"))
                if was_asked_for and not any(is_within(path, folder) for folder in site.templates):
                    return (self._without_site(source) if is_served else site), False
                return (self._without_site(source), False) if OF_THE_REPOSITORY.search(path) else (site, True)
            if site.content_of(path) and (site.is_page(path) or not is_served):
                return site, False
            if is_served and (site.content_of(path) or any(is_within(path, each) for each in site.static)):
                return self._shared(LooseFiles, self._root or site.folder), False
        return self._without_site(source), False

    def _without_site(self, source: Source) -> Publisher:
        top = self.top_of(source)
        if is_as_served(source.path):
            is_repository = source.folder == self._tree.repository_of(source.folder)
            is_site = self._root or self._base_url or "index.html" in self._tree.listing(source.folder)
            return self._shared(
                LooseFiles if is_repository and not is_site else StaticHost, self._root or source.folder
            )
        root = self._root or top
        if root not in self._others:
            self._others[root] = Other(self._tree, generators.known()["other"], root, "")
            self._others[root].set_base(self._base_url or "")
        other = self._others[root]
        return other if other.signs.show_a_page(source.path) else self._shared(GitHub, root)

    def _shared(self, kind: Callable[[Tree, str], Publisher], root: str) -> Publisher:
        if (kind, root) not in self._plain:
            self._plain[kind, root] = kind(self._tree, root)
        return self._plain[kind, root]

    def _sites_around(self, source: Source) -> list[Site]:
        top = self._tree.repository_of(source.folder) or [*islice(lineage(source.folder), _FOLDERS_SEARCHED)][-1]
        folders = [folder for folder in lineage(os.path.dirname(source.path)) if is_within(folder, top)]
        names = {name for generator in generators.known().values() for name in generator.beside}
        beside = (
            os.path.join(each, name) for each in folders for name in sorted(names) if name in self._tree.listing(each)
        )
        sites = [site for folder in (*folders, *beside) for site in self._sites(folder)]
        return [site for site in sites if not any(site.is_part_of(outer) for outer in sites)]

    def _sites(self, folder: str) -> list[Site]:
        if folder not in self._sites_in:
            marks = ((each, each.mark_in(self._tree, folder)) for each in generators.known().values())
            self._sites_in[folder] = [self._site(generator, folder, mark) for generator, mark in marks if mark]
        return self._sites_in[folder]

    def _site(self, generator: Generator, folder: str, mark: str) -> Site:
        module, _, name = generator.code.partition(".")
        kind: type[Site] = getattr(import_module(f"{__package__}.sites.{module}"), name) if module else Site
        site = kind(self._tree, generator, folder, mark)
        if self._base_url:
            site.set_base(self._base_url)
        if self._root:
            site.static.append(self._root)
        return site
