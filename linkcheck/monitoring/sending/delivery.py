"""Sending the messages in the outbox. One stays there until each of its targets has taken it."""

import hashlib
import logging
from contextlib import suppress
from functools import cache

from msgspec import structs

from linkcheck.core.model.announcements import Channel, Message
from linkcheck.core.model.errors import JobNotFoundError, LinkCheckError, UsageError
from linkcheck.core.model.history import DAY
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.targets import MAILTO
from linkcheck.core.text import counted
from linkcheck.monitoring import audiences
from linkcheck.monitoring.audiences import Audiences
from linkcheck.store import announcements, jobs, schedules
from linkcheck.store.connection import OUTAGES, Store
from linkcheck.store.jobs import Job

logger = logging.getLogger(__name__)

_LONGEST_PAUSE = 600.0
_GIVEN_UP_AFTER = 30 * DAY
_OVERDUE_AFTER = 60.0


def all_targets(options: Options, channel: Channel) -> set[str]:
    named = Audiences(options).by_audience.values()
    return {target for targets in named for target in targets if audiences.channel_of(target) == channel}


def check_targets(options: Options, node: Options, before: Options | None = None) -> None:
    """Raises if a target that is new since `before` can't work."""
    added = {each: all_targets(options, each) - all_targets(before or Options(), each) for each in ("mail", "chat")}
    if any(added.values()):
        from linkcheck.monitoring.sending import chat, mail

        chat.check(sorted(added["chat"]))
        if added["mail"]:
            mail.check(node)


def check_for_job(options: Options) -> None:
    """For a job that is submitted here. In a shared Redis, another machine may have the mail server."""
    if all_targets(options, "mail") and not (options.smtp or options.redis):
        raise UsageError("notify: mail needs a server and a sender; give --smtp and --mail-from")
    check_targets(options, options)


def deliver_due(store: Store, node: Options, channel: Channel, only: str = "") -> None:
    """`only` is how the names of the messages to send must begin."""
    queue = announcements.outbox(store, channel)
    for name in queue.due() if node.smtp or channel != "mail" else ():
        if name.startswith(only):
            with queue.turn(name) as is_ours:
                if is_ours:
                    _try_once(store, node, name)


def deliver_for(store: Store, node: Options, schedule: str | None) -> None:
    """Tries the due messages of one schedule, or else those of the jobs without one."""
    for channel in announcements.CHANNELS:
        deliver_due(store, node, channel, only=f"{schedule or ''}/")


def _try_once(store: Store, node: Options, name: str) -> None:
    message = announcements.read_message(store, name)
    job = jobs.by_uid(store, message.job) if message and message.job else None
    if message is None or (wanted := _audiences(store, message, job)) is None:
        announcements.drop_message(store, name)
        return
    if not (wanted.is_locked or wanted.targets(message.audience, message.channel)):
        _pass_on(store, name, message, wanted.channels(message.audience))
        return
    message.tries += 1
    message.fault = (
        "its targets need another key" if wanted.is_locked else _send(store, node, name, message, job, wanted)
    )
    if message.fault and store.now() - message.written_at < _GIVEN_UP_AFTER:
        announcements.update_message(store, name, message)
        pause = max(wanted.options.retry_backoff, 0.01) * 2 ** min(message.tries, 20)
        announcements.outbox(store, message.channel).postpone(name, min(pause, _LONGEST_PAUSE))
        logger.log(logging.WARNING if message.tries == 1 else logging.INFO, "A message is not sent: %s", message.fault)
    elif message.fault:
        logger.warning("A message is given up: %s", message.fault)
        _pass_on(store, name, message, [])
    else:
        announcements.drop_message(store, name)


def _pass_on(store: Store, name: str, message: Message, channels: list[Channel]) -> None:
    """Ends a message that can't be sent. If nobody has it, it goes by another channel, or else with the next run."""
    is_known = bool(message.sent_to or (channels and message.is_on_both_channels))
    if message.schedule and not (is_known or channels or message.trouble):
        announcements.forget_told(store, message.schedule, message.audience)
    successors = [structs.replace(message, channel=channel, tries=0, fault="") for channel in channels]
    announcements.drop_message(store, name, [] if is_known else successors)


def _audiences(store: Store, message: Message, job: Job | None) -> Audiences | None:
    """Read at each try, so that correcting a schedule's address also saves the messages that wait."""
    with suppress(JobNotFoundError):
        if message.schedule:
            return audiences.of_schedule(store, schedules.find(store, message.schedule))
        return audiences.of_job(job.spec()) if job else None
    return None


def _send(store: Store, node: Options, name: str, message: Message, job: Job | None, wanted: Audiences) -> str:
    """Returns why a target did not get it, or an empty string."""
    from linkcheck.monitoring.sending import chat, mail, rendering

    fault, report = "", cache(lambda: rendering.report_of(job) if job else b"")
    for target in wanted.targets(message.audience, message.channel):
        identity = hashlib.sha256(f"{name} {target}".encode()).hexdigest()[:32]
        if identity in message.sent_to:
            continue
        try:
            if message.channel == "mail":
                with mail.connected(node) as server:  # first, since writing the report may take seconds
                    address = target.removeprefix(MAILTO)
                    server.send_message(rendering.as_mail(message, identity, address, job, report(), node))
            else:
                chat.send(target, rendering.as_chat(message, job, node), wanted.public_only)
        except OUTAGES:
            raise
        except Exception as error:  # one message must not hold up the others
            fault = str(error) if isinstance(error, LinkCheckError) else f"a fault in linkcheck: {error!r}"
        else:
            message.sent_to.append(identity)
            announcements.update_message(store, name, message)
    return fault


def why_unsent(store: Store, schedule: str | None, job: str | None = None) -> list[str]:
    """A sentence for each cause that keeps messages of the schedule, or else of that job, from being sent."""
    causes: dict[str, int] = {}
    for message in announcements.waiting_messages(store, schedule).values():
        is_overdue = store.now() - message.written_at > _OVERDUE_AFTER
        if (schedule or message.job == job) and (message.fault or is_overdue):
            cause = message.fault or f"no worker {'with --smtp ' if message.channel == 'mail' else ''}is running"
            causes[cause] = causes.get(cause, 0) + 1
    return [f"{counted(count, 'message waits', 'messages wait')} to be sent: {why}." for why, count in causes.items()]
