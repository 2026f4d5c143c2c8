from pathlib import Path

import pytest

from linkcheck.core.documents import local_paths
from linkcheck.core.model.findings import Finding
from tests.disk.trees import audit, fix, reasons, write, written


@pytest.mark.parametrize(
    "url, in_a_page, in_word",
    [
        ("c:/Users/ann/a.png", True, True),
        ("d:%5Cwork%5Ca.png", True, True),
        ("file:///home/ann/a.png", True, True),
        ("file://users/ann/a.png", True, True),
        ("file:///S:/forms/a.doc", True, False),
        ("file:///Volumes/team/a.doc", True, False),
        ("file://server/share/a.doc", False, False),
        ("file:////server/share/a.doc", False, False),
        ("file:///usr/share/doc/a.html", False, False),
        ("file:///C:/Program%20Files/Kiln/a.html", False, False),
        ("vscode://file/c:/a", False, False),
        ("x:y", False, False),
    ],
)
def test_which_paths_only_their_author_has(url, in_a_page, in_word):
    judged = (local_paths.judged(Finding("unsupported_scheme"), url, element) for element in ("a", "page 1"))
    assert [finding.reason == "local_path" for finding in judged] == [in_a_page, in_word]


def test_a_path_on_the_authors_disk_is_broken_though_it_exists_and_is_not_rewritten():
    here = Path("b.txt").absolute().as_uri()
    links = [r"C:\Users\ann\b.txt", here, "/Users/ann/Desktop/c.png"]
    write({"a.md": "".join(f"![]({each})" for each in (*links, "b.txt")), "b.txt": ""})
    assert written("broken") == sorted(links)
    assert sorted(reasons().values()) == ["local_path"] * 3 + ["ok"] * 2
    assert reasons()["b.txt"] == "ok"
    assert written("broken", exclude=["^file:", "^c:"]) == []
    assert fix().files == []


def test_a_json_file_is_a_manifest_only_if_a_page_says_so():
    manifest = '{"id": "old/b.png", "icons": [{"src": "old/b.png"}]}'
    write({"index.html": "<link rel=manifest href=app/m.json>", "app/m.json": manifest, "app/b.png": ""})
    write({"manifest.json": '{"start_url": "unnamed"}', "a.webmanifest": '{"start_url": "gone"}'})
    assert written("broken") == ["gone", "old/b.png"]
    assert written("broken", exclude_path=["app"]) == ["gone"]
    fix()
    assert Path("app/m.json").read_text() == '{"id": "old/b.png", "icons": [{"src": "b.png"}]}'


def test_a_manifest_among_sources_may_name_built_pages_or_be_a_template():
    write({"static/a.webmanifest": '---\n---\n{"start_url": "b.html", "icons": [{"src": "c.png"}]}'})
    write({"d.webmanifest": "{% if a %}"})
    assert (written("broken"), written("skipped")) == (["c.png"], ["b.html"])
    assert [notice.code for result in audit().results() for notice in result.warnings] == ["unreadable_document"]


def test_a_folder_without_a_front_page_has_no_anchors():
    write({"a.md": "[](src#a) [](src) [](site#a) [](old#a) [](module#a)", "src/a.py": ""})
    write({"site/index.md": "# A", "old/README.pod": ""})
    Path("module").mkdir()
    assert written("broken") == ["src#a"]
    assert [left.written for left in fix().leftovers] == ["src#a"]


def test_braces_in_quoted_code_make_no_template():
    write({".git/HEAD": "", "a.html": "<html><pre class=x>{{ a }}</pre><CODE>{% b %}</CODE><a href=gone>"})
    write({"b.html": "<html><code>a</code>{{ a }}<a href=built>"})
    assert (written("broken"), written("skipped")) == (["gone"], ["built"])
