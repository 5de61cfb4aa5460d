"""Verify, build and sign Agent Work Receipts.

The types of a receipt are in `agent_work_receipt.receipt`, and the OpenTelemetry span processor in
`agent_work_receipt.otel`.
"""

from ._errors import Error, InvalidReceiptError, Issue
from ._gate import Decision, gate
from ._inputs import Json, Text
from ._keys import PublicKey, SigningKey
from ._produce import Draft, attach_hash, build, canonical_json, content_hash, sign
from ._result import ContentState, LogState, Result, SignatureState, TrustState, Verdict
from ._traces import (
    check_span_proof,
    commit_to_trace,
    prove_span,
    receipts_from_trace,
    trace_commitments,
)
from ._verifier import Verifier
from .receipt import Receipt

__all__ = [
    "ContentState",
    "Decision",
    "Draft",
    "Error",
    "InvalidReceiptError",
    "Issue",
    "Json",
    "LogState",
    "PublicKey",
    "Receipt",
    "Result",
    "SignatureState",
    "SigningKey",
    "Text",
    "TrustState",
    "Verdict",
    "Verifier",
    "attach_hash",
    "build",
    "canonical_json",
    "check_span_proof",
    "commit_to_trace",
    "content_hash",
    "gate",
    "prove_span",
    "receipts_from_trace",
    "sign",
    "trace_commitments",
]
