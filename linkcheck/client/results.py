"""The collection of results that `Client` returns."""

from collections.abc import Iterator, Sequence
from typing import overload

from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.model.results import Result


class Results(Sequence[Result]):
    """A job's results: one for each distinct URL, in input order. Index it by position or by URL."""

    def __init__(self, status: JobStatus, results: list[Result]) -> None:
        self.status = status
        self._results = results
        self._by_url = {result.url: result for result in results}

    @property
    def job(self) -> str:
        return self.status.id

    @property
    def broken(self) -> list[Result]:
        """The results whose verdict is `broken` or `unreachable`, including soft 404s."""
        return [result for result in self if result.is_broken]

    @property
    def soft_404s(self) -> list[Result]:
        return [result for result in self if result.is_soft_404]

    def __len__(self) -> int:
        return len(self._results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)

    def __contains__(self, item: object) -> bool:
        return item in self._by_url if isinstance(item, str) else item in self._results

    @overload
    def __getitem__(self, key: int | str) -> Result: ...
    @overload
    def __getitem__(self, key: slice) -> list[Result]: ...
    def __getitem__(self, key: int | str | slice) -> Result | list[Result]:
        return self._by_url[key] if isinstance(key, str) else self._results[key]

    def __repr__(self) -> str:
        return f"<Results of {self.job}: {self.status.tally}>"
