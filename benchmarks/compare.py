"""Runs linkcheck and its peers on the same simulated web, prints a table, and draws links checked against time."""

import argparse
import json
import os
import shlex
import subprocess
from datetime import datetime
from pathlib import Path

from matplotlib.figure import Figure

HERE = Path(__file__).resolve().parent
PEERS = shlex.quote(str(HERE / "peers"))
CHECKERS = {
    "linkcheck": "linkcheck check $URLS -o $OUT",
    "lychee": f"python3 {PEERS}/lychee.py",
    "lychee, tuned": f"python3 {PEERS}/lychee.py --max-concurrency 1000 --timeout 15 --max-retries 2",
    "stock Scrapy": f"cd $SCRATCH; scrapy runspider {PEERS}/stock_spider.py -L ERROR",
}
SCENARIOS = ["captured-bulk", "captured", "wild", "healthy", "slow"]
COLUMNS = {
    "right_percent": "Right, %",
    "false_broken": "Falsely dead",
    "false_ok": "Falsely ok",
    "missing": "No result",
    "wall_s": "Wall, s",
    "cpu_s": "CPU, s",
    "peak_mb": "Peak MB",
    "requests": "Requests",
    "throttled": "Throttled",
    "bans": "Bans",
    "retry_after_ignored": "Retry-After ignored",
    "most_open_on_a_host": "Most open on a host",
}


def measure(command: str, settings: list[str]) -> tuple[dict[str, float], list[float]]:
    """The simulation's figures, and the seconds after the start at which each link got its verdict."""
    timed = f"date +%s.%N > $SCRATCH/started; {command}"
    lines = subprocess.check_output([HERE / "simulate", settings[0], timed, *settings[1:]], text=True).splitlines()
    folder = Path(lines[-2].removeprefix("files: "))
    started, out = float((folder / "scratch/started").read_text()), folder / "out.jsonl"
    moments = (json.loads(line)["checked_at"] for line in (out.read_text().splitlines() if out.exists() else ()))
    return json.loads(lines[-1]), sorted(
        max(datetime.fromisoformat(each).timestamp() - started, 0) for each in moments if each
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="captured-bulk", choices=SCENARIOS)
    parser.add_argument("--pages", help="the archive of real pages that the captured scenarios serve")
    parser.add_argument("--only", action="append", choices=CHECKERS, help="run just this checker; may be repeated")
    parser.add_argument("--size", default="5000")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--limit", default="1800", help="seconds after which a checker is stopped")
    parser.add_argument("--plot", default="comparison.png")
    arguments = parser.parse_args()
    if arguments.pages:
        os.environ["SIMWEB_CORPUS"] = arguments.pages
    if arguments.scenario.startswith("captured") and not os.path.exists(os.environ.get("SIMWEB_CORPUS", "")):
        parser.error("this scenario needs --pages: a WARC file, or a folder or tar archive of HTML files")
    settings = [arguments.scenario, "--size", arguments.size, "--seed", arguments.seed, "--limit", arguments.limit]
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    print(f"| Checker | {' | '.join(COLUMNS.values())} |\n{'|---' * (len(COLUMNS) + 1)}|")
    for name in arguments.only or CHECKERS:
        figures, times = measure(CHECKERS[name], settings)
        label = f"{name} (stopped)" if figures["exit"] is None else name
        print(f"| {label} | {' | '.join(f'{figures.get(column, 0):,}' for column in COLUMNS)} |", flush=True)
        axes.plot(times, range(1, len(times) + 1), label=f"{label}: {figures['right_percent']:.1f}% right")
    axes.set(xlabel="Seconds", ylabel="Links checked", title=f"Simulated web “{arguments.scenario}”", xlim=0, ylim=0)
    axes.legend()
    figure.savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
