import json
from pathlib import Path

import pytest

from linkcheck import UsageError
from linkcheck.cli.main import main
from linkcheck.jobs.assessment import accepted_file, accepting, exit_status
from linkcheck.jobs.assessment.assessment import Assessment
from tests.jobs.test_comparison import DEAD, HOME, PAGE, row, run

FILE = Path(accepted_file.DEFAULT_FILE)


def accept(*rows, named=(), note="", until=None):
    FILE.write_text(accepted_file.updated(FILE, accepting.entries(rows, named, note, until, accepted_file.load(None))))


def assessed(*rows):
    return Assessment(run(*rows), accepted_file.load(None))


def test_an_accepted_finding_keeps_its_verdict_and_fails_nothing():
    accept(HOME, DEAD, note='See "ticket"\n7')
    found = assessed(HOME, PAGE, DEAD)
    assert [(each.verdict, each.accepted) for each in found.results()][2] == ("broken", 'See "ticket"\n7')
    assert (exit_status.of(found), found.notices) == (0, [])


def test_it_counts_again_on_a_further_page_after_its_day_or_when_it_gets_worse():
    many = [f"/{number}" for number in range(30)]
    accept(
        DEAD,
        row("/footer", "gone", many),
        row("/wall", "bot_wall"),
        named=[DEAD.url, "https://a.test/footer", "https://a.test/wall"],
    )
    FILE.write_text(FILE.read_text() + '["https://a.test/late"]\nuntil = 1969-12-31\n')
    assert "page_count = 30" in FILE.read_text()
    for worse, cause in (
        (row("/dead", "not_found", ["/page", "/"]), "1 further page"),
        (row("/footer", "gone", [*many, "/"]), "1 further page"),
        (row("/wall", "not_found"), "is now broken"),
        (row("/late", "not_found"), "last day was 1969-12-31"),
    ):
        found = assessed(worse)
        assert (exit_status.of(found), cause in found.notices[0]) == (1, True)


def test_entries_that_are_no_longer_needed_are_named_but_not_those_of_another_input():
    accept(DEAD, row("/back", "timeout"), row("/x", "gone", ["/"], root="https://other.test"))
    assert assessed(HOME, PAGE, row("/back")).notices == [
        "Accepted, and no longer needed: https://a.test/back, https://a.test/dead."
    ]


def test_the_file_stays_sorted_and_keeps_comments_and_notes():
    accept(row("/m", "gone"), note="Old")
    FILE.write_text(FILE.read_text().replace('["https', '# Ask Sales first\n["https'))
    accept(row("/z", "gone"), row("/m", "not_found"), row("/a", "gone"))
    accept(row("/m", "not_found"), named=["https://a.test/m"])
    assert [(entry.url[-1], entry.note) for entry in accepted_file.load(None)] == [("a", ""), ("m", "Old"), ("z", "")]
    assert '# Ask Sales first\n["https://a.test/m"]' in FILE.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('["https://a.test/"]\nuntill = 2030-01-01', "the key 'untill'"),
        ('["https://a.test/"]\nuntil = "next week"', "not a day"),
        ('["https://a.test/"]\npages = "a.md"', "pages must be a list"),
        ("[https://a.test/]", "not valid TOML"),
    ],
)
def test_a_slip_in_the_file_is_named(text, cause):
    FILE.write_text(text)
    with pytest.raises(UsageError, match=cause):
        accepted_file.load(None)


def test_a_fresh_clone_fails_on_the_new_link_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (first := tmp_path / "first").mkdir()
    monkeypatch.chdir(first)
    Path("README.md").write_text("[a](<gone 100%.md>) [b](#nowhere)")
    assert main(["audit", ".", "--offline", "-q", "-o", "../found.jsonl"]) == 1
    assert main(["accept", "../found.jsonl", "--note", "Old"]) == 0
    assert str(tmp_path) not in FILE.read_text()
    monkeypatch.chdir(first.rename(tmp_path / "clone"))
    assert main(["audit", ".", "--offline", "-q"]) == 0
    Path("README.md").write_text("[c](new.md)\n\n" + Path("README.md").read_text())
    capsys.readouterr()
    assert main(["audit", ".", "--offline", "-q", "--format", "github", "-o", "../out.sarif"]) == 1
    assert ["new.md" in line for line in capsys.readouterr().out.splitlines() if line.startswith("::error")] == [True]
    sarif = Path("../out.sarif").read_text()
    assert sarif.count('"ruleId"') == 1 and "2 accepted findings left out" in sarif
    main(["audit", ".", "--offline", "-q", "--only", "accepted", "-o", "../out.sarif"])
    assert Path("../out.sarif").read_text().count('"suppressions"') == 2


def test_a_link_with_a_login_is_accepted_and_counted_without_its_password(client, site):
    host = site()
    listed = [host.url("/gone").replace("//", f"//{login}") for login in ("me:s3cret@", "you@")]
    accept(*client.check_urls(listed))
    status = client.status(client.check_urls(listed).job)
    assert (status.accepted, status.notices, "s3cret" in FILE.read_text()) == (2, [], False)
    in_memory = assessed(*client.results(status.id))
    assert (in_memory.accepted_failures, in_memory.notices) == (2, [])


def test_a_report_from_another_machine_is_accepted_for_the_files_here():
    Path("docs").mkdir()
    Path("docs/a.md").write_text("[Gone](gone.md)")
    dead = row("/docs/gone.md", "not_found", ["/docs/a.md"], root="file:///no/such/runner/clone")
    Path("ci.jsonl").write_text(json.dumps(dead.to_dict()))
    assert (main(["accept", "ci.jsonl"]), main(["audit", "docs", "--offline"])) == (0, 0)


def test_accepting_all_again_leaves_the_entries_that_are_in_force():
    accept(DEAD, note="Old", until="2999-01-01")
    FILE.write_text(FILE.read_text() + '["https://a.test/late"]\nnote = "Late"\nuntil = 1969-12-31\n')
    Path("run.jsonl").write_text("\n".join(json.dumps(each.to_dict()) for each in (DEAD, row("/late", "gone"))))
    assert main(["accept", "run.jsonl", "--note", "New", "--until", "2998-01-01"]) == 0
    kept = [(entry.note, entry.until) for entry in accepted_file.load(None)]
    assert kept == [("Old", "2999-01-01"), ("New", "2998-01-01")]


def test_an_unfinished_run_is_not_accepted():
    with pytest.raises(UsageError, match="has not finished"):
        accept(DEAD, row("/later", "not_checked"))
