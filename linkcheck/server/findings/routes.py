"""The routes that a job's screen reads. Their docstrings appear in the OpenAPI document."""

from typing import Annotated

from fastapi import APIRouter, Query

from linkcheck.server.findings import entries, overview
from linkcheck.server.findings.filters import OF_PROBLEMS_ONLY
from linkcheck.server.findings.index import Indexes
from linkcheck.server.findings.models import Entries, Overview, Selection
from linkcheck.server.submissions import Backend

router = APIRouter(prefix="/jobs", tags=["jobs"])
_indexes = Indexes()


@router.get("/{job}/overview")
def job_overview(backend: Backend, job: str) -> Overview:
    """Counts the job's results by filter, cause, host and time."""
    with backend.job(job) as found, _indexes.extended(found) as index:
        return overview.of(index)


@router.get("/{job}/findings")
def job_findings(backend: Backend, job: str, selection: Annotated[Selection, Query()]) -> Entries:
    """Returns a page of the job's results, filtered, searched, grouped and sorted. Passwords are hidden."""
    with backend.job(job) as found, _indexes.extended(found, selection.show in OF_PROBLEMS_ONLY) as index:
        return entries.of(index, selection)
