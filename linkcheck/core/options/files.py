"""The options of audits of files on disk."""

from dataclasses import dataclass

from linkcheck.core.options import values as v
from linkcheck.core.options.declaring import FILES, option


# fmt: off
@dataclass(frozen=True)
class FileOptions:
    offline: bool = option(False, FILES, v.boolean, "",
        "Check only the links between files. Without --job, start no server or worker and store nothing")
    base_url: str | None = option(None, FILES, v.web_url, "URL", "Where the audited folder is published")
    root_dir: str | None = option(None, FILES, v.text, "DIR", "Where links that begin with / start")
    remap: tuple[str, ...] = option((), FILES, v.several(v.remapping), "'FROM TO'",
        "Check links that start with FROM at TO, a URL or a folder")
    exclude_path: tuple[str, ...] = option((), FILES, v.several(v.text), "GLOB",
        "Don't read the files that match, as in .gitignore; links to them are still checked")
# fmt: on
