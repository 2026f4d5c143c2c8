"""The bodies of requests and responses."""

from typing import Annotated, Any, Literal

from fastapi import UploadFile
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import LONGEST_JOB_NAME, Node, ProxyStatus, checked_name
from linkcheck.core.model.results import Spell

Name = Annotated[str, Field(json_schema_extra={"maxLength": LONGEST_JOB_NAME}), AfterValidator(checked_name)]
_OPTIONS = 'Options as in the configuration reference, such as `{"host_rate": 5}`'


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Listed(Strict):
    urls: list[str | None] | None = Field(
        None, description="The URLs to check; null is an empty cell", examples=[["https://example.com/"]]
    )
    sites: list[str] | None = Field(None, max_length=1000, description="The start URLs of an audit, instead of `urls`")
    options: dict[str, Any] = Field({}, description=_OPTIONS)


class Columns(Strict):
    column: list[str] = Field([], description="A table's columns of URLs, each by heading, letter or number")
    expect_column: str | None = Field(None, description="In a redirect map, where each URL should end")
    expect_status_column: str | None = Field(None, description="In a redirect map, how each URL should answer")
    keep_workbook: bool = Field(False, description="The XLSX report is the workbook itself, with columns appended")


class Uploaded(Columns):
    file: list[UploadFile] = Field(description="Lists or spreadsheets")
    options: str = Field("{}", description=f"{_OPTIONS}, as JSON")


class Linked(Listed, Columns):
    lists: list[str] | None = Field(None, max_length=20, description="The URLs of lists to read anew for each run")


class JobFields(Strict):
    name: Name | None = Field(None, description="The job's id. The same name and input return the same job")
    trace: bool = Field(False, description="Record every hop and try in the results")


class ScheduleFields(Strict):
    name: Name
    cron: str = Field(max_length=200, examples=["0 3 * * 1"])
    timezone: str = Field("UTC", max_length=100)


class ChangeFields(Strict):
    cron: str | None = Field(None, max_length=200)
    timezone: str | None = Field(None, max_length=100)
    paused: bool | None = None
    unset: list[str] = Field([], description="The options to reset")


class NewJob(Listed, JobFields):
    """A job that checks `urls` or audits `sites`. Give exactly one of them."""


class UploadedJob(Uploaded, JobFields):
    """A job that checks the URLs in uploaded files."""


class NewSchedule(Linked, ScheduleFields):
    """A recurring job that checks `urls` or `lists`, or audits `sites`. Give exactly one of them."""


class UploadedSchedule(Uploaded, ScheduleFields):
    """A recurring job that checks the URLs in uploaded files."""


class ScheduleChange(Linked, ChangeFields):
    """What is not given stays as it is."""


class UploadedChange(Uploaded, ChangeFields):
    """A change in which uploaded files replace the schedule's input."""


class NewKey(Strict):
    schedules: list[str] = Field(max_length=1000)
    label: str = Field("", max_length=100, description="Whose it is")
    may_accept: bool = Field(False, description="It may also accept findings, and not only read")


class IssuedKey(NewKey):
    id: str
    created_at: str
    key: str = Field(description="For the Authorization header, or a link to the dashboard's /#/share/KEY")


class Rights(BaseModel):
    may_change: bool = Field(description="It is the server's own key, which may do everything")
    may_accept: bool


class Recheck(Strict):
    name: Name | None = None
    options: dict[str, Any] = Field({}, description=_OPTIONS)


class Files(Strict):
    file: list[UploadFile]


class Heading(BaseModel):
    name: str
    has_urls: bool


class Acceptance(Strict):
    job: Name = Field(description="The job whose findings to accept")
    urls: list[str] = Field([], description="The links to accept; if empty, all that fail")
    note: str = Field("", max_length=2000)
    until: str | None = Field(None, max_length=40, description="The last day it applies", examples=["2030-12-31"])


class Problem(BaseModel):
    detail: str


class Hop(BaseModel):
    url: str
    status_code: int


class Warning(BaseModel):
    code: str
    detail: str


class Referrer(BaseModel):
    url: str
    text: str
    element: str
    line: int | None
    written: str = Field(description="The link as it is written in the source")
    column: int | None


class Result(BaseModel):
    url: str
    verdict: Verdict
    reason: str
    detail: str
    status_code: int | None
    final_url: str | None
    redirects: list[Hop]
    warnings: list[Warning]
    attempts: int
    elapsed_ms: int
    checked_at: str | None
    referrers: list[Referrer]
    referrer_count: int
    suggestion: str | None
    change: Literal["new", "still", "fixed"] | None
    failing_since: str | None
    accepted: str | None = Field(description="The note with which it was accepted")
    title: str | None
    content_type: str | None
    canonical: str | None
    noindex: bool | None
    group: str | None
    last_ok: str | None = Field(description="When it last worked")
    accepted_until: str | None = Field(description="The last day of its acceptance")
    history: list[Spell] = Field([], description="With `history=true`, for a link whose verdict has changed")
    trace: list[str] = []


class ResultPage(BaseModel):
    results: list[Result]
    cursor: int = Field(description="Where the next page starts")
    done: bool = Field(description="True once the job is over and no result follows. Until then, a page may be empty")


class Change(BaseModel):
    url: str
    since: str | None
    before: Result | None
    after: Result | None
    new_pages: list[str]


class Diff(BaseModel):
    old: str | None
    old_at: str | None
    new: str
    newly_broken: list[Change]
    fixed: list[Change]
    still_broken: list[Change]


class Fleet(BaseModel):
    nodes: list[Node]
    proxies: list[ProxyStatus]
