"""`AsyncClient`, which runs each call of a `Client` in a thread."""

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

_MOST_THREADS = 256  # each call that waits for a job holds a thread, so the loop's default pool is too small


def _as_coroutine(
    method: Callable[Concatenate[Client, P], T], waits: bool = False
) -> Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]]:
    """Wraps a `Client` method as a coroutine. With `waits`, cancelling it stops the thread too, through `progress`."""

    @wraps(method)
    async def call(self: AsyncClient, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        loop, cancelled = asyncio.get_running_loop(), threading.Event()
        progress: Any = keywords.get("progress")

        def watch(status: JobStatus) -> None:
            if cancelled.is_set():
                raise RunError("the caller was cancelled")
            if progress:
                loop.call_soon_threadsafe(progress, status)

        if waits:
            keywords["progress"] = watch
        try:
            return await loop.run_in_executor(self._threads, partial(method, self._client, *arguments, **keywords))
        finally:
            cancelled.set()

    return call


class AsyncClient:
    """`Client` for asyncio, with the same methods as coroutines. Cancelling a call keeps its job, to be resumed."""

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

    check_urls = _as_coroutine(Client.check_urls, waits=True)
    check_files = _as_coroutine(Client.check_files, waits=True)
    audit = _as_coroutine(Client.audit, waits=True)
    recheck = _as_coroutine(Client.recheck, waits=True)
    wait = _as_coroutine(Client.wait, waits=True)
    explain = _as_coroutine(Client.explain)
    submit = _as_coroutine(Client.submit)
    status = _as_coroutine(Client.status)
    results = _as_coroutine(Client.results)
    rows = _as_coroutine(Client.rows)
    report = _as_coroutine(Client.report)
    redirects = _as_coroutine(Client.redirects)
    diff = _as_coroutine(Client.diff)
    jobs = _as_coroutine(Client.jobs)
    nodes = _as_coroutine(Client.nodes)
    cancel = _as_coroutine(Client.cancel)
    resume = _as_coroutine(Client.resume)
    delete = _as_coroutine(Client.delete)
    add_schedule = _as_coroutine(Client.add_schedule)
    edit_schedule = _as_coroutine(Client.edit_schedule)
    schedule_settings = _as_coroutine(Client.schedule_settings)
    history = _as_coroutine(Client.history)
    schedules = _as_coroutine(Client.schedules)
    run_schedule = _as_coroutine(Client.run_schedule)
    remove_schedule = _as_coroutine(Client.remove_schedule)
    close = _as_coroutine(Client.close)

    async def stream(self, job: str) -> AsyncIterator[Result]:
        """Yields results as they arrive, until the job ends. An audit's referrers are only known once it has ended."""
        pages = self._client._pages(job)
        # With a single thread, `pages.close` runs after any `next` that was under way when the task was cancelled.
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "linkcheck")
        try:
            while (page := await loop.run_in_executor(thread, next, pages, None)) is not None:
                for result in page:
                    yield result
        finally:
            thread.submit(pages.close)
            thread.shutdown(wait=False)
