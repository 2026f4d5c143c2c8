"""Formulas, hidden rows and other special content are either read or reported in a note."""

import io

import openpyxl
import pytest

from linkcheck import UsageError
from linkcheck.core.model.seeds import Plan
from tests.inputs.test_files import chunks, read, xlsx, zipped

A, B = "https://a.test/a", "https://a.test/b"


def notes(data, name="input", **reading):
    return " ".join(note for chunk in chunks(data, name, **reading) for note in chunk.notes)


def edited(data, edit):
    book = openpyxl.load_workbook(io.BytesIO(data))
    edit(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_hyperlink_formulas_without_a_saved_value_are_checked_wherever_they_stand():
    first, second = (f'=HYPERLINK("{url}","Open")' for url in (A, B))
    for rows in ([["URL"], [first], [second]], [[first], [second]], [["Tea", first], ["Cake", second]]):
        assert (read(xlsx(Links=rows)), notes(xlsx(Links=rows))) == ([A, B], "")


def test_other_formulas_without_a_saved_value_get_a_note_where_urls_should_stand():
    rows = [["URL", "Cost"], [A, "=1+1"], ['="https://a.test/"&"c"'], ["=A2"]]
    assert "'Links' has 2 formulas without a saved value" in notes(xlsx(Links=rows))
    assert "'More' has 1 formula" in notes(xlsx(Links=rows[:2], More=[["Image URL"], ["=Links!A2"]]))
    assert notes(xlsx(Links=rows[:2])) == ""


def test_hidden_rows_are_said_to_be_shown_unless_the_workbook_is_kept():
    data = edited(xlsx(Links=[["URL"], [A], [B]]), lambda sheet: sheet.row_dimensions.group(3, hidden=True))
    assert ("has 1 hidden row" in notes(data), notes(data, keep_workbook=True)) == (True, "")


def test_opendocument_has_hidden_columns_and_rows_too():
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("table", "text"))
    cells = "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in (A, "Tea", "Margin"))
    content = f"""<document {spaces}><table:table table:name="Links">
        <table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>
        <table:table-row>{cells}</table:table-row><table:table-row table:visibility="filter">{cells}</table:table-row>
        </table:table></document>"""
    data = zipped("content.xml", content)
    assert (chunks(data)[0].head.hidden_columns, "has 1 hidden row" in notes(data)) == ([2], True)


def test_a_workbook_without_room_for_our_columns_is_refused_before_the_run():
    data = edited(xlsx(Links=[["URL"], [A]]), lambda sheet: sheet.cell(1, 16_384, "x"))
    with pytest.raises(UsageError, match="no room for more columns"):
        chunks(data, keep_workbook=True)


def test_bare_paths_ask_for_a_base_url_and_take_it_in_json_too():
    with pytest.raises(UsageError, match="bare paths need --base-url"):
        chunks("Old,New\n/a,/b\n", "map.csv")
    assert "'Old' was left out, since its bare paths" in notes(xlsx(Links=[[A]], Old=[["Path"], ["/b"]]))
    (chunk,) = chunks('[{"old": "/a", "new": "/b"}]', column="old", expect_column="new", base_url="https://a.test/")
    assert (chunk.urls, chunk.plans) == ([A], [Plan(B, None)])


def test_a_map_is_not_its_own_plan():
    with pytest.raises(UsageError, match="must be in different columns"):
        chunks(f"Old,New\n{A},{B}\n", "map.csv", column="Old", expect_column="A")


def test_a_maps_report_that_is_checked_without_its_plan_says_so():
    report = f"Old,New,verdict,reason,final_url\n{A},{B},broken,wrong_target,{A}\n"
    assert "was judged as a redirect map before" in notes(report, "map.csv")
    assert notes(report, "map.csv", expect_column="New") == ""


def test_a_column_whose_urls_begin_far_down_is_named_too():
    assert "and not under 'Image URL'" in notes("URL,Image URL\n" + f"{A},\n" * 600 + f"{A},{B}\n", "a.csv")
    assert "and not under 'Mirror'" in notes("URL,Mirror\n" + f"{A},none\n" * 600 + f"{A},{B}\n" * 2, "a.csv")


def test_a_report_is_still_ours_when_someone_has_written_over_a_verdict():
    (ours,) = chunks(f"URL,verdict,reason\n{A},done by Bob,not_found\n{B},ok,ok\n", "a.csv")
    (theirs,) = chunks(f"URL,verdict,reason\n{A},keep,It sells\n{B},ok,ok\n", "a.csv")
    assert (ours.head.columns, theirs.head.columns) == (["URL"], ["URL", "verdict", "reason"])
