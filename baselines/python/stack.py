"""orjson, jsonschema-rs, rfc8785 and cryptography, with no duplicate or semantic checks."""

import base64
import hashlib
from pathlib import Path

import jsonschema_rs
import orjson
import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

SCHEMA = Path(__file__).parents[2] / "schema/receipt.v0.3.json"


class Stack:
    def __init__(self, jwks: bytes) -> None:
        schema = orjson.loads(SCHEMA.read_bytes())
        self.validator = jsonschema_rs.validator_for(schema, validate_formats=True)
        self.keys = {
            key["kid"]: Ed25519PublicKey.from_public_bytes(decode(key["x"]))
            for key in orjson.loads(jwks)["keys"]
        }

    def verify(self, text: bytes) -> None:
        """Raises unless the receipt passes."""
        receipt = orjson.loads(text)
        assert self.validator.is_valid(receipt)
        integrity = receipt.pop("integrity")
        digest = hashlib.sha256(rfc8785.dumps(receipt)).hexdigest()
        assert digest == integrity["content_hash"]["value"]
        for header in integrity.get("signatures", ()):
            signature = decode(header.pop("value"))
            payload = {
                "content_hash": {"algorithm": "sha-256", "value": digest},
                "profile": "agent-work-receipt-signature/v0.1",
                "protected": header,
            }
            self.keys[header["key_id"]].verify(signature, rfc8785.dumps(payload))


def decode(base64url: str) -> bytes:
    return base64.urlsafe_b64decode(base64url + "==")
