import pytest
from conftest import FIXTURES, SIGNED, command_result, policy_for

from agent_work_receipt import Error, Verifier, gate

KEY = FIXTURES / "log/test.vkey"
POLICY = FIXTURES / "log/test.policy"
PROOF = FIXTURES / "log/signed.tlog-proof"


def test_a_proof_gets_the_commands_result():
    for log, option in [(KEY, "--log-key"), (POLICY, "--log-policy")]:
        result = Verifier(log=log).verify(SIGNED, proof=PROOF)
        assert result.log == "verified"
        assert result.to_dict() == command_result(SIGNED, option, log, "--proof", PROOF)


def test_nothing_else_passes_for_a_proof():
    verifier = Verifier(log=POLICY)
    uncosigned = PROOF.read_bytes().rsplit(b"\n", 2)[0]
    results = [
        verifier.verify(SIGNED),
        verifier.verify(SIGNED, proof=uncosigned),
        verifier.verify(FIXTURES / "minimal.json", proof=PROOF),
        Verifier().verify(SIGNED),
    ]
    assert [(result.log, result.exit_code) for result in results] == [
        ("no_proof", 3),
        ("not_witnessed", 3),
        ("invalid", 2),
        ("not_checked", 0),
    ]
    with pytest.raises(Error, match="without the log's key"):
        Verifier().verify(SIGNED, proof=PROOF)
    for unusable in ["", "quorum none"]:
        with pytest.raises(Error, match="cannot use the log"):
            Verifier(log=unusable)


def test_the_gate_takes_proofs(key):
    rule = f'[require]\ntree = "any"\n[require.log]\nkey = "{KEY.read_text().strip()}"'
    for proofs, is_missed in [([], True), ([PROOF], False)]:
        decision = gate([SIGNED], policy=policy_for(key, rest=rule), proofs=proofs)
        rules = decision.to_dict()["receipts"][0]["rules"]
        assert [rule["met"] for rule in rules if rule["rule"] == "log"] == [not is_missed]
