"""How many local workers a job gets when the user names no number."""

from types import SimpleNamespace

import pytest

from linkcheck.service import local_workers


@pytest.mark.parametrize(
    ("urls", "on_longest_host", "host_rate", "workers"),
    [
        (1, 1, 30, 1),
        (5_000, 5, 30, 1),
        (20_000, 5, 30, 3),
        (75_000, 5, 30, 4),
        (75_000, 75_000, 30, 1),
        (75_000, 75_000, 0, 4),
        # The longest host needs 167 s, and one worker on a slow core would need twice that for the rest.
        (75_000, 5_000, 30, 2),
    ],
)
def test_a_job_gets_as_many_workers_as_shorten_it(monkeypatch, urls, on_longest_host, host_rate, workers):
    monkeypatch.setattr(local_workers, "cores", lambda: 4)
    status = SimpleNamespace(total=urls, finished=0, waiting=[SimpleNamespace(queued=on_longest_host)])
    assert local_workers.count_for(status, host_rate) == workers
