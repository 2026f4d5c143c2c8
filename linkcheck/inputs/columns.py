"""Finding a table's header and its column of URLs."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from linkcheck.core import urls
from linkcheck.core.model.seeds import Value
from linkcheck.inputs import entries
from linkcheck.inputs.limits import InputError

_PLAIN_HEADING = re.compile(r"(?:url|uri|link|href|hyperlink|address|loc|lien|enlace|adresse)s?", re.I)
_HEADING = re.compile(
    r"(?:[^\W\d]+[ _-]){0,2}(?:url|uri|link|href|web ?site|web ?page|domain|address)s?(?:[ _-]\w+){0,2}:?", re.I
)
_NESTED_KEY = re.compile(r"[\w.]+\.\w*(?:url|uri|href|src|loc|link)", re.I)  # a JSON key such as page.url
_QUOTED = re.compile(r"""(["'])((?:(?!\1).)*+)\1""")
_PRINTED_LIST = re.compile(rf"\[(?:{_QUOTED.pattern},? ?)*+\]")  # as Python or JSON writes one into a cell
_URL_START = re.compile(r"\x00(?:https?://|www\.)")
HEADER_WITHIN = 30  # rows


class NoSuchColumnError(InputError):
    pass


@dataclass(slots=True)
class Row:
    cells: list[Value]
    links: dict[int, str] | None = None  # hyperlink targets, by column
    stray: bool = False  # a bare value in a JSON array of records; it is taken as the URL
    number: int = 0  # position in the sheet, from 0; only readers that skip rows need to set it
    hidden: bool = False
    left_alone: str | None = None  # why the link must not be fetched, according to an earlier report
    surplus: int = 0  # how many more cells it has than the other rows of a CSV file
    delimiter: str = ""

    def text(self, column: int) -> str:
        value = self.cells[column] if column < len(self.cells) else None
        return "" if value is None else urls.unwrap(str(value))

    def url(self, column: int) -> str:
        """The cell's hyperlink if it has one, or else its text."""
        text = (self.links and self.links.get(column)) or self.text(column)
        if text[:1] == "[" and _PRINTED_LIST.fullmatch(text):
            return "\n".join(match[2] for match in _QUOTED.finditer(text))
        return text

    def urls(self, column: int) -> list[str]:
        """A cell has only one hyperlink, even if its text shows several URLs."""
        if not (self.links and (link := self.links.get(column))):
            return entries.urls_in(self.url(column))
        shown = [*filter(urls.looks_like_url, entries.urls_in(self.text(column)))]
        return list(dict.fromkeys([*entries.urls_in(link), *shown])) if len(shown) > 1 else link.split("\n")

    @property
    def filled(self) -> int:
        return sum(cell not in (None, "") for cell in self.cells)


@dataclass(frozen=True)
class Place:
    column: int
    header: int | None  # the index of the header row


def is_url_heading(text: str) -> bool:
    return _PLAIN_HEADING.fullmatch(text) is not None or text.lower() in ("website", "websites", "domain", "domains")


def candidates(sample: Sequence[Row]) -> list[Place]:
    """The columns that hold URLs."""
    return [Place(column, _header(sample, column)) for column in _candidates(sample)]


def urls_by_column(rows: Sequence[Row]) -> Counter[int]:
    """A quick count, since it is made for every row."""
    found = Counter(chain.from_iterable(row.links for row in rows if row.links))
    for column, cells in enumerate(zip_longest(*(row.cells for row in rows if not (row.surplus or row.stray)))):
        found[column] += len(_URL_START.findall("\0" + "\0".join(map(str, cells))))
    return found


def likeliest(sample: Sequence[Row], places: list[Place]) -> list[Place]:
    """Picks the only URL column, or the only one with a heading such as "URL". Empty if there is no URL column."""
    plain = [place for place in places if _PLAIN_HEADING.fullmatch(_header_row(sample, place).text(place.column))]
    if len(places) > 1 and len(plain) != 1:
        names = ", ".join(repr(name_of(sample, place)) for place in places)
        raise InputError(f"several columns hold URLs: {names}; choose with --column")
    return (plain or places)[:1]


def with_link_texts(sample: Sequence[Row], header: int) -> int:
    """The column that most likely held the links, in a report whose cells may have kept only the link texts."""
    headed = (column for column in range(len(sample[header].cells)) if _HEADING.fullmatch(sample[header].text(column)))
    return next(chain(_candidates(sample), headed), 0)


def _candidates(sample: Sequence[Row]) -> list[int]:
    certain, possible, filled = Counter[int](), Counter[int](), Counter[int]()
    for row in sample:
        for column in range(0 if row.stray else len(row.cells)):
            if text := row.url(column).partition("\n")[0].strip():
                filled[column] += 1
                if urls.looks_like_url(text):
                    (certain if _is_certain(text) else possible)[column] += 1
    found = certain + possible
    mostly = [column for column in sorted(found) if 2 * found[column] >= filled[column] - 1]
    for columns in ([each for each in mostly if certain[each]], mostly, sorted(certain)):
        if columns:
            # A single URL, as in a title or a note, is not enough to make a URL column.
            most = max(found[column] for column in columns)
            return [each for each in columns if found[each] > 1 or most == 1 or is_headed(sample, each)]
    return []


def is_headed(sample: Sequence[Row], column: int) -> bool:
    return any(_HEADING.fullmatch(row.text(column)) for row in sample[:HEADER_WITHIN])


def _header(sample: Sequence[Row], column: int) -> int | None:
    def has_url(row: Row) -> bool:
        return any(_is_certain(row.url(each)) for each in range(len(row.cells)))

    top = sample[:HEADER_WITHIN]
    width = max((row.filled for row in sample if urls.looks_like_url(row.url(column))), default=1)
    for index, row in enumerate(top):
        # One URL above the header may be a title. With more above, this row is a repeated header or a stray word.
        is_at_the_top = sum(urls.looks_like_url(above.url(column)) for above in top[:index]) <= 1
        if _PLAIN_HEADING.fullmatch(row.text(column)) and is_at_the_top and not has_url(row):
            return index
    if top and _NESTED_KEY.fullmatch(top[0].text(column)):
        return 0
    first = next((index for index, row in enumerate(top) if urls.looks_like_url(row.url(column))), len(top))

    def could_head(row: Row) -> bool:
        text = row.text(column)
        return bool(text) and ":/" not in text and not row.text(0).startswith("# ") and not has_url(row)

    def merit(index: int) -> tuple[bool, bool, int]:
        row = top[index]
        return 2 * row.filled > width, _HEADING.fullmatch(row.text(column)) is not None, row.filled

    return max((index for index in range(first) if could_head(top[index])), key=merit, default=None)


def _is_certain(text: str) -> bool:
    """Whether the text is surely a URL. A bare name with a dot could also be a file name."""
    return urls.looks_like_url(text) and ("/" in text or text.startswith("www."))


def _header_row(sample: Sequence[Row], place: Place) -> Row:
    return Row([]) if place.header is None else sample[place.header]


def names_in(header: Row) -> dict[int, str]:
    """The headings, by column. One that is repeated gets its column's letter, as in "URL (C)"."""
    texts = {column: text for column in range(len(header.cells)) if (text := header.text(column))}
    uses = Counter(map(str.casefold, texts.values()))
    return {
        at: text if uses[text.casefold()] == 1 else f"{text} ({index_to_letters(at)})" for at, text in texts.items()
    }


def name_of(sample: Sequence[Row], place: Place) -> str:
    return names_in(_header_row(sample, place)).get(place.column, str(place.column + 1))


def named(sample: Sequence[Row], wanted: str) -> Place:
    """Finds the column that the user named: by its heading, or else by its number or letter."""
    top = sample[:HEADER_WITHIN]
    for index, row in enumerate(top):
        for column, name in names_in(row).items():
            is_meant = wanted.strip().casefold() in (name.casefold(), row.text(column).casefold())
            if is_meant and not (wanted.isdigit() and index):
                return Place(column, index)
    column = -1
    if re.fullmatch(r"[0-9]{1,5}", wanted):
        column = int(wanted) - 1
    elif re.fullmatch(r"[A-Za-z]{1,2}", wanted):
        column = letters_to_index(wanted.upper())
    if 0 <= column < max((len(row.cells) for row in sample), default=0):
        return Place(column, _header(sample, column))
    widest = max(top, key=lambda row: row.filled, default=Row([]))
    names = ", ".join(repr(name[:40]) for name in names_in(widest).values())
    raise NoSuchColumnError(f"it has no column {wanted!r}; its columns are {names or 'empty'}")


def index_to_letters(index: int) -> str:
    from xlsxwriter.utility import xl_col_to_name  # slow to import, and seldom needed

    return str(xl_col_to_name(index))


def letters_to_index(letters: str) -> int:
    index = 0
    for letter in letters:
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1
