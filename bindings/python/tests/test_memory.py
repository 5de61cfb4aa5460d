import contextlib
import json
import os
from pathlib import Path

from conftest import FIXTURES

import agent_work_receipt as awr


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def test_a_million_calls_leave_memory_flat(key, signed):
    verifier = awr.Verifier(keys=key.public_key)
    minimal = json.dumps(json.loads((FIXTURES / "minimal.json").read_bytes())).encode()

    def call_a_thousand_times():
        for _ in range(248):
            verifier.verify(minimal)
            verifier.verify(b"{").to_dict()
            awr.canonical_json('{"b": 1, "a": 2}')
            with contextlib.suppress(awr.Error):
                awr.content_hash("[]")
        for _ in range(2):
            awr.Verifier(keys=key.public_key).verify(signed)
            awr.sign(minimal, key)
            verifier.report(signed)
            list(verifier.verify_archive(signed))

    # Tables for signatures are built once, after about a thousand of them.
    for _ in range(1200):
        verifier.verify(signed)
    for _ in range(20):
        call_a_thousand_times()
    before = resident_bytes()
    for _ in range(1000):
        call_a_thousand_times()
    # A leak of 16 bytes in any of the frequent calls would exceed this bound.
    assert resident_bytes() - before < 2 << 20
