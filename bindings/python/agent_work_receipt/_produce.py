"""Building, hashing and signing. A receipt comes back as text, ready for a file."""

from collections.abc import Mapping
from typing import Literal, TypedDict

from . import _native
from . import receipt as records
from ._inputs import Json, dump, new_id, now, to_bytes
from ._keys import SigningKey


class _DraftRequired(TypedDict):
    actor: records.Actor | str
    """An actor, or `TYPE:ID` such as `agent:docs-bot`."""
    intent: records.Intent | str
    """An intent, or its summary."""
    actions: list[records.Action]
    evidence: list[records.Evidence]


class Draft(_DraftRequired, total=False):
    """The members of a receipt, of which only four are required."""

    schema_version: str
    receipt_id: str
    authority: records.Authority
    artifacts: list[records.Artifact]
    outcome: records.Outcome
    verification: records.Verification
    cost: records.Cost
    lineage: Mapping[str, object]
    """Any members of a `Lineage`."""
    human_interventions: list[records.HumanIntervention]
    timestamps: Mapping[str, object]
    """Any members of `Timestamps`. Each required one defaults to now."""
    provenance: list[records.ProvenanceEntry]
    trajectory: list[records.TrajectoryStep]
    extensions: records.JsonObject


def build(draft: Draft) -> str:
    """A valid, hashed receipt. Raises `InvalidReceiptError`, with every issue, if it is not valid.

    What it is not told, it does not claim: the authority and the outcome are unknown, the cost is
    0 `XXX`, and the work is unverified.
    """
    return _native.build(to_bytes(draft), new_id(), now())


def sign(
    receipt: Json,
    key: SigningKey,
    *,
    signer: str | None = None,
    attests: Literal["observed", "ingested"] | None = None,
    signed_at: str | None = None,
    rehash: bool = False,
) -> str:
    """The receipt with one more signature, and with a content hash if it had none.

    `signer` is `TYPE:ID`. `attests` is `observed` if the signer saw the facts itself, or `ingested`
    for custody of the bytes alone. An altered receipt raises `Error`, unless `rehash` gives it a
    new hash and drops its earlier signatures.
    """
    if not isinstance(key, SigningKey):
        raise TypeError("the key must be a SigningKey; SigningKey.parse() reads one")
    options = {"signer": signer, "attests": attests, "signed_at": signed_at, "rehash": rehash}
    return key._secret.sign(to_bytes(receipt), dump({**options, "now": now()}))


def content_hash(receipt: Json, encoding: Literal["hex", "base64", "base64url"] = "hex") -> str:
    """The SHA-256 of the receipt's canonical form without `integrity`. It is not validated."""
    return _native.content_hash(to_bytes(receipt), encoding)


def attach_hash(receipt: Json, *, rehash: bool = False) -> str:
    """The receipt with its content hash in it. Only `rehash` lets a new hash void signatures."""
    return _native.attach_hash(to_bytes(receipt), rehash)


def canonical_json(json: Json) -> bytes:
    """The RFC 8785 form of any JSON. Numbers are rounded to doubles, as that standard says."""
    return _native.canonical_json(to_bytes(json))
