import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from linkcheck import UsageError
from linkcheck.core.documents import web_formats
from linkcheck.core.options.declarations import Options
from linkcheck.repository.survey import Survey
from tests.disk.trees import audit, reasons, write, written


def dead_link_in(*names):
    write({name: f"<a href=gone-{n}>{name}</a>" for n, name in enumerate(names)})


def files_read(*paths, **options):
    return sorted(result.referrers[0].text for result in audit(*paths, **options).with_verdicts(["broken"]))


def test_ignore_files_and_hidden_folders():
    write({".git/HEAD": "", ".gitignore": "build/\n*.gen.md\n!keep.gen.md\n[", "docs/.ignore": "/old.md"})
    kept = [".github/a.md", "docs/more/old.md", "keep.gen.md"]
    dead_link_in(*kept, "build/a.md", "docs/a.gen.md", "docs/old.md", ".cache/a.md", "node_modules/a.md")
    assert files_read() == kept
    assert files_read("build", "docs/old.md") == ["build/a.md", "docs/old.md"]


@pytest.mark.parametrize(
    "name, rule", [(".gitignore", "public"), (".gitignore", "public/*"), ("public/.gitignore", "*")]
)
def test_an_ignored_folder_that_is_named_is_read_whole(name, rule):
    write({".git/HEAD": "", name: rule})
    dead_link_in("public/a.html", "public/b/c.html")
    assert files_read("public") == ["public/a.html", "public/b/c.html"]


def test_globs_and_excluded_paths():
    dead_link_in("a.md", "docs/b.md", "docs/c.html", "docs/old/d.md", "docs/node_modules/e.md")
    assert files_read("docs/**/*.md") == ["docs/b.md", "docs/old/d.md"]
    assert files_read("*.md") == ["a.md"]
    assert files_read(exclude_path=["old", "./a.md", "*.html"]) == ["docs/b.md"]
    assert files_read("docs", exclude_path=["docs/old/**"]) == ["docs/b.md", "docs/c.html"]
    with pytest.raises(UsageError, match="no file that matches"):
        audit("*.rst")


def test_a_root_folder_and_excluded_links():
    write({"site/a/b.html": "<a href=/c.html#no><a href=/c.html#dialog><a href=later.md>", "site/c.html": ""})
    write({".lycheeignore": "# soon\nlater\\.md$"})
    assert written("broken", "site/a/b.html", root_dir="site", exclude=["#dialog$"]) == ["/c.html#no"]
    write({".lycheeignore": "("})
    with pytest.raises(UsageError, match=r"\.lycheeignore, line 1"):
        audit()


@pytest.mark.parametrize(
    "pattern",
    [
        r"/kiln\z",
        r"^(?i)HTTPS://POTTERS\.org/KILN$",
        r"/\p{L}{4}$",
        r"/\x{6b}iln\>",
        r"(?U)/(?<page>[[:alpha:]]+)$",
        r"/[a-z&&[^0-9]]++$",
        r"/kiln(?!2)",
    ],
)
def test_lycheeignore_has_rusts_syntax_and_pythons_too(pattern):
    write({"a.md": "<https://potters.org/kiln> <https://potters.org/kiln2>", ".lycheeignore": pattern})
    assert [reasons()[f"https://potters.org/{name}"] for name in ("kiln", "kiln2")] == ["excluded", "external"]


def test_lycheeignore_matches_a_web_link_with_its_fragment():
    write({"a.md": "<https://potters.org/#L1> <https://potters.org/a#top>", ".lycheeignore": r".#L\d+$"})
    assert reasons() == {"a.md": "ok", "https://potters.org/#L1": "excluded", "https://potters.org/a": "external"}


def test_lycheeignore_keeps_no_file_from_being_read():
    write({"a.md": "[a](gone.md) <https://potters.org/>", ".lycheeignore": "^file:"})
    assert reasons() == {"a.md": "ok", "gone.md": "excluded", "https://potters.org/": "external"}


def test_localhost_is_checked_only_on_request():
    write({"a.md": "<http://localhost:8000/gone.md> <http://127.0.0.1/>"})
    assert {reasons()[url] for url in ("http://localhost:8000/gone.md", "http://127.0.0.1/")} == {"private_address"}
    assert reasons(allow_private=True)["http://127.0.0.1/"] == "external"
    assert reasons(remap=["http://localhost:8000/ ."])["gone.md"] == "not_found"


@pytest.mark.parametrize(
    ("options", "checked"),
    [
        ({}, []),
        ({"base_url": "http://a.b.example.org/docs/"}, ["a.b.example.org"]),
        ({"remap": ["/api/ https://EXAMPLE.com:8443/"]}, ["example.com"]),
        ({"include": [r"\.invalid/"]}, ["a.invalid"]),
        ({"hosts": {"*.example.org": {"rate": 1}}}, ["a.b.example.org"]),
        ({"allow_private": True}, ["shop.test"]),
    ],
)
def test_example_domains_are_skipped_unless_they_are_meant(options, checked):
    reserved = ["example.com", "a.b.example.org", "example.net.", "example.edu", "a.example", "a.invalid", "shop.test"]
    real = ["myexample.com", "example.com.au", "test.org", "latest"]
    write({"a.md": " ".join(f"<https://{host}/>" for host in reserved + real)})
    survey = Survey([Path.cwd()], Options().updated(options))
    survey.run()
    found = {url.split("/")[2]: row and row.reason for url, row in survey.rows.items() if url.startswith("https:")}
    assert found == dict.fromkeys(reserved, "example_domain") | dict.fromkeys(real + checked)


def test_documents_that_are_not_read_are_named():
    write({"a.md": "", "guide.adoc": ""})
    status = audit().status()
    assert "guide.adoc" in status.notices[0] and not status.incomplete
    write({f"{n}.adoc": "" for n in range(10)})
    assert audit().status().incomplete


def test_a_reader_that_fails_spoils_only_its_file(monkeypatch):
    class Panic(BaseException):
        pass

    def panic(*_):
        raise Panic("index out of range")

    monkeypatch.setattr(web_formats, "read_html", panic)
    write({"a.html": "", "b.ipynb": "{", "c.pdf": "text", "d.docx": "text", "e.md": "[a](gone.md) [b](a.html#x)"})
    unreadable = dict.fromkeys(["a.html", "b.ipynb", "c.pdf", "d.docx"], "unreadable")
    assert reasons() == {**unreadable, "e.md": "ok", "gone.md": "not_found"}


def test_an_undefined_label_is_a_warning():
    write({"a.md": "[a][Known] matrix[i][j] `[b][code]`\n\n[c][lost]\n\n[known]: a.md"})
    (result,) = audit().results()
    assert [notice.detail for notice in result.warnings] == ["Line 3: the label “lost” is not defined."]


def test_offline_loads_no_server_and_survives_a_closed_output():
    write({"README.md": "[a](gone.md) https://site.test/"})
    script = (
        "import sys, json; from linkcheck.cli.main import main; status = main(['audit', 'README.md', '--offline']);"
        "json.dump([status, sorted({'redis', 'scrapy', 'twisted', 'lxml'} & sys.modules.keys())], sys.stderr)"
    )
    done = subprocess.run(["sh", "-c", '"$0" -c "$1" >&-', sys.executable, script], capture_output=True, text=True)
    assert json.loads(done.stderr) == [1, []]
    assert not os.path.exists("data")


def test_the_data_of_a_programs_tests_is_left_out_and_named():
    write({".git/HEAD": ""})
    kept = ["docs/tests/a.md", "tests/README.md"]
    dead_link_in(*kept, "tests/lists/a.md", "lib/fixtures/a.md")
    assert files_read() == kept and "2 files left out" in audit().status().notices[0]
    assert files_read("tests/lists") == ["tests/lists/a.md"]


def test_what_a_package_manager_has_vendored_is_left_out_unless_named():
    write({"go/vendor/modules.txt": "", "rust/vendor/clay/.cargo-checksum.json": ""})
    dead_link_in("docs/vendor/a.md", "go/vendor/clay/README.md", "rust/vendor/clay/README.md")
    assert files_read() == ["docs/vendor/a.md"]
    assert files_read("go/vendor") == ["go/vendor/clay/README.md"]


def test_a_file_outside_a_built_site_is_not_taken_for_published(run):
    write({"public/index.html": "<a href=../notes.pdf>", "notes.pdf": "", "public/docs/index.html": "<a href=../>"})
    assert "1 skipped" in run("audit", "public", "--offline").stdout
    assert "skipped" not in run("audit", "public/docs", "--offline").stdout
