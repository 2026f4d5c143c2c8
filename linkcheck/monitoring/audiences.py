"""Who gets a job's or a schedule's messages. An audience is those in `notify`, or the owners of one pattern."""

from dataclasses import dataclass
from functools import cached_property

from linkcheck.core.model.announcements import EVERYONE, Channel
from linkcheck.core.options import patterns, targets
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store.connection import Store
from linkcheck.store.schedules import StoredSchedule

_NEEDED = ("notify", "owner", "title", "retry_backoff")


@dataclass(frozen=True)
class Audiences:
    options: Options
    public_only: bool = False
    is_locked: bool = False  # the targets were encrypted with another key

    @property
    def title(self) -> str | None:
        return self.options.title

    @cached_property
    def by_audience(self) -> dict[str, list[str]]:
        found = {EVERYONE: list(self.options.notify)} if self.options.notify else {}
        for pattern, target in (rule.rsplit(maxsplit=1) for rule in self.options.owner):
            found.setdefault(pattern, []).append(target)
        return found

    def targets(self, audience: str, channel: Channel) -> list[str]:
        """If an owner has been removed since a message was written, it goes to `notify`."""
        named = self.by_audience.get(audience) or self.options.notify
        return [target for target in dict.fromkeys(named) if channel_of(target) == channel]

    def channels(self, audience: str) -> list[Channel]:
        return sorted({channel_of(target) for target in self.by_audience[audience]})

    def of_place(self, text: str) -> list[str]:
        """The owners whose pattern matches a page's URL or a row's text. Without any, those in `notify`."""
        owners = [pattern for pattern in self.by_audience if pattern != EVERYONE and patterns.is_found(pattern, text)]
        return owners or ([EVERYONE] if self.options.notify else [])


def channel_of(target: str) -> Channel:
    return "mail" if targets.is_mail(target) else "chat"


def of_schedule(store: Store, stored: StoredSchedule) -> Audiences:
    """Reads only the options that it needs, so that it can report a schedule whose other options are unreadable."""
    options, locked = store.vault.reveal_options({name: stored.options.get(name) for name in _NEEDED})
    return Audiences(Options().updated(options), stored.has_public_targets, bool(locked))


def of_job(spec: JobSpec) -> Audiences:
    return Audiences(spec.options, spec.has_public_targets, not {"notify", "owner"}.isdisjoint(spec.locked))
