"""Who gets a job's or a schedule's messages. An audience is those in `notify`, or one owner."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from linkcheck.core.model.announcements import EVERYONE, Channel, Message
from linkcheck.core.options import patterns, targets
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import history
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
    def _owners(self) -> list[tuple[str, str, str]]:
        """Each rule's audience, pattern and target. A target may be a secret, so a digest names the audience."""
        rules = (rule.rsplit(maxsplit=1) for rule in self.options.owner)
        return [(history.digest(target).hex(), pattern, target) for pattern, target in rules]

    @cached_property
    def by_audience(self) -> dict[str, list[str]]:
        everyone = {EVERYONE: list(self.options.notify)} if self.options.notify else {}
        return everyone | {audience: [target] for audience, _, target in self._owners}

    def targets(self, audience: str, channel: Channel) -> list[str]:
        named = self.by_audience.get(audience, ())
        return [target for target in dict.fromkeys(named) if channel_of(target) == channel]

    def channels(self, audience: str) -> list[Channel]:
        return sorted({channel_of(target) for target in self.by_audience.get(audience, ())})

    def on_each_channel(self, message: Message) -> list[Message]:
        """A copy of the message for each channel that its audience has."""
        channels = self.channels(message.audience)
        return [structs.replace(message, channel=each, is_on_both_channels=len(channels) > 1) for each in channels]

    def of_place(self, texts: Sequence[str]) -> list[str]:
        """The owners whose pattern matches a page's URL, or any cell of a row. Without any, those in `notify`."""
        owners = {
            owner: None for owner, pattern, _ in self._owners for text in texts if patterns.is_found(pattern, text)
        }
        return list(owners) or ([EVERYONE] if self.options.notify else [])


def channel_of(target: str) -> Channel:
    return "mail" if targets.is_mail(target) else "chat"


def of_schedule(store: Store, stored: StoredSchedule) -> Audiences:
    """Reads only the options that it needs, so that it can report a schedule whose other options are unreadable."""
    options, locked = store.vault.reveal_options({name: stored.options.get(name) for name in _NEEDED})
    return Audiences(Options().updated(options), stored.has_public_targets, bool(locked))


def of_job(spec: JobSpec) -> Audiences:
    return Audiences(spec.options, spec.has_public_targets, not {"notify", "owner"}.isdisjoint(spec.locked))
