"""The client, for asyncio."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

from linkcheck.client.client import Client
from linkcheck.client.option_types import ClientOptions
from linkcheck.core.model.errors import RunError
from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.model.results import Result
from linkcheck.service.backend import FilePath

P = ParamSpec("P")
T = TypeVar("T")

_MOST_THREADS = 256  # a call that waits for a job holds one, so the loop's own few would not do


def _awaited(
    method: Callable[Concatenate[Client, P], T], waits: bool = False
) -> Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]]:
    """`waits` is for the methods that take `progress`, through which a cancelled task ends its thread's wait."""

    @wraps(method)
    async def call(self: AsyncClient, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        loop, abandoned = asyncio.get_running_loop(), threading.Event()
        progress: Any = keywords.get("progress")

        def watch(status: JobStatus) -> None:
            if abandoned.is_set():
                raise RunError("the caller was cancelled")
            if progress:
                loop.call_soon_threadsafe(progress, status)

        if waits:
            keywords["progress"] = watch
        try:
            return await loop.run_in_executor(self._threads, partial(method, self._client, *arguments, **keywords))
        finally:
            abandoned.set()

    return call


class AsyncClient:
    """`Client`, with the same methods as coroutines. A cancelled call leaves its job, which can be resumed."""

    def __init__(
        self,
        redis_url: str | None = None,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        config: FilePath | None = None,
        **options: Unpack[ClientOptions],
    ) -> None:
        self._client = Client(redis_url, base_url=base_url, api_key=api_key, config=config, **options)
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "linkcheck")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    check_urls = _awaited(Client.check_urls, waits=True)
    check_files = _awaited(Client.check_files, waits=True)
    audit = _awaited(Client.audit, waits=True)
    recheck = _awaited(Client.recheck, waits=True)
    wait = _awaited(Client.wait, waits=True)
    explain = _awaited(Client.explain)
    submit = _awaited(Client.submit)
    status = _awaited(Client.status)
    results = _awaited(Client.results)
    rows = _awaited(Client.rows)
    report = _awaited(Client.report)
    diff = _awaited(Client.diff)
    jobs = _awaited(Client.jobs)
    nodes = _awaited(Client.nodes)
    cancel = _awaited(Client.cancel)
    resume = _awaited(Client.resume)
    delete = _awaited(Client.delete)
    add_schedule = _awaited(Client.add_schedule)
    schedules = _awaited(Client.schedules)
    run_schedule = _awaited(Client.run_schedule)
    remove_schedule = _awaited(Client.remove_schedule)
    close = _awaited(Client.close)

    async def stream(self, job: str) -> AsyncIterator[Result]:
        """Each result as it comes, until the job is over. An audit's referrers are known only at its end."""
        pages = self._client._pages(job)
        # One thread, so that closing waits for a step that was under way when the task was cancelled.
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "linkcheck")
        try:
            while (page := await loop.run_in_executor(thread, next, pages, None)) is not None:
                for result in page:
                    yield result
        finally:
            thread.submit(pages.close)
            thread.shutdown(wait=False)
