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
    r"(?:map|location|server|if)\b.*\{|rewrite\s.*;|(?i:redirect(?:match|permanent|temp)?|rewriterule)\s+\S+\s+\S"
)
# A line of two whole URLs is a list of both, unless a semicolon or a status follows.
_PAIR = re.compile(r"""(?:["'~^*]*/\S*|(?=.*(?:;|\s3\d\d!?)$)[^\s,]+)(?<![,;|])\s+["']?(?:/|https?://)\S*(?:\s|$)""")
_WORD = re.compile(
    r""""((?:[^"\\]|\\.)*+)"|'([^']*+)'|#.*|((?:\\.|\$\{\w+\}|%\{[\w:]+\}|[^\s;{}]|;(?=[^\s}#]))++|[;{}])"""
)
_LITERAL_PATTERN = re.compile(r"\^?(?:/\?)?((?:\\[^\w]|[^\\^$*+?()\[\]{}|])*?)(?:/\?|\(/\)\?|\(/\|\$\)|\(/\?\))?\$?")
_WILDCARD = re.compile(r"\*|/:[a-z]")
_VARIABLE = re.compile(r"\$[\w{]|%\{")
_STATUS_WORDS = {"permanent": 301, "temp": 302, "redirect": 302, "seeother": 303, "gone": 410}
_HEADINGS = ["Line", "Old", "New", "Status"]

Rule = tuple[str | None, str, int | None]  # the old address (None for a pattern), the new one, and the status


def are_in(name: str, opening: str, may_be_a_table: bool) -> bool:
    if name.endswith((".htaccess", "_redirects", ".conf")):
        return True
    lines = [line for line in map(str.strip, opening.splitlines()) if line and not line.startswith("#")]
    if lines and _PAIR.match(lines[0][:5000]):
        return not (may_be_a_table and "\t" in lines[0] and not lines[0].endswith(";"))
    is_a_list = any(line.startswith("http") and not line.endswith(";") for line in opening.splitlines())
    return not is_a_list and any(_DIRECTIVE.match(line[:5000]) for line in lines)


def chunks(text: Text, name: str, reading: Reading) -> Iterator[Chunk]:
    found = _Rules()
    found.read(text.lines())
    if len(found.servers) > 1:
        raise InputError("it has rules for several servers; put one server's rules in a file of their own")
    if not found.rows:
        raise InputError("it has no rule for one exact URL; rules with patterns or conditions can't be checked")
    if not reading.base_url and any(str(old).startswith(("/", "./")) for _, old, _, _ in found.rows):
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
    _blocks: list[list[str]] = field(default_factory=list)  # the words that opened each nginx block that is still open
    _server: int = 0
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
            elif words:
                self._take(number, words, "")
                words = []

    def _take(self, number: int, words: list[str], end: str) -> None:
        name = words[0].lower() if words else ""
        if name in ("server", "<virtualhost"):
            self._server = number
        if end == "{" or name in ("server", "location", "map", "if"):
            self._blocks += [words] if words else []
        elif name == "rewritecond":
            self._has_condition = True
        elif rule := words and self._rule(name, words):
            old, new, status = rule
            is_conditional = any(block[0] == "if" for block in self._blocks)
            if old is None or is_conditional or _WILDCARD.search(old) or _VARIABLE.search(new):
                self.left_out.append(number)
            elif old not in self._seen:  # the first rule for an address wins
                self._seen.add(old)
                self.servers.add(self._server)
                self.rows.append([number, old, new, status])
        if end == "}" and self._blocks:
            self._blocks.pop()

    def _rule(self, name: str, words: list[str]) -> Rule | None:
        if name == "rewriterule" and len(words) > 2:
            has_condition, self._has_condition = self._has_condition, False
            return (None, "", None) if has_condition else _apache_rewrite(*words[1:4])
        if name.startswith("redirect") and len(words) > 2:
            return _apache_redirect(name, words[1:])
        if name == "rewrite" and len(words) > 2:
            status = _STATUS_WORDS.get(words[-1], 302 if "://" in words[2] else None)
            return _literal(words[1]) if status else None, words[2].removesuffix("?"), status
        if name == "return" and len(words) > 1 and re.fullmatch(r"3\d\d|410", words[1]):
            return self._location(), "".join(words[2:3]) if words[1] != "410" else "", int(words[1])
        return _pair(words) if len(words) > 1 and re.match(r"~|/|https?://|[\w.-]+\.\w+/", name) else None

    def _location(self) -> str | None:
        block = self._blocks[-1] if self._blocks else []
        if block[:1] != ["location"] or block[1:] == ["/"] or block[-1].startswith("@"):
            return None
        return _literal(block[-1]) if block[1] in ("~", "~*") else block[-1].removeprefix("=")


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


def _apache_rewrite(pattern: str, new: str, flags: str = "") -> Rule:
    # In an .htaccess, a pattern without a slash at its start is relative to that file's folder.
    old = (path := _literal(pattern)) and (path if pattern.lstrip("^").startswith("/") else f".{path}")
    given = dict(flag.partition("=")[::2] for flag in flags.strip("[]").lower().split(","))
    if given.keys() & {"g", "gone"}:
        return old, "", 410
    if not (given.keys() & {"r", "redirect"} or ("://" in new and not given.keys() & {"p", "proxy"})):
        return None, "", None
    new = "" if new == "-" else re.sub(r"\\(.)", r"\1", new).removesuffix("?")
    return old, new, _status(given.get("r") or given.get("redirect", "")) or 302


def _pair(words: list[str]) -> Rule:
    """An entry of an nginx map or an Apache RewriteMap, or a line of `_redirects`."""
    old, new, *rest = words
    status = _status(rest.pop(0).rstrip("!")) if rest and rest[0][:1].isdigit() else None
    if rest or status == 200 or not re.match("/|https?://", new):
        return None, "", None
    return _literal(old.lstrip("~*")) if old.startswith("~") else old, new if (status or 0) < 400 else "", status
