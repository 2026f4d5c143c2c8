"""Formats whose records become rows: catalogues, bibliographies, WordPress exports and servers' rules."""

import subprocess
import sys

import pymarc
import pytest

from linkcheck import UsageError
from tests.inputs.test_files import chunks, notes, read

A, B = "https://a.test/a_b%20c?x=1&y=~2", "https://b.test/é"


def rows(data, name="input", **reading):
    return [row for chunk in chunks(data, name, **reading) for row in chunk.rows]


def book():
    def field(tag, code, value):
        return pymarc.Field(tag, pymarc.Indicators("0", "0"), [pymarc.Subfield(code, value)])

    others = [field("100", "u", "Clay College"), field("245", "a", "Kilns /"), field("505", "u", A)]
    return pymarc.Record(fields=[pymarc.Field("001", data="b17"), *others, field("856", "u", B)], force_utf8=True)


@pytest.mark.parametrize("write", [lambda record: record.as_marc() + b"\r\n", pymarc.record_to_xml, str])
def test_marc_in_each_of_its_forms(write):
    assert rows(write(book())) == [["b17", "Kilns", "505", A], ["b17", "Kilns", "856", B]]


def test_a_catalogue_that_is_cut_short_or_mislabelled():
    data = book().as_marc()
    with pytest.raises(UsageError, match="record number 2 is damaged"):
        read(data + data[:40])
    mislabelled = data[:9] + b" " + data[10:]
    assert (chunks(mislabelled)[0].guessed_encoding, read(mislabelled, encoding="utf-8")) == ("MARC-8", [A, B])


def test_bibtex_escapes_and_dois():
    text = r"""@string{site = "https://b.test/é"}
@misc{ash, title = {On {Ash}}, url = {https://a.test/a\_b\%20c?x=1\&y=\~{}2}, pdf = site, doi = {10.1000/1}}
@article{clay, title = "Clay", doi = {doi:10.1000/a\_b}}"""
    assert [row[::3] for row in rows(text)] == [["ash", A], ["ash", B], ["clay", ""]]
    dois = [f"https://doi.org/10.1000/{name}" for name in ("1", "1", "a_b")]
    assert (read(text, column="DOI"), "not under 'DOI'" in notes(text)) == (dois, True)


def test_ris_has_its_urls_on_further_lines_or_after_semicolons():
    text = f"TY  - JOUR\nID  - 7\nT1  - Ash\nUR  - {A}; {B}\n{B}/2\nL2  - {B}/3;id=4\nT1  - glaze\nER  -\nTY  - GEN\nx"
    assert (read(text), rows(text)[0][:2]) == ([A, B, f"{B}/2", f"{B}/3;id=4"], ["7", "Ash glaze"])


def test_a_wordpress_export():
    def item(kind, status, inside):
        fields = f"<wp:post_type>{kind}</wp:post_type><wp:status>{status}</wp:status>"
        return f"<item><title>Ash</title><link>https://a.test/{status}/</link>{fields}{inside}</item>"

    def content(html):
        return f"<content:encoded><![CDATA[{html}]]></content:encoded>"

    items = [
        item("post", "publish", content('\x0b<a href="/x?a&amp;b">X</a> <a href=#top>up</a>\nhttps://v.test/1\n')),
        item("page", "draft", content("<img src=https://a.test/i.png> [embed]https://v.test/2[/embed]")),
        item("post", "trash", content("<a href=/binned>")),
        item("attachment", "inherit", "<wp:attachment_url>https://a.test/f.pdf</wp:attachment_url>"),
        item(
            "nav_menu_item",
            "publish",
            "<wp:postmeta><wp:meta_key>_menu_item_url</wp:meta_key><wp:meta_value>/m</wp:meta_value></wp:postmeta>",
        ),
    ]
    spaces = 'xmlns:wp="http://wordpress.org/export/1.2/" xmlns:content="http://purl.org/rss/1.0/modules/content/"'
    text = f"<rss {spaces}><channel>{''.join(items)}</channel></rss>"
    found = [url.removeprefix("https://") for url in read(text)]
    assert found == [
        "a.test/publish/",
        "a.test/x?a&b",
        "v.test/1",
        "a.test/i.png",
        "v.test/2",
        "a.test/f.pdf",
        "a.test/m",
    ]
    assert rows(text)[1][1:5] == ["Ash", "post", "publish", "X"]


RULES = {
    "nginx map": (
        'map $uri $new {\n default "";\n /a.html /new; ~^/b/?$ "/new";\n ~^/c/(.*) /new/$1;\n}'
        + "map $uri $pool {/d /x;}",
        None,
    ),
    "nginx": (
        """server { listen 80; return 301 https://$host$request_uri; }
server {
  rewrite ^/a\\.html$ /new? permanent;
  location = /b
  { return 301
    /new; }
  location /c { if ($bot) { return 301 /new; } }
}""",
        301,
    ),
    "apache": (
        """<IfModule mod_rewrite.c>
Redirect permanent /a.html \\
  https://a.test/new
RewriteCond %{HTTP_ACCEPT} json
RewriteRule ^c$ /new [R=301]
RewriteRule ^/?b$ /new [L,R=301]
RewriteRule ^d$ index.php [L]
RewriteRule . /new [R]
<Location /e>
Redirect permanent https://a.test/new
</Location>
</IfModule>""",
        301,
    ),
    "netlify": ("# ours\n/a.html /new 301!\n/b\t/new\t301\n/b /second 302\n/c/* /new\n/d /new 302 Country=de\n", 301),
}


@pytest.mark.parametrize("name", RULES)
def test_a_servers_rules_are_a_redirect_map(name):
    text, status = RULES[name]
    found = chunks(text, base_url="https://a.test/")
    assert found[0].urls == ["https://a.test/a.html", "https://a.test/b"]
    assert {(plan.target, plan.status) for plan in found[0].plans} == {("https://a.test/new", status)}
    assert "with a pattern, a condition or no redirect left out" in found[-1].notes[0]
    with pytest.raises(UsageError, match="need --base-url"):
        read(text)


def test_the_rules_of_a_folder_are_relative_to_it():
    text = "RewriteRule ^a$ /new [R]\nRewriteRule ^$ /new [R]\nRedirect /b /new"
    assert read(text, base_url="https://a.test/x") == ["https://a.test/x/a", "https://a.test/x/", "https://a.test/b"]
    (chunk,) = chunks("RewriteBase /shop/\nRewriteRule ^a$ b [R]", base_url="https://a.test/")
    assert (chunk.urls, chunk.plans[0].target) == (["https://a.test/shop/a"], "https://a.test/shop/b")


def test_rules_of_several_servers_are_refused():
    with pytest.raises(UsageError, match="several servers"):
        read("server {\n rewrite ^/a$ /b permanent; }\nserver { rewrite ^/c$ /b permanent; }")


def test_a_plain_list_loads_no_library_of_another_format():
    code = """import io, sys
from linkcheck.jobs.intake import job_inputs
job_inputs.for_uploads([(io.BytesIO(b"https://a.test/"), "a.txt")])
assert not {"pymarc", "rispy", "bibtexparser", "ijson", "python_calamine"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", code], check=True)
