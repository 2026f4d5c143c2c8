"""Work that any worker may take besides tasks: scrapy-redis's start URLs, and results for pipelines."""

from linkcheck.store import keys
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job

_START_URLS_A_JOB = 5000


def has_start_urls(store: Store, key: str) -> bool:
    return bool(store.beside(key).redis.exists(key, _taken(store, key)))


def take_start_urls(store: Store, key: str) -> list[bytes]:
    """A batch of start URLs. It stays in Redis until `forget_start_urls`, so none is lost if the worker dies."""
    store = store.beside(key)
    taken = store.route.stored_name(_taken(store, key))
    return list(store.run("take_start_urls", key=key, taken=taken, most=_START_URLS_A_JOB))


def forget_start_urls(store: Store, key: str) -> None:
    store.beside(key).redis.delete(_taken(store, key))


def _taken(store: Store, key: str) -> str:
    # On a cluster, only our prefix puts it in the same slot.
    start = keys.PREFIX if store.route.is_cluster and not key.startswith(keys.PREFIX) else ""
    return f"{start}{key}:taken"


def jobs_since(store: Store, moment: float) -> list[str]:
    """The uids of the jobs that are running, were created since then, or have results that a dead node had taken."""
    redis = store.redis
    created = redis.zrangebyscore(keys.JOBS, moment, "+inf")
    uids = [*redis.zrange(keys.ACTIVE, 0, -1), *created, *redis.smembers(keys.UNDELIVERED)]
    return [uid.decode() for uid in dict.fromkeys(uids)]


def take_results(job: Job, node: str, most: int, finished: int) -> range:
    """The indexes in the job's log that this node is to hand to its pipelines. If it dies first, another gets them."""
    return range(*job.store.run("take_results", job=job.uid, node=node, most=most, finished=finished))


def has_undelivered(job: Job) -> bool:
    return bool(job.store.redis.sismember(keys.UNDELIVERED, job.uid))
