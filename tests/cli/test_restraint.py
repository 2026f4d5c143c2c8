"""What the command must not fetch, or show."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.processes import until
from tests.support.sites import Answer, html, links, redirect, status

ACTING = {"/posts/7/delete": "action_link", "/logout": "sign_out", "/go": "action_link"}


@pytest.fixture
def acting(site):
    routes = {"/": html(links(*ACTING, "/about")), "/go": redirect("/posts/8/delete")}
    return site(routes | dict.fromkeys(["/about", "/logout", "/posts/7/delete", "/posts/8/delete"], Answer()))


def test_the_summary_counts_the_links_that_were_left_alone(run, fleet, acting):
    command = ("audit", acting.url(), "--redis", fleet.url, "--workers", 0)
    line = "skipped: Fetching it might change something (2). These were left alone; "
    line += "--include-action REGEX fetches those that match"
    done = run(*command)
    assert (done.returncode, line in done.stdout.splitlines()) == (0, True)
    assert "left alone" not in run(*command, "--follow-actions").stdout


@pytest.mark.parametrize("report", ["audit.csv", "audit.xlsx", "audit.jsonl", "audit.json"])
def test_an_audits_report_as_an_input_fetches_none_of_them(client, acting, report):
    client.report(client.audit(acting.url()).job, report)
    acting.requests.clear()
    again = client.check_files(report)
    client.report(again.job, "again.csv")
    for found in (again, client.check_files("again.csv"), client.recheck(again.job)):
        assert {path: found[acting.url(path)].reason for path in ACTING} == ACTING
    assert ("/about" in acting.paths, set(acting.paths) & set(ACTING)) == (True, set())
    client.check_files(report, follow_actions=True)
    assert set(acting.paths) >= set(ACTING)


def test_nor_does_a_report_that_was_edited_beyond_recognition(client, acting):
    Path("edited.csv").write_text(f"Owner,URL,Reason\nAnn,{acting.url('/posts/7/delete')},action_link\n")
    assert (client.check_files("edited.csv")[0].reason, acting.paths) == ("action_link", [])


def test_a_password_in_a_links_text_is_hidden_too(run, fleet, site):
    host, hook = site(), site(missing=Answer())
    host.routes["/"] = html(links(host.url("/gone").replace("//", "//me:s3cret@")))
    reports = [word for name in ("a.html", "a.md", "a.sarif", "a.xml", "a.xlsx") for word in ("-o", name)]
    done = run(
        "audit",
        host.url(),
        "--redis",
        fleet.url,
        "--workers",
        0,
        "--webhook",
        f"http://{hook.address}:{hook.port}/",
        *reports,
    )
    with zipfile.ZipFile("a.xlsx") as book:
        where_to_fix = book.read("xl/worksheets/sheet2.xml").decode()
    texts = [done.stdout, where_to_fix, Path("a.html").read_text(), until(lambda: hook.requests)[0].body.decode()]
    assert all("to http://me:***@" in text for text in texts)
    assert not any("s3cret" in text for text in (*texts, *(Path(name).read_text() for name in reports[1:-1:2])))


@pytest.mark.parametrize(("working", "code"), [(0, 3), (1, 3), (2, 0)])
def test_a_run_that_verified_next_to_nothing_does_not_pass(site, run, fleet, working, code):
    walled, open_site = site(missing=status(401)), site(missing=Answer())
    words = ("--redis", fleet.url, "--workers", 0, "--host-rate", 0)
    done = run("check", *walled.urls(9), *open_site.urls(working), *words)
    assert (done.returncode, "next to nothing" in done.stdout) == (code, code == 3)


def test_a_blocked_link_does_not_pass_alone_until_it_is_accepted(site, run, fleet):
    url, words = site(missing=status(403)).url("/a"), ("--redis", fleet.url, "--workers", 0)
    assert run("explain", url, *words).returncode == 3
    Path("linkcheck-accepted.toml").write_text(f'["{url}"]\nreason = "forbidden"')
    assert run("check", url, *words).returncode == 0


def test_no_text_reaches_a_ci_runner_as_a_command(run, fleet):
    Path("urls.txt").write_text("http://##[error]a\n::error::b\nhttp://al:two s3cret@[\nhttp://s3cret@[")
    done = run("check", "urls.txt", "--redis", fleet.url, "-o", "out.md", "-o", "out.html", "-o", "out.xml")
    assert "[error]a" in done.stdout and ":error::b" in done.stdout
    assert "##[" not in done.stdout and not any(line.lstrip().startswith("::") for line in done.stdout.splitlines())
    assert "s3cret" not in done.stdout + "".join(path.read_text() for path in Path().glob("out.*"))
    assert "##[" not in run("check", "urls.txt", "--redis", fleet.url, "--format", "jsonl").stdout


def test_a_report_that_cant_be_written_costs_no_other(run, fleet):
    os.symlink("/dev/full", "full.csv")
    done = run("check", "ftp://a.test/", "--redis", fleet.url, "--job", "kept", "-o", "full.csv", "-o", "out.jsonl")
    assert (done.returncode, Path("out.jsonl").exists(), "Wrote out.jsonl." in done.stdout) == (3, True, True)
    assert "can't write full.csv: No space" in done.stderr and "linkcheck report kept" in done.stderr
    assert run("report", "kept", "--redis", fleet.url, "-o", "full.csv").returncode == 3


def test_the_lack_of_a_temporary_folder_is_named(spawn):
    # As on a read-only file system, which a test can't mount.
    script = "import tempfile; tempfile._candidate_tempdir_list = list; import linkcheck.__main__"
    env = os.environ | {"SSL_CERT_FILE": "", "XDG_CACHE_HOME": os.devnull}
    worker = spawn("worker", command=[sys.executable, "-c", script], env=env, stderr=subprocess.PIPE)
    assert worker.communicate()[1].startswith("linkcheck: no temporary folder") and worker.returncode == 3


def test_an_audit_that_verified_only_its_own_start_does_not_pass(site, run, fleet):
    words = ("--redis", fleet.url, "--workers", 0)
    Path("a.md").write_text(f"<{site(missing=status(401)).url('/a')}>")
    assert run("audit", "a.md", "--allow-private", *words).returncode == 3
    host = site({"/": html(links(*(f"/bills/{number}/pay" for number in range(9))))})
    assert run("audit", host.url(), "--cookie", "id=1", *words).returncode == 3
