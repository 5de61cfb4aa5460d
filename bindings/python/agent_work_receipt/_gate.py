"""The gate, on receipts that the caller gives."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from . import _native
from ._inputs import Json, Text, dump, to_bytes


class Decision:
    """What the gate decided. It has no truth value: test `passed`."""

    passed: bool
    reason: str
    exit_code: int
    """0 passed; 1 a receipt is invalid; 2 one was altered; 3 the policy is not met."""

    def __init__(self, json_text: str) -> None:
        self._json = json_text
        members = self.to_dict()
        self.passed = members["passed"]
        self.reason = members["reason"]
        self.exit_code = members["exit_code"]

    def __bool__(self) -> NoReturn:
        raise TypeError("a Decision is neither true nor false; test decision.passed")

    def __repr__(self) -> str:
        return f"Decision(passed={self.passed!r}, reason={self.reason!r})"

    def to_dict(self) -> dict[str, Any]:
        """What `awr gate --json` prints, with every rule on every receipt, without file names."""
        parsed: dict[str, Any] = json.loads(self._json)
        return parsed


def gate(
    receipts: Iterable[Json],
    *,
    policy: Text,
    tree: str | None = None,
    files: Mapping[str, str] | None = None,
    proofs: Iterable[Text | None] = (),
) -> Decision:
    """Holds receipts to a policy, as `awr gate` does without `--base`.

    It reads no working tree. Unless the policy says `tree = "any"`, give that tree's digest in
    hex. If the policy checks files, `files` has the hex SHA-256 of each path. If it has
    `[require.log]`, `proofs` has each receipt's `.tlog-proof`, in the order of the receipts.
    """
    if isinstance(receipts, str | bytes | Mapping | os.PathLike):
        raise TypeError("give the receipts as a list, even if there is only one")
    texts = [None if it is None else to_bytes(it).decode(errors="replace") for it in proofs]
    options = dump({"tree": tree, "files": files or {}, "proofs": texts})
    return Decision(_native.gate(to_bytes(policy), [to_bytes(it) for it in receipts], options))
