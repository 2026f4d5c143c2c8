import pytest

from linkcheck.crawl.frontier.cadence import Cadence
from linkcheck.store.messages import Lease


def gathers(cadence, working, gathered):
    return sum(cadence.gather(working, gathered) > 0 for _ in range(20))


@pytest.mark.parametrize(
    ("working", "gathered", "in_queue", "expected"), [(200, 5, 3, 5), (4, 5, 3, 1), (200, 100, 3, 1), (200, 5, 500, 1)]
)
def test_only_a_worker_with_plenty_to_do_and_no_long_queue_collects_for_longer(working, gathered, in_queue, expected):
    cadence = Cadence()
    cadence.note_lease(Lease(1, "job", "http://a.test", "0http://a.test/\n", others_waiting=in_queue))
    assert gathers(cadence, working, gathered) == expected


def test_a_longer_wait_is_made_up_for_with_more_new_hosts():
    cadence = Cadence()
    usual = cadence.new_queues()
    gathers(cadence, 200, 0)
    assert cadence.new_queues() >= 4 * usual
    cadence.note_round_trip(0.001)
    assert cadence.new_queues() == usual
