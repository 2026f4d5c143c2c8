"""A little of every job, read in a few round trips. A whole status takes several for each job."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.store import keys
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job

_BATCH = 500


class _Spec(msgspec.Struct):
    sources: list[str] = []
    schedule: str | None = None
    planned: bool = False


class Listed(NamedTuple):
    job: Job
    state: JobState
    spec: _Spec  # these fields of its JobSpec
    total: int
    counts: list[int]  # in the order of `Verdict`, and without a redirect map's expectations


_VERDICTS = [verdict.encode() for verdict in Verdict]
_decoder = msgspec.json.Decoder(_Spec)


def newest_first(store: Store) -> Iterator[Listed]:
    uids = [uid.decode() for uid in store.redis.zrevrange(keys.JOBS, 0, -1)]
    for start in range(0, len(uids), _BATCH):
        batch, pipeline = uids[start : start + _BATCH], store.redis.pipeline(transaction=False)
        for uid in batch:
            pipeline.hmget(keys.job(uid), b"name", b"state", b"spec", b"total", *_VERDICTS)
        for uid, (name, state, stored, total, *counts) in zip(batch, pipeline.execute(), strict=True):
            if name and stored:
                spec = _Spec()
                with suppress(msgspec.DecodeError):  # the job must still be listed, so that it can be deleted
                    spec = _decoder.decode(store.vault.unseal_bytes(stored))
                job = Job(store, uid, name.decode())
                yield Listed(job, JobState(state.decode()), spec, int(total or 0), [int(each or 0) for each in counts])
