"""Prometheus metrics. They are read from Redis on each scrape, so they cover the whole fleet."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.service.local_backend import LocalBackend


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"linkcheck_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


class FleetCollector(Collector):
    def __init__(self, backend: LocalBackend) -> None:
        self._backend = backend

    def collect(self) -> Iterable[Metric]:
        jobs, nodes = self._backend.jobs(), self._backend.nodes()
        states = Counter(job.state for job in jobs)
        waiting = sum(job.total - job.finished for job in jobs if job.state is JobState.RUNNING)
        last_runs = {each.name: each.trend[0] for each in self._backend.schedules() if each.trend}
        # Report NaN for a run that could verify almost nothing, since 0 failures would look healthy.
        failing = {name: math.nan if run.is_blind else run.failing for name, run in last_runs.items()}
        verdicts = {each.value: sum(job.counts[each] for job in jobs) for each in Verdict}
        proxies = Counter(each.state for each in self._backend.proxies())
        open_requests = sum(node.open_requests for node in nodes)
        yield _gauge("jobs", "Stored jobs", "state", {state.value: states[state] for state in JobState})
        yield _gauge("results", "Results in stored jobs", "verdict", verdicts)
        yield _gauge("schedule_failing", "Broken and unreachable links in a schedule's last run", "schedule", failing)
        yield _gauge("proxies", "Proxies that have been used", "state", proxies)
        yield GaugeMetricFamily("linkcheck_urls_waiting", "URLs of running jobs without a result", waiting)
        yield GaugeMetricFamily("linkcheck_nodes", "Live workers", len(nodes))
        yield GaugeMetricFamily("linkcheck_open_requests", "Tasks that workers hold", open_requests)
