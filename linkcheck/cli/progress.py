"""Progress on standard error: a live bar on a terminal, or a plain line every ten seconds when piped."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from linkcheck.cli.terminal import duration, tell
from linkcheck.core.model.jobs import JobStatus, WaitingHost
from linkcheck.core.text import for_a_log

_RATE_WINDOW = 8.0
_LINE_EVERY = 10.0
_HOSTS_SHOWN = 3

Show = Callable[[JobStatus], None]


class _Meter:
    def __init__(self) -> None:
        self._samples: deque[tuple[float, int]] = deque()

    def describe(self, status: JobStatus) -> str:
        now = time.monotonic()
        self._samples.append((now, status.finished))
        while now - self._samples[0][0] > _RATE_WINDOW and len(self._samples) > 2:
            self._samples.popleft()
        then, finished_then = self._samples[0]
        rate = (status.finished - finished_then) / (now - then) if now > then else 0.0
        if status.finishing:
            return f"{status.finished:,}/{status.total:,}  finishing: {status.finishing}"
        text = f"{status.finished:,}/{status.total:,}  {rate:,.0f}/s"
        if not rate or status.finished == status.total:
            return text
        # A job can't finish before its slowest throttled host does.
        throttled = (host.queued / host.rate for host in status.waiting if host.rate and host.state == "throttled")
        left = max((status.total - status.finished) / rate, *throttled, 1)
        return f"{text}  {'at least' if status.kind == 'audit' else 'about'} {duration(left)} left"


def describe_host(host: WaitingHost) -> str:
    why = f", {host.state}: {host.why}" if host.state != "steady" else ""
    rate = f" at {host.rate:g}/s" if host.rate else ""
    return for_a_log(f"{host.host} ({host.queued:,} left{rate}{why})")


def _describe_growth(status: JobStatus) -> str:
    return for_a_log(f"growing: {status.growing}")


@contextmanager
def display(quiet: bool) -> Iterator[Show]:
    if quiet:
        yield lambda status: None
    elif sys.stderr.isatty():
        with _live() as show:
            yield show
    else:
        yield _lines()


def _lines() -> Show:
    meter, due = _Meter(), time.monotonic() + _LINE_EVERY

    def show(status: JobStatus) -> None:
        nonlocal due
        figures = meter.describe(status)
        if time.monotonic() >= due and not status.is_over:
            due = time.monotonic() + _LINE_EVERY
            waiting = f"; waiting for {describe_host(status.waiting[0])}" if status.waiting else ""
            growing = f"; {_describe_growth(status)}" if status.growing else ""
            tell(f"{figures}  {status.tally}{waiting}{growing}")

    return show


@contextmanager
def _live() -> Iterator[Show]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    meter = _Meter()

    def show(status: JobStatus) -> None:
        top = Table.grid(padding=(0, 2))
        bar = ProgressBar(max(status.total, 1), status.finished, width=28)
        top.add_row(bar, Text(meter.describe(status), no_wrap=True))
        notes = [f"waiting for {describe_host(host)}" for host in status.waiting[:_HOSTS_SHOWN]]
        notes += [_describe_growth(status)] if status.growing else []
        lines = (Text(note, "dim", no_wrap=True, overflow="ellipsis") for note in notes)
        live.update(Group(top, Text(status.tally), *lines))

    with Live(console=Console(stderr=True), transient=True, redirect_stdout=False) as live:
        yield show
