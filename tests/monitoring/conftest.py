import itertools

import pytest

from linkcheck import Client
from linkcheck.core.options.declarations import Options
from linkcheck.monitoring.sending import delivery
from linkcheck.store import announcements, jobs, keys, schedules
from linkcheck.store.connection import Store
from tests.conftest import QUICK
from tests.support.processes import until

NEVER = "0 0 29 2 *"
_numbers = itertools.count(1)


class Agency:
    """One schedule on the shared worker. That has no mail server, so the test's process sends the mail."""

    def __init__(self, url, inbox):
        self.client, self.inbox = Client(url, workers=0, retries=0, **QUICK, **inbox.options), inbox
        self.store, self.name = Store(url), f"client-{next(_numbers)}"

    def add(self, **settings):
        usual = {"cron": NEVER, "notify": "mailto:editor@client.test", "confirm_after": 0.01}
        return self.client.add_schedule(self.name, **usual | settings)

    def edit(self, **settings):
        return self.client.edit_schedule(self.name, **settings)

    def described(self):
        return next(each for each in self.client.schedules() if each.name == self.name)

    def send(self):
        delivery.deliver_for(self.store, Options().updated(self.inbox.options), self.name)

    def waiting(self):
        return list(announcements.waiting_messages(self.store, self.name).values())

    def is_settled(self):
        """Whether all its runs have ended and been reviewed, and no review has started another."""
        names, redis = schedules.runs(self.store, self.name), self.store.redis
        runs = [jobs.find(self.store, name) for name in names]
        is_busy = any(run.state() == "running" or redis.zscore(keys.REVIEWS, run.uid) is not None for run in runs)
        return not is_busy and names == schedules.runs(self.store, self.name)

    def week(self):
        """Runs the schedule with all that follows, and returns the mail that it brought."""
        known = len(self.inbox)
        self.job = self.client.run_schedule(self.name)
        self.client.wait(self.job)
        until(self.is_settled)
        self.send()
        return self.inbox[known:]


@pytest.fixture
def agency(fleet, inbox):
    made = Agency(fleet.url, inbox)
    yield made
    if any(each.name == made.name for each in made.client.schedules()):
        made.client.remove_schedule(made.name)
    made.client.close()
