import json
import os
import pickle
import sys
import threading
from pathlib import Path

import pytest
from conftest import FIXTURES, KEYS, SIGNED, SPANS, command, command_result, policy_for

from agent_work_receipt import Error, SigningKey, Verifier


def test_results_equal_the_commands_on_every_shared_case():
    folder = Path(os.environ["AWR_CASES"])
    verifier = Verifier(keys=folder / "keys.json")
    lines = (folder / "results.jsonl").read_bytes().splitlines()
    assert len(lines) > 900
    for expected in map(json.loads, lines):
        file = folder / expected.pop("file")
        assert verifier.verify(file.read_bytes()).to_dict() == expected, file.name


def test_every_form_of_a_receipt_gets_the_commands_result():
    data = SIGNED.read_bytes()
    forms = [data, data.decode(), json.loads(data), SIGNED, bytearray(data), memoryview(data)]
    expected = command_result(SIGNED, "--keys", KEYS)
    for form in forms:
        assert Verifier(keys=KEYS).verify(form).to_dict() == expected


def test_the_three_answers_stay_apart(key, signed):
    def answers(receipt, **settings):
        result = Verifier(**settings).verify(receipt)
        return result.verdict, result.content, *result.signatures, *result.trust

    other = SigningKey.generate().public_key.hex
    altered = signed.replace("Fix the link", "Fix nothing")
    trust, stranger = policy_for(key), policy_for(key, "agent:other")
    assert answers(signed) == ("unchecked", "verified", "not_checked", "not_evaluated")
    assert answers(signed, keys=other) == ("bad_signature", "verified", "invalid", "not_evaluated")
    assert answers(signed, trust=trust) == ("trusted", "verified", "verified", "trusted")
    assert answers(signed, trust=stranger) == ("untrusted", "verified", "verified", "untrusted")
    assert answers(altered, trust=trust)[:3] == ("altered", "mismatch", "verified")
    assert answers(signed, keys=[other, key.public_key.pem])[0] == "signed"
    assert answers("nonsense") == ("invalid", None)


def test_trust_and_strict_give_the_commands_result(tmp_path, key, signed):
    receipt, policy = tmp_path / "receipt.json", tmp_path / "policy.toml"
    receipt.write_text(signed)
    policy.write_text(policy_for(key, "agent:other"))
    result = Verifier(trust=policy, strict=True).verify(receipt)
    assert result.exit_code == 3
    assert result.to_dict() == command_result(receipt, "--trust", policy, "--strict")


def test_a_result_has_no_truth_value():
    result = Verifier().verify(b"{}")
    with pytest.raises(TypeError, match="verdict"):
        bool(result)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.parametrize(
    ("receipt", "cause"),
    [
        (b"", "empty"),
        (b"\xff", "UTF-8"),
        ('"\ud800"', "UTF-8"),
        ('{"a": 1, "a": 2}', "duplicate member"),
        ({1: 1, "1": 2}, "duplicate member"),
        ({"cost": float("nan")}, "NaN"),
        (b" " * (33 << 20), "too large"),
    ],
    ids=range(7),
)
def test_unreadable_input_names_its_cause(receipt, cause):
    result = Verifier().verify(receipt)
    assert result.verdict == "invalid"
    assert cause in result.error


def test_bad_values_are_issues_or_exceptions():
    verify = Verifier().verify
    assert verify("[" * 100_000).issues[0].code == "input.structure_limit"
    assert verify({"a": "\ud800"}).issues[0][:2] == ("/a", "input.invalid_unicode")
    assert verify(None).issues[0].code == "schema.type"
    with pytest.raises(TypeError, match="set"):
        verify({"a": {1}})
    cycle, deep = [], []
    cycle.append(cycle)
    for _ in range(1_000_000):
        deep = [deep]
    with pytest.raises(Error, match="Circular"):
        verify(cycle)
    with pytest.raises(Error, match="nested"):
        verify(deep)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"keys": "keys.json"}, "cannot use the keys"),
        ({"keys": "01" + "00" * 31}, "small-order"),
        ({"keys": FIXTURES / "keys/test.key.pem"}, "private key"),
        ({"trust": "\n[[signer]]\nkey = 3"}, "cannot use the policy: line"),
        ({"trust": FIXTURES / "keys/test.key.pem"}, "private key"),
    ],
)
def test_unusable_keys_and_policies_are_refused(settings, cause):
    with pytest.raises(Error, match=cause):
        Verifier(**settings)


def test_spans_are_checked_against_the_commitment():
    verifier = Verifier(keys=KEYS)
    result = verifier.verify(SIGNED, spans=SPANS)
    assert result.to_dict() == command_result(SIGNED, "--keys", KEYS, "--spans", SPANS)
    assert result.to_dict()["trace_commitments"][0]["state"] == "verified"
    assert verifier.verify(SIGNED, spans=SPANS.read_text().splitlines()[0]).exit_code == 2


def test_reports_are_the_commands():
    verifier = Verifier(keys=KEYS)
    assert verifier.report(SIGNED).encode() == command("awr", "report", SIGNED, "--keys", KEYS)
    assert "receipt 2" in verifier.report([SIGNED, b"{}"], format="markdown")
    with pytest.raises(Error, match="format"):
        verifier.report(SIGNED, format="pdf")


def test_other_threads_run_during_a_call():
    """With no switch by the clock, the other thread gets its turn only if the GIL is let go."""
    verifier, data, ran = Verifier(), SIGNED.read_bytes(), []
    go = threading.Event()
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(100_000):
            verifier.verify(data)
            if ran:
                break
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()
