"""Polling a job until it ends."""

import time
from collections.abc import Generator, Mapping
from dataclasses import replace

from linkcheck.core.model.jobs import JobStatus
from linkcheck.service.backend import Backend

_FIRST_PAUSE, _LONGEST_PAUSE = 0.03, 0.4
_HOSTS_EVERY = 2.0  # seconds; finding the slowest hosts costs Redis far more than the rest of a status


def follow(
    backend: Backend, job: str, options: Mapping[str, object], with_hosts: bool = False
) -> Generator[JobStatus, None, None]:
    """Yields the job's status repeatedly until it is over. Local workers run for as long as the caller iterates."""
    started, looked_at, seen = time.monotonic(), 0.0, None
    with backend.working_on(job, options):
        while True:
            looks = with_hosts and time.monotonic() - looked_at >= _HOSTS_EVERY
            if (status := backend.poll(job, looks)).is_over:
                break
            if looks:
                looked_at, seen = time.monotonic(), status
            yield replace(status, waiting=seen.waiting, growing=seen.growing) if seen else status
            time.sleep(min(_FIRST_PAUSE + (time.monotonic() - started) / 30, _LONGEST_PAUSE))
    yield backend.poll(job, False)
