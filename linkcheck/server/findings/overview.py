"""The counts and rankings at the top of a job's screen."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime

from linkcheck.server.findings.filters import PROBLEMS, SHOWN
from linkcheck.server.findings.index import Index
from linkcheck.server.findings.models import Changes, Overview, Ranked, Ranking

_MOST_RANKED = 7
_LONGEST_BY_SECOND = 2400  # seconds; the chart of a longer job has bars of whole minutes


def of(index: Index) -> Overview:
    counts = index.counts
    matching = {name: sum(count for kind, count in counts.items() if keeps(kind)) for name, keeps in SHOWN.items()}
    not_accepted = {kind: count for kind, count in counts.items() if not kind.is_accepted}
    causes = Counter[tuple[str, str]]()
    for kind, count in not_accepted.items():
        if kind.verdict in PROBLEMS:
            causes[kind.reason, kind.verdict] += count
    changes = None
    if index.has_all and (baseline := index.run.baseline):
        new, still, fixed = (matching[name] for name in ("new", "still", "fixed"))
        changes = Changes(old_at=baseline.ran_at, newly_broken=new, still_broken=still, fixed=fixed)
    return Overview(
        unread=index.unread(),
        matching=matching,
        open={name: sum(count for kind, count in not_accepted.items() if keeps(kind)) for name, keeps in SHOWN.items()},
        reasons=sorted({kind.reason for kind in counts}),
        has_places=index.has_places,
        causes=_ranking(causes),
        hosts=_ranking(index.failing_hosts),
        speed=_speed(index),
        changes=changes,
    )


def _ranking(counts: Mapping[tuple[str, str], int]) -> Ranking:
    """`counts` are by key and verdict. A key takes the verdict that it first had."""
    totals, verdicts = Counter[str](), dict[str, str]()
    for (key, verdict), count in counts.items():
        totals[key] += count
        verdicts.setdefault(key, verdict)
    top = [Ranked(key=key, verdict=verdicts[key], count=count) for key, count in totals.most_common(_MOST_RANKED)]
    return Ranking(top=top, more=len(totals) - len(top))


def _speed(index: Index) -> list[tuple[int, bool, int]]:
    created = index.status.created_at
    start = datetime.fromisoformat(created)
    # An earlier check was copied from another job.
    timed = [
        (int((datetime.fromisoformat(at) - start).total_seconds()), has_failed, count)
        for (at, has_failed), count in index.checks.items()
        if at and at >= created
    ]
    step = 60 if timed and max(timed)[0] >= _LONGEST_BY_SECOND else 1
    binned = Counter[tuple[int, bool]]()
    for second, has_failed, count in timed:
        binned[second - second % step, has_failed] += count
    return [(*key, count) for key, count in binned.items()]
