"""The requests that a running task makes, as a page in the browser does.

Each waits for a permit from Redis, and then becomes a visit. So they keep to their host's rate and pass the same
middlewares as any link, but are never stored.
"""

import asyncio
import itertools
from dataclasses import dataclass, field
from typing import Any

from linkcheck.core.model.outcome import Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Task
from linkcheck.store.messages import Permit

Fetched = tuple[Outcome, Reply, Task]
_MOST_ASKED_FOR_A_HOST = 4


@dataclass(slots=True)
class SideRequest:
    job: str
    url: str
    task: Task
    most_bytes: int | None  # of the body; None for as much as is needed to judge a link
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str | bytes, Any] = field(default_factory=dict)
    body: bytes = b""
    sends_credentials: bool = False
    result: asyncio.Future[Fetched] | None = None


class SideRequests:
    """The requests that wait for their permit."""

    def __init__(self) -> None:
        self._waiting: dict[str, SideRequest] = {}
        self._numbers = itertools.count()

    def add(self, request: SideRequest) -> asyncio.Future[Fetched]:
        # This task finds no fact, so the field is free for an id, which its lease brings back.
        request.task.fact = str(next(self._numbers))
        request.result = asyncio.get_running_loop().create_future()
        self._waiting[request.task.fact] = request
        return request.result

    def wanted_permits(self) -> list[Permit]:
        self._waiting = {key: each for key, each in self._waiting.items() if each.result and not each.result.done()}
        by_queue: dict[str, list[Permit]] = {}
        for each in self._waiting.values():
            permit = Permit.of(each.job, each.url, each.task)
            by_queue.setdefault(permit.queue, []).append(permit)
        return [permit for permits in by_queue.values() for permit in permits[:_MOST_ASKED_FOR_A_HOST]]

    def take(self, task: Task) -> SideRequest | None:
        """None where nobody waits for it."""
        return self._waiting.pop(task.fact, None)
