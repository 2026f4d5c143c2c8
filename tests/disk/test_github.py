import io
import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from linkcheck.core.model.findings import Referrer
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.reports import github, sarif
from linkcheck.reports.source import Report
from tests.conftest import ROOT
from tests.disk.trees import audit, write, written


def text_of(writer, source):
    out = io.StringIO()
    writer.write(Report(Assessment(source)), out)
    return out.getvalue()


def places(run):
    found = (result["locations"][0]["physicalLocation"] for result in run["results"])
    return [(each["artifactLocation"]["uri"], *each.get("region", {}).values()) for each in found]


def test_sarif_has_paths_from_the_repositorys_root_and_no_urls(monkeypatch):
    write({".git/HEAD": "", "docs/my notes.md": "\nSee [a](gone.md)"})
    monkeypatch.chdir("docs")
    source = audit()
    slide = Referrer(Path("talk.pptx").absolute().as_uri(), element="slide 2")
    next(source.with_verdicts(["broken"])).referrers.extend([Referrer("https://site.test:8443/a?b", line=4), slide])
    run = json.loads(text_of(sarif, source))["runs"][0]
    assert places(run) == [("docs/my%20notes.md", 2, 9), ("site.test%3A8443/a%3Fb", 4), ("docs/talk.pptx",)]
    # GitHub computes this for a line of a file, and for nothing else.
    assert ["primaryLocationLineHash" in each["partialFingerprints"] for each in run["results"]] == [False, True, True]


def test_sarif_past_the_limit_keeps_each_finding_and_says_so(monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 2)
    write({"a.md": "[a](one)\n[a](one)\n[a](two)"})
    run = json.loads(text_of(sarif, audit()))["runs"][0]
    assert [line for _, line, _ in places(run)] == [1, 3]
    assert "first 2 of 3" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_the_action_annotates_ten_and_sums_up_all(tmp_path_factory):
    write({"my docs/a.md": "\n".join(f"[a](gone-{n}.md)" for n in range(13))})
    temp = tmp_path_factory.mktemp("runner")
    (temp / "linkcheck").symlink_to(Path(sys.executable).parent.parent)
    inputs = {"PATHS": "my docs/*.md\n", "OFFLINE": "true", "ARGS": "--exclude 'gone-12|$(no such)'", "FAIL": "true"}
    env = {f"INPUT_{name}": value for name, value in inputs.items()} | {"RUNNER_TEMP": str(temp)}
    env["PYTHON"] = sys.executable
    env |= {name: str(temp / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], env=os.environ | env, capture_output=True, text=True
    )
    starts = [line.split(" ")[0] for line in done.stdout.splitlines()]
    assert (done.returncode, starts) == (1, ["::error"] * github.MOST_ANNOTATIONS + ["broken:"] * 2 + ["::notice"])
    assert (temp / "GITHUB_STEP_SUMMARY").read_text().count("| broken |") == 12
    assert "exit-code=1" in (temp / "GITHUB_OUTPUT").read_text()
    assert len(places(json.loads((temp / "linkcheck.sarif").read_text())["runs"][0])) == 12


def test_a_link_to_a_tag_and_a_backtick_that_opens_nothing():
    text = "`1.0 <../v1.0>`_ `a <../LICENSE>`_\n\n0.9 <x>`_ then\n\nA `tick\n\n0.8 <gone>`_"
    write({".git/HEAD": "", "NEWS.rst": text})
    assert (written("skipped"), written("broken")) == (["../v1.0"], ["../LICENSE"])
