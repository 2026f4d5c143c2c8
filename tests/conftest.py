"""One Redis and one worker serve most tests. Each site has a name and an address of its own, so none shares a pace."""

import itertools
import os
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import trustme
from hypothesis import settings

from linkcheck import Client
from linkcheck.store.connection import Store
from tests.support import forking, needs, sites
from tests.support.dns import NameServer
from tests.support.processes import COMMAND, PATIENCE, RedisServer, end, serve
from tests.support.proxies import Proxy

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
QUICK = {"retry_backoff": 0.02, "host_rate": 0}
_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def dns():
    return NameServer()


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory, dns, authority):
    bundle = tmp_path_factory.mktemp("trust") / "ca.pem"
    authority.cert_pem.write_to_path(bundle)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("LINKCHECK_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("SSL_CERT_FILE", str(bundle))
        patch.setenv("LINKCHECK_DNS_SERVER", dns.address)
        patch.setenv("PYTHONPATH", str(ROOT))
        yield


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINKCHECK_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def fleet(tmp_path_factory, environment):
    """A Redis with one worker."""
    folder = tmp_path_factory.mktemp("fleet")
    server = RedisServer(folder)
    browser = ["--browser", program] if (program := needs.browser_if_any()) else []
    worker = subprocess.Popen([*COMMAND, "worker", "--redis", server.url, *browser], cwd=folder)
    yield server
    end(worker)
    server.kill()


@pytest.fixture
def client(fleet):
    with Client(fleet.url, workers=0, **QUICK) as opened:
        yield opened


@pytest.fixture
def check(client):
    """The result for one URL."""
    return lambda url, **options: client.check_urls([url], **options)[0]


@pytest.fixture
def rendering(fleet):
    """A client whose jobs use the worker's browser."""
    needs.browser()
    with Client(fleet.url, workers=0, render="auto", **QUICK) as opened:
        yield opened


@pytest.fixture
def own_redis(tmp_path):
    """One without workers, which a test may kill."""
    server = RedisServer(tmp_path)
    yield server
    server.kill()


@pytest.fixture
def store(own_redis):
    opened = Store(own_redis.url)
    opened.check()
    return opened


@pytest.fixture
def site(dns, authority, request):
    def make(routes=None, missing=None, tls=None, name=None, address=None, any_path=None):
        number = next(_numbers)
        name, address = name or f"site{number}.test", address or f"127.1.{number // 250}.{1 + number % 250}"
        dns.names[name] = address
        if tls is not None and not isinstance(tls, ssl.SSLContext):
            certificate = authority.issue_cert(name) if tls is True else tls(name)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(tls)
        made = sites.Site(name, address, routes or {}, missing or any_path or sites.status(404), tls, any_path)
        request.addfinalizer(made.stop)
        return made

    return make


@pytest.fixture
def proxy(dns, request):
    def make(**traits):
        made = Proxy(dns.names, **traits)
        request.addfinalizer(made.stop)
        return made

    return make


@pytest.fixture
def inbox(request):
    """A mail server."""
    from tests.support.mail import Inbox

    made = Inbox()
    request.addfinalizer(made.stop)
    return made


@pytest.fixture(scope="session")
def forked_command(environment):
    """Like `COMMAND`, and quicker to start. Signals don't reach it."""
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders may be too deep for a socket
        words = [forking.__file__, f"{folder}/forks"]
        server = subprocess.Popen([sys.executable, "-P", *words], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        server.stdout.readline()
        yield [sys.executable, "-I", "-S", *words, "--"]
        end(server)


@pytest.fixture
def run(forked_command):
    """Runs the command to its end."""

    def command(*words, stdin="", env=None):
        words, env = [*forked_command, *map(str, words)], os.environ | (env or {})
        return subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=PATIENCE, env=env)

    return command


@pytest.fixture
def spawn(request):
    def start(*words, command=COMMAND, **details):
        process = subprocess.Popen([*command, *map(str, words)], text=True, **details)
        request.addfinalizer(lambda: end(process))
        return process

    return start


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright keeps an event loop running, and `asyncio.run` refuses that."""
    from playwright.sync_api import sync_playwright

    program = needs.browser()
    # No name resolves, so that the browser can't call home.
    flags = ["--no-sandbox", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def page(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE * 500)
    opened, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    opened.on("pageerror", faults.append)
    opened.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield opened
    opened.close()
    assert not faults


@pytest.fixture(scope="session")
def server(fleet, tmp_path_factory):
    """The address of a server in front of the fleet. Its key is `the-api-key`."""
    process, url = serve(
        "--redis", fleet.url, "--allow-private", "--api-key", "the-api-key", cwd=tmp_path_factory.mktemp("server")
    )
    yield url
    end(process)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped, as CI does")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes several seconds, and so starts first")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # The tests that share a costly fixture run in one process, so that it starts once.
    for item in items:
        if shared := next((name for name in ("browser", "rendering", "server") if name in item.fixturenames), None):
            item.add_marker(pytest.mark.xdist_group(shared))
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped((yield), collector.config)


def _failed_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome = "failed"
    return report
