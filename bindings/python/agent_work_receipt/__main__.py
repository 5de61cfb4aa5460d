"""`awr-verify` for one receipt, where only Python is at hand."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import NoReturn

from . import Error, PublicKey, Result, Verifier

USAGE_ERROR = 64


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse's own code, 2, means an altered receipt here.
        self.exit(USAGE_ERROR, f"error: {message}\n{self.format_usage()}")


def _parser() -> _Parser:
    parser = _Parser(prog="python -m agent_work_receipt", description=__doc__, allow_abbrev=False)
    parser.add_argument("file", help="the receipt, or - for standard input")
    keys = parser.add_mutually_exclusive_group()
    keys.add_argument("--key", help="a public key, or its file, for every signature")
    keys.add_argument("--keys", type=Path, help="a JWKS file")
    parser.add_argument("--trust", type=Path, help="a policy file")
    parser.add_argument("--strict", action="store_true", help="exit with 3 unless it is proven")
    parser.add_argument("--json", action="store_true", help="print the whole result")
    return parser


def _joined(words: list[str]) -> list[str]:
    """argparse takes a key that starts with a hyphen, as one in 64 does, only after `=`."""
    if "--key" not in words[:-1]:
        return words
    at = words.index("--key")
    return [*words[:at], f"--key={words[at + 1]}", *words[at + 2 :]]


def _one_key(argument: str) -> str:
    """The argument is tried as a key, and then as a file."""
    try:
        return PublicKey.parse(argument).hex
    except Error:
        if not os.path.exists(argument):
            raise
        return PublicKey.parse(Path(argument)).hex


def _verify(verifier: Verifier, file: str) -> Result:
    try:
        return verifier.verify(sys.stdin.buffer.read() if file == "-" else Path(file))
    except OSError as error:
        validation = {"ok": False, "issue_count": 0, "issues": [], "issues_truncated": False}
        members = {"validation": validation, "exit_code": 1, "verdict": "invalid"}
        return Result("invalid", json.dumps({**members, "error": f"cannot read: {error}"}))


def _describe(result: Result) -> str:
    """A receipt's own text is quoted, so that it cannot forge a line or move the cursor."""
    lines = [f"verdict: {result.verdict}"]
    if result.error is not None:
        lines.append(f"error: {result.error}")
    for issue in result.issues:
        lines.append(f"issue at {issue.path!r}: {issue.message} [{issue.code}]")
    if result.verdict != "invalid":
        lines.append(f"content: {result.content}")
        caveat = " (of other content than this)" if result.verdict == "altered" else ""
        for it in result.to_dict()["integrity"]["signatures"]:
            state = it["cryptographic_state"] + caveat
            lines.append(f"signature {it['key_id']!r}: {state}; trust: {it['trust_state']}")
    return "\n".join(lines)


def main() -> int:
    parser = _parser()
    given = parser.parse_args(_joined(sys.argv[1:]))
    try:
        keys = given.keys if given.key is None else _one_key(given.key)
        verifier = Verifier(keys=keys, trust=given.trust, strict=given.strict)
    except (Error, OSError) as error:
        parser.error(str(error))
    result = _verify(verifier, given.file)
    if given.json:
        text = json.dumps({"file": given.file, **result.to_dict()}, indent=2)
    else:
        text = _describe(result)
    sys.stdout.buffer.write(f"{text}\n".encode(sys.stdout.encoding, "backslashreplace"))
    return result.exit_code


if __name__ == "__main__":
    sys.exit(main())
