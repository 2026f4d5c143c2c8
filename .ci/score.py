"""Scores small simulated lists and an audit, so that the README's figures can't slip. Time is not judged."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

SIMULATE = Path(__file__).resolve().parent.parent / "benchmarks/simulate"
RUNS = (
    ("wild", "--size", "1000", "linkcheck check $URLS -o $OUT"),
    ("quirks", "linkcheck check $URLS -o $OUT"),
    ("audit", "--size", "150", "linkcheck audit $(cat $URLS) --host-rate 0 -o $OUT"),
)
# Exit status 1 says that links are broken, as some in every scenario are.
EXPECTED = {"right_percent": 100, "exit": 1} | dict.fromkeys(
    ("phantom", "repeated_rows", "misgraded", "bans", "retry_after_ignored"), 0
)


def passes(words: tuple[str, ...]) -> bool:
    done = subprocess.run([SIMULATE, *words, "--limit", "240"], stdout=subprocess.PIPE, text=True, check=True)
    *faults, files, totals = done.stdout.splitlines()
    figures, folder = json.loads(totals), Path(files.removeprefix("files: "))
    wrong = {name: figures[name] for name, value in EXPECTED.items() if figures[name] != value}
    print(f"{words[0]}: {figures['right']} of {figures['links']} right, {figures['requests']} requests", flush=True)
    if wrong:
        print(f"not as expected: {wrong}", *faults, (folder / "command.log").read_text()[-3000:], sep="\n")
    shutil.rmtree(folder)
    return not wrong


def main() -> int:
    if subprocess.run(["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "true"]).returncode:
        print("Not scored: the simulation needs a private network. Run this as root, with the right to make one.")
        return 1
    return 0 if all([passes(words) for words in RUNS]) else 1  # noqa: C419 (one failure must not hide the next)


if __name__ == "__main__":
    sys.exit(main())
