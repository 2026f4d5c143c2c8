"""keys.py names every key, and what is stored keeps its names."""

import re
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from linkcheck.core.hosts.circuit_breaker import CircuitBreaker
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.hosts.pacing import Pace
from linkcheck.core.model.task import Task
from linkcheck.store import keys

STORE = Path(keys.__file__).parent


def test_every_key_of_the_scripts_is_listed():
    scripts = "".join(path.read_text() for path in STORE.glob("lua/*.lua"))
    listed = (STORE / "keys.py").read_text()
    shared = set(re.findall(r"PREFIX \.\. '(\w+)", scripts))
    parts = set(re.findall(r"key \.\. \(?[\w. ]*':(\w+)", scripts))
    assert {"grace", "host"} < shared and {"queue", "watches"} < parts
    assert {name for name in shared if not re.search(rf'(?:PREFIX \+ "|PREFIX}}|#   ){name}\b', listed)} == set()
    assert parts - {*get_args(keys.JobPart), *keys.FRONTIER_PARTS} == {"queue", "warm"}


@pytest.mark.parametrize(
    ("kind", "stored", "name"),
    [
        (Task, {"trail": {"depth": 2}}, "crawl_path"),
        (Task, {"dialect": "http1"}, "http_mode"),
        (HostState, {"families": ["domain/a.test"]}, "groups"),
        (HostState, {"own_refusals": 2}, "page_refusals"),
        (CircuitBreaker, {"trials": 2}, "times_opened"),
        (CircuitBreaker, {"aside_at": 2}, "opened_at"),
        (Pace, {"fruitless": 2}, "cuts_since_answer"),
        (Pace, {"futile": 2}, "retries_refused_again"),
        (Pace, {"run": 2}, "refusal_score"),
        (Pace, {"rate_before_runs": 2}, "rate_before_guess"),
    ],
)
def test_a_field_that_is_stored_under_another_name(kind, stored, name):
    assert [msgspec.to_builtins(getattr(msgspec.convert(stored, kind), name))] == list(stored.values())
