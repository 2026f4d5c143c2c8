import json
import os
import subprocess
from pathlib import Path

import pytest

from linkcheck.core.documents import likeness
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.core.model.findings import Finding, Hop
from linkcheck.core.model.results import result_from_finding
from linkcheck.repository.fixing import editing, url_rules
from tests.disk.trees import commit, fix, git, plan, write, written
from tests.support.processes import COMMAND, PATIENCE
from tests.support.sites import Answer, html, redirect

BODY = "Raise the heat slowly, and keep the door shut until the next morning.\n"


def text_of(name):
    return Path(name).read_bytes().decode()


def moved(old, new, status=301):
    return result_from_finding(old, Finding("redirected", "", 200, final_url=new, redirects=(Hop(old, status),)))


@pytest.mark.parametrize(
    "old, new, objection",
    [
        ("http://a.test/a", "https://a.test/a/", ""),
        ("http://a.test/", "https://www.a.test/", ""),
        ("https://a.test/en/a", "https://b.test/en-us/docs/a", ""),
        ("https://a.test/login", "https://a.test/users/login", ""),
        ("https://a.test/a", "https://b.test/", "home"),
        ("https://a.test/a", "https://a.test/en/index.html", "home"),
        ("https://a.test/a", "https://a.test/users/sign_in", "sign-in"),
        ("https://a.test/a", "https://consent.a.test/m", "consent"),
        ("https://a.test/a", "https://a.test/404.html", "error"),
        ("https://a.test/a", "https://a.test/en-US/a", "language"),
        ("https://a.test/", "https://de.a.test/", "language"),
        ("https://a.test/a", "https://a.test/a?hl=de", "language"),
        ("https://a.test/a", "https://a.test/a;jsessionid=1F", "session"),
        ("https://a.test/a", "https://a.test/a?PHPSESSID=1", "session"),
        ("https://doi.org/10.1000/1", "https://a.test/paper", "lasting"),
        ("https://a.test/latest/a", "https://a.test/2.1/a", "latest"),
        ("https://a.test/a", "http://a.test/b", "not encrypted"),
    ],
)
def test_which_redirects_are_taken(old, new, objection):
    target, why_not = url_rules.moved_to(moved(old, new))
    assert target == new and objection in why_not and bool(why_not) == bool(objection)
    assert url_rules.moved_to(moved(old, new, 302)) == (None, "")


def test_mistyped_schemes():
    for typed in ("htps://a.test", "https//a.test", "https:/a.test", "hhttps://a.test", "http://https://a.test"):
        assert url_rules.fixed_scheme(typed) == "https://a.test"
    assert [*map(url_rules.fixed_scheme, ["ftp://a.test", "http/a.md", "https://a.test", "tp.md"])] == [None] * 4


@pytest.mark.parametrize(
    "name, anchor, is_meant",
    [
        ("getState", "getstate", True),
        ("clay-glaze", "clay--glaze", True),
        ("firing-the-kiln", "2-firing-a-kiln", True),
        ("instalation", "installation", True),
        ("step-11", "step-1-1", False),
        ("python-2", "python-3", False),
        ("install", "uninstall", False),
        ("get-user", "set-user", False),
        ("appendix-a", "appendix", False),
        ("read-file", "real-file", False),
    ],
)
def test_which_anchors_are_plainly_meant(name, anchor, is_meant):
    anchors = AnchorSet([anchor])
    found = (
        likeness.respelled(name, anchors) or likeness.reworded(name, anchors) or likeness.mistyped(name, anchors, ())
    )
    assert bool(found) == is_meant


def test_renames_and_reworded_headings_by_git():
    guide = f"# Guide\n[up](../README.md)\n## Firing\n{BODY}## Glazes\nDip each pot, and let it dry.\n"
    write(
        {
            "README.md": "[a](docs/guide.md#firing) [b](docs/guide.md#glazes) [c](old/) [d](x/notes.md)",
            "docs/guide.md": guide,
        }
    )
    write({"old/a.md": "One", "x/notes.md": "Ours", "y/notes.md": "Theirs", "docs/more.md": "# More\n"})
    commit()
    git("mv", "docs/guide.md", "manual.md")
    git("rm", "x/notes.md")
    commit()
    os.rename("old", "new")
    first, _, last = guide.replace("Firing", "Into the kiln").partition("## Glazes")
    write({"manual.md": first, "docs/more.md": f"# More\n## Glazes{last}"})
    left = fix().leftovers
    assert text_of("README.md") == "[a](manual.md#into-the-kiln) [b](docs/more.md#glazes) [c](new/) [d](x/notes.md)"
    assert "[up](README.md)" in text_of("manual.md")
    assert [(each.written, "Perhaps y/notes.md" in each.why) for each in left] == [("x/notes.md", True)]


def test_what_is_doubtful_is_only_listed():
    readme = "[a](#usage) [b](#set-user) [c](notes.md) [d](de/kiln.md) [e](#only-in-english)\n## Get user"
    readme += "\n[f](pots.de.md#pot-sizes)"
    write({"README.de.md": readme, "README.md": "## Only in English", "b.de.md": "## Usage\n## Pot sizes"})
    write(dict.fromkeys(["x/notes.md", "y/notes.md", "en/kiln.md", "pots.de.md"], ""))
    made = plan()
    assert (made.files, len(made.leftovers)) == ([], 6)


@pytest.mark.parametrize(
    "config, page, old, new",
    [
        ("mkdocs.yml", "docs/a.md", "[a](../kiln/#heat)", "[a](../new/kiln/#heat)"),
        ("mkdocs.yml", "docs/a.md", "![a](k.png) <img src='../k.png'>", "![a](new/k.png) <img src='../new/k.png'>"),
        ("_config.yml", "a.md", "[a]({{ site.baseurl }}/kiln.html)", "[a]({{ site.baseurl }}/new/kiln.html)"),
        ("_config.yml", "a.md", "[a]({% link kiln.md %}#Heat)", "[a]({% link new/kiln.md %}#heat)"),
        ("hugo.toml", "content/a.md", "[a](/kiln/) ![b](../k.png)", "[a](/new/kiln/) ![b](../new/k.png)"),
        ("hugo.toml", "content/a.md", '[a]({{< ref "/old/kiln.md#Heat" >}})', '[a]({{< ref "/new/kiln.md#heat" >}})'),
        ("conf.py", "a.rst", ":doc:`A <kiln>` `b <kiln.html>`_", ":doc:`A <new/kiln>` `b <new/kiln.html>`_"),
    ],
)  # fmt: skip
def test_a_link_keeps_the_form_of_its_site(config, page, old, new):
    settings = {"hugo.toml": "baseURL = '/'", "conf.py": "project = 'Pots'"}
    folder = Path(page).parent / "new"
    write({config: settings.get(config, ""), page: old, folder / "kiln.md": "## Heat", folder / "k.png": ""})
    fix()
    assert text_of(page) == new


def test_a_sites_target_stays_text_in_each_syntax():
    old, new = "https://a.test/old", "https://a.test/a)b'c?x=`{{y}}`&copy;=|"
    cell = {"cell_type": "markdown", "source": [f"[a]({old})"]}
    write(
        {
            "a.md": f"[a]({old}#x)",
            "b.html": f"<a href='{old}'>",
            "c.css": f"a{{b:url({old})}}",
            "d.rst": f"`a <{old}>`_",
        }
    )
    write({"e.ipynb": json.dumps({"cells": [cell]})})
    asked = []

    def ask(listed):
        asked.extend(listed)
        return [moved(url, new) if "old" in url else result_from_finding(url, Finding("ok")) for url in listed]

    assert len(fix(ask=ask).files) == 5
    checked = {url for url in asked if "a)b" in url}
    asked.clear()
    assert (plan(ask=ask).files, set(asked)) == ([], checked)
    assert text_of("a.md") == "[a](https://a.test/a\\)b%27c?x=%60%7B%7By%7D%7D%60&amp;copy;=%7C#x)"


def test_only_unchanged_files_within_the_tree_are_written():
    write({"outside.md": "[a](kiln.md)", "site/a.md": "[a](kiln.md)", "site/new/kiln.md": ""})
    os.symlink("../outside.md", "site/link.md")
    os.chmod("site/a.md", 0o750)
    (file,) = plan("site").files
    write({"site/a.md": "Edited meanwhile"})
    assert not editing.replace(file.path, file.old, file.new) and text_of("site/a.md") == "Edited meanwhile"
    write({"site/a.md": file.old})
    fix("site")
    assert (text_of("site/a.md"), text_of("outside.md")) == ("[a](new/kiln.md)", "[a](kiln.md)")
    assert (os.stat("site/a.md").st_mode & 0o777, sorted(os.listdir("site"))) == (0o750, ["a.md", "link.md", "new"])


def test_the_command_prints_a_diff_that_git_applies(run, site, fleet):
    routes = {"/old": redirect("/new", 301), "/brief": redirect("/new", 302), "/shop": redirect("/login", 301)}
    web = site({**routes, "/new": Answer(html("<h2 id=heat>Heat</h2>")), "/login": Answer()})
    mistyped = web.url("/old").replace("http", "htp")
    lines = [f"<{web.url('/old')}#heat>", f"[a]({mistyped})", *map(web.url, ["/old#lost", "/brief", "/shop"])]
    write({"my notes.md": "\r\n".join(lines)})
    commit()
    words = ["fix", ".", "--allow-private", "--redis", fleet.url, "--workers", "0", "--host-rate", "0"]
    done = subprocess.run([*COMMAND, *words], capture_output=True, timeout=PATIENCE)
    assert done.returncode == 1 and b"would mend 2 links" in done.stderr, done.stderr
    Path("mends.diff").write_bytes(done.stdout)
    git("apply", "mends.diff")
    assert text_of("my notes.md").split("\r\n") == [f"<{web.url('/new')}#heat>", f"[a]({web.url('/new')})", *lines[2:]]
    assert "Nothing was mended" in run(*words, "--write").stderr


def test_a_books_contents_are_fixed_before_the_links_that_depend_on_them():
    write(
        {
            "book.toml": "",
            "src/SUMMARY.md": "[a](a.md)\n[b](b.md)",
            "src/a.md": "[b](b.md)",
            "src/new/b.md": "[a](a.md)",
        }
    )
    fix()
    assert (text_of("src/a.md"), text_of("src/new/b.md")) == ("[b](new/b.md)", "[a](../a.md)")


def test_a_dead_link_becomes_its_archived_copy_on_request():
    dead, copy = "https://a.test/gone", "https://archive.test/web/2020/https://a.test/gone"
    write({"a.md": f"[a]({dead})"})

    def ask(listed):
        findings = {dead: Finding("not_found", "Gone.", suggestion=copy), copy: Finding("ok")}
        return [result_from_finding(url, findings[url]) for url in listed]

    assert plan(ask=ask).files == []
    fix(ask=ask, suggest_archive=True)
    assert text_of("a.md") == f"[a]({copy})"


def test_an_anchor_that_was_there_all_along_is_not_the_lost_one():
    other = '[a](#setup)\n## Tools\n<a id="set-up"></a>\n\n'
    write({"a.md": f"{other}## Setup\n{BODY}"})
    commit()
    write({"a.md": f"{other}## First steps\n{BODY}"})
    fix()
    assert text_of("a.md").startswith("[a](#first-steps)")


def test_no_address_is_made_up_for_a_site_whose_rules_are_not_known():
    write({"a.mdx": "[a](./b/#firing-the-kiln) [a](b.mdx#firing-the-kiln)", "c.mdx": "## Firing the kiln"})
    write({"b.mdx": "## Clay"})
    fix()
    assert Path("a.mdx").read_text() == "[a](./b/#firing-the-kiln) [a](c.mdx#firing-the-kiln)"


def test_links_in_a_background_a_frames_document_and_an_import_map_are_fixed():
    page = (
        '<body background="{0}.png">\n<iframe srcdoc="&lt;img alt=&quot;Kiln.png&quot; src=&quot;{0}.png&quot;&gt;">'
        '</iframe>\n<script type="importmap">{{"imports": {{"kiln": "./{0}.js", "lib/": "./lib/"}}}}</script>'
    )
    write({"index.html": page.format("Kiln"), "kiln.png": "", "kiln.js": ""})
    fix()
    assert text_of("index.html") == page.format("kiln")


def test_a_source_that_mkdocs_can_not_reach_from_the_root_gets_a_relative_link():
    config = "site_url: https://pots.test/manual/"
    write({"mkdocs.yml": config, "docs/a.md": "[b](/docs/guide/b.md) [b](/guide/b/)", "docs/guide/b.md": "Text"})
    fix()
    assert Path("docs/a.md").read_text() == "[b](guide/b.md) [b](/guide/b/)"
    assert written("skipped") == ["/guide/b/"]  # it is outside /manual/


def test_a_link_to_another_page_is_not_bent_to_the_section_that_holds_it():
    write({"a.md": "## Glaze loader\nSee [the settings](b.md#glaze-loader).", "b.md": "To come."})
    assert plan().files == []
