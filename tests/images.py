"""Runs built images as a user would, without a Docker engine: `python -m tests.images [PYTEST'S ARGUMENTS]`.

It needs root, Debian's buildah, bubblewrap and redis-server, and the images `linkcheck` and `linkcheck-render` in
buildah's store. Everything runs in a private network that has only loopback.
"""

import json
import os
import re
import signal
import subprocess
import sys

import httpx
import pytest
import redis
import yaml

from tests.conftest import ROOT
from tests.support.processes import PATIENCE, end, is_listening, until
from tests.support.sites import PROSE, Answer, html, links

SERVICES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
SECRETS = {"REDIS_PASSWORD": "0ff1cepa55", "LINKCHECK_API_KEY": "a-long-key"}
USER = 10001
APP = "<!doctype html><title>App</title><div id=root></div><script src=/app.js></script>"
SCRIPT = f"root.innerHTML = location.pathname == '/gone' ? '<h1>Page not found</h1>' : `<h1>Walks</h1>{PROSE}`"

pytestmark = pytest.mark.skipif("IN_PRIVATE_NETWORK" not in os.environ, reason="run `python -m tests.images`")


def buildah(*words):
    return subprocess.run(["buildah", *words], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def filled(text, values=SECRETS):
    return re.sub(r"\$\{(\w+)[^}]*\}", lambda match: values.get(match[1], ""), text)


class Container:
    """Its command is process 1, as under `docker run` without `--init`."""

    def __init__(self, image, words, env, binds, user, is_read_only, log):
        config = json.loads(buildah("inspect", "--type", "image", image))["OCIv1"]["config"]
        self._name, self._log, user = buildah("from", "--pull-never", image), log, str(user or config["User"])
        home = config["WorkingDir"] if user == str(USER) else "/"
        env = dict(each.split("=", 1) for each in config["Env"]) | {"HOME": home} | env
        self.host_name, (info, info_writer) = f"container{log.stem}", os.pipe()
        command = ["bwrap", "--unshare-pid", "--as-pid-1", "--die-with-parent", "--info-fd", str(info_writer)]
        command += ["--unshare-uts", "--hostname", self.host_name]
        command += ["--bind", buildah("mount", self._name), "/", "--proc", "/proc", "--dev", "/dev", *binds]
        command += ["--perms", "1777", "--tmpfs", "/tmp", "--remount-ro", "/"] if is_read_only else []
        command += ["--chdir", config["WorkingDir"], "env", "-i", *map("=".join, env.items())]
        command += ["setpriv", "--reuid", user, "--regid", user, "--clear-groups", *config["Entrypoint"], *words]
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, pass_fds=[info_writer])
        os.close(info_writer)
        with open(info) as stream:
            self.pid = json.load(stream)["child-pid"]

    @property
    def output(self):
        return self._log.read_text()

    def wait(self):
        return self.process.wait(PATIENCE)

    def remove(self):
        if self.process.poll() is None:
            os.kill(self.pid, signal.SIGKILL)
        self.wait()
        buildah("rm", self._name)
        print(self.output)
        assert "Traceback" not in self.output and not any(secret in self.output for secret in SECRETS.values())


@pytest.fixture
def start(dns, tmp_path, request):
    def container(*words, image="linkcheck", env=None, mounts=(), user=None, is_read_only=False):
        (hosts := tmp_path / "hosts").write_text(
            "127.0.0.1 localhost redis\n" + "".join(f"{address} {name}\n" for name, address in dns.names.items())
        )
        (resolver := tmp_path / "resolv.conf").write_text("nameserver 127.0.0.1\n")
        binds = ["--ro-bind", hosts, "/etc/hosts", "--ro-bind", resolver, "/etc/resolv.conf"]
        binds += ["--ro-bind", os.environ["SSL_CERT_FILE"], "/etc/ssl/certs/ca-certificates.crt"]
        for source, target, *mode in (mount.split(":") for mount in mounts):
            binds += ["--ro-bind" if mode else "--bind", ROOT / "docker" / source, target]
        log = tmp_path / f"{len(list(tmp_path.glob('*.log')))}.log"
        made = Container(image, words, env or {}, binds, user, is_read_only, log)
        request.addfinalizer(made.remove)
        return made

    return container


@pytest.fixture
def service(start):
    """Starts one as the compose file describes it."""

    def container(name, secrets=SECRETS, **details):
        described = SERVICES[name]
        env = {key: filled(value, secrets) for key, value in described["environment"].items()}
        env["LINKCHECK_ALLOW_PRIVATE"] = "true"  # the sites are on loopback
        return start(*described["command"], env=env, mounts=described["volumes"], **details)

    return container


@pytest.fixture
def compose_redis():
    settings = str(ROOT / "docker/redis.conf")
    words = [filled(word).replace("/etc/redis/redis.conf", settings) for word in SERVICES["redis"]["command"]]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    until(lambda: is_listening(6379))
    assert redis.Redis("127.0.0.1", password=SECRETS["REDIS_PASSWORD"]).ping()
    yield
    end(process)


@pytest.fixture
def api():
    key = {"Authorization": f"Bearer {SECRETS['LINKCHECK_API_KEY']}"}
    with httpx.Client(base_url="http://127.0.0.1:8080/api/v1", headers=key, timeout=PATIENCE) as client:
        yield client


def submit(api, urls, workers, **options):
    until(lambda: is_listening(8080) and len(api.get("/fleet").json()["nodes"]) == workers)
    api.post("/jobs", json={"name": "trial", "urls": urls, "options": options}).raise_for_status()


def results(api):
    until(lambda: api.get("/jobs/trial").json()["state"] == "done")
    report = api.get("/jobs/trial/report", params={"format": "jsonl"}).raise_for_status()
    return sorted((row["url"], row["verdict"]) for row in map(json.loads, report.text.splitlines()))


@pytest.mark.parametrize("is_read_only", [False, True])
def test_a_fleet_finishes_a_job_though_a_worker_is_stopped(compose_redis, service, api, site, is_read_only):
    sites = [site({f"/{n}": Answer(delay=0.2) for n in range(45)}, tls=tls) for tls in (None, True) * 3]
    web, *workers = (service(name, is_read_only=is_read_only) for name in ("web", "worker", "worker"))
    expected = [(url, "ok" if n < 45 else "broken") for each in sites for n, url in enumerate(each.urls(50))]
    submit(api, [url for url, _ in expected], workers=2)
    busy = until(lambda: [node["id"] for node in api.get("/fleet").json()["nodes"] if node["open_requests"]])
    (stopped,) = (worker for worker in workers if busy[0].startswith(worker.host_name))
    assert os.stat(f"/proc/{stopped.pid}").st_uid == USER
    os.kill(stopped.pid, signal.SIGTERM)
    assert stopped.wait() == 0 and api.get("/jobs/trial").json()["state"] == "running"
    assert results(api) == sorted(expected)
    assert all(each.paths.count(path) == 1 for each in sites for path in each.routes)
    for format in ("html", "xlsx", "csv"):
        assert api.get("/jobs/trial/report", params={"format": format}).raise_for_status().content
    assert "<html" in httpx.get("http://127.0.0.1:8080/").text
    assert httpx.get("http://127.0.0.1:8080/api/v1/jobs").status_code == 401
    os.kill(web.pid, signal.SIGTERM)
    assert web.wait() == 0


@pytest.mark.parametrize("is_read_only", [False, True])
def test_the_render_image_renders(compose_redis, service, api, site, is_read_only):
    app = site({"/app.js": Answer(SCRIPT, type="text/javascript")}, any_path=Answer(APP))
    service("web")
    service("worker", image="linkcheck-render", is_read_only=is_read_only)
    submit(api, [app.url("/gone"), app.url("/walks")], workers=1, render="auto")
    assert results(api) == [(app.url("/gone"), "broken"), (app.url("/walks"), "ok")]


@pytest.mark.parametrize("user", [USER, 1000])
def test_a_single_check_of_a_mounted_folder_keeps_its_job_there(start, site, tmp_path, user):
    (folder := tmp_path / "mounted").mkdir()
    (folder / "page.html").write_text(html(links(*site({"/0": Answer()}).urls(2))))
    os.chown(folder, user, user)
    details = {"mounts": [f"{folder}:/home/linkcheck"], "user": user, "env": {"LINKCHECK_DATA_DIR": "data"}}
    check = start("check", "page.html", "--job", "once", **details)
    assert check.wait() == 1 and "1 ok" in check.output and "1 broken" in check.output
    start("report", "once", "-o", "report.jsonl", **details).wait()
    assert len((folder / "report.jsonl").read_text().splitlines()) == 2


def test_wrong_input_gets_an_error_that_names_it(compose_redis, service, start, site, tmp_path):
    (folder := tmp_path / "roots").mkdir()
    url, mounts = site().url(), [f"{folder}:/mnt"]
    for container, cause in (
        (service("web", SECRETS | {"LINKCHECK_API_KEY": ""}), "set LINKCHECK_API_KEY"),
        (service("worker", SECRETS | {"REDIS_PASSWORD": "wrong"}), "password"),
        (start("check", url, "--data-dir", "/mnt", mounts=mounts), "data folder /mnt: Permission denied"),
        (start("check", url, "-o", "/mnt/report.html", mounts=mounts), "/mnt"),
        (start("check", url, "--render", "auto"), "Playwright is missing"),
    ):
        assert container.wait() in (2, 3) and cause in container.output


if __name__ == "__main__":
    private = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
    inside = ["sh", "-c", 'ip link set lo up && IN_PRIVATE_NETWORK=1 "$@"', "sh"]
    os.execvp("unshare", [*private, *inside, sys.executable, "-m", "pytest", __file__, *sys.argv[1:]])
