"""Expands an audit's file, folder and glob arguments into the documents to read."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from linkcheck.core import urls
from linkcheck.core.documents import registry
from linkcheck.core.model.errors import UsageError
from linkcheck.core.text import printable
from linkcheck.repository.ignore_files import IgnoreFiles, Patterns
from linkcheck.repository.tree import NEVER_DOCUMENTS, Tree, is_within

_WILDCARD = re.compile(r"[*?\[]")
_HIDDEN_YET_READ = (".github", ".gitlab")
_FORMATS = "HTML, CSS, Markdown, MDX, reStructuredText, a notebook, Quarto, PDF, DOCX or PPTX"
_WITHOUT_READER = (
    *(".adoc", ".asciidoc", ".org", ".textile", ".rdoc", ".pod", ".tex", ".typ", ".wiki", ".mediawiki", ".creole"),
    *(".doc", ".ppt", ".odt", ".odp", ".rtf", ".epub", ".xlsx", ".xls", ".ods", ".mdoc", ".dita", ".shtml"),
)


@dataclass(frozen=True)
class Source:
    path: str
    folder: str  # the folder that the user named, or the parent of a named file
    is_named: bool = False


@dataclass
class Selection:
    sources: dict[str, Source] = field(default_factory=dict)
    json_files: dict[str, Source] = field(default_factory=dict)  # read only if a page names one as its manifest
    without_reader: list[str] = field(default_factory=list)
    unreadable_folders: list[str] = field(default_factory=list)  # folders that we have no permission to list
    linked_folders: list[str] = field(default_factory=list)  # symbolic links to folders outside the audited one
    linked_files: list[str] = field(default_factory=list)  # symbolic links to files outside the repository


def is_glob(argument: str) -> bool:
    return bool(_WILDCARD.search(argument)) and not os.path.lexists(argument)


def checked_path(argument: str) -> Path:
    """Returns the absolute path. A symbolic link to a file is not resolved, since relative links start at the link."""
    if "://" in argument and not os.path.exists(argument):
        raise UsageError(f"only files and folders will do here, and {urls.without_userinfo(argument)} is a URL")
    if not os.path.exists(argument) and not is_glob(argument):
        raise UsageError(printable(f"{argument} is neither a URL nor a file or folder that exists"))
    path = Path(argument)
    return path.parent.resolve() / path.name if path.is_file() else path.resolve()


def select(tree: Tree, arguments: Sequence[str], exclude_path: Sequence[str]) -> Selection:
    """`arguments` are absolute paths of files and folders, and may hold wildcards."""
    selection = Selection()
    for given in arguments:
        folder, pattern = _split_glob(given) if is_glob(given) else (given, "")
        if not os.path.isdir(folder) and not pattern:
            if registry.for_file(given) is None:
                raise UsageError(f"{given} is not {_FORMATS}; `linkcheck check` reads lists of URLs")
            found = [Source(given, os.path.dirname(given), is_named=True)]
        else:
            wanted = Patterns(folder, [pattern])
            paths = [path for path in _files(tree, folder, selection) if not pattern or wanted.verdict(path)]
            found = [Source(path, folder) for path in paths if registry.for_file(path)]
            selection.json_files |= {path: Source(path, folder) for path in paths if path.endswith(".json")}
            unread = [path for path in paths if path.lower().endswith(_WITHOUT_READER)]
            selection.without_reader += unread
            if not found:
                such = f"; {os.path.basename(unread[0])} is in another format" if unread else ""
                where = f"matches {given}" if pattern else f"is in {given}"
                raise UsageError(f"no file that {where} is {_FORMATS}{such}")
        for source in found:
            selection.sources.setdefault(source.path, source)
    if exclude_path:
        _exclude(selection, exclude_path)
    return selection


def _exclude(selection: Selection, globs: Sequence[str]) -> None:
    """Applies --exclude-path. A pattern is tried relative to the working folder and to each named folder."""
    folders = {os.getcwd(), *(source.folder for source in selection.sources.values() if not source.is_named)}
    rules = [
        Patterns(folder, [glob.removeprefix(".") if glob.startswith("./") else glob for glob in globs])
        for folder in folders
    ]
    rules.append(Patterns("/", [os.path.abspath(glob) for glob in globs if glob.startswith(("/", "../"))]))

    def is_kept(path: str) -> bool:
        return not any(each.verdict(path) for each in rules)

    selection.sources = {path: source for path, source in selection.sources.items() if is_kept(path)}
    selection.json_files = {path: source for path, source in selection.json_files.items() if is_kept(path)}
    selection.without_reader = list(filter(is_kept, selection.without_reader))


def _split_glob(given: str) -> tuple[str, str]:
    folder = given
    while is_glob(folder):
        folder = os.path.dirname(folder)
    return folder, "/" + os.path.relpath(given, folder)


def _files(tree: Tree, folder: str, selection: Selection) -> list[str]:
    rules = IgnoreFiles(tree, tree.top_of(folder))
    # A folder that the user named is audited even if .gitignore covers all of it, as it usually does a built site.
    if rules.ignores(folder, is_folder=True) or rules.ignores(os.path.join(folder, "any name")):
        rules = IgnoreFiles(tree, folder)
    found = list(_walk(tree, folder, folder, rules, selection))
    return found if any(map(registry.for_file, found)) else list(_walk(tree, folder, folder, None, Selection()))


def _walk(tree: Tree, top: str, folder: str, rules: IgnoreFiles | None, selection: Selection) -> Iterator[str]:
    listing = tree.listing(folder)
    if not listing and os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
        selection.unreadable_folders.append(folder)
    for name, is_folder in sorted(listing.items(), key=lambda entry: entry[::-1]):
        path = os.path.join(folder, name)
        if is_folder:
            is_wanted = name in _HIDDEN_YET_READ or not (name.startswith(".") or name in NEVER_DOCUMENTS)
        else:
            is_document = registry.for_file(name) is not None or name.lower().endswith((".json", *_WITHOUT_READER))
            is_wanted = is_document and not name.startswith(("._", "~$"))  # macOS and Word temporary files
        if not is_wanted or (rules and rules.ignores(path, is_folder)):
            continue
        if not is_folder and tree.is_foreign(path):
            selection.linked_files.append(path)
        elif not is_folder:
            yield path
        elif not os.path.islink(path):
            yield from _walk(tree, top, path, rules, selection)
        elif not is_within(os.path.realpath(path), top):
            selection.linked_folders.append(path)
