"""A message as mail, and as text for a chat."""

import io
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr
from functools import cache
from typing import Any
from urllib.parse import quote

import jinja2
import msgspec

from linkcheck.core import urls
from linkcheck.core.model.announcements import Message
from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.findings import FAILING
from linkcheck.core.options.declarations import Options
from linkcheck.core.text import counted, excerpt, printable, with_each_text
from linkcheck.jobs.assessment import stored_source
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.reports import formats
from linkcheck.reports.look import Look
from linkcheck.reports.source import Report
from linkcheck.store.jobs import Job

_LARGEST_ATTACHMENT = 5_000_000  # many mail servers refuse 10 MB, and encoding adds a third
_ITEMS_IN_A_CHAT = (10, 5, 3, 2, 1, 0)
# What chat services take for a mention, or for a link with other text.
_CHAT_MARKUP = re.compile(r"[<>@\[\]`]")
_LOOK_ALIKES = dict(zip("<>@[]`", "‹›＠［］'", strict=True))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "day": lambda time: f"{int(time[8:10])} {_month(time)}"}
    environment.tests["linkable"] = lambda url: urls.is_web(url) and not urls.has_userinfo(url)
    return environment


def _month(time: str) -> str:
    return f"{datetime.fromisoformat(time):%B %Y}"


def _with_texts(message: Message, change: Any) -> Message:
    return msgspec.convert(with_each_text(msgspec.to_builtins(message), change), Message)


def _headline(message: Message) -> str:
    return "its links could not all be checked" if message.trouble else counted(message.new, "link") + " to mend"


def subject(message: Message) -> str:
    return printable(f"{excerpt(re.sub('^https?://|/$', '', message.site))}: {_headline(message)}")


def _render(template: str, message: Message, job: Job | None, node: Options, most: int, attached: bool = False) -> str:
    view = f"sites/{quote(message.schedule)}" if message.schedule else f"jobs/{quote(job.name)}" if job else ""
    items = message.items[:most]
    text = _templates().get_template(template)
    return text.render(
        message=message,
        subject=subject(message),
        items=items,
        reminders=message.reminders[:most] if items else [],
        unlisted=message.new - sum(item.links for item in items),
        dashboard=node.dashboard_url and f"{node.dashboard_url.rstrip('/')}/#/{view}",
        job=job and job.name,
        attached=attached,
    ).strip()


def as_mail(
    message: Message, identity: str, address: str, job: Job | None, report: bytes, node: Options
) -> EmailMessage:
    message, mail = _with_texts(message, printable), EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = node.mail_from, address, subject(message)
    mail["Date"] = format_datetime(datetime.fromtimestamp(message.written_at, UTC))
    # The same on every try, so that a mailbox can drop a mail that was sent again after a crash.
    mail["Message-ID"] = f"<{identity}@{parseaddr(node.mail_from or '')[1].rpartition('@')[2]}>"
    mail["Auto-Submitted"] = "auto-generated"
    parts = (
        _render(name, message, job, node, len(message.items), bool(report)) for name in ("message.txt", "message.html")
    )
    mail.set_content(next(parts), cte="quoted-printable")
    mail.add_alternative(next(parts), "html", cte="quoted-printable")
    if report:
        mail.add_attachment(report, "text", "html", filename="link-report.html", params={"charset": "utf-8"})
    return mail


def report_of(job: Job) -> bytes:
    """The HTML report of the job's failing and changed links. Empty if it is too large to attach."""
    out = io.BytesIO()
    with suppress(JobNotFoundError):
        source = stored_source.of(job)
        formats.write(
            Report(Assessment(source), [*FAILING, "content_changed"], look=Look().for_job(source)), "html", out
        )
    return out.getvalue() if out.tell() <= _LARGEST_ATTACHMENT else b""


def as_chat(message: Message, job: Job | None, node: Options) -> list[str]:
    """The text, in ever shorter forms."""
    message = _with_texts(message, _inert)
    return [_render("message.txt", message, job, node, most) for most in _ITEMS_IN_A_CHAT]


def _inert(text: str) -> str:
    """A URL is percent-encoded, so that it still works."""
    is_url = urls.is_web(text) and " " not in text
    return _CHAT_MARKUP.sub(lambda mark: quote(mark[0]) if is_url else _LOOK_ALIKES[mark[0]], printable(text))
