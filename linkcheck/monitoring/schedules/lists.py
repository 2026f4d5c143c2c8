"""Reading a list from paths and URLs, for a schedule that does so before each run."""

import os
import re
import socket
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.core.text import printable
from linkcheck.core.urls import addresses
from linkcheck.inputs import files
from linkcheck.inputs.limits import MOST_BYTES
from linkcheck.inputs.reading import Reading
from linkcheck.jobs.intake import job_inputs
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.monitoring import curl

_STARTS_AS_A_PAGE = re.compile(rb"\W*<(?:!doctype html|html)", re.I)
_FETCHING = {"FOLLOWLOCATION": 1, "MAXREDIRS": 10, "CONNECTTIMEOUT": 10, "TIMEOUT": 60, "MAXFILESIZE_LARGE": MOST_BYTES}


def is_url(place: str) -> bool:
    return place.lower().startswith(("http://", "https://"))


def shown(place: str) -> str:
    """Without a URL's query, which often holds the token that opens it."""
    return urls.without_userinfo(place).partition("?")[0] if is_url(place) else os.path.basename(place)


def read(places: Sequence[str], reading: Reading, options: Options, public_only: bool = False) -> JobInput:
    """With `public_only`, for a request to the server, no URL may have a private address."""
    job_inputs.check_count(len(places), reading)
    job_input = JobInput(job_inputs.shown_sources([*map(shown, places)]), reading=reading, is_reread=True)
    job_input.public_only = public_only
    for place in places:
        if is_url(place):
            job_input.places.append(job_inputs.start_url(place))
            is_public = not _is_on_an_intranet(place)
            job_input.is_from_the_web |= is_public
            guarded = public_only or (is_public and not options.allow_private)
            _download_into(job_input, job_input.places[-1], options, guarded)
        else:
            job_input.places.append(os.path.abspath(place))
            job_inputs.read_file(job_input.seeds, place, reading)
    return job_input


def _is_on_an_intranet(url: str) -> bool:
    with suppress(OSError, ValueError):
        found = socket.getaddrinfo(urlsplit(url).hostname, None)
        return addresses.permitted([str(each[4][0]) for each in found], None)[1]
    return False


def _download_into(job_input: JobInput, url: str, options: Options, public_only: bool) -> None:
    with tempfile.TemporaryFile() as content:
        answer = curl.request(url, options.user_agent, public_only, _FETCHING | {"WRITEFUNCTION": content.write})
        # A sheet that is no longer shared answers with a sign-in page, whose links would pass for the list.
        content.seek(0)
        is_a_page = answer.media_type == "text/html" or _STARTS_AS_A_PAGE.match(content.read(1000))
        if fault := answer.fault or (is_a_page and "it is a web page, and no list"):
            raise UsageError(printable(f"can't read the list at {shown(url)}: {fault}"))
        content.seek(0)
        name = unquote(urlsplit(url).path.rpartition("/")[2]) or "list"
        files.read_into(job_input.seeds, content, name, job_input.reading)
