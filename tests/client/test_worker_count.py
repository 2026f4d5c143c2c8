"""How many local workers a job gets when the user names no number."""

from types import SimpleNamespace

import pytest

from linkcheck.core.options.declarations import Options
from linkcheck.service import local_workers
from linkcheck.store import jobs
from tests.store.frontier import Frontier
from tests.support.processes import until
from tests.support.sites import hang


@pytest.mark.parametrize(
    ("urls", "on_longest_host", "host_rate", "workers"),
    [
        (1, 1, 30, 1),
        (5_000, 5, 30, 1),
        (20_000, 5, 30, 3),
        (75_000, 5, 30, 4),
        (75_000, 75_000, 30, 1),
        (75_000, 75_000, 0, 4),
        (75_000, 5_000, 30, 1),  # the longest host needs 167 s, in which a quick worker does the rest
    ],
)
def test_a_job_gets_as_many_workers_as_shorten_it(monkeypatch, urls, on_longest_host, host_rate, workers):
    monkeypatch.setattr(local_workers, "cores", lambda: 4)
    status = SimpleNamespace(total=urls, finished=0, waiting=[SimpleNamespace(queued=on_longest_host)])
    assert local_workers.count_for(status, host_rate) == workers


@pytest.mark.parametrize(
    ("on_longest_host", "measured", "workers"), [(5_000, 700, 1), (5_000, 300, 2), (75_000, 25, 1)]
)
def test_a_slow_worker_gets_help_unless_one_host_sets_the_pace(monkeypatch, on_longest_host, measured, workers):
    monkeypatch.setattr(local_workers, "cores", lambda: 4)
    status = SimpleNamespace(total=75_000, finished=0, waiting=[SimpleNamespace(queued=on_longest_host)])
    assert local_workers.count_for(status, 30, measured) == workers


def test_that_help_is_started_while_the_job_runs(monkeypatch, store, site):
    for name, value in {"cores": lambda: 2, "_MEASURED_AFTER": 0.1, "_URLS_WORTH_A_WORKER": 2}.items():
        monkeypatch.setattr(local_workers, name, value)
    job = Frontier(store, site(missing=hang, name="127.0.0.1", address="127.0.0.1").urls(8)).job
    jobs.dismiss_node(store, "setup", died=False)
    workers = local_workers.LocalWorkers(store, Options(), 1, job)
    try:
        workers.grow_if_slow(job.status())
        until(lambda: len(jobs.live_nodes(store)) == 2)
    finally:
        workers.stop()
