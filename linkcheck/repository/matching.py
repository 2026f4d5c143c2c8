"""Matching the patterns that a repository's files hold, some of which could otherwise backtrack for ever."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from linkcheck.core.model.errors import UsageError
from linkcheck.core.options import patterns, values
from linkcheck.core.text import encodable, excerpt

_LONGEST_GLOB = 1000  # the time to compile one grows with the square of its length


def matcher(pattern: str) -> Callable[[str], bool]:
    """Searches with Rust's `regex` crate, which pydantic carries. It takes linear time, and has Go's syntax too."""
    from pydantic_core import SchemaError, SchemaValidator, core_schema  # slow to import

    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")).isinstance_python
    except SchemaError:  # it may be in the syntax of --exclude, which also has look-arounds
        return partial(patterns.is_found, values.pattern(pattern))


def any_of(expressions: Iterable[str]) -> Callable[[str], bool]:
    """Whether one of the regular expressions is found in a text. Those that we can't read are passed over."""
    matchers = []
    for each in expressions:
        with suppress(ValueError):
            matchers.append(matcher(each))
    return lambda text: any(matches(encodable(text)) for matches in matchers)


def fits(name: str, glob: str) -> bool:
    return len(glob) <= _LONGEST_GLOB and fnmatchcase(name, glob)


class Timed:
    """A regular expression, anchored at its start, that was made of the wildcards in `written`."""

    def __init__(self, pattern: str, written: str) -> None:
        self.pattern, self._written = pattern, written

    def match(self, text: str) -> Any:
        try:
            return patterns.search(self.pattern, text)
        except TimeoutError:
            raise UsageError(f"the pattern {excerpt(self._written)} has too many wildcards to be matched") from None

    search = match  # newer releases of pathspec call this one
