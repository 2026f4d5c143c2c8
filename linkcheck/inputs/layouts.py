"""Which of a sheet's columns are checked, and which hold a redirect map's plan."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from linkcheck.inputs import columns, entries
from linkcheck.inputs.columns import NoSuchColumnError, Place, Row
from linkcheck.inputs.limits import InputError
from linkcheck.inputs.reading import Reading


@dataclass
class Layout:
    header: int | None = None  # the index of the header row
    checked: list[int] = field(default_factory=list)  # empty for a sheet that is left out
    target: int | None = None
    status: int | None = None
    left_out: list[str] = field(default_factory=list)  # the names of other columns that hold URLs
    found: set[str] = field(default_factory=set)  # the columns that the user named and this sheet has
    missing: dict[str, NoSuchColumnError] = field(default_factory=dict)


def find(sample: Sequence[Row], reading: Reading, as_before: Sequence[Place] = ()) -> Layout:
    """When the input is an earlier report, `as_before` holds the columns that its job checked."""
    layout = Layout()

    def named(name: str | None) -> Place | None:
        if name is not None:
            try:
                place = columns.named(sample, name)
            except NoSuchColumnError as error:
                layout.missing[name] = error
            else:
                layout.found.add(name)
                return place
        return None

    target, status = named(reading.expect_column), named(reading.expect_status_column)
    layout.target, layout.status = target.column if target else None, status.column if status else None
    candidates = [each for each in columns.candidates(sample) if each.column != layout.target]
    if reading.headings_only:
        chosen = candidates
    elif reading.columns:
        chosen = [place for name in reading.columns if (place := named(name))]
    elif reading.is_map and layout.missing:
        chosen = []
    else:
        chosen = list(as_before) or columns.likeliest(sample, candidates)
        for place in () if as_before else chosen:
            has_headings = place.header is not None and sample[place.header].filled > 1
            if not (has_headings or columns.is_headed(sample, place.column)):
                entries.require_a_list([url for row in sample for url in row.urls(place.column) if url])
    if chosen and not (reading.is_map and layout.missing):
        layout.checked = list(dict.fromkeys(place.column for place in chosen))
        if {layout.target, layout.status} & set(layout.checked):
            raise InputError("the old URLs and what is expected of them must be in different columns")
        headers = (each.header for each in (*chosen, target, status) if each)
        layout.header = next((header for header in headers if header is not None), None)
    layout.left_out = [columns.name_of(sample, each) for each in candidates if each.column not in layout.checked]
    return layout
