"""Saying that a schedule can't do its work. Silence would look like a site without faults."""

from linkcheck.core.model.announcements import EVERYONE, Message
from linkcheck.core.model.history import DAY
from linkcheck.core.text import excerpt
from linkcheck.monitoring import audiences
from linkcheck.store import announcements, schedules
from linkcheck.store.announcements import Trouble, TroubleKind
from linkcheck.store.connection import Store

_REMINDER_AFTER = 30 * DAY


def report(store: Store, name: str, kind: TroubleKind, text: str) -> None:
    """It is announced once, and then each month for as long as it lasts."""
    stored, now = schedules.find(store, name), store.now()
    known, targets = announcements.troubles(store, name).get(kind), audiences.of_schedule(store, stored)
    trouble, messages = Trouble(excerpt(text, 1000), known.told_at if known else 0.0), []
    if targets.by_audience and now - trouble.told_at > _REMINDER_AFTER:
        trouble.told_at, site = now, targets.title or ", ".join(stored.sources)
        for audience in [EVERYONE] if EVERYONE in targets.by_audience else targets.by_audience:
            messages += targets.on_each_channel(Message(audience, site, now, name, trouble=trouble.text))
    announcements.set_trouble(store, name, kind, trouble, messages)


def is_known(store: Store, name: str, kind: TroubleKind) -> bool:
    return kind in announcements.troubles(store, name)


clear = announcements.clear_trouble
