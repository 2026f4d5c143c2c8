"""What the generators that run on Node.js have in common."""

import json
import subprocess
from pathlib import Path

from tests.generators import programs

OWN_IDS = ["Named {#own-name}", "Named", "Tight{#Tight_Name}"]


def builder(packages, program, *words):
    """Builds the site in the current folder. Bundlers need the packages there, and not behind a symbolic link."""
    folder = programs.from_npm(*packages)
    is_on_this_disk = folder.stat().st_dev == Path.cwd().stat().st_dev
    subprocess.run(["cp", "-al" if is_on_this_disk else "-a", folder / "node_modules", "."], check=True)
    return lambda: programs.run(folder, f"node_modules/.bin/{program}", *words)


def manifest(packages, **more):
    return json.dumps({"dependencies": dict(each.rsplit("@", 1) for each in packages), **more})
