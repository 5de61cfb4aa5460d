import json

import pytest
from conftest import FIXTURES, KEYS, NOW, SIGNED, SPANS, command, command_result, draft, policy_for

import agent_work_receipt as awr
from agent_work_receipt import Error, InvalidReceiptError, PublicKey, SigningKey, Verifier


def test_a_receipt_claims_only_what_it_was_told():
    receipt = json.loads(awr.build(draft(timestamps={"started_at": NOW}, extensions={"x": [1.5]})))
    assert receipt["actor"] == {"type": "agent", "id": "bot"}
    assert receipt["authority"]["status"] == receipt["outcome"]["status"] == "unknown"
    assert receipt["verification"]["status"] == "unverified"
    assert receipt["timestamps"]["started_at"] == NOW != receipt["timestamps"]["issued_at"]
    assert receipt["extensions"] == {"x": [1.5]}
    assert receipt["integrity"]["content_hash"]["value"] == awr.content_hash(receipt)


def test_an_invalid_draft_raises_with_every_issue():
    with pytest.raises(InvalidReceiptError, match="outcom") as raised:
        awr.build(draft(outcom={}, actions=[]))
    assert [it.path for it in raised.value.issues] == ["/actions", "/outcom"]
    with pytest.raises(Error, match="TYPE:ID"):
        awr.build(draft(actor="bot"))
    with pytest.raises(Error, match="actor"):
        awr.build({})
    with pytest.raises(InvalidReceiptError, match="/extensions/n"):
        awr.build(draft(extensions={"n": 2**60}))


def test_the_command_accepts_what_is_signed_here(tmp_path, key):
    receipt, keys = tmp_path / "receipt.json", tmp_path / "keys.json"
    receipt.write_text(awr.sign(awr.build(draft()), key, signer="service:ci", attests="observed"))
    keys.write_text(key.public_key.jwks)
    assert command_result(receipt, "--keys", keys, "--strict")["exit_code"] == 0


def test_an_altered_receipt_is_signed_only_on_request(key, signed):
    altered = signed.replace("Fix the link", "Fix nothing")
    with pytest.raises(Error, match="altered"):
        awr.sign(altered, key)
    with pytest.raises(Error, match="void"):
        awr.attach_hash(altered)
    again = awr.sign(altered, key, rehash=True)
    assert Verifier(keys=key.public_key).verify(again).verdict == "signed"
    assert awr.sign(signed, key) == signed


def test_keys_are_read_written_and_never_shown():
    key = SigningKey.parse(FIXTURES / "keys/test.key.pem")
    assert key.public_key == PublicKey.parse(KEYS) == SigningKey.parse(key.to_pem()).public_key
    assert key.to_pem().splitlines()[1] not in repr(key) + repr(vars(key))
    assert SigningKey.generate(key_id="ci").public_key.key_id == "ci"
    assert SigningKey.generate().public_key != SigningKey.generate().public_key
    with pytest.raises(Error, match="private key"):
        SigningKey.parse("key.pem")


def test_canonical_json():
    assert awr.canonical_json({"b": 1e21, "a": [1.0, "é"]}) == '{"a":[1,"é"],"b":1e+21}'.encode()
    with pytest.raises(Error, match="string"):
        awr.content_hash({"n": 2**53 + 1})


def test_one_span_is_disclosed():
    spans = [json.loads(line) for line in SPANS.read_text().splitlines()]
    [stated] = json.loads(SIGNED.read_bytes())["lineage"]["trace_commitments"]
    assert awr.trace_commitments(spans)[0]["root"] == stated["root"]
    receipt = awr.commit_to_trace(awr.build(draft()), spans)
    proof = awr.prove_span(spans[1], spans)
    assert awr.check_span_proof(proof, receipt) == spans[1]
    with pytest.raises(Error):
        awr.check_span_proof(proof.replace("run_tests", "other"), receipt)
    with pytest.raises(Error, match="altered"):
        awr.check_span_proof(proof, receipt.replace("Fix the link", "Fix nothing"))


def test_a_trace_becomes_a_receipt():
    [receipt] = awr.receipts_from_trace(SPANS, actor="agent:bot", intent="Refund")
    assert json.loads(receipt)["intent"]["summary"] == "Refund"
    assert Verifier().verify(receipt, spans=SPANS).exit_code == 0
    with pytest.raises(Error, match="gen_ai"):
        awr.receipts_from_trace([{"traceId": "t", "name": "GET /"}])


def test_the_gate_decides_as_the_command_does(tmp_path, key, signed):
    receipt, policy = tmp_path / "receipt.json", tmp_path / "policy.toml"
    receipt.write_text(signed)
    policy.write_text(policy_for(key, rest='[require]\ntree = "any"'))
    decision = awr.gate([receipt], policy=policy)
    expected = json.loads(command("awr", "gate", "--policy", policy, receipt, "--json"))
    del expected["receipts"][0]["file"]
    assert decision.passed
    assert decision.to_dict() == expected
    assert awr.gate([signed.replace("Done", "Undone")], policy=policy).exit_code == 2
    assert awr.gate([], policy=policy).exit_code == 3
    with pytest.raises(TypeError, match="passed"):
        bool(decision)


def test_the_gate_takes_no_tree_on_faith(key, signed):
    with pytest.raises(Error, match="tree"):
        awr.gate([signed], policy=policy_for(key))
    assert not awr.gate([signed], policy=policy_for(key), tree="00" * 32).passed
