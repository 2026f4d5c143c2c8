"""Writing a tree of files into the test's folder, and auditing or fixing it in this process."""

import subprocess
from pathlib import Path

from linkcheck.core.model.results import shown
from linkcheck.core.options.declarations import Options
from linkcheck.jobs import offline_audit
from linkcheck.repository import walking
from linkcheck.repository.fixing import editing, planning
from tests.support import needs


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def audit(*paths, **options):
    return offline_audit.run(paths or ["."], Options().updated({"offline": True, **options}))


def reasons(*paths, **options):
    return {shown(result.url): result.reason for result in audit(*paths, **options).results()}


def written(verdict, *paths, **options):
    """The links with that verdict, as they stand in their files."""
    found = audit(*paths, **options).with_verdicts([verdict])
    return sorted({place.written for result in found for place in result.referrers})


def plan(*paths, ask=None, **options):
    options = Options().updated({"offline": ask is None, "include": [r"\.test\b"], **options})
    return planning.make([*map(walking.checked_path, paths or ["."])], options, ask)


def fix(*paths, **options):
    made = plan(*paths, **options)
    for file in made.files:
        assert editing.replace(file.path, file.old, file.new)
    return made


def git(*words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@site.test", "-c", "commit.gpgsign=false"]
    subprocess.run([needs.program("git"), *identity, *words], check=True, capture_output=True)


def commit():
    if not Path(".git").exists():
        git("init")
    git("add", "-A")
    git("commit", "-m", "More")
