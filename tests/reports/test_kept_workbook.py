import datetime as dt
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.table import Table

from linkcheck import UsageError
from tests.inputs.test_files import xlsx
from tests.support.sites import Answer, status


def styled_workbook(path, urls):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Pages"
    sheet.append(["Links for spring"])
    sheet.merge_cells("A1:D1")
    sheet.append(["Owner", "Link", "Due", "Price"])
    for cell in sheet[2]:
        cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", fgColor="224488")
    for number, url in enumerate(urls, 3):
        sheet.append(["Zoë", url, dt.date(2030, 1, 2), number / 2])
        sheet.cell(number, 4).number_format = "#,##0.00 [$€-407]"
    last = len(urls) + 2
    sheet["B3"].hyperlink, sheet["B3"].value, sheet["A3"].comment = urls[0], "Home", Comment("Ask first", "Ada")
    sheet.append([None, "Total", None, f"=SUM(D3:D{last})"])
    sheet.add_table(Table(displayName="Links", ref=f"A2:D{last}"))
    sheet.column_dimensions["B"].width = 45
    chart = BarChart()
    chart.add_data(Reference(sheet, 4, 3, 4, 4))
    book.create_sheet("Chart").add_chart(chart)
    book.create_sheet("Margins").append(["secret", "=Pages!D3*2"])
    book["Margins"].sheet_state = "hidden"
    book.save(path)


def contents(path):
    book = openpyxl.load_workbook(path)
    cells = {
        (sheet.title, cell.coordinate): (
            (cell.value, cell.number_format, repr(cell.font), repr(cell.fill)),
            (cell.hyperlink and cell.hyperlink.target, cell.comment and cell.comment.text),
        )
        for sheet in book
        for row in sheet.iter_rows(max_col=4)
        for cell in row
    }
    return cells, [(sheet.title, sheet.sheet_state, str(sheet.merged_cells)) for sheet in book]


def appended(path):
    return [list(row[4:]) for row in openpyxl.load_workbook(path)["Pages"].iter_rows(min_row=2, values_only=True)]


def test_it_comes_back_whole_and_next_week_its_verdicts_are_replaced(client, site):
    host = site({"/0": Answer()})
    styled_workbook("in.xlsx", host.urls(2))
    client.report(client.check_files("in.xlsx", keep_workbook=True).job, "first.xlsx")
    assert contents("first.xlsx") == contents("in.xlsx")
    assert [row[0] for row in appended("first.xlsx")] == ["verdict", "ok", "broken", None]
    with zipfile.ZipFile("in.xlsx") as before, zipfile.ZipFile("first.xlsx") as after:
        changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert sorted(changed) == ["xl/styles.xml", "xl/tables/table1.xml", "xl/worksheets/sheet1.xml"]

    host.routes |= {"/0": status(410), "/1": Answer()}
    client.report(client.check_files("first.xlsx", keep_workbook=True).job, "second.xlsx", append="status_code")
    assert contents("second.xlsx") == contents("in.xlsx")
    assert appended("second.xlsx")[:3] == [["verdict", "status_code"], ["broken", 410], ["ok", 200]]
    table = openpyxl.load_workbook("second.xlsx")["Pages"].tables["Links"]
    assert (table.ref, table.column_names[4:]) == ("A2:F4", ["verdict", "status_code"])


def test_a_column_that_the_client_added_after_ours_stays(client, site):
    url = site().url()
    Path("in.xlsx").write_bytes(xlsx(Pages=[["Link", "verdict", "reason", "Done"], [url, "ok", "ok", "yes"]]))
    job = client.check_files("in.xlsx", keep_workbook=True).job
    for append, row in (
        ("status_code", (url, "broken", 404, "yes")),
        ("reason,status_code", (url, None, None, "yes", "broken", "not_found", 404)),
    ):
        client.report(job, "out.xlsx", append=append)
        assert list(openpyxl.load_workbook("out.xlsx").active.values)[1] == row


def test_what_can_not_be_kept_is_refused_before_the_run(client):
    Path("in.csv").write_text("url\nhttps://a.test/")
    Path("in.xlsx").write_bytes(xlsx(S=[["https://a.test/"]]))
    with zipfile.ZipFile("in.xlsx", "a") as archive:
        archive.writestr("_xmlsignatures/sig1.xml", "<a/>")
    for name, cause in (("in.csv", "only an XLSX workbook"), ("in.xlsx", "digital signature")):
        with pytest.raises(UsageError, match=cause):
            client.submit(files=name, keep_workbook=True)
