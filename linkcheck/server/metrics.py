"""Prometheus metrics. They are read from Redis on each scrape, so they cover the whole fleet."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from operator import add

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.jobs.assessment import stored_source
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store import job_list


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"linkcheck_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _judged_counts(listed: job_list.Listed) -> list[int]:
    try:
        counts = stored_source.status_of(listed.job).counts
    except JobNotFoundError:
        return listed.counts
    return [counts[verdict] for verdict in Verdict]


class FleetCollector(Collector):
    def __init__(self, backend: LocalBackend) -> None:
        self._backend = backend

    def collect(self) -> Iterable[Metric]:
        states, verdicts, waiting = Counter[str](), [0] * len(Verdict), 0
        with self._backend.opened() as store:
            for each in job_list.newest_first(store):
                counts = _judged_counts(each) if each.spec.planned else each.counts
                states[each.state] += 1
                verdicts = [*map(add, verdicts, counts)]
                waiting += each.total - sum(counts) if each.state is JobState.RUNNING else 0
        nodes = self._backend.nodes()
        last_runs = {each.name: each.trend[0] for each in self._backend.schedules(all_runs=False) if each.trend}
        # Report NaN for a run that could verify almost nothing, since 0 failures would look healthy.
        failing = {name: math.nan if run.is_blind else run.failing for name, run in last_runs.items()}
        proxies = Counter(each.state for each in self._backend.proxies())
        open_requests = sum(node.open_requests for node in nodes)
        yield _gauge("jobs", "Stored jobs", "state", {state.value: states[state] for state in JobState})
        yield _gauge(
            "results", "Results in stored jobs", "verdict", dict(zip(map(str, Verdict), verdicts, strict=True))
        )
        yield _gauge("schedule_failing", "Broken and unreachable links in a schedule's last run", "schedule", failing)
        yield _gauge("proxies", "Proxies that have been used", "state", proxies)
        yield GaugeMetricFamily("linkcheck_urls_waiting", "URLs of running jobs without a result", waiting)
        yield GaugeMetricFamily("linkcheck_nodes", "Live workers", len(nodes))
        yield GaugeMetricFamily("linkcheck_open_requests", "Tasks that workers hold", open_requests)
