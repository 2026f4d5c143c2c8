"""The columns that a report appends to a table. Input readers use them too, to recognise an earlier report."""

import re

# Users' programs rely on this order, so only append.
_FIRST = (
    *("verdict", "reason", "detail", "status_code", "final_url", "redirects", "warnings", "suggestion", "attempts"),
    *("elapsed_ms", "checked_at", "referrer_count", "referrers", "hyperlink", "change", "failing_since", "accepted"),
)
_OF_CRAWLS = ("title", "content_type", "canonical", "noindex", "group")
_LAST = ("last_ok",)
USUAL = (*_FIRST, *_LAST)
ALL = (*_FIRST, *_OF_CRAWLS, *_LAST)

SUMMARY_TITLE = "Link check"
PLACE_HEADINGS = ("page", "line", "element", "text", "link", "verdict", "detail")

_PREFIX = "linkcheck_"
_HEADING = re.compile(rf"(?:{_PREFIX})*({'|'.join(ALL).replace('_', '[_ ]')})(?: \((.+)\))?", re.I | re.S)


def heading(name: str, label: str, taken: set[str]) -> str:
    """A heading that is not in `taken` (lower case). `label` names the URL column if there are several."""
    text = f"{name} ({label})" if label else name
    while text.lower() in taken:
        text = _PREFIX + text
    return text


def read_heading(text: str) -> tuple[str, str] | None:
    """The name and the label, if the heading is one of ours."""
    match = _HEADING.fullmatch(text)
    return (match[1].lower().replace(" ", "_"), match[2] or "") if match else None
