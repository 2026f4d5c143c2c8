import csv
import datetime as dt
import json
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from markdown_it import MarkdownIt

from linkcheck import RunError, UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.reports import formats
from linkcheck.reports.look import Look
from tests.inputs.test_files import xlsx
from tests.support.sites import Answer

HOSTILE = [
    "=1+1",
    "<script>alert(1)</script> | [x](y) \x1b[2J\x00",
    "::error::a\n::set-output",
    "<r><t>x</t></r>",
    "@SUM(A1)",
]


@pytest.fixture
def hostile_job(client, site):
    return client.check_urls([site({"/": Answer()}).url(), *HOSTILE]).job


def table(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


def test_a_table_comes_back_with_its_rows_order_duplicates_and_columns(client, site):
    host = site({"/a": Answer()})
    rows = [
        ["=evil()", host.url("/b"), dt.datetime(2024, 5, 6, 7, 8), 1.5],
        ["007", host.url("/a"), None, -3],
        ["no link", None, None, True],
    ]
    book = openpyxl.Workbook()
    for row in (["Spring links"], ["Name", "Link", "When", "verdict"], *rows, rows[0]):
        book.active.append(row)
    book.active["A3"].data_type = book.active["A6"].data_type = "s"
    book.save("in.xlsx")
    job = client.check_files("in.xlsx").job
    for name in ("out.xlsx", "out.csv"):
        client.report(job, name)
    out = openpyxl.load_workbook("out.xlsx")
    sheet = out.worksheets[0]
    assert [list(row[:5]) for row in sheet.iter_rows(values_only=True)] == [
        ["Spring links", None, None, None, None],
        ["Name", "Link", "When", "verdict", "linkcheck_verdict"],
        [*rows[0], "broken"],
        [*rows[1], "ok"],
        [*rows[2], None],
        [*rows[0], "broken"],
    ]
    assert (sheet["A3"].data_type, sheet.freeze_panes, sheet.auto_filter.ref) == ("s", "A3", "A2:V6")
    assert ("broken", 1) in [row[:2] for row in out["Summary"].iter_rows(values_only=True)]
    assert [(row[0], row[3], row[4]) for row in table("out.csv")[1:3]] == [
        ("'=evil()", "1.5", "broken"),
        ("007", "-3", "ok"),
    ]
    assert len(host.requests) == 2


def test_several_sheets_keep_their_own_columns(client, site):
    host = site()
    Path("in.xlsx").write_bytes(
        xlsx(One=[["url", "owner"], [host.url("/1"), "x"]], Summary=[["team", "url"], ["y", host.url("/2")]])
    )
    job = client.check_files("in.xlsx").job
    for name in ("out.xlsx", "out.csv"):
        client.report(job, name)
    assert openpyxl.load_workbook("out.xlsx").sheetnames == ["One", "Summary", "Summary 2"]
    assert [row[:5] for row in table("out.csv")] == [
        ["url", "owner", "team", "sheet", "verdict"],
        [host.url("/1"), "x", "", "One", "broken"],
        [host.url("/2"), "", "y", "Summary", "broken"],
    ]


def test_hostile_text_stays_text_in_every_format(client, hostile_job):
    for name in formats.FORMATS:
        client.report(hostile_job, f"out.{name}", format=name, only="broken")
    text = {name: Path(f"out.{name}").read_text() for name in formats.FORMATS if name != "xlsx"}
    assert [json.loads(line)["url"] for line in text["jsonl"].splitlines()] == HOSTILE
    assert [row["url"] for row in json.loads(text["json"])["results"]] == HOSTILE
    assert [row[0][0] for row in table("out.csv")[1:]] == ["'", "<", ":", "<", "'"]
    cells = [row[0] for row in openpyxl.load_workbook("out.xlsx").worksheets[0].iter_rows(min_row=2)]
    assert ({cell.data_type for cell in cells}, cells[3].value.strip()) == ({"s"}, HOSTILE[3])
    suite = ElementTree.fromstring(text["junit"])[0]
    assert (suite.get("failures"), len(suite.findall("testcase/failure"))) == ("5", 5)
    assert len(json.loads(text["sarif"])["runs"][0]["results"]) == 5
    assert [line[:14] for line in text["github"].splitlines()] == ["::error title="] * 5
    rendered = MarkdownIt("commonmark").enable("table").render(text["markdown"])
    assert (rendered.count("<td>"), "<script" in rendered, "<a " in rendered) == (35, False, False)


def test_a_report_that_fails_leaves_the_old_file_whole():
    Path("out.csv").write_text("last week")
    with pytest.raises(RunError, match="No space"), formats.destination("out.csv") as out:
        out.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.csv", "last week")]


def test_an_unknown_filter_is_refused(client, hostile_job):
    with pytest.raises(UsageError, match="only: 'borken'"):
        client.report(hostile_job, "out.csv", only="borken")


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_what_the_workbook_hid_stays_hidden(client, site, state):
    host, book = site(), openpyxl.Workbook()
    book.active.title, book.active.sheet_state = "Private", state
    for row in (["url", "margin"], [host.url("/1"), "secret"]):
        book.active.append(row)
    shown = book.create_sheet("Shown")
    for row in (["url", "cost"], [host.url("/2"), "secret"]):
        shown.append(row)
    shown.column_dimensions["B"].hidden, book.active = True, 1
    book.save("in.xlsx")
    job = client.check_files("in.xlsx").job
    for name in ("out.xlsx", "out.csv"):
        client.report(job, name)
    out = openpyxl.load_workbook("out.xlsx")
    assert (out["Private"].sheet_state, out.active.title) == (state, "Shown")
    assert out["Shown"].column_dimensions["B"].hidden
    assert len(table("out.csv")) == 3 and not {"secret", "Private"} & {cell for row in table("out.csv") for cell in row}


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize(("column", "append"), [("To", ()), ("To", "reason"), (["From", "To"], ())])
def test_a_report_is_an_input_that_needs_no_column(client, site, ending, column, append):
    host, name = site(), f"{'😀' * 20}.csv"
    Path(name).write_text(f"From,To\n{host.url('/1')},{host.url('/2')}\n{host.url('/3')},{host.url('/4')}")
    first = client.check_files(name, column=column)
    client.report(first.job, f"first.{ending}", append=append)
    second = client.check_files(f"first.{ending}")
    assert [each.url for each in second] == [each.url for each in first]
    for job, path in ((first.job, "first.csv"), (second.job, "second.csv")):
        client.report(job, path, append=append)
    assert table("second.csv")[0] == table("first.csv")[0]


def test_csv_spells_out_what_could_steer_a_terminal(client, hostile_job):
    client.report(hostile_job, "out.csv")
    assert "\x1b" not in Path("out.csv").read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n", "is damaged"),
        (b"<svg><g></svg>", "is damaged"),
        (b"GIF89a", "no PNG, JPEG or SVG"),
        (b"<html><svg/></html>", "no PNG, JPEG or SVG"),
    ],
)
def test_a_logo_that_can_not_be_shown_is_refused(content, cause):
    Path("logo").write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        Look.of(Options(logo="logo"))
