"""Reads the settings of MkDocs and Zensical, and finds the dialect of Markdown that they ask for."""

import re
from dataclasses import replace

from linkcheck.core.documents.scans import Dialect
from linkcheck.repository.site_config import Table, is_on, named, table, text

_ZENSICALS_OWN = ["attr_list", "pymdownx.emoji", "pymdownx.smartsymbols"]  # those of its defaults that change anchors
_DRAWN = {
    "pymdownx.emoji": r"(?<![\w:]):[\w+-]+:(?!:)",
    "pymdownx.smartsymbols": r"\([cr]\)|\+/-|<-->|(?<!-)-->|<--(?!-)",
}
_STYLE_OF_FUNCTION = {
    "markdown.extensions.toc.slugify": "python-markdown",
    "markdown.extensions.toc.slugify_unicode": "python-markdown-unicode",
    "pymdownx.slugs.uslugify": "pymdownx",
    "pymdownx.slugs.uslugify_cased": "pymdownx-cased",
    "pymdownx.slugs.gfm": "pymdownx-ascii",
}
_STYLE_OF_CASE = {
    "none": "pymdownx-cased",
    "lower": "pymdownx",
    "fold": "pymdownx-folded",
    "lower-ascii": "pymdownx-ascii",
}
_PYMDOWNX = "pymdownx.slugs.slugify"


def without_tags(yaml: str) -> str:
    """Keeps what matters of YAML's tags, which the parser drops: a function's name, and a variable's default."""
    yaml = re.sub(r"\bslugify: *!!python/[\w/]+:([\w.]+)", r"slugify \1:", yaml)
    return re.sub(r"!ENV *\[(?: *\w+ *,)++([^\[\]\n]*)\]", r"\1", yaml)


def merged(parent: Table, child: Table) -> Table:
    """Only tables are merged. Three levels reach an extension's settings, and end a table that holds itself."""

    def merge(old: object, new: object, depth: int) -> object:
        if not (depth and isinstance(old, dict) and isinstance(new, dict)):
            return new
        return old | {key: merge(old.get(key), value, depth - 1) for key, value in new.items()}

    return table(merge(parent, child, 3))


def extensions(config: Table, is_zensical: bool) -> dict[str, Table]:
    listed = named(config.get("markdown_extensions", _ZENSICALS_OWN if is_zensical else []))
    found = {name.removeprefix("markdown.extensions."): own for name, own in listed.items()}
    return found | {f"pymdownx.{name}": own for name, own in named(found.get("pymdownx")).items()}


def dialect(usual: Dialect, used: dict[str, Table]) -> Dialect:
    style, generates = _style(used.get("toc", {})), usual.generates
    if style == "unknown":
        generates += ("^",)
    if any(key.startswith("slugify") for key in used.get("pymdownx.tabbed", {})):
        generates += (r'(?m)^[ \t]*===\S* +"',)
    if any(name.startswith("pymdownx.blocks") for name in used) or "blocks" in used.get("pymdownx", {}):
        generates += (r"(?m)^[ \t]*/{3,} *(?:tab\b|[\w-]*caption)|^[ \t]+(?:attrs:.*\b)?id:",)
    names = ["admonitions"]
    names += ["attributes"] if used.keys() & {"attr_list", "extra", "pymdownx.extra"} else []
    names += ["dashes"] if "smarty" in used and is_on(used["smarty"].get("smart_dashes", True)) else []
    drawn = "|".join(pattern for name, pattern in _DRAWN.items() if name in used)
    return replace(usual, slugs=(style,), extensions=tuple(names), generates=generates, drawn=drawn)


def _style(toc: Table) -> str:
    style: str | None = "python-markdown"
    for key in (key for key in toc if key.startswith("slugify")):
        call = table(toc[key])
        function = key.partition(" ")[2] or text(call.get("object"), _PYMDOWNX if call else "")
        options = table(call.get("kwds"))
        if function == _PYMDOWNX and options.keys() <= {"case"}:
            style = _STYLE_OF_CASE.get(text(options.get("case"), "none"))
        else:
            style = _STYLE_OF_FUNCTION.get(function)
    separator = toc.get("separator", "-")
    return f"{style}:{separator}" if style and isinstance(separator, str) else "unknown"
