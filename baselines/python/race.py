"""`race.py ROUNDS`, among the inputs of `cargo xtask bench bindings`: a JSON line for each row."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from stack import Stack

from agent_work_receipt import Verifier

Call = Callable[[bytes], None]


def seconds(call: Call, receipts: list[bytes]) -> float:
    start = time.perf_counter()
    for receipt in receipts:
        call(receipt)
    return (time.perf_counter() - start) / len(receipts)


def race(work: str, receipts: list[bytes], ours: Call, theirs: Call, target: int | None) -> None:
    """They take turns, so that noise falls on both alike."""
    rounds = [(seconds(ours, receipts), seconds(theirs, receipts)) for _ in range(int(sys.argv[1]))]
    best = {"ours": min(it[0] for it in rounds), "theirs": min(it[1] for it in rounds)}
    print(json.dumps({"work": f"Python, {work}", **best, "target": target}))


def compare(kind: str, verdict: str, target: int) -> None:
    jwks = Path("keys.json").read_bytes()
    verifier, stack = Verifier(keys=jwks), Stack(jwks)
    receipts = Path(f"{kind}.jsonl").read_bytes().splitlines()

    def by_verdict(receipt: bytes) -> None:
        assert verifier.verify(receipt).verdict == verdict

    def as_dict(receipt: bytes) -> None:
        assert verifier.verify(receipt).to_dict()["verdict"] == verdict

    race(f"`verify`, {kind}", receipts, by_verdict, stack.verify, target)
    race(f"`verify` and `to_dict`, {kind}", receipts, as_dict, stack.verify, None)


compare("hashed", "unsigned", 12)
compare("signed", "signed", 8)
