"""The options of audits of files on disk."""

from dataclasses import dataclass

from linkcheck.core.options import values as v
from linkcheck.core.options.declaring import FILES, option


# fmt: off
@dataclass(frozen=True)
class FileOptions:
    base_url: str | None = option(None, FILES, v.web_url, "URL", "Where the audited folder is published")
    remap: tuple[str, ...] = option((), FILES, v.several(v.remapping), "'FROM TO'",
        "Check links that start with FROM at TO, a URL or a folder")
# fmt: on
