"""Keys."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field

from . import _native
from ._inputs import Json, to_bytes


@dataclass(frozen=True)
class PublicKey:
    """An Ed25519 public key, in each form in which it is written."""

    key_id: str
    """The id that its signatures name."""
    base64url: str
    hex: str = field(repr=False)
    pem: str = field(repr=False)
    jwks: str = field(repr=False)
    """The text of a JWKS with this one key, for `awr-verify --keys`."""

    @classmethod
    def parse(cls, text: Json, *, key_id: str | None = None) -> PublicKey:
        """Reads hex, base64url, a JWK, a JWKS with one key, PEM or an OpenSSH line."""
        return cls(**json.loads(_native.describe_public_key(to_bytes(text), key_id)))


class SigningKey:
    """An Ed25519 private key. Printing it shows only the public half.

    Its signatures name `key_id`. The default is a JWK's `kid`, or else the RFC 7638 thumbprint.
    """

    public_key: PublicKey

    def __init__(self, secret: _native.SigningKey) -> None:
        if not isinstance(secret, _native.SigningKey):
            raise TypeError("make a key with SigningKey.generate() or SigningKey.parse(text)")
        self._secret = secret
        self.public_key = PublicKey(**json.loads(secret.describe()))

    @classmethod
    def generate(cls, *, key_id: str | None = None) -> SigningKey:
        """A new random key."""
        return cls(_native.SigningKey.from_seed(os.urandom(32), key_id))

    @classmethod
    def parse(cls, text: Json, *, key_id: str | None = None) -> SigningKey:
        """Reads PKCS#8, a private JWK or an OpenSSH key, as text or from a `pathlib.Path`."""
        return cls(_native.SigningKey.read(to_bytes(text), key_id))

    def to_pem(self) -> str:
        """The secret, as PKCS#8 PEM."""
        return self._secret.to_pem()

    def __repr__(self) -> str:
        return f"SigningKey({self.public_key!r})"
