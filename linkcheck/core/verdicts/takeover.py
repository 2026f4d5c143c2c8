"""Whether a link has fallen to spam. That a page is spam is not enough: the link must have been meant for another."""

import re
from urllib.parse import unquote

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.model.history import Memory
from linkcheck.core.urls import Location, registrable_domain, sameness
from linkcheck.core.urls.words import FILE
from linkcheck.core.verdicts import likeness, naming, phrases, soft404, spam
from linkcheck.core.verdicts.content import Content
from linkcheck.core.verdicts.rereading import WholePage

_LAPSES = {"parked": "Its domain was parked", "no_such_domain": "Its domain had lapsed"}
_AFFILIATE = re.compile(r"^/(?:go|goto|out|visit|refer|recommends?)/|[/?&](?:aff(?:iliates?)?(?:_?id)?|btag)[/=]", re.I)
_SHORTEST_BRAND = 4
_SAME_TITLE = 0.75  # of its words


def grounds(target: str, url: str, memory: Memory) -> str:
    """Without a remembered page, what shows that the link once led elsewhere."""
    asked = Location(target)
    if url != target and not (sameness.is_same_owner(asked, Location(url)) or soft404.is_front_page(target)):
        return f"It was a link to a page on {asked.host}"
    if FILE.search(asked.path):
        return "It was a link to a file"
    return next((_LAPSES[each.reason] for each in memory.spells if each.reason in _LAPSES), "")


def by_memory(target: str, old: Fingerprint, new: Fingerprint, whole: WholePage) -> str:
    """The topic of the spam that has taken the remembered page's place, if any has."""
    points = spam.weigh(whole.content, whole.text)
    shared = likeness.shared_title(old, new)
    if not points or points.get(old.topic, 0) >= spam.TOUCHES or likeness.is_within(old, whole.text):
        return ""
    # A page that showed next to nothing may have been the door to this one.
    if shared and not likeness.has_text(old):
        return ""
    # A site that still bears its name is the same site, and may write about anything.
    keeps_its_name = shared > _SAME_TITLE or likeness.have_one_site_name(old, new)
    topic = _topic(points, whole.content, spam.BLATANT if keeps_its_name else spam.LIKELY)
    return "" if topic and spam.is_named_in(topic, Location(target).host) else topic


def by_itself(target: str, url: str, whole: WholePage) -> str:
    """The topic, if the page is spam beyond doubt and the link's address does not ask for it."""
    topic = _topic(spam.weigh(whole.content, whole.text), whole.content, spam.CERTAIN)
    return "" if topic and _was_meant(target, url, topic, whole.content) else topic


def lasting(old: Fingerprint | None, whole: WholePage) -> str:
    """The topic, if a link that was taken over still shows a sign of it."""
    if old and likeness.is_within(old, whole.text):
        return ""
    return _topic(spam.weigh(whole.content, whole.text), whole.content, spam.TOUCHES)


def _topic(points: dict[str, float], content: Content, enough: float) -> str:
    topic = max(points, key=points.__getitem__, default="")
    return topic if topic and points[topic] - spam.reports(content) >= enough else ""


def _was_meant(target: str, url: str, topic: str, content: Content) -> bool:
    asked, landed = Location(target), Location(url)
    rest = f"{asked.path}?{asked.query}"[:1000]
    if spam.is_named_in(topic, asked.host, rest) or _AFFILIATE.search(rest) or naming.is_in_title(target, content):
        return True
    own, other = _site_name(asked.host), _site_name(landed.host)
    # Spam often quotes the domain that it has taken, to inherit its rank.
    title = content.title[:200].lower().replace(asked.host.removeprefix("www."), "")
    starts = [phrases.fold(part).split() for part in phrases.title_parts(title)]
    brands = {"".join(words[:count]) for words in starts for count in (1, 2, 3)}
    names = {own, *asked.host.replace("-", ".").split(".")[:-1], *map(_compact, re.split("[/?&=]", unquote(rest)))}
    if any(len(each) >= _SHORTEST_BRAND for each in brands & names):
        return True
    # A casino's mirrors differ by a number or an added word.
    stem = other.strip("0123456789")
    return own != other and len(stem) >= _SHORTEST_BRAND and stem in _compact(asked.host + unquote(rest))


def _site_name(host: str) -> str:
    return _compact(registrable_domain(host, by_tenant=True).partition(".")[0])


def _compact(text: str) -> str:
    return phrases.fold(text).replace(" ", "")
