import contextlib
import csv
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import redis

from linkcheck.store.embedded import EmbeddedServer
from tests.conftest import ROOT
from tests.support.processes import COMMAND, PATIENCE, end, free_port, until
from tests.support.sites import Answer, html, in_turn, links, redirect, status

FIELDS = """url verdict reason detail status_code final_url redirects warnings attempts elapsed_ms checked_at
referrers referrer_count"""


def rows(path="out.jsonl"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def listed(urls, name="urls.txt"):
    Path(name).write_text("\n".join(urls))
    return name


def test_a_list_gives_one_row_each_and_a_bad_line_spoils_nothing(site, run):
    host = site({"/a": Answer()})
    urls = [host.url("/a"), "not a url \x1b[2J", host.url("/b"), "mailto:me@a.test"]
    done = run("check", listed(urls), "-o", "out.jsonl", "-o", "out.csv", "--workers", 2)
    assert done.returncode == 1
    assert [(row["url"], row["reason"]) for row in rows()] == list(
        zip(urls, ["ok", "invalid_url", "not_found", "unsupported_scheme"], strict=True)
    )
    assert all(row.keys() >= set(FIELDS.split()) for row in rows())
    assert [row["verdict"] for row in csv.DictReader(Path("out.csv").read_text().splitlines())] == [
        "ok",
        "broken",
        "broken",
        "skipped",
    ]
    assert "broken: Not found (1)" in done.stdout and "\x1b" not in done.stdout + done.stderr


def test_standard_input_and_output(site, run):
    done = run("check", "-", "--format", "jsonl", stdin=site({"/": Answer()}).url())
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (0, "ok")


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["check", "absent.txt"], 2, "can't read absent.txt"),
        (["check", "empty.txt"], 2, "there is no URL in it"),
        (["check", "urls.txt", "--config", "typo.toml"], 2, "did you mean 'timeout'"),
        (["check", "urls.txt", "--timeout", "soon"], 2, "timeout: must be a number"),
        (["check", "urls.txt", "--exclude", "("], 2, "not a regular expression"),
        (["check", "urls.txt", "--exclude", "((a{{999}}){{999}}){{999}}"], 2, "over a million times"),
        (["check", "urls.txt", "--proxies", "empty.txt"], 2, "lists no proxy"),
        (["check", "urls.txt", "-o", "no/folder.csv"], 2, "can't write no/folder.csv"),
        (["check", "urls.txt", "-o", "out.doc"], 2, "can't tell the format"),
        (["check", "urls.txt", "-o", "urls.txt", "--format", "csv"], 2, "would overwrite it"),
        (["check", "urls.txt", "--job", "a/b"], 2, "must be up to 100 letters"),
        (["check", "urls.txt", "--redis", "redis://:pw@127.0.0.1:{port}"], 3, "can't reach Redis at redis://127.0.0.1"),
        (["check"], 2, "required: INPUT"),
        (["audit", "nowhere/"], 2, "neither a URL nor a file"),
        (["report", "nobody"], 2, "no job named 'nobody'"),
        (["schedule", "add", "x", "urls.txt", "--cron", "often"], 2, "cron: 'often'"),
        (["serve", "--host", "0.0.0.0"], 2, "needs a key"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(run, words, code, cause):
    listed(["http://a.test/"])
    listed(["# nothing", ""], "empty.txt")
    listed(["timout = 3"], "typo.toml")
    done = run(*(word.format(port=free_port()) for word in words))
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (code, "", 1)
    assert cause in done.stderr


def test_flags_beat_the_environment_which_beats_the_file(site, run):
    host = site(missing=Answer())
    listed(['user_agent = "file"', f'[hosts."{host.name}"]', 'headers = { X-Key = "${THE_KEY}" }'], "linkcheck.toml")
    variables = {"THE_KEY": "k", "LINKCHECK_USER_AGENT": "variable"}
    words = ("check", host.url(), "--config", "linkcheck.toml")
    run(*words, env={"THE_KEY": "k"})
    run(*words, env=variables)
    run(*words, "--user-agent", "flag", env=variables)
    assert [(each.headers["user-agent"], each.headers["x-key"]) for each in host.requests] == [
        ("file", "k"),
        ("variable", "k"),
        ("flag", "k"),
    ]


@pytest.mark.parametrize(
    ("path", "rule", "code"),
    [
        ("/moved", None, 0),
        ("/moved", "permanent_redirect", 1),
        ("/moved", "warning", 1),
        ("/walled", None, 3),
        ("/walled", "blocked", 1),
        ("/gone", "none", 0),
    ],
)
def test_fail_on(site, run, fleet, path, rule, code):
    host = site({"/moved": redirect("/a", 301), "/a": Answer(), "/walled": status(403)})
    assert (
        run(
            "check", host.url(path), "--redis", fleet.url, "--workers", 0, *(["--fail-on", rule] if rule else [])
        ).returncode
        == code
    )


def test_ctrl_c_writes_a_partial_report_and_resume_finishes_it(site, spawn, run):
    host = site(missing=Answer())
    command = spawn(
        "check", listed(host.urls(60)), "-o", "out.jsonl", "--job", "big", "--host-rate", 10, stderr=subprocess.PIPE
    )
    until(lambda: len(host.requests) > 5)
    command.send_signal(signal.SIGINT)
    assert "linkcheck resume big" in command.communicate(timeout=PATIENCE)[1]
    assert (command.returncode, len(rows()), {row["reason"] for row in rows()}) == (130, 60, {"ok", "not_checked"})
    assert run("resume", "big", "-o", "out.jsonl").returncode == 0
    assert {row["reason"] for row in rows()} == {"ok"} and len(host.requests) <= 64


def test_ctrl_c_in_an_audit_gives_referrers_and_groups_in_the_summary(site, spawn):
    tools = {f"/wiki/{name}": html(f'<a href="/backlinks/{name}">Backlinks</a>') for name in ("ant", "bee", "cow")}
    chain = {f"/{n}": html(links(f"/{n + 1}")) for n in range(400)}
    host = site({"/": html(links("/gone", *tools, "/0"))} | tools | chain)
    command = spawn("audit", host.url(), "-o", "out.jsonl", "--host-rate", 20, stdout=subprocess.PIPE)
    until(lambda: any(request.path == "/20" for request in host.requests))
    command.send_signal(signal.SIGINT)
    summary = command.communicate(timeout=PATIENCE)[0]
    assert summary.index("/gone") < summary.index("And 2 more with the same cause: “Backlinks” links")
    assert [row["referrers"][0]["url"] for row in rows() if row["url"] == host.url("/gone")] == [host.url()]


def test_the_same_command_finishes_a_run_whose_server_was_killed_too(site, spawn, run, tmp_path):
    host = site(missing=Answer())
    words = ("check", listed(host.urls(60)), "-o", "out.jsonl", "--job", "big", "--host-rate", 15)
    command = spawn(*words)
    until(lambda: len(host.requests) > 20)
    server = EmbeddedServer(str(tmp_path / "data"))
    pid = redis.Redis.from_url(server.url, protocol=2).info("server")["process_id"]
    end(command)
    os.kill(pid, signal.SIGKILL)
    server.release()
    assert run(*words).returncode == 0
    assert [row["url"] for row in rows()] == host.urls(60) and len(host.requests) <= 68
    assert "exists with other input" in run("check", host.url(), "--job", "big").stderr


def test_a_terminal_gets_a_progress_bar(site, spawn):
    host = site(missing=Answer())
    ours, theirs = pty.openpty()
    spawn("check", *host.urls(12), "--host-rate", 4, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    screen = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
    assert all(part in screen.decode() for part in ("━", "/12", f"waiting for {host.name}", "12 ok"))


def test_submit_cancel_resume_report_and_delete(site, run):
    host = site(missing=Answer())
    job = run("submit", host.url()).stdout.strip()
    assert "is cancelled" in run("cancel", job).stdout
    assert json.loads(run("report", job, "--format", "jsonl").stdout)["reason"] == "not_checked"
    assert run("resume", job).returncode == 0
    assert json.loads(run("status", job, "--json").stdout)["counts"]["ok"] == 1
    assert (run("delete", job).returncode, run("jobs", "--json").stdout) == (0, "[]\n")


def test_runs_of_one_file_are_compared_and_only_new_breakage_fails(site, run):
    host = site({"/fixed": in_turn(status(404), Answer()), "/breaks": in_turn(Answer(), status(404))})
    file = listed(map(host.url, ["/fixed", "/breaks", "/still"]))
    assert [run("check", file, "--job", f"week{week}", "--fail-on", "new").returncode for week in (1, 2, 3)] == [
        1,
        1,
        0,
    ]
    done = run("diff", "week1", "week2", "--json")
    changes = json.loads(done.stdout)
    assert [changes[kind][0]["url"] for kind in ("fixed", "newly_broken", "still_broken")] == Path(
        file
    ).read_text().split()
    later = {
        each["url"]: each["since"]
        for each in json.loads(run("diff", "week2", "week3", "--json").stdout)["still_broken"]
    }
    assert (done.returncode, later[host.url("/still")]) == (1, changes["still_broken"][0]["before"]["checked_at"])


def test_explain_shows_every_hop_and_try(site, run):
    host = site({"/a": redirect("/b"), "/b": in_turn(status(500), status(404))})
    done = run("explain", host.url("/a"), "--retry-backoff", 0.01)
    assert [line.split("Status ")[1][:3] for line in done.stdout.splitlines()[:3]] == ["302", "500", "404"]
    assert (done.returncode, "broken (not_found)" in done.stdout) == (1, True)


def scrapy(*words):
    command = [sys.executable, "-m", "scrapy", "crawl", "linkcheck", *words]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=PATIENCE)


def test_scrapy_crawl_exports_the_whole_job(site, run, tmp_path):
    host = site({"/0": Answer()})
    file = tmp_path / listed([*host.urls(2), "nonsense"])
    for attempt in ("first", "second"):
        done = scrapy(
            "-a", f"urls={file}", "-a", "job=one", "-s", "USER_AGENT=Mine/1", "-O", tmp_path / f"{attempt}.jsonl"
        )
        assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    run("report", "one", "-o", "out.jsonl")
    assert rows("first.jsonl") == rows("second.jsonl") == rows() and len(rows()) == 3
    assert [request.headers["user-agent"] for request in host.requests] == ["Mine/1"] * 2


def test_scrapy_crawl_audits_a_site(site, tmp_path):
    host = site({"/": html(links("/gone"))})
    scrapy("-a", f"site={host.url()}", "-O", tmp_path / "out.jsonl")
    assert [(row["reason"], row["referrer_count"]) for row in rows()] == [("ok", 0), ("not_found", 1)]


def test_scrapy_crawl_names_a_missing_file():
    done = scrapy("-a", "urls=absent.txt")
    assert (done.returncode, "can't read absent.txt" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_importing_the_package_installs_no_reactor():
    program = "import sys; from linkcheck import *; assert not {'scrapy', 'twisted'} & sys.modules.keys()"
    assert subprocess.run([COMMAND[0], "-c", program]).returncode == 0


def test_a_comparison_with_an_unfinished_job_says_so(run, own_redis, site):
    store, url = ("--redis", own_redis.url), site().url()
    run("submit", url, "--job", "waiting", *store)
    done = run("check", url, "--job", "whole", "--baseline", "waiting", *store)
    assert "The baseline waiting has not finished" in done.stdout
    assert "Job waiting has not seen all of its input" in run("diff", "whole", "waiting", *store).stderr


def test_an_offline_audit_says_why_it_takes_no_job_as_its_baseline(run):
    Path("a.md").write_text("[Top](#top)")
    done = run("audit", "a.md", "--offline", "--baseline", "monday")
    assert (done.returncode, "opens no store" in done.stderr) == (2, True)
