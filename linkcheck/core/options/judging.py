"""The options that say how a page's content is judged."""

from dataclasses import dataclass

from linkcheck.core.options import values as v
from linkcheck.core.options.declaring import VERDICTS, option


# fmt: off
@dataclass(frozen=True)
class JudgingOptions:
    soft_404: bool = option(True, VERDICTS, v.boolean, "", "Detect not-found pages and parked domains behind a 200")
    not_found_phrase: tuple[str, ...] = option((), VERDICTS, v.several(v.text), "TEXT",
        "A further wording that marks a not-found page")
    fragments: bool = option(True, VERDICTS, v.boolean, "", "Check fragments against the page's anchors")
# fmt: on
