"""What the package raises."""

import json
from typing import NamedTuple


class Issue(NamedTuple):
    """One thing that is wrong with a receipt."""

    path: str
    """A JSON pointer, empty for the root."""
    code: str
    """Such as `schema.required` or `semantic.time_order`."""
    message: str
    """What is wrong, then how to fix it."""


class Error(ValueError):
    """An argument cannot be used. The message names the cause."""


class InvalidReceiptError(Error):
    """A receipt that was to be built or changed breaks the contract's rules."""

    issues: tuple[Issue, ...]
    """The first 100, sorted."""

    def __init__(self, message: str, issues_json: str) -> None:
        super().__init__(message, issues_json)
        self.issues = tuple(Issue(**issue) for issue in json.loads(issues_json)["issues"])

    def __str__(self) -> str:
        return str(self.args[0])
