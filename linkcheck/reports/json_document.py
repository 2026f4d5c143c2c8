"""One JSON document: the job, its changes and its results."""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from linkcheck.reports.json_lines import encode
from linkcheck.reports.source import Report


def write_array(values: Iterable[object], out: IO[str]) -> None:
    out.write("[")
    out.writelines(f"{',' if n else ''}\n{encode(value)}" for n, value in enumerate(values))
    out.write("\n]")


def write(report: Report, out: IO[str]) -> None:
    status = replace(report.status, notices=report.run.notices, accepted=report.run.accepted_failures)
    changes = report.changes and report.changes.counts
    out.write(f'{{"job":{encode(status)},\n"changes":{encode(changes)},\n"results":')
    write_array((result.to_dict() for result in report.results()), out)
    out.write("}\n")
