"""JSON Lines: one row for each URL."""

import re
from typing import IO

import msgspec

from linkcheck.reports.source import Report

# JSON allows these characters unescaped, but some readers split lines at them, and terminals take some as commands.
_RISKY = re.compile("[\x7f-\x9f\u2028\u2029]")


def encode(value: object) -> str:
    text = msgspec.json.encode(value).decode().replace("##[", "#\\u0023[")  # CI runners take ##[ as a command
    return text if text.isascii() else _RISKY.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def write(report: Report, out: IO[str]) -> None:
    out.writelines(f"{encode(result.to_dict())}\n" for result in report.results())
