"""How an option is declared, and the groups under which the help shows it."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from linkcheck.core.options import values as v

STORE, NODE, REQUESTS, PACE, VERDICTS = "Store", "Workers", "Requests", "Politeness", "Verdicts"
CRAWL, LISTS, FILES, PROXIES, JOB = "Crawling", "Lists", "Local files", "Proxies", "Job"
MESSAGES, MAIL = "Messages", "Sending"
GROUPS = (STORE, NODE, REQUESTS, PACE, VERDICTS, CRAWL, LISTS, FILES, PROXIES, JOB, MESSAGES, MAIL)
OF_A_MACHINE = (STORE, NODE, MAIL)  # these are not stored with a job


@dataclass(frozen=True)
class Declaration:
    group: str
    parse: v.Parser[Any]
    metavar: str  # empty for a switch, and for what has no flag
    help: str
    flag: bool = True
    secret: bool = False


def option(default: object, *details: Any, flag: bool = True, secret: bool = False) -> Any:
    metadata = {"declaration": dataclasses.replace(Declaration(*details), flag=flag, secret=secret)}
    if default == {}:
        return dataclasses.field(default_factory=dict, metadata=metadata, repr=not secret)
    return dataclasses.field(default=default, metadata=metadata, repr=not secret)
