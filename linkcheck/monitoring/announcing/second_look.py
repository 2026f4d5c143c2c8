"""The jobs that check a run's new failures again. There is one for each node that saw some, and it avoids that node."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import Result
from linkcheck.core.model.task import Task
from linkcheck.core.options.declarations import SILENT
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.assessment import stored_source
from linkcheck.jobs.intake import storing, submitting
from linkcheck.store import jobs, recording
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job
from linkcheck.store.messages import to_json

_PATIENCE = 20.0  # seconds without progress, after which the avoided node may do it after all
_AS_A_LIST = {"depth": None, "cache": 0.0, "baseline": None, "suggest_moved": False, "webhook": (), **SILENT}
_LOADED_AS = {"script": "script", "link": "style sheet"}


def start(run: Job, results: Sequence[Result]) -> int:
    """Returns how many jobs it started."""
    discard(run.store, run.uid)  # those of a process that died here
    spec, live = run.spec(), [node.id for node in jobs.live_nodes(run.store)]
    by_avoided: dict[str, list[Result]] = defaultdict(list)
    for result, node in zip(results, run.look_up("failed_on", [each.url for each in results]), strict=True):
        by_avoided[_avoided((node or b"").decode(), live)].append(result)
    look_spec = JobSpec(
        sources=[f"second look at {run.name}"],
        stored_options=spec.stored_options | _AS_A_LIST,
        public_only=spec.public_only,
        schedule=spec.schedule,
        planned=spec.planned,
        is_second_look=True,
    )
    for number, (avoided, listed) in enumerate(by_avoided.items()):
        submitting.create_or_resume(run.store, _name(run.uid, number), look_spec, partial(_load, run, listed, avoided))
    return len(by_avoided)


def _avoided(node: str, live: Sequence[str]) -> str:
    """How the names of the nodes to avoid begin: all on that machine if there is another, or else that one alone."""
    machine = node.rpartition("-")[0] + "-"
    return next((start for start in (machine, node) if node and not all(each.startswith(start) for each in live)), "")


def _name(run_uid: str, number: int) -> str:
    return f"second-look-{run_uid}-{number + 1}"


def _load(run: Job, results: Sequence[Result], avoided: str, look: Job) -> None:
    spec, listed = look.spec(), [result.url for result in results]
    # A listed URL may have a private address, but a link that a public site has may not.
    may_be_private = run.field("is_intranet") is not None

    def state(result: Result) -> str | None:
        if not result.referrers:
            return None
        expects = _LOADED_AS.get(result.referrers[0].element, "image") if result.reason == "wrong_type" else ""
        return to_json(Task(expects=expects, private=may_be_private))

    look.add([storing.new_url(result.url, spec, state(result)) for result in results])
    plans = zip(listed, run.look_up("plans", listed), strict=True)
    look.write("plans", ((url, plan.decode()) for url, plan in plans if plan))
    look.start({"not_on": avoided})


def _jobs(store: Store, run_uid: str) -> Iterator[Job]:
    for name in map(partial(_name, run_uid), count()):
        if not jobs.exists(store, name):
            return
        yield jobs.find(store, name)


def results(run: Job) -> dict[str, Result] | None:
    """By URL, what the second look found. None while it goes on."""
    looks = list(_jobs(run.store, run.uid))
    running = [look for look in looks if look.state() is JobState.RUNNING]
    for look in running:
        if run.store.now() - float(look.field("touched") or 0) > _PATIENCE:
            look.set_fields(not_on="")
    return None if running else {each.url: each for look in looks for each in stored_source.of(look).results()}


def discard(store: Store, run_uid: str) -> None:
    """Deletes the jobs. Their checks stay in the links' histories."""
    for look in reversed(list(_jobs(store, run_uid))):
        recording.record(look)
        look.delete()
