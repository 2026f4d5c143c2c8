"""One browser for a worker, with a context for each job and login, and a few tabs that are used again."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Page, Playwright, Route

TABS = 4
_IDLE_FOR = 20.0  # seconds, after which a job's context is closed
_PATIENCE = 5.0
_NEXT_LAUNCH_AFTER = 30.0  # seconds before another launch, after all programs have failed
# Playwright's words, and those of Chromium's setuid helper. Neither gives a code.
_SANDBOX_FAILURES = ("Chromium sandboxing failed", "Failed to move to new namespace")
_HERE = Path(__file__).parent
# This list replaces Playwright's own.
_FEATURES_OFF = (
    # They would change a URL, or get in the way of Playwright.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding,"
    # They serve a person at the window, and some take a process of their own.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,LensOverlay,MediaRouter,OptimizationHints"
)
_FLAGS = (
    # Whatever is not intercepted, such as a WebSocket, goes to a proxy whose name never resolves.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
    f"--disable-features={_FEATURES_OFF}",
    "--js-flags=--max-old-space-size=400",
)


class LaunchError(Exception):
    """Its message says why no browser would start."""


@dataclass
class Tab:
    page: Page
    on_request: Callable[[Route], Awaitable[None]] | None = None

    async def route(self, route: Route) -> None:
        with suppress(Exception):  # the page has gone on, or has been closed
            await (self.on_request(route) if self.on_request else route.abort())


@dataclass
class _Profile:
    """A browser context with its own cookies, storage and tabs."""

    context: BrowserContext
    idle: list[Tab] = field(default_factory=list)
    in_use: int = 0
    used_at: float = 0.0


class Chromium:
    def __init__(self, programs: list[str]) -> None:
        self._programs = programs
        self._failure, self._failed_at = "", 0.0
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._profiles: dict[str, _Profile] = {}
        self._opening = asyncio.Lock()
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def tab(self, profile_name: str, user_agent: str) -> AsyncIterator[Tab]:
        """Lends a tab. After an exception it is closed and not reused, since its page may be in an endless loop."""
        async with self._opening:
            profile = await self._profile(profile_name, user_agent)
            profile.in_use += 1
        tab = None
        try:
            tab = profile.idle.pop() if profile.idle else await _new_tab(profile.context)
            yield tab
            tab.on_request = None
            with suppress(Exception):
                await tab.page.goto("about:blank", timeout=1000 * _PATIENCE, wait_until="commit")
                profile.idle.append(tab)
                tab = None
        finally:
            profile.in_use, profile.used_at = profile.in_use - 1, time.monotonic()
            asyncio.get_running_loop().call_later(_IDLE_FOR + 1, self._close_profiles, _IDLE_FOR)
            if tab:
                tab.on_request = None
                self._in_background(tab.page.close())

    @property
    def is_running(self) -> bool:
        return self._browser is not None and self._browser.is_connected()

    async def _profile(self, profile_name: str, user_agent: str) -> _Profile:
        if self._browser is None or not self.is_running:
            self._browser, self._profiles = await self._launch(), {}
        if profile_name not in self._profiles:
            self._close_profiles(idle_for=0.0 if len(self._profiles) >= TABS else _IDLE_FOR)
            context = await self._browser.new_context(
                user_agent=user_agent, service_workers="block", accept_downloads=False
            )
            await context.add_init_script(path=_HERE / "watch.js")
            self._profiles[profile_name] = _Profile(context)
        return self._profiles[profile_name]

    async def _launch(self) -> Browser:
        if not self._failure or time.monotonic() - self._failed_at > _NEXT_LAUNCH_AFTER:
            advice = "--browser names another"
            for program in self._programs:
                try:
                    return await self._start(program)
                except Exception as error:  # a driver that dies raises a plain Exception
                    if self._playwright is None:
                        advice = "Playwright's driver does not run, and `playwright --version` says why"
                    elif any(sign in str(error) for sign in _SANDBOX_FAILURES):
                        advice = "its sandbox needs namespaces, which this container or system forbids"
            self._failure = f"No browser would start (tried {', '.join(self._programs)}); {advice}"
            self._failed_at = time.monotonic()
        raise LaunchError(self._failure)

    async def _start(self, program: str) -> Browser:
        from playwright.async_api import async_playwright

        # Playwright talks to the browser through a pipe, and both end when that is closed, however the worker ends.
        self._playwright = self._playwright or await async_playwright().start()
        browser = await self._playwright.chromium.launch(
            executable_path=_HERE / "limited.sh",
            env={**os.environ, "BROWSER_PROGRAM": program},
            args=_FLAGS,
            chromium_sandbox=os.geteuid() != 0,  # Chromium refuses its sandbox to root
            handle_sigint=False,
            handle_sigterm=False,
        )
        self._programs = [program, *(each for each in self._programs if each != program)]
        return browser

    def _close_profiles(self, idle_for: float) -> None:
        for profile_name, profile in list(self._profiles.items()):
            if not profile.in_use and time.monotonic() - profile.used_at >= idle_for:
                self._in_background(self._profiles.pop(profile_name).context.close())

    def _in_background(self, closing: Coroutine[None, None, None]) -> None:
        async def quietly() -> None:
            with suppress(Exception):  # the browser may have crashed
                await closing

        self._closing.add(task := asyncio.ensure_future(quietly()))
        task.add_done_callback(self._closing.discard)

    async def close(self) -> None:
        with suppress(Exception):
            if self._playwright:
                await asyncio.wait_for(self._playwright.stop(), _PATIENCE)


async def _new_tab(context: BrowserContext) -> Tab:
    tab = Tab(await context.new_page())
    tab.page.on("popup", lambda popup: popup.close())
    await tab.page.route("**/*", tab.route)
    return tab
