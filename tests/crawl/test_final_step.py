import threading

from linkcheck.cli import progress
from linkcheck.jobs.assessment.referrers import CrawlIndex
from linkcheck.store import jobs
from linkcheck.store.connection import Store
from tests.support.processes import until
from tests.support.sites import html, links


def test_links_are_matched_with_anchors_in_few_round_trips(site, client, fleet, monkeypatch):
    pages = {f"/{n}": html(f'<p id="here">Page {n}') for n in range(12)}
    host = site({"/": html(links(*(f"{path}#{name}" for path in pages for name in ("here", "hers"))))} | pages)
    name = client.submit(sites=host.url())
    client.wait(name)
    assert {result.suggestion for result in client.results(name)} == {None, *(host.url(f"{p}#here") for p in pages)}
    store, commands = Store(fleet.url), []
    send = store.redis.execute_command
    monkeypatch.setattr(
        store.redis, "execute_command", lambda *given, **named: commands.append(given) or send(*given, **named)
    )
    index = CrawlIndex(jobs.find(store, name))
    assert index.referrers[host.url("/7#hers")].count == 1
    assert len(commands) < 30  # four for each page would be 48


def test_progress_says_what_the_final_step_is_doing(site, client, capsys, monkeypatch):
    gate, home = threading.Event(), [html(links("/old"))]
    host = site({"/": lambda request: home[-1], "/old": lambda request: gate.wait(20) and html("Old")})
    gate.set()
    client.audit(host.url())
    gate.clear()
    home.append(html("No links"))
    job = client.submit(sites=host.url())
    monkeypatch.setattr(progress, "_LINE_EVERY", 0)
    try:
        until(lambda: (client.status(job).finishing or "").startswith("checking"))
        with progress.display(quiet=False) as show:
            show(client.status(job))
    finally:
        gate.set()
    assert "1/1  finishing: checking 1 page that only earlier audits saw" in capsys.readouterr().err
    client.wait(job)
    assert client.status(job).finishing is None
