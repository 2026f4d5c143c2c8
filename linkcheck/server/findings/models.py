"""What the dashboard asks about a job's findings, and what it gets."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from linkcheck.server.findings.filters import SHOWN

MOST_IN_AN_ENTRY = 100
Unread = Annotated[int, Field(description="How many results the answer does not cover yet. Ask again until it is 0")]


def _filter(name: str) -> str:
    if name not in SHOWN:
        raise ValueError(f"it must be one of {', '.join(SHOWN)}")
    return name


class Selection(BaseModel):
    show: Annotated[str, AfterValidator(_filter)] = Field("problems", json_schema_extra={"enum": [*SHOWN]})
    reason: str = ""
    group: str = Field("", description="With `reason`: only the results of this group")
    search: str = Field("", max_length=1000, description="Words that a result or its referrer must have; `host:NAME`")
    by: Literal["cause", "link", "page"] = Field("cause", description="What makes one entry")
    sort: Literal["worst", "url", "evidence", "pages"] = Field("worst", description="Pages take the first two")
    reverse: bool = False
    offset: int = Field(0, ge=0, le=10**12)
    limit: int = Field(50, ge=1, le=1000)


class Places(BaseModel):
    shown: list[dict[str, Any]] = Field(description=f"At most {MOST_IN_AN_ENTRY} referrers, the new ones first")
    count: int = Field(description="How many referrers match the search")
    pages: int = Field(description="On how many pages those are")
    is_narrowed: bool = Field(description="Whether the search leaves any out")


class LinkEntry(BaseModel):
    row: dict[str, Any] = Field(description="A result, with its first referrer only and without empty fields")
    places: Places
    likes: list[dict[str, Any]] = Field(description=f"At most {MOST_IN_AN_ENTRY} further results of its group")
    size: int = Field(description="How many results it stands for")


class PageEntry(BaseModel):
    url: str = Field(description="Empty for the links that are on no page")
    links: list[tuple[dict[str, Any], dict[str, Any]]] = Field(
        description=f"At most {MOST_IN_AN_ENTRY} results, each with its place. Findings come first"
    )
    size: int
    findings: int
    accepted: int


class Entries(BaseModel):
    entries: list[LinkEntry] | list[PageEntry]
    total: int = Field(description="How many entries match")
    is_grouped: bool = Field(description="Whether any of them stands for several results")
    unread: Unread


class Ranked(BaseModel):
    key: str
    verdict: str
    count: int


class Ranking(BaseModel):
    top: list[Ranked]
    more: int


class Changes(BaseModel):
    old_at: str | None
    newly_broken: int
    still_broken: int
    fixed: int


class Overview(BaseModel):
    unread: Unread
    matching: dict[str, int] = Field(description="The number of results for each value of `show`")
    open: dict[str, int] = Field(description="The same, without the accepted ones")
    reasons: list[str]
    has_places: bool
    causes: Ranking
    hosts: Ranking
    speed: list[tuple[int, bool, int]] = Field(description="Seconds after the start, whether they failed, and checks")
    changes: Changes | None = Field(description="Since the baseline, once the job is over and `unread` is 0")
