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
        ("![[a](a) ![b](b) <a href=c>](d.png) [![e](e.png)](f)", ["d.png", "e.png", "f"]),
        ("<link rel=stylesheet href=a.css disabled> <link rel=stylesheet href=b.css>", ["b.css"]),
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


def pdf(action, catalog=b""):
    """With no table of offsets, which readers rebuild."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog,
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/Annots[null<</A 4 0 R>>]>>",
        b"<<%s>>" % action,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\nstartxref\n0\n%%EOF"


def targets_in(reader, body):
    return [url.removeprefix("https://a.test/files/") for url, _, _ in placed(reader, body)]


@pytest.mark.parametrize(
    "action, targets",
    [
        ("/S/URI/URI(München)".encode(), ["M%C3%BCnchen"]),
        ("/S/URI/URI(München)".encode("latin-1"), ["M%C3%BCnchen"]),
        ("/S/URI/URI(ß中)".encode(), ["%C3%9F%E4%B8%AD"]),
        (b"/S/URI/URI(file:b.pdf)/Next[4 0 R<</S/Launch/F(c.mp4)>>]", ["b.pdf", "c.mp4"]),
        (b"/S/GoToR/F(50% of C#.pdf#page=2)", ["50%25%20of%20C%23.pdf#page=2"]),
        (b"/S/GoToR/F<</F(u.pdf)/UF<FEFF00FC>>>", ["%C3%BC"]),
        (b"/S/GoToR/F<</FS/URL/F(https://b.test/a%20b?c)>>", ["https://b.test/a%20b?c"]),
        (b"/S/GoToR/F<</F(b.pdf)/EF<</F 4 0 R>>>>", []),
        (b"/S/GoToR/F(/C/Users/b.pdf)", ["c:/Users/b.pdf"]),
        (b"/S/GoToR/F(/home/ann/b.pdf)", ["file:///home/ann/b.pdf"]),
        (b"/S/GoToR/F(/docs/b.pdf)", ["https://a.test/docs/b.pdf"]),
        (b"/S/GoToR/F(//server/b.pdf)", ["file:////server/b.pdf"]),
        (b"/S/GoToR/F(//./b.pdf)", ["b.pdf"]),
        (rb"/S/Launch/Win<</F(forms\\b.doc)>>", ["forms/b.doc"]),
        (b"/S/Launch/F(notepad.exe)", []),
        (b"/S/GoToR/F 7/URI[1]", []),
    ],
)
def test_a_pdf_files_actions(action, targets):
    assert targets_in(registry.PDF, pdf(action)) == targets


def test_a_pdf_file_whose_links_multiply_is_unreadable():
    body = pdf(b"/Next[%s]" % (b"null " * 400)).replace(b"<</A 4 0 R>>", b"<</A 4 0 R>>" * 400)
    with pytest.raises(registry.UnreadableError, match="too many times"):
        targets_in(registry.PDF, body)


def test_a_pdf_files_base_is_for_urls_only_and_its_bookmarks_count():
    catalog = b"/URI<</Base(https://b.test/c/)>>/Outlines<</First<</Title(Two)/A<</S/GoToR/F(2.pdf)>>>>>>"
    wanted = [("https://b.test/c/d", "", "page 1"), ("https://a.test/files/2.pdf", "Two", "bookmark")]
    assert placed(registry.PDF, pdf(b"/S/URI/URI(d)", catalog)) == wanted


def package(main, parts, *more):
    """`parts` has each one's XML, and its relations as id, kind and target."""
    out = io.BytesIO()
    with ZipFile(out, "w") as archive:
        for name, (xml, relations) in {"": ("", [("r", "officeDocument", main), *more]), **parts}.items():
            folder, _, file = name.rpartition("/")
            modes = dict.fromkeys(("hyperlink", "image"), ' TargetMode="External"')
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
        <fldChar r:fldCharType="begin"/><instrText>HYPERLINK "https://b.test/</instrText><instrText>field"</instrText>
        <fldChar r:fldCharType="separate"/><t>Two</t><fldChar r:fldCharType="end"/>
        <footnoteReference r:id="7"/>"""
    note = '<footnote r:id="7"><hyperlink r:id="1"/></footnote>'
    parts = {
        "word/document.xml": (text, [("1", "hyperlink", "https://b.test/"), ("2", "footnotes", "notes.xml")]),
        "word/notes.xml": (note, [("1", "hyperlink", "https://b.test/note")]),
    }
    assert placed(registry.DOCX, package("word/document.xml", parts)) == [
        ("https://b.test/#top", "One", "page 1"),
        ("https://b.test/field", "Two", "page 2"),
        ("https://b.test/note", "", "page 2"),
    ]


def field(instruction, result=""):
    begin, separate, end = (f'<fldChar r:fldCharType="{step}"/>' for step in ("begin", "separate", "end"))
    return f"{begin}<instrText>{instruction}</instrText>{separate}{result}{end}"


@pytest.mark.parametrize(
    "text, targets",
    [
        (field(r"hyperlink a.txt \o tip"), ["a.txt"]),
        (field(r'HYPERLINK \o "a \"tip\"" \n \l"top" "b\\c d.txt"'), ["b/c%20d.txt#top"]),
        (field(r'HYPERLINK \l "top"') + field(r'HYPERLINK "" \l top') + field("REF HYPERLINK a"), []),
        (
            field(r'HYPERLINK "\\\\my server\\a"') + field(r"HYPERLINK \\nas\a"),
            ["file:////my%20server/a", "file:////nas/a"],
        ),
        (field(r'HYPERLINK "file:///C:\\a\\b.doc"'), ["file:///C:/a/b.doc"]),
        (field("HYPERLINK a", field("PAGEREF b")), ["a"]),
        (field(f"HYPERLINK a/</instrText>{field('MERGEFIELD b')}<instrText>"), []),
        (field(r'INCLUDEPICTURE "a.png" \* MERGEFORMAT \d'), ["a.png"]),
        (field("INCLUDEPICTURE a.png", field("INCLUDEPICTURE a.png", '<imagedata r:id="2" r:href="1"/>')), []),
        ('<fldSimple r:instr="HYPERLINK a"/><blip r:link="1"/>', ["a", "pictures/a.png"]),
        ('<blip r:embed="2" r:link="1"/>', []),
    ],
)
def test_a_word_files_fields_and_pictures(text, targets):
    parts = {"d.xml": (text, [("1", "image", r"pictures\a.png")])}
    assert targets_in(registry.DOCX, package("d.xml", parts)) == targets


def test_a_damaged_word_file_says_so():
    with pytest.raises(registry.UnreadableError, match=r"damaged: its part d\.xml"):
        placed(registry.DOCX, package("d.xml", {"d.xml": ("<", [])}))


def test_a_word_files_hyperlink_base():
    parts = {"d.xml": (field("HYPERLINK a"), []), "app.xml": ("<HyperlinkBase>https://b.test/c</HyperlinkBase>", [])}
    body = package("d.xml", parts, ("p", "extended-properties", "app.xml"))
    assert targets_in(registry.DOCX, body) == ["https://b.test/c/a"]


def test_a_slides_linked_pictures_and_films():
    relations = [("1", "image", r"..\a.png"), ("2", "image", "NULL")]
    parts = {
        "p.xml": ('<sldIdLst><sldId r:id="1"/></sldIdLst>', [("1", "slide", "s.xml")]),
        "s.xml": ('<blip r:link="1"/><videoFile r:link="2"/>', relations),
    }
    assert targets_in(registry.PPTX, package("p.xml", parts)) == ["https://a.test/a.png"]


def test_a_manifests_urls():
    text = """{"id": "./", "scope": "./", "start_url": "./", "screenshots": 1, "share_target": {"action": "share"},
    "icons": [{"src": "i\\/a.png"}, {"src": 1}, 2], "shortcuts": [{"url": "b", "icons": [{"src": "c.png"}]}]}"""
    assert targets_in(registry.MANIFEST, text.encode()) == ["", "i/a.png", "b", "c.png"]
    for link in registry.MANIFEST.read("https://a.test/", text.encode()).links:
        assert text.split("\n")[link.line - 1][link.column - 1 :].startswith(link.written + '"')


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


@pytest.mark.parametrize(
    "text, cause",
    [
        ('{"cells": [\n"a",\n<<<<<<< HEAD\n]}', "its JSON is not valid at line 3"),
        ('{"cells": [\n{"cell_type": "markdown", "source": "a\\x"}]}', "its JSON is not valid at line 2"),
        ('{"cells": [{"cell_type": "markdown", "source": {"a": "b"}}]}', "got `object` - at `$.cells[0].source`"),
        ('{"worksheets": [{"cells": [{"source": "a"}]}]}', "field `cell_type` - at `$.worksheets[0].cells[0]`"),
        ("{}", "missing required field `cells`"),
    ],
)
def test_a_damaged_notebook_is_refused_with_the_cause(text, cause):
    with pytest.raises(registry.UnreadableError) as refusal:
        registry.read_safely(registry.for_file("a.ipynb"), "", text.encode())
    assert str(refusal.value).endswith(f"{cause}.")
