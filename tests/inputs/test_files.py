import datetime as dt
import gzip
import io
import json
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkcheck import UsageError
from linkcheck.core.model import seeds
from linkcheck.inputs.files import read_into
from linkcheck.inputs.reading import Reading

A, B = "https://a.test/é?x=1,2;3", "www.b.test/x"


def chunks(data, name="input", column=None, base_url=None, encoding=None, **reading):
    found = seeds.Seeds()
    read_into(
        found,
        io.BytesIO(data.encode() if isinstance(data, str) else data),
        name,
        replace(Reading.of(column, **reading), base_url=base_url, encoding=encoding),
    )
    return list(seeds.unpack(found.packed))


def read(data, name="input", column=None, **reading):
    return [url for chunk in chunks(data, name, column, **reading) for url in chunk.listed if url]


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([cell[0] if isinstance(cell, tuple) else cell for cell in row])
            for column, cell in enumerate(row, 1):
                if isinstance(cell, tuple):
                    sheet.cell(sheet.max_row, column).hyperlink = cell[1]
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def zipped(name, text):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return saved.getvalue()


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    body = "".join(
        f"<table:table-row>{''.join(f'<table:table-cell><text:p>{cell}</text:p></table:table-cell>' for cell in row)}</table:table-row>"
        for row in rows
    )
    filler = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    xml = f'<office:document {spaces} xmlns:xlink="http://www.w3.org/1999/xlink"><table:table table:name="S">{body}{filler}</table:table></office:document>'
    return zipped("content.xml", xml)


TEXTS = {
    "list.txt": f'# ours\n\n  "{A}"  \n{B}  # the shop\n',
    "headed.txt": f"URL\n{A}\n{B}",
    "comma.csv": f'Links for Q3,,\n,,\nid,Web address,note\n1,"{A}","two\nlines"\n,,\n2, {B} ,\n',
    "semicolon.csv": f'name;link;price\nx;"{A}";1,50\ny;{B};2,00\n',
    "hinted.csv": f"sep=|\nlink|n\n{A}|1\n{B}|2\n",
    "one-column.csv": f"Pages\n{A}\n{B}\n",
    "headless.csv": f'"{A}",first\n{B},second\n',
    "stray-quote.csv": f'note\turl\n"5 inch\t{A}\nfine\t{B}\n',
    "files.tsv": f"file\tmail\tpage\nreport.pdf\ta@b.test\t{A}\nlogo.png\tc@d.test\t{B}\n",
    "piped table": f"n\turl\n1\t{A}\n2\t{B}\n",
    "array.json": json.dumps([A, B], ensure_ascii=False),
    "records.json": json.dumps(
        {"count": 2, "tags": ["x"], "data": [{"id": 1, "at": {"href": A}}, {"id": 2, "at": {"href": B}}]}, indent=1
    ),
    "lines.jsonl": f'{{"url": "{A}", "final_url": "https://c.test/"}}\n\n{{"url": "{B}"}}\n',
    "lists.json": json.dumps([{"name": "x", "pages": [{"href": A}, {"href": B}]}, {"name": "y", "pages": []}]),
    "tabs.txt": f"{A} | Kilns, wheels | Shop\n\n{B} | www.b.test - Home\n",
    "several.csv": f'id,URL\n1,"{A}\n{B}"\n',
    "bare-quotes.csv": f'Title;URL;Year\n"On "Clay; sand;" a talk";"{A}";2020\n"Ash";{B};2021\n',
    "inches.csv": f'Title,URL\n"Pot, 5"","{A}"\n"Lid, flat",{B}\n',
    "feeds.opml": f'<opml><body><outline text="R&D "x" <3"><outline xmlUrl="{A}" htmlUrl="{B}"/></outline></body></opml>',
    "papers.ris": f"Provider: x\n\nTY  - JOUR\nTI  - Ash\nUR  - {A}\nL1  - internal-pdf://1\nTY - BOOK\nUR - {B}",
    "papers.bib": f"% ours\n@misc{{a,\n note = {{See \\url{{{A}}}}}}}\n@Book{{a, URL = {{{B}}}, doi = {{10.1000/1}}}}",
    "books.mrk": f"=LDR  00000nam a2200000 a 4500\n=856  40$u{A}\n\n=LDR  00000nam a2200000 a 4500\n=856  40$u{B}\n",
    "Bookmarks": json.dumps({"roots": {"bar": {"children": [{"url": A}, {"children": [{"url": B}]}]}}}),
    "sitemap.xml": f'\n<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="x"><url><loc> {A} </loc></url><url><loc>{B}</loc></url></urlset>',
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_text_formats_as_people_save_them(name, encoding):
    for ending in ("\n", "\r\n", "\r"):
        data = TEXTS[name].replace("\n", ending).encode(encoding)
        assert read(data, name) == [A, B]
    assert read(gzip.compress(data), f"{name}.gz") == [A, B]


def test_a_list_keeps_its_bad_lines_and_the_commas_in_its_urls():
    lines = ["no url here", "https://a.test/1,2", "https://a.test/3,4", "http://[oops"]
    assert read("\n".join(lines), "list.txt") == lines


def test_bookmark_exports_of_any_length():
    entries = "".join(f'<DT><A HREF="https://a.test/{number}?a&amp;b&center=1">x</A>\n' for number in range(3000))
    found = read(f'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><A HREF="javascript:x()">y</A>{entries}</DL>')
    assert found == [f"https://a.test/{number}?a&b&center=1" for number in range(3000)]


def test_a_workbook_with_titles_hyperlinks_and_several_sheets():
    data = xlsx(
        Notes=[["Nothing here"]],
        First=[
            [],
            [None, "Links of https://client.test"],
            [],
            [None, "When", "Page"],
            [None, dt.date(2024, 5, 6), ("Home", A)],
            [],
            [None, 7, B],
        ],
        Second=[["url"], ['=HYPERLINK("https://c.test/","see")'], ["https://d.test/"]],
    )
    assert read(data) == [A, B, "https://c.test/", "https://d.test/"]
    first = chunks(data)[0]
    assert (first.head.columns, len(first.head.titles)) == (["", "When", "Page"], 3)
    assert [[*map(seeds.from_cell, row)] for row in first.rows] == [
        ["", dt.date(2024, 5, 6), "Home"],
        ["", "", ""],
        ["", 7, B],
    ]


def test_opendocument():
    assert read(ods([["n", "Page"], ["1", f'<text:a xlink:href="{A}">Home</text:a>'], ["2", B]])) == [A, B]


def test_columns_with_one_heading_are_told_apart_by_their_letters():
    table = f"URL,Owner,url\nhttps://c.test/,Sales,{B}\n"
    with pytest.raises(UsageError, match=r"hold URLs: 'URL \(A\)', 'url \(C\)'"):
        read(table, "a.csv")
    assert (read(table, "a.csv", "URL"), read(table, "a.csv", "URL (C)")) == (["https://c.test/"], [B])


def test_an_ambiguous_table_names_its_candidates_and_takes_a_column():
    table = f'From,To\n"{A}",https://c.test/\n{B},https://d.test/\n'
    with pytest.raises(UsageError, match="several columns hold URLs: 'From', 'To'"):
        read(table, "a.csv")
    assert read(table, "a.csv", "from") == read(table, "a.csv", "1") == read(table, "a.csv", "A") == [A, B]
    with pytest.raises(UsageError, match="no column 'Link'; its columns are 'From', 'To'"):
        read(table, "a.csv", "Link")


def diagonal():
    book = openpyxl.Workbook()
    for row in range(1, 170):
        book.active.cell(row * 50, row * 90, A)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "", "no URL"),
        (lambda: "name,age\nAda,36", "no URL"),
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor a spreadsheet"),
        (lambda: gzip.compress(A.encode())[:-6], "cut short"),
        (lambda: gzip.compress(b"\n" * 120_000_000), "inflates to more than"),
        (lambda: xlsx(S=[[A]])[:300], "damaged"),
        (lambda: zipped("a.png", A), "no CSV file in it"),
        (lambda: zipped("word/document.xml", A), "a Word document"),
        (diagonal, "more than 50,000,000 cells"),
        (lambda: f"%0 Book\n%A Doe\n%T Ash\n%D 2020\n%I Kiln Press\n%U {A}", "format is not known: 5 of its first 6"),
        (lambda: "".join(f"https://a.test/{n} Page {n}\n" for n in range(9)), "not just a URL, such as .*Page 0"),
        (
            lambda: "id,URL,year\n1,https://a.test/,2020\n2,https://a.test/@1.5,2.5,2021",
            "row 3 .* '2.5' may be the rest",
        ),
        (lambda: f"@misc{{a, url = {{{A}\n@misc{{b, title = {{B}}}}", "BibTeX entry at line 1 is damaged"),
        (lambda: "<xbel><bookmark/></xbel>", "starts with <xbel>"),
        (lambda: f'["{A}", ', "JSON is damaged"),
        (lambda: "[" * 5000, "JSON is (damaged|nested more than)"),  # Python 3.13 reads deeper than 3.11
        (lambda: f"<urlset><url><loc>{A}", "XML is damaged"),
        (lambda: "https://a.test/" + "x" * 2_000_000, "line 1 is longer"),
    ],
)
def test_what_can_not_be_read_is_refused_with_its_cause(make, cause):
    with pytest.raises(UsageError, match=cause):
        read(make())


def test_json_under_a_comment_is_not_taken_for_a_list_of_lines():
    with pytest.raises(UsageError, match="first line is no JSON"):
        read(f'// exported\n[\n"{A}"\n]', "links.json")


@given(st.sampled_from(sorted(TEXTS)), st.integers(0, 200), st.integers(0, 9), st.binary(max_size=6))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(name, at, dropped, inserted):
    data = TEXTS[name].encode()
    try:
        assert read(data[:at] + inserted + data[at + dropped :], name)
    except UsageError as error:
        assert str(error).startswith(name)


def test_a_stray_title_after_a_tab_is_not_glued_to_its_url():
    assert read(f"{A}\tA title\n{B}\n{B}") == [A, B, B]


def test_a_mistyped_first_url_is_no_header():
    assert read(f"htp:/a.test/\n{B}", "links.csv") == ["htp:/a.test/", B]


def test_an_archive_whose_directory_points_nowhere_is_damaged():
    data = xlsx(S=[[A]])
    with pytest.raises(UsageError, match="damaged"):
        read(data[:-6] + b"\xff\xff\xff\x7f" + data[-2:])


def notes(data, name="input", **reading):
    return " ".join(note for chunk in chunks(data, name, **reading) for note in chunk.notes)


def test_several_columns_and_what_is_left_out_is_said():
    data = xlsx(Pages=[["URL", "Image URL"], [A, "https://c.test/"]], Shops=[["Website"], [B]])
    assert (read(data), read(data, column=["URL", "Image URL"])) == ([A, B], [A, "https://c.test/"])
    assert "'Pages' was checked under 'URL', and not under 'Image URL'" in notes(data)
    assert "'Shops' was left out" in notes(data, column="URL")
    assert not notes(data, column=["URL", "Image URL", "Website"])
    with pytest.raises(UsageError, match="no column 'Imgae URL'"):
        read(data, column=["URL", "Imgae URL"])


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Главная;https://пример.рф/новости", "cp1251"),
        ("ホーム;https://a.test/会社概要", "cp932"),
        ("Müller;https://a.test/größe", "cp1252"),
        ("Miasto;https://a.test/Łódź", "cp1250"),
    ],
)
def test_an_older_encoding_is_a_guess_unless_it_is_named(words, encoding):
    data = f"name;url\n{words}".encode(encoding)
    assert chunks(data, "a.csv")[0].guessed_encoding and "name its --encoding" in notes(data, "a.csv")
    assert chunks(zipped("a.csv", data))[0].guessed_encoding
    (named,) = chunks(data, "a.csv", encoding=encoding)
    assert (named.urls, named.guessed_encoding, named.notes) == ([words.partition(";")[2]], "", [])
    with pytest.raises(UsageError, match="not all of its text is utf-8"):
        read(data, encoding="utf-8")


def test_xml_is_in_the_encoding_that_it_declares():
    text = '<?xml version="1.0" encoding="ISO-8859-2"?><urlset><url><loc>https://a.test/łódź</loc></url></urlset>'
    assert read(text.encode("iso8859-2")) == ["https://a.test/łódź"]


def test_urls_beside_the_lists_of_a_json_file_are_counted():
    assert "not 1 URL beside them, as under 'a.url'" in notes(json.dumps({"a": {"url": A, "mirrors": [B]}}))


def test_a_named_encoding_may_have_a_byte_order_mark():
    assert read(f'\ufeff"{A}","x"\n"{B}","y"'.encode("utf-16-le"), "a.csv", encoding="utf-16-le") == [A, B]


def test_a_zip_of_tables():
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("Chart.csv", "Date,Affected pages\n2030-01-01,2")
        archive.writestr("Table.csv", f'URL,Last crawled\n"{A}",2030-01-01\n{B},2030-01-02')
        archive.writestr("__MACOSX/._Table.csv", bytes(range(32)))
        archive.writestr("Notes.pdf", "")
    assert (read(saved.getvalue()), "Notes.pdf" in notes(saved.getvalue())) == ([A, B], True)


def test_a_totals_row_is_no_link():
    assert read(xlsx(S=[["Page", "URL"], ["a", A], ["b", B], ["c", "none yet"], ["Total", 3], [None, "Summe"]])) == [
        A,
        B,
        "none yet",
    ]


def test_a_stray_cell_far_below_costs_no_million_rows():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A1048576"], book.active["Z1048576"] = A, "see", 1
    book.active["A1048576"].hyperlink = "https://c.test/"
    book.save(saved := io.BytesIO())
    found = [chunk for chunk in chunks(saved.getvalue()) if chunk.rows]
    assert read(saved.getvalue()) == [A, "https://c.test/"] and sum(len(chunk.rows) for chunk in found) < 100
    assert found[-1].first_row + len(found[-1].rows) == 1_048_576


def test_a_stray_cell_at_the_far_right_is_moved_next_to_the_table():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["B2"], book.active["XFD2"] = "URL", A, "#N/A", "stray"
    book.active.column_dimensions["XFD"].hidden = True
    book.save(saved := io.BytesIO())
    (chunk,) = (chunk for chunk in chunks(saved.getvalue()) if chunk.rows)
    assert (chunk.rows, chunk.head.hidden_columns) == ([[A, "#N/A", "", "stray"]], [3])


def test_a_separator_within_an_unquoted_cell_loses_no_url():
    rows = ["Title,URL", *[f"Ash,{B}"] * 3, "Clay, sand,https://a.test/1", "Clay,sand,https://a.test/2"]
    chunk, said = chunks("\n".join(rows), "a.csv")
    assert "1 row with more cells than the others, from row 6 on" in said.notes[0]
    assert (chunk.urls[3:], chunk.rows[3][0]) == (["https://a.test/1", "https://a.test/2"], "Clay, sand")
