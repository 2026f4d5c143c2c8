import io
import json
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.annotations import Link as PdfLink

from linkcheck.core.documents import registry, slugs
from linkcheck.core.documents.scans import Dialect


def read(reader, text):
    document = reader.read("", text.encode())
    lines = text.split("\n")
    for link, place in zip(document.links, document.places, strict=True):
        assert text[place.start : place.end] == link.written
        assert place.used_at is not None or lines[link.line - 1][link.column - 1 :].startswith(link.written)
    return [link.url for link in document.links]


@pytest.mark.parametrize(
    "text, targets",
    [
        (
            'é [a](<b c.md> "t") [![i](i.png)](a\\(1\\).md) [](e.md) [a](x?a&amp;b)',
            ["b c.md", "i.png", "a(1).md", "e.md", "x?a&b"],
        ),
        ("[a][r] [R] [r][]\n\n> [r]:\n> r.md 'title'\n\n[unused]: u.md", ["r.md"] * 3),
        (
            "(See http://a.test/a_(b).) ~~http://a.test/c~~ _www.a.test/d_",
            ["http://a.test/a_(b)", "http://a.test/c", "http://www.a.test/d"],
        ),
        (
            "http://host:port <a@b.test> [http://a.test](b.md) <a href=c.md>http://a.test</a>",
            ["mailto:a@b.test", "b.md", "c.md"],
        ),
        ("`[a](a)` $[f](x)$\n\n$$\n[f](x)\n$$\n\n    <a href=b>\n\n<!-- <a href=c> http://a.test -->", []),
        ("---\na: '[a](a)'\n---\n<img srcset='a.png 1x, b,c.png 2x'>\n\n[^1]: Note", ["a.png", "b,c.png"]),
        ("<!-- linkcheck-disable-next-line -->\n\n[a](a)\n[b](b) <!-- linkcheck-disable-line -->\n[c](c)", ["c"]),
        ("<!-- markdown-link-check-disable -->\n[a](a)\n<!-- markdown-link-check-enable -->\n[b](b)", ["b"]),
        ("<p data-proofer-ignore>\n\n[a](a) <img src=b>\n\n</p>\n\n`<!-- linkcheck-disable -->` [c](c)", ["c"]),
    ],
)
def test_markdown(text, targets):
    assert read(registry.MARKDOWN, text) == targets


def test_restructured_text():
    text = """`A <a.html>`_, `long
text <https://a.test/b>`__, ``http://a.test/code``, `by name <target_>`_ and https://a.test/bare.

.. _target: https://a.test/target
.. |badge| image:: badge.svg
   :target: https://a.test/ci

.. note::

   `In a note <note.html>`_, with code::

      `no <code.html>`_

.. code-block:: text

   https://a.test/code

.. a comment: https://a.test/comment

.. linkcheck-disable-next-line

`Later <later.html>`_
"""
    web = [f"https://a.test/{name}" for name in ("b", "bare", "target")]
    assert len(registry.RST.read("", text.replace("\n", "\r").encode()).links) == 7
    assert read(registry.RST, text) == ["a.html", *web, "badge.svg", "https://a.test/ci", "note.html"]


def test_a_notebooks_markdown_cells():
    cells = [
        {"cell_type": "code", "source": ["# [a](code.md)"]},
        {"cell_type": "markdown", "source": ["# 🙂 é\n", '[a](é.md) <img src="b.png"> ![](attachment:c.png)']},
    ]
    assert read(registry.NOTEBOOK, json.dumps({"cells": cells}, indent=1)) == ["é.md", "b.png"]


PIECES = [
    "[",
    "]",
    "](",
    ")",
    "<",
    ">",
    "`",
    "```",
    "\n",
    "\r\n",
    "    ",
    "# ",
    "é",
    "🙂",
    "a.md",
    "http://a.test/",
    "[r]: ",
]
PIECES += ["<a href=", '"', "{{ x }}", "!!! ", "{doc}", ".. ", "::", "`_", "[[", "]]", "|", "$", "\\", "\0", "> "]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_is_read_and_each_link_stands_where_it_is_said_to(text):
    every_extension = Dialect(extensions=("admonitions", "jsx", "attributes", "wikilinks", "roles", "liquid", "terms"))
    for reader in (registry.MARKDOWN, registry.RST):
        read(reader, text)
        assert all(link.written in text for link in reader.read("", text.encode(), dialect=every_extension).links)


def test_githubs_anchors():
    headings = ["Step 1", "Step", "Step", "Area in m²", "Ⓐ a‿b", "🚀 Go!"]
    assert [*slugs.numbered(headings, "github")] == ["step-1", "step", "step-2", "area-in-m", "ⓐ-a‿b", "-go"]


def placed(reader, body):
    return [(link.url, link.text, link.element) for link in reader.read("https://a.test/files/a", body).links]


def test_a_pdf_files_links_have_their_page():
    writer, out = PdfWriter(), io.BytesIO()
    for _ in range(2):
        writer.add_blank_page(100, 100)
    for url in ("https://b.test/", "https://b.test/", "other.pdf"):
        writer.add_annotation(1, PdfLink(rect=(0, 0, 9, 9), url=url))
    writer.write(out)
    wanted = [("https://b.test/", "", "page 2"), ("https://a.test/files/other.pdf", "", "page 2")]
    assert placed(registry.PDF, out.getvalue()) == wanted


def package(main, parts):
    """`parts` has each one's XML, and its relations as id, kind and target."""
    out = io.BytesIO()
    with ZipFile(out, "w") as archive:
        for name, (xml, relations) in {"": ("", [("r", "officeDocument", main)]), **parts}.items():
            folder, _, file = name.rpartition("/")
            modes = {"hyperlink": ' TargetMode="External"'}
            listed = (
                f'<Relationship Id="{i}" Type="x/{kind}" Target="{to}"{modes.get(kind, "")}/>'
                for i, kind, to in relations
            )
            archive.writestr(f"{folder}/_rels/{file}.rels".lstrip("/"), f"<all>{''.join(listed)}</all>")
            if name:
                entity = '<!DOCTYPE a [<!ENTITY secret SYSTEM "file:///etc/passwd">]>'
                archive.writestr(name, f'{entity}<a xmlns="w" xmlns:r="r">{xml}</a>')
    return out.getvalue()


def test_a_word_files_links_have_their_page():
    text = """<hyperlink r:id="1" r:anchor="top"><t>One&secret;</t></hyperlink><br r:type="page"/>
        <instrText>HYPERLINK "https://b.test/</instrText><instrText>field"</instrText><fldChar/>
        <footnoteReference r:id="7"/>"""
    note = '<footnote r:id="7"><hyperlink r:id="1"/></footnote>'
    parts = {
        "word/document.xml": (text, [("1", "hyperlink", "https://b.test/"), ("2", "footnotes", "notes.xml")]),
        "word/notes.xml": (note, [("1", "hyperlink", "https://b.test/note")]),
    }
    assert placed(registry.DOCX, package("word/document.xml", parts)) == [
        ("https://b.test/#top", "One", "page 1"),
        ("https://b.test/field", "", "page 2"),
        ("https://b.test/note", "", "page 2"),
    ]


def test_slides_are_numbered_as_they_are_shown():
    order = '<sldIdLst><sldId r:id="2"/><sldId r:id="1"/></sldIdLst>'
    parts = {
        "ppt/p.xml": (order, [("1", "slide", "s/1.xml"), ("2", "slide", "/ppt/s/2.xml")]),
        "ppt/s/1.xml": ('<r><hlinkClick r:id="1"/><t>Go</t></r>', [("1", "hyperlink", "https://b.test/")]),
        "ppt/s/2.xml": ("", []),
    }
    assert placed(registry.PPTX, package("ppt/p.xml", parts)) == [("https://b.test/", "Go", "slide 2")]


def test_a_vague_media_type_gives_way_to_the_ending():
    assert registry.for_reply("application/octet-stream", "https://a.test/a.PDF?v=1") is registry.PDF
    assert registry.for_reply("text/plain", "https://a.test/a.html") is None
    assert registry.for_reply("text/plain", "https://pots.md") is None
