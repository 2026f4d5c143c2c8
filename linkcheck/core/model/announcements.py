"""What is announced, and what a schedule remembers of it. All of this is stored: only add fields."""

from typing import Literal

from msgspec import Struct

Channel = Literal["mail", "chat"]
EVERYONE = ""  # the audience of the `notify` option. Each owner is an audience too, named by a digest of its target


class Watch(Struct, array_like=True, gc=False):
    """A link that fails or has changed, or was announced of late."""

    runs: int = 0  # in how many runs in a row it has failed
    since: float = 0.0
    told: list[str] = []  # the audiences that know of this failure
    last_told: float = 0.0  # of this failure or an earlier one
    kind: str = ""  # `taken_over` or `content_changed`, if it is no ordinary failure
    change_told: float = 0.0  # when it was last announced as changed


class Place(Struct, frozen=True, omit_defaults=True):
    """Where a link stands."""

    page: str  # a URL, or the name of a list or sheet
    position: str = ""  # such as "line 3" or "row 12"
    text: str = ""
    title: str = ""  # the page's, by which an editor finds it


class Item(Struct, omit_defaults=True):
    """One finding, in the words of a message."""

    url: str
    problem: str
    detail: str
    places: list[Place]
    further_places: int = 0
    suggestion: str | None = None
    last_ok: str | None = None
    links: int = 1  # how many links with the same cause it stands for
    likes: str = ""  # a sentence about the others


class Message(Struct, omit_defaults=True):
    """News for one audience, by one channel. It goes to whoever is in that audience when it is sent."""

    audience: str
    site: str
    written_at: float
    schedule: str | None = None
    job: str | None = None  # the uid of the job that it is about
    channel: Channel = "mail"
    trouble: str = ""  # why the schedule can't do its work, in place of findings
    items: list[Item] = []
    new: int = 0  # how many links it announces; `items` may have only the first
    still_open: int = 0  # how many that were announced before still fail
    reminders: list[str] = []  # the first of those
    is_on_both_channels: bool = False  # its audience had mail and chat, so there is a twin of it
    sent_to: list[str] = []  # digests of the targets that have it
    tries: int = 0
    fault: str = ""  # why the last try failed
