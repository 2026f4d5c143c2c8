"""The names of keys. The Lua scripts spell the same ones.

A job's keys carry its uid and not its name, so that a late worker can't write into a new job of the same name.
"""

from typing import Literal

PREFIX = "linkcheck:"

FORMAT = PREFIX + "format"  # the version of all that follows
NAMES = PREFIX + "names"  # hash: job name -> uid
JOBS = PREFIX + "jobs"  # sorted set: uid by time of creation
ACTIVE = PREFIX + "active"  # sorted set: running jobs by when they were last served
SERIES = PREFIX + "series"  # hash: digest of an input -> the last job that finished it
TRASH = PREFIX + "trash"  # set: deleted jobs whose keys are still to be removed
SWEPT = PREFIX + "swept"  # exists for as long as no job can have expired
NODES = PREFIX + "nodes"  # sorted set: node by the end of its leases
BROWSER = PREFIX + "browser"  # exists while a worker with a browser is alive
WEBHOOKS = PREFIX + "webhooks"  # sorted set: uid by when its webhook is due
SCHEDULES = PREFIX + "schedules"  # hash: name -> schedule
SCHEDULES_DUE = PREFIX + "schedules:due"  # sorted set: name by when it is next due
PROXIES = PREFIX + "proxies"  # hash: label -> health
DELIVERING = PREFIX + "delivering"  # hash: node -> the results that it is handing to pipelines
UNDELIVERED = PREFIX + "undelivered"  # set: jobs with results that a dead node had taken for pipelines
START_URLS = PREFIX + "start_urls"  # scrapy-redis's; a batch on its way into a job is in this name + ":taken"

JobPart = Literal[
    "rows",  # hash: URL -> finding
    "order",  # list: URLs as they were accepted
    "log",  # list: "verdict URL" as they finished
    "tables",  # list: the input's tables, in compressed chunks
    "notices",  # hash: subject -> sentence
    "pages",  # hash: crawled page -> its runs of links
    "runs",  # hash: digest -> run of links
    "anchors",  # hash: target -> its anchors
    "sitemap",  # hash: URL -> the sitemap that lists it
    "referrers",  # hash: URL -> count and places
    "spellings",  # hash: target -> the other ways in which it was listed
    "since",  # hash: failing URL -> when it was first seen to fail
    "before",  # hash: URL -> a fault that was open when the baseline ended
    "plans",  # hash: URL -> what a redirect map expects of it
    "extras",  # hash: what travels with a job for its reports: accepted findings, the input's order, its workbook
    "unread",  # hash: an audited site's own page -> why its links were not seen
    "held",  # hash: URL -> finding, for a link that is left alone unless another page links to it plainly
    "cached",  # hash: URL -> an `ok` finding of an earlier audit, which a crawl records in place of a fetch
    "scripted",  # hash: an audited page with scripts -> the task that would render it for its anchors
    "proxy_bytes",  # hash: proxy label -> bytes
    "packed",  # hash: the other parts of a finished job, once it has been compacted; see parts.py
]
# Only the scripts touch a running job's frontier:
#   queue:LANE  list of tasks. A lane is an origin, or ~FACT for the tasks that wait for that fact
#   fresh       sorted set: lanes that no node has started, by length
#   warm:NODE   sorted set: a node's lanes, by due time; `nodes` lists who has one
#   later       sorted set: tasks that wait out a backoff, by due time
#   undelivered list: places in the log that a dead node had taken for pipelines
# and, for all jobs, host:NAME (pace, open requests and state of a host or family).
# A job is deleted by these names, so a script's new key must be added here. A queue is found through `fresh`, a
# `warm:NODE`, or its fact in `facts`.
FRONTIER_PARTS = (
    "fresh",
    "nodes",
    "later",
    "closed",
    "facts",
    "patterns",
    "limits",
    "watches",
    "next_level",
    "undelivered",
)


def job(uid: str, part: JobPart | None = None) -> str:
    return f"{PREFIX}job:{uid}:{part}" if part else f"{PREFIX}job:{uid}"


def deleted(name: str) -> str:
    """Exists for an hour after a job of that name was deleted."""
    return f"{PREFIX}deleted:{name}"


def leases(node: str) -> str:
    return f"{PREFIX}leases:{node}"


def lock(name: str) -> str:
    return f"{PREFIX}lock:{name}"


def schedule(name: str, part: Literal["input", "runs"]) -> str:
    """Lists: the chunks of a schedule's input, and the names of its jobs, newest first."""
    return f"{PREFIX}schedule:{name}:{part}"
