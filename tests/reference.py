"""The manual's tables that come from the code. Run as a module, it rewrites them."""

import re
from itertools import groupby
from pathlib import Path

from linkcheck.cli.parser import flag, shown_default
from linkcheck.core.model.findings import REASONS, WARNINGS
from linkcheck.core.options.declarations import DECLARATIONS

DOCS = Path(__file__).parent.parent / "docs"


def table(headings, rows):
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def option_row(name):
    declared, default = DECLARATIONS[name], shown_default(name)
    spelling = f"`{flag(name)} {declared.metavar}".strip() + "`" if declared.flag else f"`{name}` (no flag)"
    return spelling, declared.help, default and f"`{default}`"


def options():
    groups = groupby(DECLARATIONS, lambda name: DECLARATIONS[name].group)
    return "\n\n".join(table((group, "Meaning", "Default"), map(option_row, names)) for group, names in groups)


def reasons():
    rows = ((f"`{verdict}`", f"`{reason}`", meaning) for reason, (verdict, meaning) in REASONS.items())
    return table(("`verdict`", "`reason`", "Meaning"), rows)


def warnings():
    return table(("`code`", "Meaning"), ((f"`{code}`", meaning) for code, meaning in WARNINGS.items()))


def refreshed(text):
    def fill(match):
        content = {"options": options, "reasons": reasons, "warnings": warnings}[match[1]]()
        return f"<!-- generated: {match[1]} -->\n{content}\n<!-- end -->"

    return re.sub(r"<!-- generated: (\w+) -->.*?<!-- end -->", fill, text, flags=re.S)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text()))
