"""How each site generator turns a heading into an anchor."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence

from linkcheck.core.documents import node_slugs

# Letters in circles and squares, which Unicode calls symbols and yet alphabetic.
_ENCLOSED_LETTERS = re.compile("[\u24b6-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189]")
_WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")
_EMOJI_CODE = re.compile(r":[a-z0-9_+-]+:")
_SPELLED = {"<": " less-than ", ">": " greater-than ", "&": " and "}
# The letters that Docutils spells in ASCII, although Unicode can't take them apart.
_PLAIN = str.maketrans("øđħıłŧƀƃƈƌƒƙƚƞƥƫƭƴƶǥȥȴȵȶȷȼȿɀɇɉɋɍɏ", "odhiltbbcdfklnpttyzgzlntjcszejqry") | str.maketrans(
    {"ß": "sz", "æ": "ae", "œ": "oe", "ȸ": "db", "ȹ": "qp"}
)


def _github(text: str) -> str:
    def kept(match: re.Match[str]) -> str:
        is_word = unicodedata.category(match[0]).startswith(_WORD_CATEGORIES) or _ENCLOSED_LETTERS.match(match[0])
        return match[0] if is_word else ""

    return re.sub(r"[^a-z0-9_ -]", kept, text.lower()).replace(" ", "-")


def _python_markdown(text: str, joint: str = "-") -> str:
    return joint.join(re.split(rf"[{re.escape(joint)}\s]+", _words(text).lower()))


def _pymdownx(text: str, joint: str = "-") -> str:
    text = re.sub("<[^<>]*>", "", unicodedata.normalize("NFC", " ".join(text.split())))
    return re.sub(r"[^\w -]", "", text.strip()).replace(" ", joint)


def _mdbook(text: str) -> str:
    import regex  # `re` doesn't know Rust's letters, which include the vowel signs of Indian scripts

    return re.sub(r"\s", "-", regex.sub(r"[^\p{Alphabetic}\p{N}\s_-]", "", text.strip()))


def _lower_ascii(text: str) -> str:
    return re.sub("[A-Z]+", lambda match: match[0].lower(), text)


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _words(text: str) -> str:
    return re.sub(r"[^\w\s-]", "", text).strip()


def without_accents(text: str) -> str:
    letters = (each for each in unicodedata.normalize("NFD", text) if unicodedata.category(each) != "Mn")
    return unicodedata.normalize("NFC", "".join(letters))


def _lower_by_letter(text: str) -> str:
    """As most languages do it. Python looks at a letter's neighbours, and so gives a Greek word a final sigma."""
    return "".join(map(str.lower, text))


def _hugo(text: str) -> str:
    kept = (each for each in _lower_by_letter(text.strip()) if each.isalpha() or each.isdecimal() or each in "_- ")
    return "".join(kept).replace(" ", "-") or "heading"


def _pandoc(text: str) -> str:
    words = re.sub(r"[^\w\s.-]", "", _lower_by_letter(text)).split()
    return re.sub(r"^[\W\d_]+", "", "-".join(words)) or "section"


def _kramdown(text: str) -> str:
    return re.sub(r"^[^a-zA-Z]+|[^a-zA-Z0-9 -]", "", text.strip()).lower().replace(" ", "-") or "section"


STYLES: dict[str, Callable[..., str]] = {
    **node_slugs.STYLES,
    "github": _github,
    "github-cased": lambda text: "".join(each if each.isupper() else _github(each) for each in text),
    "github-trimmed": lambda text: _github(text.strip()),
    "python-markdown": lambda text, *joint: _python_markdown(_ascii(text), *joint),
    "python-markdown-unicode": _python_markdown,
    "pymdownx": lambda text, *joint: _pymdownx(text.lower(), *joint),
    "pymdownx-cased": _pymdownx,
    "pymdownx-folded": lambda text, *joint: _pymdownx(text.casefold(), *joint),
    "pymdownx-ascii": lambda text, *joint: _pymdownx(_lower_ascii(unicodedata.normalize("NFC", text)), *joint),
    "kramdown": _kramdown,
    "mdbook": lambda text: _mdbook(text.lower()),
    "mdbook-0.4": lambda text: _mdbook(_lower_ascii(re.sub("[<>&]", "", text).strip().lstrip("#"))),
    "myst": lambda text: re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")),
    "unknown": lambda text: "",
    "docutils": lambda text: re.sub(
        r"^[-0-9]+|-+$", "", re.sub("[^a-z0-9]+", "-", _ascii(text.lower().translate(_PLAIN)))
    ),
    "pandoc": _pandoc,
    "dashed": lambda text: re.sub(r"^(?=[0-9])", "_", re.sub(r"[\W_]+", "-", text.lower()).strip("-")),
    "gitbook": lambda text: "-".join(re.sub("[<>&]", lambda sign: _SPELLED[sign[0]], text.lower()).split()),
    "hugo": _hugo,
    "hugo-ascii": lambda text: _hugo(without_accents(text).strip().encode("ascii", "replace").decode()),
    "blackfriday": lambda text: "-".join(re.findall(r"[^\W_]+", _lower_by_letter(text.replace("İ", "i")))) or "heading",
    "kramdown-gfm": lambda text: _github(_lower_by_letter(text.strip())),
    "jupyter": lambda text: text.strip().replace(" ", "-"),
}


def slug(text: str, style: str) -> str:
    """A style whose separator can be chosen may have it after a colon, as in `pymdownx:_`."""
    name, *joint = style.split(":", 1)
    return STYLES[name](text, *joint)


def numbered(headings: Iterable[str], style: str) -> Iterator[str]:
    """One anchor for each heading. A repeated name gets the first number that makes it unique."""
    counts: dict[str, int] = {}
    if style.startswith(("python-markdown", "pymdownx")):
        yield from _counted_on(slug(heading, style) for heading in headings)
        return
    for heading in headings:
        name = base = slug(heading, style)
        while name in counts and style != "docutils" and (name or style not in ("myst", "unknown")):
            counts[base] = counts.get(base, 0) + 1
            name = f"{base}-{counts[base]}"
        # Some count only the repeats of a heading, so a numbered name may be given twice. VuePress 1 counts from 2.
        is_plain_count = style.startswith(("kramdown", "docsify", "hexo"))
        counts.setdefault(base if is_plain_count else name, int(style == "vuepress-1"))
        yield name


def _counted_on(names: Iterable[str]) -> Iterator[str]:
    """Python-Markdown's numbering, in which a second `step` becomes `step_1`, and a second `step_1` `step_2`."""
    last_given = {"": ""}  # for each name that is taken, where the search for a free one goes on
    for name in names:
        passed = []
        while name in last_given:
            passed.append(name)
            ending = re.fullmatch(r"(.*)_([0-9]{1,9})", last_given[name])
            name = f"{ending[1]}_{int(ending[2]) + 1}" if ending else f"{last_given[name]}_1"
        last_given |= dict.fromkeys([*passed, name], name)
        yield name


def anchors(headings: Sequence[str], styles: Iterable[str]) -> Iterator[str]:
    """Every anchor that the headings may have in any of the styles."""
    for style in styles:
        yield from numbered(headings, style)
        for heading in headings:
            if style != "github" and _EMOJI_CODE.search(heading):
                yield slug(_EMOJI_CODE.sub("", heading), style)  # where such a code is drawn as an icon
            if "\u200d" in heading:  # releases of GitHub's rule differ on the joiner within an emoji
                yield "\u200d".join(slug(part, style) for part in heading.split("\u200d"))
