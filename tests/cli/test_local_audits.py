import json
from pathlib import Path

import pytest

from linkcheck import UsageError
from tests.support.sites import Answer, html, links


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def broken(found):
    here = Path.cwd().as_uri() + "/"
    return {
        result.url.removeprefix(here): [(place.url.removeprefix(here), place.line) for place in result.referrers]
        for result in found.broken
    }


def test_a_built_site(client, site):
    web = site({"/here": Answer()})
    write(
        {
            "public/index.html": links(
                "/guide/", "guide/a b.html#ok", "about", "/empty/", "guide/#nope", web.url("/here"), web.url("/gone")
            ),
            "public/about.html": "",
            "public/empty/notes.txt": "",
            "public/guide/index.html": '\n<img src="../lost.png?v=2">',
            "public/guide/a b.html": '<p id="ok">',
            "public/site.css": "\n\na { background: url(/font.woff) }",
        }
    )
    assert broken(client.audit("public", allow_private=True)) == {
        "public/empty": [("public/index.html", 4)],
        "public/guide/index.html#nope": [("public/index.html", 5)],
        web.url("/gone"): [("public/index.html", 7)],
        "public/lost.png": [("public/guide/index.html", 2)],
        "public/font.woff": [("public/site.css", 3)],
    }


def test_base_url_and_remap(client, site):
    web, staging = site({"/blog": Answer()}), site({"/v2/x": Answer()})
    targets = ["/docs/a.html", web.url("/docs/b.html"), "/blog", "http://api.test/x", "http://cdn.test/logo.svg"]
    write({"out/index.html": links(*targets), "out/a.html": "", "assets/logo.svg": ""})
    found = client.audit(
        "out", base_url=web.url("/docs"), remap=[f"http://api.test/ {staging.url('/v2/')}", "http://cdn.test/ assets"]
    )
    assert (list(broken(found)), web.paths, staging.paths) == (["out/b.html"], ["/blog"], ["/v2/x"])


def test_markdown_with_file_and_line(site, run, fleet):
    web = site({"/wiki/A_(b)": Answer(), "/prose": Answer()})
    readme = f"""---
title: "[not](a-link)"
---
# Set up, *quickly*!

See [the guide](docs/guide.md#Step-1), [again](docs/guide.md#step-1-1), [docs](docs) and [top](#set-up-quickly).
Also ({web.url("/wiki/A_(b)")}) and {web.url("/prose")}. Not `[code](nope.md)`,
but [this][ref].

| a |
|---|
| <img src="lost.png"> |

```
[fenced](nope.md)
```
[ref]: docs/guide.md#step-2

[^1]: Footnote
"""
    write({"README.md": readme, "docs/guide.md": "## Step 1\n## Step 1\n[up](../README.md) [gone](gone.md)"})
    done = run(
        "audit", "README.md", "docs", "--allow-private", "--redis", fleet.url, "--format", "sarif", "--job", "markdown"
    )
    places = [each["locations"][0]["physicalLocation"] for each in json.loads(done.stdout)["runs"][0]["results"]]
    assert sorted((each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in places) == [
        ("README.md", 8),
        ("README.md", 12),
        ("docs/guide.md", 3),
    ]
    assert sorted(web.paths) == ["/prose", "/wiki/A_(b)"]
    annotations = run("report", "markdown", "--redis", fleet.url, "--format", "github").stdout
    assert (
        "::error file=docs/guide.md,line=3,title=broken link (not_found)::docs/gone.md: There is no such file."
        in annotations
    )


def test_a_headings_anchor_keeps_its_combining_marks(client):
    write({"a.md": "## ที่ดี\n## שָׁלוֹם\n[a](#ที่ดี) [b](#שָׁלוֹם) [c](#none)"})
    assert list(broken(client.audit("a.md"))) == ["a.md#none"]


def test_a_file_is_no_folder_and_only_a_new_audit_reads_it_again(client):
    write({"public/index.html": links("page.html/"), "public/page.html": ""})
    found = client.audit("public")
    assert len(found.broken) == 1
    with pytest.raises(UsageError, match="linkcheck audit"):
        client.recheck(found.job)


def test_the_cache_serves_outside_links_with_their_anchors(client, site):
    web = site({"/page": Answer(html("<h2 id=here>Here</h2>"))})
    write({"a.md": f"{web.url('/page#here')} {web.url('/gone')}"})
    client.audit("a.md", cache="1h", allow_private=True)
    write({"a.md": f"{web.url('/page#lost')} {web.url('/gone')}"})
    found = client.audit("a.md", cache="1h", allow_private=True)
    assert set(broken(found)) == {web.url("/page#lost"), web.url("/gone")}
    assert sorted(web.paths) == ["/gone", "/gone", "/page"]


def test_the_cache_never_serves_a_crawled_sites_own_pages(client, site):
    other = site({"/page": Answer()})
    own = site({"/": Answer(html(links("/next"))), "/next": Answer(html(links(other.url("/page"))))})
    for _ in range(2):
        assert len(client.audit(own.url(), cache="1h")) == 3
    assert (own.paths.count("/next"), other.paths) == (2, ["/page"])


def test_a_link_that_acts_is_left_alone(client, site):
    web = site()
    write({"a.md": web.url("/posts/7/delete?csrf_token=1f2e3d4c5b")})
    found = client.audit("a.md", allow_private=True)
    assert ([result.reason for result in found], web.paths) == (["ok", "action_link"], [])
