from linkcheck.core.options.declarations import Options
from linkcheck.jobs.intake import job_inputs
from linkcheck.monitoring import schedules
from linkcheck.store import jobs
from linkcheck.store import schedules as stored


def test_a_schedule_that_can_not_start_holds_up_no_other(store):
    for name, due in (("spoilt", 1), ("sound", 2)):
        schedules.add(store, name, job_inputs.for_urls(["http://a.test/"]), Options(), "0 3 1 1 *", "UTC")
        stored.set_due_time(store, name, due)
    spoilt = stored.find(store, "spoilt")
    spoilt.options = {"of_a_later_release": 1}
    stored.update(store, spoilt)
    schedules.fire_due(store)
    assert ([job.spec().schedule for job in jobs.newest(store)], stored.due_names(store)) == (["sound"], [])
