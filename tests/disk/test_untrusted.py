"""Whatever a repository holds, its audit neither crashes nor stalls, and reads no settings from outside it."""

from pathlib import Path

import pytest

from linkcheck.repository import site_config
from tests.disk.trees import reasons, write, written

LONG = "a" * 60
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 50))
ODD = {
    "a host that is no name": ("mkdocs.yml", "docs_dir: .\nsite_url: //a℀b/"),
    "a number for a list": ("zensical.toml", "docs_dir = '.'\nplugins.i18n.languages = 7"),
    "aliases of aliases": ("_config.yml", ALIASES + "defaults: [{values: {published: *a49}}]"),
    "deep nesting": ("_config.yml", "a: " + "[" * 200_000),
    "a source above the repository": ("_config.yml", "source: .."),
    "a long permalink": ("_config.yml", "defaults: [{values: {permalink: %s}}]" % ("a/" * 1100)),
    "many tokens": ("hugo.toml", "theme = 't'\ncontentDir = '.'\npermalinks.x = '%sb'" % (":x[]a" * 30)),
    "aliases that are no good": ("index.html", "<script>$docsify = {alias: {'/(a|a)+b': 1, 'a{99999999999}': 1}}"),
    "an import of itself": (".vitepress/config.js", "import a from './config'"),
}


@pytest.mark.parametrize("name", ODD)
def test_odd_settings(name):
    write({".git/HEAD": "", "a.md": f"[a]({LONG}) [a](gone.md)", ODD[name][0]: ODD[name][1]})
    assert "gone.md" in written("broken")


def test_aliases_in_moderation_are_read():
    assert site_config.parse("a: &a [x]\nb: *a", ".yml") == {"a": ["x"], "b": ["x"]}
    assert site_config.parse(f"a: &a {LONG * 100}\nb: [{'*a,' * 200}]", ".yml") is None


@pytest.mark.parametrize("rule", ["/" + "".join(f":p{n}" for n in range(30)) + "/b /", "/* /" + ":splat" * 20])
def test_redirects_that_would_never_end(rule):
    write({"index.html": f"<a href=/{LONG}>a</a>", "_redirects": rule})
    assert written("broken") == [f"/{LONG}"]


def test_globs_with_many_stars():
    write({".gitignore": "*b*c*d*e.md\n" + "*a" * 25 + "[bc]*", "bcde.md": "", f"{LONG}.md": ""})
    assert list(reasons()) == [f"{LONG}.md"]


def test_a_long_chain_of_includes_and_linked_folders_that_multiply():
    write({f"docs/{n}/a.md": f'--8<-- "docs/{n + 1}/a.md"' for n in range(60)})
    write({"mkdocs.yml": "", "docs/index.md": "[a](gone) [a](0/a.md#end)", "docs/60/a.md": "# End"})
    for n in range(60):
        Path(f"docs/{n // 2}/link-{n}").symlink_to(f"../{n // 2 + 1}")
    assert (written("broken"), written("skipped")) == (["gone"], ["0/a.md#end"])


@pytest.mark.parametrize("parent", ["../outside/base.yml", "linked/base.yml", "base.yml"])
def test_nothing_is_read_from_outside_the_repository(parent):
    write({"outside/base.yml": "exclude_docs: b.md", "outside/c.md": "# Secret", "top/.git/HEAD": ""})
    write({"top/mkdocs.yml": f"INHERIT: {parent}", "top/docs/a.md": "[b](b.md) [c](c.md#secre)", "top/docs/b.md": ""})
    for link, target in {
        "linked": "",
        "base.yml": "base.yml",
        "docs/c.md": "c.md",
        ".lycheeignore": "base.yml",
    }.items():
        Path("top", link).symlink_to(Path("outside", target).absolute())
    assert written("broken", "top") == []
    assert written("skipped", "top") == ["c.md#secre"]
