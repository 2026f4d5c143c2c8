import csv
from pathlib import Path

from tests.support.sites import Answer, status


def test_a_cell_with_several_urls_and_a_guessed_encoding(client, site):
    host = site({"/a": Answer(), "/gone": status(410)})
    alive, gone, lost, accented = (host.url(path) for path in ("/a", "/gone", "/lost", "/Łódź"))
    Path("list.csv").write_text(f"n,URL\n1,{alive} {gone}; {lost}\n2,{accented}\n3,{alive}\n", "cp1250")
    found = client.check_files("list.csv")
    assert [each.reason for each in found] == ["ok", "gone", "not_found", "unsure_encoding"]
    assert [each.verdict for each in client.rows(found.job)] == ["broken", "unknown", "ok"]
    client.report(found.job, "out.csv")
    several, guessed, _ = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert (several["verdict"], gone in several["detail"], lost in several["detail"]) == ("broken", True, True)
    assert "--encoding" in guessed["detail"]
    named = client.check_files("list.csv", encoding="windows-1250")[3]
    assert (named.url, named.reason) == (accented, "not_found")
