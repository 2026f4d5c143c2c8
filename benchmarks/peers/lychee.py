"""Runs lychee on $URLS and rewrites its report as $OUT. Arguments go to lychee."""

import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

VERDICTS = {"success_map": "ok", "error_map": "broken", "timeout_map": "unreachable", "excluded_map": "skipped"}
WALLS = (401, 403, 429, 999)  # a careful reader of its report does not take these for dead

report, listed = Path(os.environ["SCRATCH"], "lychee.json"), Path(os.environ["URLS"])
command = [
    "lychee",
    "--no-progress",
    "-vv",  # names each good link too, as it is found
    "--format",
    "json",
    "--output",
    str(report),
    *sys.argv[1:],
    str(listed),
]
times = {}
with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as lychee:
    for line in lychee.stderr or ():
        if place := re.search(r"\(at (\d+):", line):
            times[int(place[1])] = datetime.now(UTC).isoformat()

urls, found = listed.read_text().splitlines(), json.loads(report.read_text())
with open(os.environ["OUT"], "w") as out:
    for name, verdict in VERDICTS.items():
        for row in (row for rows in found.get(name, {}).values() for row in rows):
            number, is_walled = row["span"]["line"], row["status"].get("code") in WALLS
            result = {
                "url": urls[number - 1],
                "verdict": "blocked" if is_walled else verdict,
                "checked_at": times.get(number),
            }
            print(json.dumps(result), file=out)
