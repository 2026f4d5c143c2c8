"""JSON and JSON Lines: arrays of URLs or of records, at the top or under a key, and browsers' bookmark files."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ijson

from linkcheck.core import urls
from linkcheck.core.model.seeds import Chunk, Value
from linkcheck.core.text import counted, encodable, excerpt
from linkcheck.inputs import plain, tables
from linkcheck.inputs.columns import Row
from linkcheck.inputs.decoding import Text
from linkcheck.inputs.limits import InputError
from linkcheck.inputs.reading import Reading

_BOOKMARK = re.compile(r"(?:^|\.)children\.item\.ur[li]$")
_MOST_KEYS = 1000
_DEEPEST = 200

Items = Callable[[], Iterator[Any]]


def chunks(text: Text, name: str, reading: Reading) -> Iterator[Chunk]:
    try:
        if _is_lines(text):
            yield from _from_items(name, partial(_line_items, text), reading)
            return
        arrays, outside, has_bookmarks = _survey(text, takes_paths=bool(reading.base_url))
        if has_bookmarks:
            yield from plain.chunks(value for prefix, _, value in _events(text) if _BOOKMARK.search(prefix))
            return
        for prefix in arrays or [""]:
            yield from _from_items(
                prefix.removesuffix("item").strip(".") or name, partial(_items, text, prefix), reading
            )
        if arrays and outside:
            count, key = counted(len(outside), "URL"), excerpt(outside[0])
            yield Chunk(notes=[f"only lists were read, and not {count} beside them, as under {key!r}."])
    except (ijson.JSONError, RecursionError, UnicodeError) as error:
        raise InputError(f"its JSON is damaged: {str(error).splitlines()[0][:80]}") from None


def _is_lines(text: Text) -> bool:
    lines = [line for line in text.opening.splitlines() if line.strip()]
    try:
        json.loads(lines[0])
    except ValueError:
        return False
    return len(lines) > 1 or lines[0].lstrip().startswith('"')


def _line_items(text: Text) -> Iterator[Any]:
    for line in filter(str.strip, text.lines()):
        try:
            yield json.loads(line)
        except ValueError:
            yield line.strip()  # a malformed line becomes a row, and the other lines are still read


def _events(text: Text) -> Iterator[tuple[str, str, Any]]:
    with text.as_utf8() as stream:
        for event in ijson.parse(stream, multiple_values=True):
            if event[0].count(".") > _DEEPEST:
                raise InputError(f"its JSON is nested more than {_DEEPEST} deep")
            yield event


def _items(text: Text, prefix: str) -> Iterator[Any]:
    with text.as_utf8() as stream:
        yield from ijson.items(stream, prefix, multiple_values=True)


def _survey(text: Text, takes_paths: bool) -> tuple[list[str], list[str], bool]:
    """Returns the ijson prefixes of the outermost arrays that hold URLs, those of the URLs in no array, and whether
    this is a bookmark file."""

    def is_link(value: str) -> bool:
        return urls.looks_like_url(value) or (takes_paths and value.startswith("/"))

    arrays: dict[str, None] = {}
    outside: list[str] = []
    outermost, depth = "", 0
    for prefix, event, value in _events(text):
        if event == "start_array":
            outermost, depth = outermost if depth else f"{prefix}.item".lstrip("."), depth + 1
        elif event == "end_array":
            depth -= 1
        elif event == "string" and depth and _BOOKMARK.search(prefix):
            return [], [], True
        elif event == "string" and depth and outermost not in arrays and is_link(value):
            arrays[outermost] = None
        elif event == "string" and not depth and urls.is_web(value):
            outside.append(prefix)
    return list(arrays), outside, False


def _from_items(name: str, items: Items, reading: Reading) -> Iterator[Chunk]:
    keys: dict[str, None] = {}
    has_arrays = False
    for item in items():
        has_arrays |= isinstance(item, list)
        if isinstance(item, dict) and len(keys) < _MOST_KEYS:
            keys |= dict.fromkeys(_flat(item))
    if keys or has_arrays:
        return tables.chunks([tables.Sheet(name, _rows(items(), list(keys)))], reading)
    return plain.chunks(url for item in items() if item is not None and (url := encodable(urls.unwrap(str(item)))))


def _rows(items: Iterator[Any], keys: list[str]) -> Iterator[Row]:
    if keys:
        yield Row([*keys])
    for item in items:
        if isinstance(item, dict):
            flat = _flat(item)
            yield Row([flat.get(key) for key in keys])
        elif isinstance(item, list):
            yield Row([*map(_scalar, item)])
        else:
            yield Row([_scalar(item)], stray=True)


def _flat(record: dict[str, Any]) -> dict[str, Value]:
    """A column for each path of keys. The items of a list share their cells, one to a line."""
    found: dict[str, list[Value]] = {}

    def gather(path: str, value: Any) -> None:
        if isinstance(value, dict):
            for key, each in value.items():
                gather(f"{path}.{key}", each)
        elif isinstance(value, list):
            for each in value:
                gather(path, each)
        else:
            found.setdefault(path[1:], []).append(_scalar(value))

    gather("", record)
    return {
        path: values[0] if len(values) == 1 else "\n".join(str(each) for each in values if each is not None)
        for path, values in found.items()
    }


def _scalar(value: Any) -> Value:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=float)
    if isinstance(value, int):
        return value if abs(value) < 10**15 else str(value)
    return value if value is None or isinstance(value, str) else float(value)
