"""The names of all keys. The Lua scripts spell out the same ones, and a test holds them to this list.

A job's keys carry its uid and not its name, so that a late worker can't write into a new job of the same name.
"""

from typing import Literal

PREFIX = "linkcheck:"
# What stands for PREFIX on a cluster (routing.py). This tag has the slot of START_URLS, which must keep its plain name.
CLUSTER_PREFIX = PREFIX + "{46830}:"

FORMAT = PREFIX + "format"  # the version of all that follows
NAMES = PREFIX + "names"  # hash: job name -> uid
JOBS = PREFIX + "jobs"  # sorted set: uid by time of creation
ACTIVE = PREFIX + "active"  # sorted set: running jobs by when they were last served
SERIES = PREFIX + "series"  # hash: digest of an input -> its last finished job, which is the next one's baseline
TRASH = PREFIX + "trash"  # set: deleted jobs whose keys are still to be removed
SWEPT = PREFIX + "swept"  # exists for as long as no job can have expired
NODES = PREFIX + "nodes"  # sorted set: node by when its leases expire
BROWSER = PREFIX + "browser"  # exists while a worker with a browser is alive
WEBHOOKS = PREFIX + "webhooks"  # sorted set: uid by when its webhook is due
SCHEDULES = PREFIX + "schedules"  # hash: name -> schedule
SCHEDULES_DUE = PREFIX + "schedules:due"  # sorted set: name by when it is next due
HISTORY = PREFIX + "history"  # hash: digest of a URL and its login -> its Memory, from all jobs; see history.py
HISTORY_SWEPT = PREFIX + "history:swept"  # exists until the next search for links that have not been checked for long
UNRECORDED = PREFIX + "unrecorded"  # sorted set: uid by when it ended, until its checks are in the history
REVIEWS = PREFIX + "reviews"  # sorted set: a finished job's uid by when to decide what to announce of it
OUTBOX = PREFIX + "outbox"  # hash: "SCHEDULE/ID" -> a message. `outbox:CHANNEL` has those names by when they are due
CLIENT_KEYS = PREFIX + "client_keys"  # hash: SHA-256 of a key -> what it may do
RESTORING = PREFIX + "restoring"  # hash: how far a restore has come; see backups/restore.py
PROXIES = PREFIX + "proxies"  # hash: label -> health
DELIVERING = PREFIX + "delivering"  # hash: node -> the results that it is handing to pipelines
UNDELIVERED = PREFIX + "undelivered"  # set: jobs with results that a dead node had taken for pipelines
START_URLS = PREFIX + "start_urls"  # scrapy-redis's; a batch on its way into a job is in this name + ":taken"
# These expire by themselves:
#   grace       exists while no node may be taken for dead, since Redis itself may have been unreachable
#   due:NODE    sorted set: job by when it next has work for that node
#   packing:ID  hash: a job's compact form while it is being written
#   host:NAME   hash: a host or a host group, for all jobs: its `state` (a HostState) and its `pace`; see hosts.lua

JobPart = Literal[
    "rows",  # hash: URL -> finding
    "order",  # list: URLs as they were accepted
    "log",  # list: "verdict URL" as they finished
    "tables",  # list: the input's tables, in compressed chunks
    "notices",  # hash: subject -> sentence
    "pages",  # hash: crawled page -> the digests of its blocks of links
    "runs",  # hash: digest -> block of links
    "anchors",  # hash: target -> its anchors
    "sitemap",  # hash: URL -> the sitemap that lists it
    "attached",  # hash: a sitemap entry's image, video or alternate -> that sitemap, as a Referrer
    "referrers",  # hash: URL -> count and places
    "spellings",  # hash: target -> the other ways in which it was listed
    "since",  # hash: failing URL -> when it was first seen to fail
    "before",  # hash: URL -> a fault that was open when the baseline ended
    "failed_on",  # hash: in a schedule's run, a failing URL -> the node that checked it
    "plans",  # hash: URL -> what a redirect map expects of it
    "extras",  # hash: data for its reports; see attachments.py
    "unread",  # hash: an audited site's own page -> why its links were not seen
    "held",  # hash: URL -> finding, for a link that is left alone unless another page links to it plainly
    "views",  # hash: crawled page -> its standing, unless it is a page of its own; see views.lua
    "cut",  # hash: URL -> the link, for one that may lead to a view and has not been fetched
    "doubted",  # hash: URL that was found on a view -> "", or its finding while that is kept back
    "cached",  # hash: URL -> an `ok` finding of an earlier audit, which a crawl records in place of a fetch
    "scripted",  # hash: an audited page with scripts -> the task that would render it to find its anchors
    "fingerprints",  # hash: target -> its page's fingerprint, until that is in the history
    "gone",  # hash: a page that an earlier audit of the site saw, and that is dead now -> "" or "unlinked"
    "former",  # hash: a page that only earlier audits met -> its finding
    "intranet",  # hash: with `suggest_moved`, an origin whose dead links have private addresses -> ""
    "losses",  # hash: a site that is to be searched for moved pages -> its dead and working links
    "proxy_bytes",  # hash: proxy label -> bytes
    "packed",  # hash: the other parts of a finished job, once it has been compacted; see parts.py
]
# Only the scripts touch these parts of a running job. A job is deleted by these names, so a new part belongs here.
FRONTIER_PARTS = (
    "fresh",  # sorted set: the queues that no node has started, by length
    "nodes",  # set: the nodes that have a `warm:NODE`
    "later",  # sorted set: tasks that wait out a backoff, by due time
    "watches",  # the same, for the checks of hosts that were given up
    "next_level",  # the same, for the tasks of a crawl's next depth
    "closed",  # hash: queue -> "expiry finding", a HostFinding for all of an origin's URLs
    "facts",  # hash: a fact's name -> its value, or "" while its helper task runs
    "patterns",  # hash: counts for each URL pattern, against crawl traps
    "parts",  # set: digests of the names in the URLs that a crawl has met
    "texts",  # hash: digest of a text -> the fewest steps in the address of a page that has it
    "waiting",  # sorted set: "pattern, line break, URL" for each link in `cut`
    "next_samples",  # the same, for those that their pattern has credit for
    "credits",  # hash: pattern -> how many more of its links may be fetched
    "samples",  # hash: URL -> the pattern on whose credit it is fetched
    "limits",  # hash: host -> "least delay, most open requests"
    "undelivered",  # list: ranges of the log that a dead node had taken for pipelines
)
# Two more are found through `fresh`, `nodes` and `facts`:
#   queue:NAME  list of tasks. NAME is an origin, ~FACT for those that wait for that fact, ~render, ~search or ~closing
#   warm:NODE   sorted set: the queues that are assigned to a node, by due time; see assignments.lua


def job(uid: str, part: JobPart | None = None) -> str:
    """Without a part: the job's own hash. It has its `spec` and `state`, its limits, a count for each verdict, and

    outstanding   how many of its tasks are queued, waiting or leased
    idle          how many of those check a host that was given up, or wait for such a check
    closing_task  its final step, until that is queued
    finishing     what that step is doing
    recorded      how many entries of its log are in the history
    is_blind      set by a schedule's review, where the run has seen far less than it should
    has_unmet_pages  set where a crawl of part of a site has left earlier audits' pages unchecked
    reviews       how many steps of its review have been stored
    not_on        for a second look, the start of the names of the nodes that must leave it to others
    has_PART      set once it has that part, which spares the scripts a look
    """
    return f"{PREFIX}job:{uid}:{part}" if part else f"{PREFIX}job:{uid}"


def deleted(name: str) -> str:
    """Exists for an hour after a job of that name was deleted."""
    return f"{PREFIX}deleted:{name}"


def leases(node: str) -> str:
    return f"{PREFIX}leases:{node}"


def lock(name: str) -> str:
    return f"{PREFIX}lock:{name}"


SchedulePart = Literal[
    "input",  # list: its input, in compressed chunks
    "runs",  # list: the names of its jobs, newest first
    "trend",  # list: a summary of each finished run, newest first
    "size",  # how many links it usually finds
    "logo",  # the picture for its reports
    "history",  # hash: like HISTORY, from its own checks alone
    "state",  # what has been announced; see announcements.py
    "troubles",  # hash: kind -> why it can't do its work, and when that was announced
]


def schedule(name: str, part: SchedulePart) -> str:
    return f"{PREFIX}schedule:{name}:{part}"
