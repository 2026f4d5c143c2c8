"""Word's fields that link to something: HYPERLINK and INCLUDEPICTURE."""

import re
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r'["“](?P<quoted>(?:\\[\\"]|[^"”])*+)["”]?|\\(?P<switch>[a-z*#@!])(?![^\s"“])|(?P<bare>[^\s"“]+)', re.I
)
_TAKE_AN_ARGUMENT = frozenset("lotc*#@")
_ESCAPE = re.compile(r'\\([\\"])')


@dataclass
class Field:
    """A field whose parts are being collected. Word spreads them over any number of runs."""

    page: int
    instruction: list[str] = field(default_factory=list)
    result: list[str] | None = None  # None until the instruction has ended
    is_computed: bool = False  # another field fills in part of the instruction
    has_stored_picture: bool = False

    def target(self) -> str:
        """Empty if the field is no link. A picture that is stored in the file needs its source no more."""
        arguments, switches = _parsed("".join(self.instruction))
        kind, target, *_ = *arguments, "", ""
        if self.is_computed:
            return ""
        if kind.upper() == "HYPERLINK":
            return f"{target.partition('#')[0]}#{switches['l']}" if switches.get("l") else target
        return target if kind.upper() == "INCLUDEPICTURE" and not self.has_stored_picture else ""


def _parsed(instruction: str) -> tuple[list[str], dict[str, str]]:
    arguments, switches, switch = [], {}, ""
    for token in _TOKEN.finditer(instruction):
        if token["switch"]:
            switch = token["switch"].lower()
            continue
        text = token["bare"] or token["quoted"]
        # Backslashes should be doubled. Where one is not, the writer has doubled none.
        text = text if "\\" in _ESCAPE.sub("", text) else _ESCAPE.sub(r"\1", text)
        if switch in _TAKE_AN_ARGUMENT:
            switches[switch] = text
        else:
            arguments.append(text)
        switch = ""
    return arguments, switches
