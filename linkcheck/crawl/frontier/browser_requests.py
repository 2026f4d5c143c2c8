"""A browser's requests. Each becomes a visit like any other, once the frontier has granted it the host's turn."""

import asyncio
import itertools
from dataclasses import dataclass, field
from typing import Any

from linkcheck.core.model.outcome import Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Task
from linkcheck.store.messages import Permit

_ASKED_FOR_A_LANE = 4


@dataclass(slots=True)
class Errand:
    job: str
    url: str
    task: Task
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str | bytes, Any] = field(default_factory=dict)
    body: bytes = b""
    sends_credentials: bool = False
    result: "asyncio.Future[tuple[Outcome, Reply | None, Task]] | None" = None


class Errands:
    """Those that wait for their permit."""

    def __init__(self) -> None:
        self._waiting: dict[str, Errand] = {}
        self._numbers = itertools.count()

    def add(self, errand: Errand) -> "asyncio.Future[tuple[Outcome, Reply | None, Task]]":
        errand.task.fact = str(next(self._numbers))  # by this its claim is known
        errand.result = asyncio.get_running_loop().create_future()
        self._waiting[errand.task.fact] = errand
        return errand.result

    def wishes(self) -> list[Permit]:
        self._waiting = {key: each for key, each in self._waiting.items() if each.result and not each.result.done()}
        by_lane: dict[str, list[Permit]] = {}
        for each in self._waiting.values():
            permit = Permit.of(each.job, each.url, each.task)
            by_lane.setdefault(permit.lane, []).append(permit)
        return [permit for permits in by_lane.values() for permit in permits[:_ASKED_FOR_A_LANE]]

    def take(self, task: Task) -> Errand | None:
        """None where the page no longer waits for it."""
        return self._waiting.pop(task.fact, None)
