"""Asking a site for a made-up URL, a *probe* (Bar-Yossef and others, 2004), and what its answer says of a page.

Most hosts answer with a true 404, and then one probe clears all their ordinary pages. A page is called dead only after
a probe in its own folder, since a section's front page is often what the section gives for any path below it.
"""

import hashlib
import re
from dataclasses import dataclass, field
from functools import lru_cache

from linkcheck.core.model.inquiry import Inquiry, Sketch, Stage
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import naming, sketches

_NUMBER = re.compile(
    r"(?<![%0-9])(?<!%[0-9a-fA-F])(?:(?<=/)((?:19|20)[0-9]{2})((?:/[01][0-9])?(?:/[0-3][0-9])?)(?=/)|[0-9]+)"
)
_INDEX = re.compile(r"(?<=/)(?:index|default)\.[\w.-]+$", re.I)
_ENDING = re.compile(r"(?:\.[a-z][a-z0-9]{1,4}|/)?$", re.I)
_ID_IN_QUERY = re.compile(r"(?<![^&;])((?:[a-z]*_?id|p|t)=)[0-9]+(?![^&;])", re.I)
_ID_FIRST, _ID_LAST = re.compile("[0-9]{3,}[-_]"), re.compile("[-_][0-9]{3,}$")
_DEAD = ("soft_404", "parked")
_LINKS_A_SECTION = 40
_SECTIONS_OF_AN_AUDITED_SITE = 20


def made_up_url(link: str, seed: str, at_root: bool = False, in_query: bool = False) -> str:
    """A URL shaped like the link, since a site's router may go by an ending or an id. Like links get the same one.

    With `in_query`, a link that names its page by an id in the query keeps its path.
    """
    location = Location(link)
    folder, name, ending = _parts(location)
    word, number = _made_up_names(seed, location.origin)
    if at_root:
        return f"{location.origin}/{word}{ending}"
    if in_query and _ID_IN_QUERY.search(location.query):
        return f"{location.origin}{location.path}?{_ID_IN_QUERY.sub(lambda key: key[1] + number, location.query)}"
    before, after = _ID_FIRST.match(name), _ID_LAST.search(name)
    name = number if name.isdigit() else f"{number}-{word}" if before else f"{word}-{number}" if after else word
    # Many sites go by an id in the folder, and ignore the rest. A date stays a date, in case it is none.
    folder = _NUMBER.sub(lambda match: f"{int(match[1]) - 1}{match[2]}" if match[1] else number, folder)
    return location.origin + folder + name + ending


@lru_cache(maxsize=1024)
def _made_up_names(seed: str, origin: str) -> tuple[str, str]:
    """A word and a number."""
    digest = hashlib.sha256(f"{seed} {origin}".encode()).hexdigest()
    return digest[:20].translate(str.maketrans("0123456789", "ghijklmnop")), f"9{int(digest[20:28], 16) % 10**8:08}"


def _parts(location: Location) -> tuple[str, str, str]:
    path = _INDEX.sub("", location.path)
    ending = match[0] if (match := _ENDING.search(path[-6:])) else ""
    folder, _, name = path.removesuffix(ending).rpartition("/")
    return f"{folder}/", name, ending


@dataclass(slots=True)
class Sections:
    """Shares out the probes of one host. A large one gets several, since its sections may be different programs."""

    links_seen: int = 0
    size: int = 0
    probed: list[str] = field(default_factory=list)
    offered: str = ""  # the URL of a probe that a suspect page needed anyway, and that stands for the origin

    def note_link(self, others_waiting: int) -> None:
        self.links_seen += 1
        self.size = max(self.size, self.links_seen + others_waiting)

    def offer(self, link: str, made_up: str) -> None:
        """If this probe beside the link is the host's first, the others share it."""
        if not self.probed:
            self.probed, self.offered = [_section(Location(link))], made_up

    def subject(self, link: str, is_audited: bool) -> str:
        """What the probe that this link shares with others is about: its section, its origin, or the offered URL."""
        location = Location(link)
        section = _section(location)
        allowed = 1 + self.size // _LINKS_A_SECTION + is_audited * _SECTIONS_OF_AN_AUDITED_SITE
        if section not in self.probed and len(self.probed) < allowed:
            self.probed.append(section)
        return location.origin + section if section in self.probed[1:] else self.offered or location.origin


def _section(location: Location) -> str:
    folder, _, ending = _parts(location)
    return f"/{_NUMBER.sub('0', folder).split('/')[1]}/*{ending}"


def advance(inquiry: Inquiry, probe: Sketch) -> tuple[str, str] | None:
    """Takes in the answer to the present probe. It returns a reason with its evidence, or moves the inquiry on."""
    link, stage = inquiry.places[0], inquiry.stage
    likeness = _likeness(inquiry, probe) if probe.is_success else ""
    if stage is Stage.SHARED and inquiry.is_shell:
        # An app may be one folder of a host that otherwise gives true 404s, and that folder's own URL exists.
        if not likeness or naming.address(probe.url).startswith(f"{naming.address(link)}/"):
            inquiry.stage = Stage.BESIDE
            return None
        return _verdict(inquiry, probe, likeness)
    if inquiry.is_shell and not probe.status:
        return "needs_browser", "The page is built by scripts, and the site does not show which paths it has"
    if not likeness:
        inquiry.places.pop(0)
        inquiry.stage = Stage.BESIDE if inquiry.suspicion else Stage.SHARED
    elif stage is Stage.SHARED:
        inquiry.stage = Stage.BESIDE
    elif stage is Stage.ROOT or inquiry.is_certain or probe.reason != "soft_404" or _cannot_be_a_view(link):
        return _verdict(inquiry, probe, likeness)
    else:
        inquiry.stage = Stage.ROOT
    return None


def _cannot_be_a_view(link: str) -> bool:
    """A folder may show one page for any name: its default view (/ann/posts, /page/1), or the page that its last
    segment is the id of (/p/kqzvbt/any-slug). The root does not show that page."""
    *folders, _ = naming.segments(link) or [""]
    may_be_an_id = len(folders) > 1 and not _NUMBER.search(folders[-1])
    return not folders or (naming.is_like_an_article(link) and not may_be_an_id)


def _likeness(inquiry: Inquiry, probe: Sketch) -> str:
    page = inquiry.page
    assert page is not None
    link = inquiry.places[0]
    asks_for_another_id = (
        bool(_ID_IN_QUERY.search(Location(link).query)) and Location(probe.url).query != Location(link).query
    )
    if naming.address(probe.url) == naming.address(link) and not asks_for_another_id:
        return ""  # the link points straight at the page to which unknown URLs redirect
    if probe.reason == "parked" and inquiry.is_placeholder:
        return "a made-up URL gets a placeholder too"  # whose advertisements may differ each time
    if page.url == probe.url:
        return "a made-up URL ends on the same page"
    return "a made-up URL gets the same page" if sketches.are_alike(page, probe, bool(inquiry.suspicion)) else ""


def _verdict(inquiry: Inquiry, probe: Sketch, likeness: str) -> tuple[str, str]:
    if probe.reason == "needs_browser":
        return probe.reason, "The page is built by scripts, and the site gives the same shell for any path"
    if probe.reason not in _DEAD:
        return probe.reason, f"Another page stands in front of it: {likeness}"
    return probe.reason, f"{inquiry.suspicion or 'The site answers any path'}, and {likeness}"
