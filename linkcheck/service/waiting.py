"""Polling a job until it ends."""

import time
from collections.abc import Generator, Mapping

from linkcheck.core.model.jobs import JobStatus
from linkcheck.service.backend import Backend

_FIRST_PAUSE, _LONGEST_PAUSE = 0.03, 0.4


def follow(
    backend: Backend, job: str, options: Mapping[str, object], with_hosts: bool = False
) -> Generator[JobStatus, None, None]:
    """Yields the job's status repeatedly until it is over. Local workers run for as long as the caller iterates."""
    started = time.monotonic()
    with backend.working_on(job, options):
        while not (status := backend.poll(job, with_hosts)).is_over:
            yield status
            time.sleep(min(_FIRST_PAUSE + (time.monotonic() - started) / 30, _LONGEST_PAUSE))
    yield backend.poll(job, False)
