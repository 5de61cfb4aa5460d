"""Traces: receipts from spans, commitments to spans, and proofs of single spans.

Spans are OTLP/JSON, JSON Lines or a list.
"""

import json
import warnings
from typing import Any

from . import _native
from ._errors import Error
from ._inputs import Json, Text, dump, new_id, now, now_millis, to_bytes
from .receipt import TraceCommitment


def receipts_from_trace(
    spans: Json,
    *,
    trace_id: str | None = None,
    actor: str | None = None,
    intent: str | None = None,
    delegated_by: str | None = None,
    prices: Text | None = None,
) -> list[str]:
    """The hashed, unsigned receipt of an agent's trace, with a commitment to its spans.

    Further receipts follow only if the calls do not fit in one. `actor` and `delegated_by` are
    `TYPE:ID`. `prices` is a price file, for an estimate if the spans state no cost. Raises `Error`
    unless the spans are those of one trace that follows OpenTelemetry's GenAI conventions.
    """
    options = trace_options(actor=actor, intent=intent, delegated_by=delegated_by, prices=prices)
    receipts, note = fold_trace(spans, {**options, "trace_id": trace_id})
    if not receipts:
        raise Error(note)
    if note is not None:
        warnings.warn(note, stacklevel=2)
    return receipts


def trace_options(*, prices: Text | None, **names: str | None) -> dict[str, str | None]:
    return {**names, "prices": None if prices is None else to_bytes(prices).decode("utf-8-sig")}


def fold_trace(spans: Json, options: dict[str, str | None]) -> tuple[list[str], str | None]:
    """The receipts, with a note on why there are none or why their cost is unknown."""
    terms = dump({**options, "receipt_id": new_id(), "now_millis": now_millis()})
    made = json.loads(_native.receipts_from_trace(to_bytes(spans), terms))
    return made["receipts"], made["note"]


def trace_commitments(spans: Json, *, trace_id: str | None = None) -> list[TraceCommitment]:
    """An item for `lineage.trace_commitments` for each trace, or for the one with `trace_id`."""
    return list(json.loads(_native.commitments(to_bytes(spans), trace_id)))


def commit_to_trace(
    receipt: Json, spans: Json, *, trace_id: str | None = None, rehash: bool = False
) -> str:
    """The receipt with those commitments in it. Commit before you sign: they change the hash."""
    return _native.commit(to_bytes(receipt), to_bytes(spans), trace_id, rehash, now())


def prove_span(span: Json, spans: Json) -> str:
    """The text of a proof file, which shows `span` to be one of `spans` and discloses no other."""
    return _native.prove(to_bytes(span), to_bytes(spans))


def check_span_proof(proof: Json, receipt: Json) -> dict[str, Any]:
    """The proof's span. Raises `Error` unless it is in a trace that the receipt commits to.

    Who signed the receipt is not checked; a `Verifier` does that.
    """
    span: dict[str, Any] = json.loads(_native.check_proof(to_bytes(proof), to_bytes(receipt)))
    return span
