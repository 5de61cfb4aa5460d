"""The tests run against the installed wheel. `.ci/bindings` sets what they need."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from agent_work_receipt import SigningKey, build, sign

FIXTURES = Path(__file__).parents[3] / "fixtures"
KEYS = FIXTURES / "keys/test.jwks.json"
SIGNED = FIXTURES / "signed.json"
SPANS = FIXTURES / "spans.jsonl"
NOW = "2026-01-31T09:00:00Z"


def draft(**members):
    action = {"id": "a", "type": "t", "summary": "Act", "status": "completed", "completed_at": NOW}
    return {
        "actor": "agent:bot",
        "intent": "Fix the link",
        "actions": [action],
        "evidence": [{"id": "e", "kind": "log", "summary": "Seen", "observed_at": NOW}],
        **members,
    }


def policy_for(key, actor="agent:bot", rest=""):
    public = key.public_key
    return f"""[[signer]]
        key_id = "{public.key_id}"
        key = "{public.base64url}"
        speaks_for = ["{actor}"]
        {rest}"""


def command(name, *arguments):
    """What one of the released commands prints."""
    program = Path(os.environ["AWR_BINARIES"]) / name
    return subprocess.run([program, *arguments], stdout=subprocess.PIPE, check=False).stdout


def command_result(*arguments):
    result = json.loads(command("awr-verify", *arguments, "--json"))
    del result["file"]
    return result


@pytest.fixture
def key():
    return SigningKey.generate()


@pytest.fixture
def signed(key):
    return sign(build(draft(outcome={"status": "succeeded", "summary": "Done"})), key)
