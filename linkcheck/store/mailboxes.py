"""The two lists that workers take turns to empty: scrapy-redis's start URLs, and the webhooks still to be called."""

from linkcheck.store import keys
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job

_START_URLS_A_JOB = 5000
_WEBHOOK_LEASE = 30


def has_start_urls(store: Store) -> bool:
    return bool(store.redis.exists(keys.START_URLS, keys.START_URLS_TAKEN))


def take_start_urls(store: Store) -> list[bytes]:
    """They stay in Redis until `forget_start_urls`, so a worker may die in between."""
    return list(store.run("take_start_urls", most=_START_URLS_A_JOB))


def forget_start_urls(store: Store) -> None:
    store.redis.delete(keys.START_URLS_TAKEN)


def take_webhook(store: Store, uid: str | None = None) -> str | None:
    taken = store.run("take_due", key=keys.WEBHOOKS, lease_seconds=_WEBHOOK_LEASE, member=uid)
    return str(taken.decode()) if taken else None


def count_webhook_try(job: Job) -> int:
    return int(job.store.redis.hincrby(keys.job(job.uid), "webhook_tries"))


def postpone_webhook(job: Job, seconds: float) -> None:
    job.store.redis.zadd(keys.WEBHOOKS, {job.uid: job.store.now() + seconds}, xx=True)


def webhook_due_in(job: Job) -> float | None:
    due = job.store.redis.zscore(keys.WEBHOOKS, job.uid)
    return None if due is None else float(due) - job.store.now()


def drop_webhook(store: Store, uid: str) -> None:
    store.redis.zrem(keys.WEBHOOKS, uid)
