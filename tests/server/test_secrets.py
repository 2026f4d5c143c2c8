"""What is the server's own stays so."""

import pytest

from linkcheck import UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.jobs.intake import submitting
from linkcheck.server import models, submissions
from tests.server.test_api import api, finished  # noqa: F401


def test_a_recheck_does_not_sign_another_webhook_with_the_old_secret():
    server = Options(webhook="https://ours.test/", webhook_secret="secret")
    assert submissions.checked_options(server, {}, server).webhook_secret == "secret"
    assert submissions.checked_options(Options(), {"webhook": "https://theirs.test/"}, server).webhook_secret is None


def test_the_servers_own_login_is_not_sent_to_a_callers_site():
    server = Options(header=("X-Token: s3cret",), cookie=("id=s3cret",), basic_auth="ada:s3cret")
    order, options = submissions.read(server, models.NewJob(sites=["https://theirs.test/"], options={}))
    assert "s3cret" not in str(submitting.spec_of(order, options).stored_options)


@pytest.mark.parametrize("option", ["accepted", "logo", "root_dir"])
def test_a_caller_names_no_file(option):
    with pytest.raises(UsageError, match="only where the server is started"):
        submissions.read(Options(), models.NewJob(urls=["https://a.test/"], options={option: "x"}))


def test_a_callers_baseline_is_a_job_and_never_a_file(api, tmp_path):  # noqa: F811
    (path := tmp_path / "old.jsonl").touch()
    assert api.post("/jobs", json={"urls": ["x"], "options": {"baseline": str(path)}}).status_code == 404


@pytest.mark.parametrize(("login", "shown"), [("ada:a hunter2", "ada:***"), ("hunter2", "***")])
def test_a_password_is_shown_only_on_request(api, site, login, shown):  # noqa: F811
    job = api.post("/jobs", json={"urls": [site().url().replace("//", f"//{login}@")]}).json()["id"]
    finished(api, job)
    for route in ("results", "diff", "input"):
        text = api.get(f"/jobs/{job}/{route}").text
        assert f"//{shown}@" in text and "hunter2" not in text
        assert f"//{login}@" in api.get(f"/jobs/{job}/{route}?hide_passwords=false").text
