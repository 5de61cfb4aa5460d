"""`calls.py ROUNDS`, among the inputs of `cargo xtask bench bindings`: a JSON line a call."""

import json
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import agent_work_receipt as awr


def calls(scale: int) -> dict[str, Callable[[], object]]:
    receipt, spans = (Path(f"{name}-{scale}.json").read_bytes() for name in ("one", "spans"))
    policy, key = Path("policy.toml").read_text(), awr.SigningKey.generate()
    verifier, draft = awr.Verifier(trust=policy), json.loads(receipt)
    del draft["integrity"], draft["schema_version"]
    return {
        "verify": lambda: verifier.verify(receipt),
        "build": lambda: awr.build(draft),
        "sign": lambda: awr.sign(receipt, key),
        "canonical_json": lambda: awr.canonical_json(receipt),
        "report": lambda: verifier.report(receipt),
        "gate": lambda: awr.gate([receipt], policy=policy),
        "receipts_from_trace": lambda: awr.receipts_from_trace(spans),
    }


def seconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=50, repeat=int(sys.argv[1]))) / 50


usual, large = calls(1), calls(10)
for name, call in usual.items():
    times = {"usual": seconds(call), "large": seconds(large[name])}
    print(json.dumps({"call": f"Python, `{name}`", **times}))
