"""Redirect rules as a redirect map: those of nginx and Apache, and lines of `old new`, as in Netlify's `_redirects`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from linkcheck.core.model.seeds import Chunk, Plan, Value
from linkcheck.core.text import counted
from linkcheck.inputs import tables
from linkcheck.inputs.decoding import Text
from linkcheck.inputs.limits import InputError
from linkcheck.inputs.reading import Reading

_DIRECTIVE = re.compile(
    r"(?:map|location|server|if)\b.*\{|rewrite\s.*;|(?i:rewriterule\s|redirect\w*(?:\s+\w+)?\s+\"?[/^])"
)
_OF_NGINX = ("server", "location", "map", "if", "rewrite", "return")  # these end at a semicolon or a brace
_HARMLESS_BLOCKS = ("http", "server", "location", "<ifmodule", "<virtualhost")
_OF_A_REDIRECT = re.compile(r"redir|new|target|dest|moved|location|ur[il]|to\b", re.I)  # in a map's variable
# A line of two whole URLs is a list of both, unless a semicolon or a status follows.
_PAIR = re.compile(r"""(?:["'~^*]*/\S*|(?=.*(?:;|\s3\d\d!?)$)[^\s,]+)(?<![,;|])\s+["']?(?:/|https?://)\S*(?:\s|$)""")
_WORD = re.compile(
    r""""((?:[^"\\]|\\.)*+)"|'([^']*+)'|#.*|((?:\\.|\$\{\w+\}|%\{[\w:]+\}|[^\s;{}]|;(?=[^\s}#]))++|[;{}])"""
)
_LITERAL_PATTERN = re.compile(
    r"(?=[\^/\w])\^?(?:/\?)?((?:\\[^\w]|[^\\^$*+?()\[\]{}|])*?)(?:/\?|\(/\)\?|\(/\|\$\)|\(/\?\))?\$?"
)
_WILDCARD = re.compile(r"\*|/:[a-z]")
_VARIABLE = re.compile(r"\$[\w{]|%\{")
_STATUS_WORDS = {"permanent": 301, "temp": 302, "redirect": 302, "seeother": 303, "gone": 410}
_HEADINGS = ["Old", "New", "Status", "Line"]

Rule = tuple[str | None, str, int | None]  # the old address (None for a pattern), the new one, and the status


def are_in(name: str, opening: str, may_be_a_table: bool) -> bool:
    lines = [line[:5000] for line in map(str.strip, opening.splitlines()) if line and not line.startswith("#")]
    pairs = (line for line in lines if _PAIR.match(line) and not (may_be_a_table and "\t" in line and line[-1] != ";"))
    is_a_list = any(line.startswith("http") and not line.endswith(";") for line in opening.splitlines())
    has_directives = name.endswith(".htaccess") or (not is_a_list and any(map(_DIRECTIVE.match, lines)))
    return has_directives or sum(1 for _ in pairs) > len(lines) / 2


def chunks(text: Text, name: str, reading: Reading) -> Iterator[Chunk]:
    found = _Rules()
    found.read(text.lines())
    if len(found.servers) > 1:
        raise InputError("it has rules for several servers; put one server's rules in a file of their own")
    if not found.rows:
        raise InputError("it has no rule for one exact URL; rules with patterns or conditions can't be checked")
    if not reading.base_url and any(str(old).startswith(("/", "./")) for old, *_ in found.rows):
        raise InputError("its redirect rules have bare paths, which need --base-url")
    if not reading.is_map and reading.columns in ((), ("Old",)):
        reading = replace(reading, columns=("Old",), expect_column="New", expect_status_column="Status")
    for chunk in tables.of_records(name, _HEADINGS, found.rows, reading):
        chunk.plans = [plan and Plan(plan.target, plan.status, may_lead_on=True) for plan in chunk.plans]
        yield chunk
    if found.left_out:
        count, first = counted(len(found.left_out), "rule"), found.left_out[0]
        yield Chunk(notes=[f"{count} with a pattern, a condition or no redirect left out, from line {first:,} on."])


@dataclass
class _Rules:
    rows: list[list[Value]] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)  # line numbers
    servers: set[int] = field(default_factory=set)  # the lines that open the servers whose rules were taken
    _blocks: list[list[str]] = field(default_factory=list)  # the words that opened each block that is still open
    _server: int = 0
    _folder: str = "."  # that of an .htaccess, to which its RewriteRule is relative
    _has_condition: bool = False  # an Apache RewriteCond waits for its rule
    _seen: set[str] = field(default_factory=set)

    def read(self, lines: Iterable[str]) -> None:
        words: list[str] = []
        for number, line in enumerate(lines, 1):
            for match in _WORD.finditer(line):
                if match[3] in (";", "{", "}"):
                    self._take(number, words, match[3])
                    words = []
                elif match.lastindex:
                    words.append(match[match.lastindex])
            if words[-1:] == ["\\"]:  # Apache's sign that the line goes on
                words.pop()
            elif words and words[0] not in _OF_NGINX:
                self._take(number, words, "")
                words = []

    def _take(self, number: int, words: list[str], end: str) -> None:
        name = words[0].lower() if words else ""
        if name in ("server", "<virtualhost"):
            self._server = number
        if end == "{" or re.match(r"<\w", name):
            self._blocks.append([name, *words[1:]])
        elif name == "rewritecond":
            self._has_condition = True
        elif name == "rewritebase":
            self._folder = words[-1].rstrip("/")
        elif rule := words and self._rule(name, words):
            old, new, status = rule
            if (
                old is None
                or not all(map(_is_harmless, self._blocks))
                or _WILDCARD.search(old)
                or _VARIABLE.search(new)
            ):
                self.left_out.append(number)
            elif old not in self._seen:  # the first rule for an address wins
                self._seen.add(old)
                self.servers.add(self._server)
                self.rows.append([old, new, status, number])
        if (end == "}" or name.startswith("</")) and self._blocks:
            self._blocks.pop()

    def _rule(self, name: str, words: list[str]) -> Rule | None:
        if name == "rewriterule" and len(words) > 2:
            has_condition, self._has_condition = self._has_condition, False
            return (None, "", None) if has_condition else _apache_rewrite(self._folder, *words[1:4])
        if name.startswith("redirect") and len(words) > 2:
            return _apache_redirect(name, words[1:])
        if name == "rewrite" and len(words) > 2:
            status = _STATUS_WORDS.get(words[-1], 302 if "://" in words[2] else None)
            return _literal(words[1]) if status else None, words[2].removesuffix("?"), status
        if name == "return" and len(words) > 1 and re.fullmatch(r"3\d\d|410", words[1]):
            return self._location(), "".join(words[2:3]) if words[1] != "410" else "", int(words[1])
        return _pair(words) if re.match(r"~|[^<]*/", name) else None

    def _location(self) -> str | None:
        block = self._blocks[-1] if self._blocks else []
        if block[:1] != ["location"] or block[1:] in ([], ["/"]) or block[-1].startswith("@"):
            return None
        return _literal(block[-1]) if block[1] in ("~", "~*") else block[-1].removeprefix("=")


def _is_harmless(block: list[str]) -> bool:
    """Whether the rules in a block apply as they are written. A map may also be for something else than redirects."""
    return block[0] in _HARMLESS_BLOCKS or (block[0] == "map" and _OF_A_REDIRECT.search(block[-1]) is not None)


def _literal(pattern: str) -> str | None:
    """The path that a regular expression spells out. None if it stands for many."""
    match = _LITERAL_PATTERN.fullmatch(pattern)
    return match and "/" + re.sub(r"\\(.)", r"\1", match[1]).removeprefix("/")


def _status(word: str) -> int | None:
    return int(word) if re.fullmatch(r"[1-5][0-9][0-9]", word) else _STATUS_WORDS.get(word.lower())


def _apache_redirect(name: str, words: list[str]) -> Rule:
    status = _status(words[0])
    old, new, *_ = [*words[1 if status else 0 :], ""]
    return _literal(old) if name == "redirectmatch" else old, new, status or (301 if "permanent" in name else 302)


def _apache_rewrite(folder: str, pattern: str, new: str, flags: str = "") -> Rule:
    old = (path := _literal(pattern)) and (path if pattern.lstrip("^").startswith("/") else folder + path)
    given = dict(flag.partition("=")[::2] for flag in flags.strip("[]").lower().split(","))
    if given.keys() & {"g", "gone"}:
        return old, "", 410
    if not (given.keys() & {"r", "redirect"} or ("://" in new and not given.keys() & {"p", "proxy"})):
        return None, "", None
    new = "" if new == "-" else re.sub(r"\\(.)", r"\1", new).removesuffix("?")
    new = f"{folder}/{new}" if re.match(r"(?!\w+:)\w", new) else new
    return old, new, _status(given.get("r") or given.get("redirect", "")) or 302


def _pair(words: list[str]) -> Rule:
    """An entry of an nginx map or an Apache RewriteMap, or a line of `_redirects`."""
    old, new, *rest = words if len(words) > 1 else [*words, ""]
    status = _status(rest.pop(0).rstrip("!")) if rest and rest[0][:1].isdigit() else None
    if rest or status == 200 or not (re.match("/|https?://", new) and re.match(r"[~/]|https?://|[\w.-]+\.\w+/", old)):
        return None, "", None
    return _literal(old.lstrip("~*")) if old.startswith("~") else old, new if (status or 0) < 400 else "", status
