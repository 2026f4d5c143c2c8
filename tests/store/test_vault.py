"""The embedded server's folder holds no secret in clear, and its jobs and schedules work all the same."""

import base64
import re
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from linkcheck import Client, RunError, UsageError
from linkcheck.store import secret_key
from linkcheck.store.vault import Vault
from tests.conftest import QUICK
from tests.store.test_embedded import DATA, has_stopped
from tests.support.processes import until
from tests.support.sites import Answer, html, links, redirect, status

VAULT = Vault(is_on=True)


def files_with(secret):
    """Also where it is only compressed."""

    def forms(data):
        yield data
        for start in re.finditer(rb"x[\x01\x9c]", data):
            with suppress(zlib.error):
                yield zlib.decompressobj().decompress(data[start.start() :])
        for text in re.findall(rb"eA[A-Za-z0-9+/]{20,}=*", data):
            with suppress(ValueError, zlib.error):
                yield zlib.decompress(base64.b64decode(text))

    until(has_stopped)
    return [
        file.name for file in DATA.rglob("*") if file.is_file() for form in forms(file.read_bytes()) if secret in form
    ]


def guarded(answer):
    def check(request):
        has_all = "s3cret" in request.headers.get("cookie", "") and "authorization" in request.headers
        return answer if has_all else status(401)

    return check


def test_no_secret_is_stored_in_clear_and_jobs_resume_and_schedules_run(site):
    pages = {"/": html(links("/a")), "/a": redirect("/b", Set_Cookie="jar=s3cret"), "/b": Answer()}
    host, hook = site({path: guarded(answer) for path, answer in pages.items()}), site(missing=Answer())
    listed = [host.url("/a").replace("//", f"//{login}@") for login in ("me:s3cret", 'me:a "s3cret', "s3cret")]
    Path("links.csv").write_text("Link\n" + "\n".join(url.replace('"', "") for url in listed))
    secrets = {
        "cookie": "id=s3cret",
        "webhook": f"http://{hook.address}:{hook.port}/s3cret",
        "webhook_secret": "s3cret",
    }
    secrets |= {"header": "X-Key: s3cret", "proxies": ["http://me:s3cret@127.0.0.1:9"], **QUICK}
    with Client(workers=0, **secrets) as client:
        client.submit([*listed, listed[0]], job="list")
        client.submit(sites=host.url(), basic_auth="me:s3cret", job="audit")
        client.add_schedule("weekly", files="links.csv", cron="0 3 * * 1")
    assert files_with(b"s3cret") == []
    with Client() as client:
        for job in ("list", "audit", run := client.run_schedule("weekly")):
            client.wait(job)
            assert {result.verdict for result in client.results(job)} == {"ok"}
        assert [row.url for row in client.rows("list")] == [*listed, listed[0]]
        client.report(run, "report.csv")
    assert Path("report.csv").read_text().count("s3cret@") == 3
    assert hook.paths == ["/s3cret"] * 3
    assert files_with(b"s3cret") == []
    assert files_with(host.name.encode())


def test_with_another_key_results_open_and_nothing_is_sent_without_its_secrets(site, monkeypatch):
    host = site(missing=guarded(Answer()))
    with_login = host.url("/b").replace("//", "//me:s3cret@")
    with Client(cookie="id=s3cret", basic_auth="me:s3cret", **QUICK) as client:
        client.check_urls([with_login], job="done")
        client.submit([host.url("/a")], job="waiting", workers=0)
        client.add_schedule("weekly", [host.url("/a")], cron="0 3 * * 1")
    with Client(workers=0) as client:
        client.submit([with_login], job="listed")
    monkeypatch.setenv(secret_key.VARIABLE, "the key of another machine")
    with Client() as client:
        assert [result.verdict for result in client.results("done")] == ["ok"]
        assert secret_key.VARIABLE in client.wait("waiting").notices[0]
        assert client.wait("listed").counts["unknown"] == 1
        for start in (lambda: client.run_schedule("weekly"), lambda: client.recheck("done")):
            with pytest.raises(RunError, match="another key"):
                start()
    assert host.paths == ["/b"]
    monkeypatch.delenv(secret_key.VARIABLE)
    with Client() as client:
        client.resume("waiting")
        assert (client.wait("waiting").counts["ok"], client.status("waiting").notices) == (1, [])


def test_a_short_key_is_refused(monkeypatch):
    monkeypatch.setenv(secret_key.VARIABLE, "short")
    with pytest.raises(UsageError, match="at least 16"):
        Client().jobs()


PIECES = st.sampled_from(["http://", "a", ":", "@", "/", '"', "\\", " ", "\n", '"cookies":["', "]", ",", "é", "TOKEN"])


@given(st.lists(PIECES))
@example(["http://", "a", "/", "TOKEN"])
@example(["http://", "a", ":", "TOKEN", "@", "a"])
def test_sealing_can_be_undone_and_a_stolen_token_stays_a_token(chunks):
    text = "".join(chunks).replace("TOKEN", VAULT.hide(b"s3cret").decode())
    assert VAULT.unseal(VAULT.seal(text)) == text
