"""Reports read no more rows than they need."""

import csv
import json
from pathlib import Path

import pytest

from linkcheck.cli.outputs import Outputs
from linkcheck.cli.parser import Commands
from linkcheck.core.options.declarations import Options
from linkcheck.jobs.assessment import stored_source
from linkcheck.store import results
from tests.store.test_compaction import finished_job


@pytest.fixture
def conclude(store, monkeypatch):
    """Returns the URLs with their verdicts, and how many results were read for a report, summary and exit status."""
    job, listed = finished_job(store)
    job.write("referrers", [(url, "[0,[]]") for url in listed[:90]])
    verdicts, read, for_urls = dict(results.verdicts(job)), [], results.for_urls
    monkeypatch.setattr(results, "for_urls", lambda job, urls, *more: read.extend(urls) or for_urls(job, urls, *more))

    def concluded(path, *words):
        arguments = Commands().parse(["report", job.name, "-o", path, *words])
        assert Outputs(arguments, Options()).conclude(stored_source.of(job), ["none"]) == 0
        return [(url, verdicts[url]) for url in listed], len(read)

    return concluded


def test_the_report_and_the_summary_share_one_reading(conclude, capsys):
    rows, read = conclude("out.csv")
    assert [(row["url"], row["verdict"]) for row in csv.DictReader(Path("out.csv").read_text().splitlines())] == rows
    assert read == len(rows)
    assert f"Removed on purpose ({sum(verdict == 'broken' for _, verdict in rows)})" in capsys.readouterr().out


@pytest.mark.parametrize("only", ["broken", "gone", "new"])
def test_a_filter_reads_only_its_rows(conclude, only):
    rows, read = conclude("out.jsonl", "--only", only)
    broken = [url for url, verdict in rows if verdict == "broken"]
    assert [json.loads(line)["url"] for line in Path("out.jsonl").read_text().splitlines()] == broken
    assert read == len(broken)


@pytest.mark.parametrize("path", ["out.md", "out.sarif"])
def test_a_report_of_findings_reads_no_working_link(conclude, path):
    rows, read = conclude(path, "--quiet")
    assert read == sum(verdict == "broken" for _, verdict in rows)
