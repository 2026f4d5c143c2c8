"""Blobs that are stored with a job for its reports, such as the input workbook. They are compressed and chunked."""

import base64
import zlib

from linkcheck.store.jobs import Job

ACCEPTED, LISTED, LOGO = "accepted", "listed", "logo"
SCREENSHOT, TALLY, WORKBOOK = "screenshot", "tally", "workbook"
_CHUNK = 1 << 20  # kept small, since Redis serves no other client while it stores one


def write(job: Job, name: str, content: bytes) -> None:
    """Write LISTED and WORKBOOK only after the job's URLs, which determine whether they must be encrypted."""
    text = base64.b64encode(zlib.compress(content, 1))
    is_secret = name in (LISTED, WORKBOOK) and job.has_logins()
    starts = range(0, len(text), _CHUNK)
    for number, start in enumerate(starts):
        chunk = text[start : start + _CHUNK]
        job.write("extras", [(f"{name}:{number}", (job.store.vault.hide(chunk) if is_secret else chunk).decode())])
    job.write("extras", [(name, str(len(starts)))])


def read(job: Job, name: str) -> bytes | None:
    (count,) = job.look_up("extras", [name])
    if count is None:
        return None
    chunks = (job.look_up("extras", [f"{name}:{number}"])[0] or b"" for number in range(int(count)))
    return zlib.decompress(base64.b64decode(b"".join(job.store.vault.reveal(chunk, "the input") for chunk in chunks)))
