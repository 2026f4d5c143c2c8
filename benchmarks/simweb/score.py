"""Holds a checker's verdicts against the truth."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import unquote

from .model import World

_CALLS = {"ok": "alive", "broken": "dead", "unreachable": "dead"}  # any other verdict is undecided
_MAY_COME_BACK = {"connection refused", "connection never opens", "never answers", "always 500", "one page always 503"}


def score(world: World, results: Path, with_proxies: bool) -> tuple[dict[str, float], list[str]]:
    """Returns the totals, and a line with an example for each kind of link that went wrong."""
    lines = results.read_text().splitlines() if results.exists() else []
    rows = [json.loads(line) for line in lines if line.strip()]
    spell = unquote if world.start else str  # in an audit the checker chooses how to escape a URL
    verdicts = {spell(row["url"]): row["verdict"] for row in rows}
    known = set(map(spell, world.links))
    totals: Counter[str] = Counter(
        dict.fromkeys(["right", "false_broken", "false_ok", "undecided", "missing", "misgraded"], 0)
    )
    wrong, sizes = defaultdict(list), Counter()
    for url, (truth, kind) in world.links.items():
        if with_proxies and kind in world.open_to_proxies:
            truth = "alive"
        verdict = verdicts.get(spell(url))
        outcome = _outcome(truth, verdict)
        if truth == "dead" and outcome == "right":
            totals["misgraded"] += (verdict == "unreachable") != (kind in _MAY_COME_BACK)
        totals[outcome] += 1
        sizes[kind] += 1
        if outcome != "right":
            wrong[kind, outcome].append(url)
    phantoms = [url for url, verdict in verdicts.items() if url not in known and _CALLS.get(verdict) == "dead"]
    if phantoms:
        wrong["reported broken, but no such link", "phantom"] = phantoms
    totals["phantom"] = len(phantoms)
    figures = {"links": len(world.links), **totals, "repeated_rows": len(rows) - len(verdicts)}
    figures["right_percent"] = round(100 * totals["right"] / len(world.links), 3)
    ranked = sorted(wrong.items(), key=lambda item: -len(item[1]))
    return figures, [
        f"{len(urls):6}/{sizes[kind]:<6} {outcome:12} {kind:38} {urls[0][:90]}" for (kind, outcome), urls in ranked
    ]


def _outcome(truth: str, verdict: str | None) -> str:
    if verdict is None:
        return "missing"
    call = _CALLS.get(verdict)
    if call == truth or (truth == "walled" and call is None):
        return "right"
    return {"dead": "false_broken", "alive": "false_ok", None: "undecided"}[call]
