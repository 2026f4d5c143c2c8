"""Naming a fact, and setting up the helper that fetches it."""

from linkcheck.core.model.task import Kind, Task
from linkcheck.crawl.frontier.visit import Visit


def fact_name(kind: Kind, subject: str) -> str:
    return f"{kind}:{subject}"


def helper_for(visit: Visit, kind: Kind, subject: str) -> Task:
    """The helper may go to private addresses only if the task that needs it may."""
    return Task(kind, fact_name(kind, subject), private=visit.task.private)
