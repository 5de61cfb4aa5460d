"""What verifying answers."""

import json
from typing import Any, Literal, NoReturn, TypeAlias

from ._errors import Issue

Verdict: TypeAlias = Literal[
    "invalid",
    "altered",
    "bad_signature",
    "unhashed",
    "unsigned",
    "untrusted",
    "unchecked",
    "custody_only",
    "signed",
    "trusted",
]
ContentState: TypeAlias = Literal["not_present", "unsupported", "malformed", "verified", "mismatch"]
SignatureState: TypeAlias = Literal[
    "unsupported", "malformed", "not_checked", "error", "verified", "invalid"
]
TrustState: TypeAlias = Literal["not_evaluated", "trusted", "untrusted", "unknown", "error"]
LogState: TypeAlias = Literal[
    "verified", "not_checked", "no_proof", "other_log", "not_witnessed", "invalid"
]


class Result:
    """All that was found about one receipt. It has no truth value: compare `verdict`.

    Content, signatures and trust are three answers. A signature covers the declared hash, so an
    edited receipt has a `verified` signature beside a content `mismatch`.
    """

    __slots__ = ("_json", "_parsed", "verdict")

    verdict: Verdict
    """What the answers come to. `invalid`, `altered` and `bad_signature` are failures."""

    def __init__(self, verdict: Verdict, json_text: str) -> None:
        self.verdict = verdict
        self._json = json_text
        self._parsed: dict[str, Any] | None = None

    def __bool__(self) -> NoReturn:
        raise TypeError('a Result is neither true nor false; test result.verdict == "trusted"')

    def __repr__(self) -> str:
        return (
            f"Result(verdict={self.verdict!r}, content={self.content!r}, "
            f"signatures={self.signatures!r}, trust={self.trust!r})"
        )

    def to_dict(self) -> dict[str, Any]:
        """What `awr-verify --json` prints, without `file`."""
        parsed: dict[str, Any] = json.loads(self._json)
        return parsed

    @property
    def content(self) -> ContentState | None:
        """Whether the content has the declared hash; `None` if it could not be hashed."""
        integrity = self._members.get("integrity")
        state: ContentState | None = integrity and integrity["content_hash"]["state"]
        return state

    @property
    def signatures(self) -> tuple[SignatureState, ...]:
        """For each signature, whether its key signed the declared hash."""
        return tuple(signature["cryptographic_state"] for signature in self._signatures)

    @property
    def trust(self) -> tuple[TrustState, ...]:
        """For each signature, whether the policy believes its signer."""
        return tuple(signature["trust_state"] for signature in self._signatures)

    @property
    def log(self) -> LogState:
        """Whether a proof shows that the pinned log holds the receipt. `verdict` ignores this."""
        state: LogState = self._members.get("log", {}).get("state", "not_checked")
        return state

    @property
    def issues(self) -> tuple[Issue, ...]:
        """Why the receipt is invalid, if it is JSON."""
        return tuple(Issue(**issue) for issue in self._members["validation"].get("issues", ()))

    @property
    def error(self) -> str | None:
        """Why the input is not JSON."""
        return self._members.get("error")

    @property
    def exit_code(self) -> int:
        """0 if nothing failed; 1 invalid; 2 a hash, signature, trace or proof fails; 3 unproven."""
        return int(self._members["exit_code"])

    @property
    def line(self) -> int | None:
        """Where the receipt starts in JSON Lines, from 1."""
        return self._members.get("line")

    @property
    def index(self) -> int | None:
        """Where the receipt is in an array, from 0."""
        return self._members.get("index")

    @property
    def _members(self) -> dict[str, Any]:
        # Parsing would take a good part of a verification's time, and many need only the verdict.
        if self._parsed is None:
            self._parsed = self.to_dict()
        return self._parsed

    @property
    def _signatures(self) -> list[dict[str, Any]]:
        return list(self._members.get("integrity", {}).get("signatures", ()))
