"""The errors that callers are meant to catch. Each message is one line that names the cause."""


class LinkCheckError(Exception):
    """The base of every error that linkcheck raises on purpose."""

    exit_status = 3


class UsageError(LinkCheckError, ValueError):
    """Bad usage, configuration or input."""

    exit_status = 2


class JobNotFoundError(UsageError):
    """No job or schedule has that name."""


class JobExistsError(UsageError):
    """The name belongs to a job with other input."""


class RunError(LinkCheckError):
    """The job could not run or finish."""
