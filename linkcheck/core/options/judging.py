"""The options that say how a page's content is judged."""

from dataclasses import dataclass

from linkcheck.core.options import values as v
from linkcheck.core.options.declaring import VERDICTS, option
from linkcheck.core.options.known_sites import KnownSite, known_site


# fmt: off
@dataclass(frozen=True)
class JudgingOptions:
    soft_404: bool = option(True, VERDICTS, v.boolean, "", "Detect not-found pages and parked domains behind a 200")
    not_found_phrase: tuple[str, ...] = option((), VERDICTS, v.several(v.text), "TEXT",
        "A further wording that marks a not-found page")
    fragments: bool = option(True, VERDICTS, v.boolean, "", "Check fragments against the page's anchors")
    known_sites: tuple[KnownSite, ...] = option((), VERDICTS, v.several(known_site), "",
        "Further facts about sites whose answers mislead", flag=False)
# fmt: on
